"""What part a statement plays in an epic, told from its heading and from its own words."""

import re
from typing import Literal

Role = Literal[
    "goal",
    "problem",
    "requirement",
    "acceptance",
    "success",
    "constraint",
    "stakeholder",
    "out-of-scope",
    "future",
    "risk",
    "assumption",
    "timeline",
    "open-point",
    "aside",
]

_SECTIONS: dict[Role, str] = {
    "out-of-scope": r"non[- ]?goals?|out[- ]of[- ]scope|not in scope|not included|exclusions"
    r"|won['’]t (?:do|have)|what we(?: are|['’]re) not \w+",
    "future": r"future(?: \w+)?|later|next steps|follow[- ]ups?|roadmap",
    "open-point": r"(?:open|unresolved|outstanding) \w+|questions|unknowns",
    "aside": r"references?|prior art|rationale|alternatives?(?: \w+)?|considerations|feedback|faq"
    r"|appendix|mock-?ups?|links|issues?|authors?(?: name)?|glossary|status|update|date|owner"
    r"|(?:how|why) we .{1,80}|github \w+|see also|changelog|impact|capabilities",
    "acceptance": r"acceptance(?: \w+)?|definition of done|done when|scenarios?|test cases|ac",
    "success": r"success(?: \w+)?|metrics?|kpis?|measurable outcomes",
    "risk": r"risks?|drawbacks|concerns|trade-?offs",
    "assumption": r"assumptions?|dependencies",
    "timeline": r"time ?line|deadlines?|milestones|schedule|timing|due(?: date)?",
    "constraint": r"constraints?|non[- ]?functional(?: \w+)?|nfrs?|limitations|limits|performance"
    r"|security|compliance|budget|(?:tech(?:nology)? )?stack",
    "stakeholder": r"stakeholders?|customers|personas?|audience|users|actors|roles"
    r"|who (?:are|is|will) .{1,40}",
    "goal": r"goals?|objectives?|purpose|aims?|outcomes?|summary|overview|vision|introduction",
    "problem": r"problems?(?: \w+)?|background|motivation|context|why|(?:\w+ )?today"
    r"|current \w+|pain points",
    "requirement": r"requirements?|solution|features?|(?:in[- ])?scope|design|implementation"
    r"|explanation|proposal|stories|behaviou?r|what changes|edge cases|details|must[- ]haves?",
}
_QUALIFIERS = (
    r"(?:(?:the|our|key|main|primary|business|technical|functional|known|target|product|project"
    r"|user|customer|measuring|proposed|expected|added|high-level|other|intended) ){0,2}"
)
# The whole heading must name a section, or "Schedule reports" would be taken for a timeline.
_HEADINGS = {
    role: re.compile(rf"[\W\d]*{_QUALIFIERS}(?:{names})(?: (?:and|&|/) .+| ?\(.+\))?\W*", re.I)
    for role, names in _SECTIONS.items()
}

