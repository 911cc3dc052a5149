"""Reads a causal claim as a cause and an effect, so that two wordings can be compared."""

from typing import NamedTuple

from signals_app.lint.sentences import CONTEXT_WINDOW, Cue, Sentence


class Claim(NamedTuple):
    cause: set[str]
    effect: set[str]


def parse_claim(cue: Cue, sentence: Sentence) -> Claim:
    before = sentence.extract_concepts(cue.start - CONTEXT_WINDOW, cue.start)
    after = sentence.extract_concepts(cue.end, cue.end + CONTEXT_WINDOW)
    if cue.kind.endswith("cause_precedes"):
        return Claim(before or sentence.preceding, after or sentence.preceding)
    if before:
        return Claim(after, before)
    # "Because of the flood, she closed the shop": both sides follow the cue.
    _, pause = sentence.find_clause(cue)
    rest = sentence.extract_concepts(pause, cue.end + CONTEXT_WINDOW)
    return Claim(
        sentence.extract_concepts(cue.end, pause) or after, rest or sentence.preceding or after
    )


def extract_claims(sentence: Sentence) -> list[Claim]:
    """The causes that a fragment's sentence states, in formal or in everyday words."""
    spoken = [Cue("causal", kind, start, end) for kind, start, end in sentence.frames]
    cues = sentence.find_cues("causal") + spoken
    return [
        parse_claim(cue, sentence)
        for cue in cues
        if "cause" in cue.kind and cue.start not in sentence.disclaimed
    ]


def compute_overlap(words: set[str], held: set[str]) -> float:
    return len(words & held) / len(words) if words else 0.0
