"""Speaker name patterns and interviewer detection."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import regex

from core.documents.passages import Passage

TITLE = r"(?i:Mrs?|Ms|Mx|Dr|Prof|Rev|Fr|Sr|Jr|St|Sgt|Lt|Col|Gen|Capt|Sen|Rep|Gov|Hon)\."
_WORD = rf"(?:{TITLE}|(?:\p{{Lu}}\.){{1,3}}|[\p{{Lu}}\p{{Lo}}][\w'’-]{{0,24}}+)"
_PARTICLE = r"(?:van|von|de[rnl]?|d[aiu]|l[ae]|bin|al|and|&)"
NAME = (
    rf"(?!I\. ){_WORD}(?: (?:{_PARTICLE} ){{0,2}}{_WORD}){{0,4}}(?: \#?\d{{1,3}}(?!\d|:\d))?"
    r"(?: \(\p{L}[^()\n:]{0,30}\))?"
)

SOUND_LABEL = r"(?i:music|laugh|applause|audible)"
_INTERVIEWER_LABEL = regex.compile(r"(?i)(?:interviewer|moderator|facilitator|question|int|q) ?\d?")
# Field names that precede a colon in documents and on transcript title pages.
_METADATA_FIELDS = frozenset(
    """
    abstract acceptance accession action actor address agency agenda appendix args argument
    assumption attendee attention author background bcc category caution cc chapter collection
    comment conclusion condition constraint contact context copyright created criteria date
    deadline decision default definition dependency dependencies description detail duration mail
    edit email error example exhibit expected fax feature figure file fix format from given goal
    hint http https id impact important info ingredient input item keyword language length licence
    license link location method mitigation name nb note objective option outcome output overview
    owner page parameter part phase phone place postcondition precondition priority problem project
    ps purpose rationale re reason reference remark reminder requirement result return risk rule
    scenario scope section sent session severity side solution source status step story summary
    table tag tape task tel test then time tip title to todo topic total transcriber transcript
    transcription type update updated url usage version warning when why
    monday tuesday wednesday thursday friday saturday sunday
    """.split()  # noqa: SIM905
)


def is_metadata_field(label: str) -> bool:
    words = regex.findall(r"\p{L}+", label.partition("(")[0].lower())
    if not words or words[0] in ("dear", "dearest"):
        return True
    if len(words) > 1 and words[-1] in ("page", "to", "place"):
        # Also surnames.
        return False
    return words[-1] in _METADATA_FIELDS or words[-1].removesuffix("s") in _METADATA_FIELDS


def detect_interviewers(passages: Sequence[Passage]) -> tuple[str, ...]:
    """Return speakers with an interviewer label, or over 3 times the narrator's question rate."""
    turn_counts: Counter[str] = Counter()
    question_counts: Counter[str] = Counter()
    lengths: Counter[str] = Counter()
    for speaker, parts in groupby((p for p in passages if p.speaker), lambda p: p.speaker or ""):
        text = " ".join(part.text for part in parts)
        turn_counts[speaker] += 1
        lengths[speaker] += len(text)
        # A narrator's questions are mostly reported ones, in the middle of a story.
        question_counts[speaker] += any(mark in text[-120:] for mark in "?？")
    rates = {speaker: question_counts[speaker] / lengths[speaker] for speaker in turn_counts}
    min_length = lengths.total() / max(len(turn_counts), 1) / 2
    min_rate = min(
        (rates[speaker] for speaker in turn_counts if lengths[speaker] >= min_length), default=0
    )
    # Any speaker may end one turn with a question.
    thresholds = {name: max(0.15 * count, min(2, count / 2)) for name, count in turn_counts.items()}
    return tuple(
        speaker
        for speaker in turn_counts
        if _INTERVIEWER_LABEL.fullmatch(speaker)
        or (rates[speaker] > 3 * min_rate and question_counts[speaker] >= thresholds[speaker])
    )