_MONTH = (
    r"(?:jan|febr)uary|march|april|may(?= \d)|june|july|august|(?:septem|octo|novem|decem)ber"
    r"|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?=\.? \d)"
)
_CUES: dict[Role, str] = {
    "out-of-scope": r"out of scope|not in scope|non-goal|(?:is|are) not (?:part of|included in) th"
    r"(?:is|e first)|we (?:will not|won['’]t|are not going to) (?:build|support|do|add|cover|offer)"
    r"|not (?:needed |required )?(?:in|for) (?:this|the first) (?:release|version|phase)"
    r"|(?:comes?|can wait (?:until|for)|(?:is|are) (?:left )?for) later"
    r"|we (?:do not|don['’]t) need",
    "goal": r"(?:goal|aim|objective|purpose|outcome)(?: of [\w ]{1,30})? is|we (?:aim|hope) to"
    r"|so that|so (?:they|we|I|people|\w+s) (?:can|do not|don['’]t|no longer|stop)|in order to"
    r"|to (?:reduce|increase|cut|lower|raise|save|boost)",
    "problem": r"^(?:today|currently|right now|at the moment|at present|as of now)|(?:we|they|\w+s)"
    r" currently|the problem is|complain\w*|struggle\w*|(?:is|are) (?:difficult|tedious|painful)",
    "success": r"success (?:is|means|will be|looks)|(?:is|be) (?:a success|successful) (?:if|when)"
    r"|(?:expected|desired) (?:outcome|result) is"
    r"|measured by|kpis?|(?:reduc|increas|cut|lower|rais|drop|fall|ris|grow|improv)\w* [^.]{0,60}"
    r"(?:by|to) \d[\d.]{0,12} ?(?:%|percent)",
    "acceptance": r"given .{1,300} then|(?:done|accepted|complete) when|^when .{1,200} then",
    "constraint": r"(?:must|shall|has to|have to|needs? to|should) (?:only )?(?:use|run on|work "
    r"(?:on|in|with|offline)|comply|be (?:built|written|hosted|compatible|compliant)|integrate|stay"
    r"|sync with|be (?:kept|retained) for"
    r"|remain|not (?:exceed|change|break|leave))|(?:cannot|can['’]t) (?:exceed|be changed)"
    r"|budget (?:is|of)|compl(?:y|iant) with|gdpr|hipaa|pci|soc ?2|wcag"
    r"|backwards?[- ]compatib\w+|(?:built|written|hosted|runs?) (?:in|on|with) (?-i:[A-Z])\w+"
    r"|(?:use|using) (?:our|the) existing",
    "timeline": rf"(?:the|a|no|hard|our) deadline(?: is| of|$|\.)|(?:by|before|until|due|launch\w*"
    rf"|ship\w*|releas\w+|live)(?: (?:in|on|the|end|of|early|mid|late|\d\d?\w?\w?)){{0,4}} "
    rf"(?:{_MONTH}|q[1-4]|20\d\d|next (?:month|quarter|sprint|year)|black friday|christmas)"
    r"|(?:ship|launch|go live|be ready)\w* (?:with)?in \w+ (?:weeks|months|sprints)",
    "risk": r"(?:main|biggest|the|a|one|key) (?:risk|concern|danger)|risks? (?:is|are)|we worry",
    "assumption": r"(?:we|I) assume|assuming|is assumed|assumption",
    "open-point": r"tbd|tbc|to be (?:decided|determined|confirmed)|needs clarification"
    r"|(?:is|remains) (?:unclear|undecided)|not (?:yet )?(?:sure|decided)",
}
_CUE_PATTERNS = {role: re.compile(rf"\b(?:{cue})(?!\w)", re.I) for role, cue in _CUES.items()}
_LIMIT = re.compile(
    r"\b(?:within|under|at most|at least|up to|no more than|less than|limited to|maximum of) "
    r"[$€£]?\d",
    re.I,
)
_NORMATIVE = re.compile(
    r"\b(?:must|shall|should|needs? to|ha(?:s|ve) to|is required|will|can|cannot|may|never)\b", re.I
)
_WISH = re.compile(
    r"\b(?:must|shall|should|will|can(?!['’]t)|wants?|needs?|would like|idea is|plan to)\b"
    r"|['’]d like",
    re.I,
)
# What a question asks for, where the epic puts it as a heading.
_QUESTIONS: dict[Role, str] = {
    "out-of-scope": r"out of scope|not (?:in scope|included|building|doing)|excluded|left out",
    "success": r"success|measur|know (?:that )?it work",
    "risk": r"\brisks?\b|go wrong",
    "assumption": r"assum",
    "timeline": r"deadline|timeline|when .*\b(?:launch|ship|go live|released?|due|needed)\W*$",
    "constraint": r"constraint",
    "problem": r"\bproblem|^why\b(?! (?:not|is|does))",
    "goal": r"\b(?:goal|aim|objective|purpose)s?\b|trying to",
    "stakeholder": r"^who\b.*\b(?:users?|uses?|using|for|customers|audience|stakeholders)\b"
    r"(?! (?:an?|the) )",
}
_BINDING = re.compile(r"\b(?:must|shall)\b", re.I)


def classify_heading(heading: str) -> Role | None:
    heading = heading[:200]
    if heading.endswith("?") and " " in heading:
        asked = heading.lstrip("0123456789.) ")
        return next((role for role, cue in _QUESTIONS.items() if re.search(cue, asked, re.I)), None)
    return next((role for role, name in _HEADINGS.items() if name.fullmatch(heading[:120])), None)


def classify_sentence(text: str) -> set[Role]:
    """The roles that a sentence claims by its own words."""
    return {role for role, cue in _CUE_PATTERNS.items() if cue.search(text)}


def extract_exclusions(text: str) -> list[str]:
    """What a statement rules out: "Refunds and gift cards are out of scope" has two."""
    named = _CUE_PATTERNS["out-of-scope"].sub(",", text[:1000])
    return [item.strip(" .") for item in re.split(r"[,;:]| and | or ", named) if item.strip(" .")]


def is_by_hand(text: str) -> bool:
    """Nobody opens an epic by asking for that."""
    return bool(re.search(r"\b(?:by hand|manually|on paper)\b", text))


def is_wish(text: str) -> bool:
    return bool(_WISH.search(text))


def has_limit(text: str) -> bool:
    return bool(_LIMIT.search(text))


def is_normative(text: str) -> bool:
    return bool(_NORMATIVE.search(text))


def is_binding(text: str) -> bool:
    return bool(_BINDING.search(text))
