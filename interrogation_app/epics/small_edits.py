"""Telling one small, fully stated edit from a short sentence that names a whole feature."""

import re

LONGEST = 300

_EDIT = re.compile(
    r"(?:(?:in|on|under|for) [^,]{1,80}, )?(?:please |(?:we|I) (?:need|want) to )?"
    r"(?:(?P<rename>rename|relabel|retitle) .+ (?:to|as|→|->)"
    r"|(?:change|replace|update|set|increase|decrease|raise|lower|reduce|extend|shorten|bump"
    r"|correct|fix|swap|move) .+ (?:to|with|→|->)"
    r"|the .+ (?:should|must) (?:say|read|be (?:renamed|changed) to|be(?= .+ instead of ))"
    r"):? (?P<target>.+)"
    r"|make the .{1,80} (?:\d+ ?(?:%|px|pt)(?: \w+)?|bold|red|green|blue|black|white|gr[ae]y)\.?"
    r"|(?:remove|hide|delete|fix|correct) (?:the |a )?(?:typo|spelling|[\"'“‘]).+",
    re.I,
)
_SMALL_THING = re.compile(
    r"\b(?:label|text|wording|title|heading|caption|placeholder|tooltip|typo|spelling|colou?r|font"
    r"|icon|logo|link|url|button|message|timeout|limit|default|year|size|length|interval|port"
    r"|(?:e-?mail|support) address|phone number|footer|padding|margin|expiry|constant|count)\b"
    r"|[\"“‘]|(?<!\w)'",
    re.I,
)
# "To a friendlier one" and "to support PayPal" leave the new state to be designed.
_OPEN_TARGET = re.compile(
    r"(?:an?|something|be|make|support|allow|use|more|better|let|show|include|handle|match)\b", re.I
)
_MORE_WORK = re.compile(
    r"(?:^|\b(?:and|also|then|plus) )(?:add|build|create|implement|support|let|allow|migrate"
    r"|redesign|introduce)\b",
    re.I,
)


def is_small(text: str) -> bool:
    edit = _EDIT.fullmatch(text) if len(text) <= LONGEST else None
    if edit is None or _OPEN_TARGET.match(edit["target"] or "") or has_extra_work(text):
        return False
    return bool(edit["rename"] or _SMALL_THING.search(text))


def has_extra_work(text: str) -> bool:
    return bool(_MORE_WORK.search(re.sub(r'"[^"]{0,80}"|“[^”]{0,80}”', "", text)))
