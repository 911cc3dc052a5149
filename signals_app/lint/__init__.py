"""The leakage lint: finds words in a synthesis that say more than its fragments do.

The phrases in `data/lint/` mark cues. A cue becomes a finding unless it is quoted from a fragment
or `exemptions` finds another reason to let it stand.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from signals_app.lint.evidence import Evidence
from signals_app.lint.exemptions import is_exempt
from signals_app.lint.lexicon import CATEGORIES
from signals_app.lint.sentences import Cue, Sentence, parse_sentences

__all__ = ["CATEGORIES", "Evidence", "Finding", "lint"]


@dataclass(frozen=True)
class Finding:
    category: str
    start: int
    end: int
    text: str


def lint(
    text: str, evidence: Iterable[str] | Evidence = (), mode: str = "ask_score"
) -> list[Finding]:
    """Findings in reading order. One `Evidence` can serve many texts, and is prepared once."""
    if not isinstance(evidence, Evidence):
        evidence = Evidence(evidence)
    quoted = evidence.find_quoted_offsets(text)
    spans = []
    for sentence in parse_sentences(text):
        faults = [
            cue
            for cue in sentence.cues
            if not _is_quoted(cue, sentence, quoted)
            and not is_exempt(cue, sentence, evidence, mode)
        ]
        # A lone unsupported word is weak evidence of a category, so it yields to a better finding.
        firm = [cue for cue in faults if cue.kind != "unsupported"]
        spans += [(cue.category, *sentence.get_offsets(cue)) for cue in firm or faults]
    return _merge_findings(text, spans)


def _is_quoted(cue: Cue, sentence: Sentence, quoted: set[int]) -> bool:
    start, end = sentence.get_offsets(cue)
    if cue.kind == "contrast":
        # Two quoted traits joined by the writer's own "but" are still one verdict.
        return quoted.issuperset(token.start for token in sentence.tokens[cue.start : cue.end])
    return start in quoted or end - 1 in quoted


def _merge_findings(text: str, spans: list[tuple[str, int, int]]) -> list[Finding]:
    """Several phrases often match the same words, and a reviewer should see them once."""
    findings: list[Finding] = []
    for category, start, end in sorted(spans):
        if findings and findings[-1].category == category and start <= findings[-1].end + 1:
            earlier = findings.pop()
            start, end = earlier.start, max(end, earlier.end)
        findings.append(Finding(category, start, end, text[start:end]))
    return sorted(findings, key=lambda finding: (finding.start, finding.category))
