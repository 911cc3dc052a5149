"""Where an epic's choice of technology differs from the code's, and the code in brief."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from interrogation_app.codebase.technologies import UI_ROLE, Technology, load_catalog
from interrogation_app.epics.document import Statement, read_statements

# A project normally has one of each, so naming another is a decision.
EXCLUSIVE_ROLES = ("database", "web framework", UI_ROLE)

Stance = Literal["wanted", "leaving", "aside"]

# Cues are looked for this near to a name, which also keeps the cost linear.
_NEAR = 80
_ASIDE_SECTION = re.compile(
    r"non-?\s?goals|out of scope|not in scope|alternatives|prior art|future|rejected", re.I
)
_CLAUSE_BREAK = re.compile(r"[;:()]|[,.] | [-–—] |\b(?:but|because|so|while)\b", re.I)
_REFUSED = re.compile(
    r"(?:\b(?:not(?! only)|no|never|without|neither|nor|avoid\w*|reject\w*|considered|ruled out"
    r"|unlike|(?<!would )(?<!'d )like|similar to|instead of|rather than|over)|n['’]t)"
    r"(?: (?:be|to|us\w+|need|want|add\w*|adopt\w*|introduc\w+|rely|depend|on|in|with|an?|the|any"
    r"|longer|new|going|mov\w+|migrat\w+|switch\w*|\S+ n?or))* $",
    re.I,
)
_REFUSED_AFTER = re.compile(
    r"(?: \w+)? (?:(?:is|was|are|will|must|should)(?: not|n['’]t) (?:be )?(?:an option|used|allowed"
    r"|needed|wanted|supported)|won['’]t be used|(?:is|was) (?:rejected|ruled out|out of scope))"
    r"|-(?:like|style)\b",
    re.I,
)
_LEAVING = re.compile(
    r"(?:\b(?:migrat|mov|switch|port|import|convert|transition|rewrit|away)\w*\b.*\b(?:from|off"
    r"|off of|out of)|\b(?:replac|drop|remov|retir|decommission|migrat|convert|rewrit)\w*"
    r"|\b(?:legacy|old))(?: (?:the|our|its|all|old|legacy|existing|current))* $",
    re.I,
)
_LEAVING_AFTER = re.compile(r"(?: \w+)? (?:is being|will be|to be) (?:replaced|retired|removed)")
_SOFTWARE_NOUN = re.compile(
    r" (?:\d{1,2}(?:\.\w+)* )?(?:rest |web |http )?(?:server|back-?end|front-?end|framework"
    r"|components?|hooks|api|middleware|router|endpoints?|spa|ui|database|db|cluster)\b",
    re.I,
)
_PRODUCT_NOUN = re.compile(
    r"-based\b| (?:app|application|service|project|route|page|dashboard|form|client|view)s?\b"
)
_SOFTWARE_TALK = re.compile(
    r"\b(?:us(?:e[sd]?|ing)|buil[dt]|rebuil[dt]|(?:re)?writ(?:e|ten)|implement\w*|migrat\w+|stack"
    r"|framework|back-?end|front-?end|api|ui|database|stored?|node(?:\.js)?|python|typescript)\b",
    re.I,
)
_CHOSEN = re.compile(r"\b(?:use[sd]?|using|(?:built|written|build it) (?:with|in|on)) $", re.I)
_STANDS_ALONE = re.compile(
    r"\s*(?:$|[,.;:)/+])| v?\d{1,2}\b| (?:and|or|for|with|as|on|in|is|will|instead|rather)\b"
)
_PART_OF_A_NAME = re.compile(r"\w [A-Z][a-z]+ $|\b(?i:ask|by|tell|email|contact) $")


@dataclass(frozen=True)
class StackConflict:
    role: str
    requested: str
    found: str
    file: str
    line: int
    quote: str


@dataclass(frozen=True)
class _Mention:
    technology: Technology
    stance: Stance
    quote: str


def find_stack_conflicts(epic_text: str, context: Mapping[str, Any]) -> list[StackConflict]:
    """At most one for each role. There is none where the epic already knows what the code uses."""
    mentions = [mention for s in read_statements(epic_text) for mention in _find_mentions(s)]
    found = []
    for role in EXCLUSIVE_ROLES:
        # UI frameworks are compiled in, so they are often listed for development only.
        in_code = [
            used
            for used in context["technologies"]
            if used["role"] == role and (not used["dev"] or role == UI_ROLE)
        ]
        named = [m for m in mentions if m.technology.role == role and m.stance != "aside"]
        requested = next((m for m in named if m.stance == "wanted"), None)
        families = {
            load_catalog()[u["name"]].family for u in in_code if u["name"] in load_catalog()
        }
        if requested and in_code and not any(m.technology.family in families for m in named):
            name, file, line = (in_code[0][key] for key in ("name", "file", "line"))
            found.append(
                StackConflict(role, requested.technology.name, name, file, line, requested.quote)
            )
    return found


def summarize_codebase(context: Mapping[str, Any]) -> dict[str, Any]:
    """A few thousand characters, for a prompt or a specification."""
    signatures = [
        f"{module['path']}: {signature}"
        for module in context["modules"]
        for signature in module["functions"][:2]
    ]
    return {
        "fileCount": context["fileCount"],
        "languages": list(context["languages"]),
        "technologies": context["technologies"][:30],
        "testFrameworks": context["testFrameworks"],
        "testPatterns": context["testPatterns"],
        "folders": [directory["path"] for directory in context["structure"][:20]],
        "signatures": signatures[:20],
    }


@cache
def _index_by_name() -> dict[str, Technology]:
    return {
        name.lower(): technology
        for technology in load_catalog().values()
        if technology.role in EXCLUSIVE_ROLES
        for name in (technology.name, *technology.other_names)
    }


@cache
def _compile_name_pattern() -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(_index_by_name(), key=len, reverse=True)))
    return re.compile(rf"(?<![\w.@])(?:{names})(?![a-z_]|\.[a-z])", re.I | re.A)


def _find_mentions(statement: Statement) -> Iterator[_Mention]:
    text = statement.text
    for name in _compile_name_pattern().finditer(text):
        technology = _index_by_name()[name[0].lower()]
        before = text[max(0, name.start() - _NEAR) : name.start()]
        after = text[name.end() : name.end() + _NEAR]
        is_word = technology.is_plain_word and name[0].lower() == technology.name.lower()
        surroundings = " ".join((*statement.headings[-1:], statement.lead_in[-_NEAR:]))
        if is_word and not _is_software_name(before, name[0], after, surroundings):
            continue
        is_aside = any(map(_ASIDE_SECTION.search, statement.headings))
        introduction = statement.lead_in[-_NEAR:].rstrip(":") + " "
        stance = "aside" if is_aside else _classify_stance(before or introduction, after)
        yield _Mention(technology, stance, text)


def _is_software_name(before: str, word: str, after: str, surroundings: str) -> bool:
    """Tell "an Express server" from "express delivery", and "in React" from "react to it"."""
    if _SOFTWARE_NOUN.match(after):
        return True
    if _CHOSEN.search(before) and (_STANDS_ALONE.match(after) or after.startswith(" to ")):
        return True
    if not word[0].isupper() or _PART_OF_A_NAME.search(before):
        return False
    if _PRODUCT_NOUN.match(after):
        return True
    is_standalone = _STANDS_ALONE.match(after) or (before and after.startswith(" to "))
    return bool(is_standalone and _SOFTWARE_TALK.search(f"{surroundings} {before} {after}"))


def _classify_stance(before: str, after: str) -> Stance:
    clause = _CLAUSE_BREAK.split(before)[-1]
    if _REFUSED.search(clause) or _REFUSED_AFTER.match(after):
        return "aside"
    return "leaving" if _LEAVING.search(clause) or _LEAVING_AFTER.match(after) else "wanted"
