"""Linting requirements documents: statement selection, comparison and suppression comments."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from core.documents import Document
from core.errors import InvalidRequest
from core.nlp.contradictions import Budget, Pair, generate_pairs
from core.nlp.words import extract_stems
from interrogation_app.epics import document, roles
from interrogation_app.validation import claims, contradictions, follow_ups, vagueness
from interrogation_app.validation.findings import Statement, quote
from interrogation_app.validation.local_models import Models
from interrogation_app.validation.validator import extract_asserted_claims

FindingType = Literal["vague", "contradiction", "open-point"]
RULE_DESCRIPTIONS: dict[FindingType, str] = {
    "vague": "A statement cannot be built or tested as written.",
    "contradiction": "Two statements cannot both hold.",
    "open-point": "It is marked as needing clarification.",
}

# The NLI model's budget per file. Its time is proportional to the length of a pair, so long pairs
# have a lower priority. Fitted to conflicts planted in real specifications.
BASE_CHARACTERS, CHARACTERS_PER_STATEMENT, PAIRS_PER_STATEMENT = 1200, 100, 2
LENGTH_WEIGHT = -0.001

# In sections with these roles, only sentences that match _OBLIGATION are requirements.
_NARRATIVE = {"problem", "aside", "future", "out-of-scope", "risk", "open-point", "stakeholder"}
_PREAMBLE = re.compile(r"introduction|purpose|summary|overview|key entities", re.I)
_OBLIGATION = re.compile(r"\b(?:must|shall|should)\b", re.I)
_MAX_FRAGMENT_WORDS = 6
_CONDITION = re.compile(r"(?:given|when|while|if|where)\b(.*?)\b(?:then|shall|must)\b", re.I)
# Spec Kit's checklists ("# Specification Quality Checklist: Search") review a specification.
_CHECKLIST = re.compile(r"\s*# [^:\n]*\bChecklist:.*?^\s?- \[[ xX]\] ", re.S | re.M)
# The first two alternatives consume code, in which a comment is only an example.
_SUPPRESSION = re.compile(
    r"^ *(```|~~~).*?^ *\1|`[^`\n]*`|<!-- *lint_spec: *ignore\b(?P<types>[\w ,-]{0,80}?)-->",
    re.S | re.M,
)


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    text: str
    page: int | None


@dataclass(frozen=True)
class Finding(Location):
    type: FindingType
    message: str
    # The earlier statement of a contradiction.
    other: Location | None = None

    def __str__(self) -> str:
        message = self.message if self.other else f"{quote(self.text, 160)} {self.message}"
        page = f" (page {self.page})" if self.page else ""
        return f"{self.file}:{self.line}: {self.type}{page}: {message}"


@dataclass(frozen=True)
class LintReport:
    statements: int
    findings: list[Finding]
    evidence: tuple[str, ...]
    notices: tuple[str, ...]


class Linter:
    def __init__(self, documents: Mapping[str, str | Document]) -> None:
        # These three lists are parallel.
        self.parsed: list[document.Statement] = []
        self.locations: list[Location] = []
        self.suppressed_types: list[set[str]] = []
        for file, content in documents.items():
            source = content if isinstance(content, str) else content.source or ""
            parsed = [] if _CHECKLIST.match(source) else document.read_statements(content)
            suppressions = _parse_suppressions(file, source, [each.line for each in parsed])
            self.parsed += parsed
            self.locations += (Location(file, s.line, s.text, s.page) for s in parsed)
            self.suppressed_types += (suppressions[each.line] for each in parsed)
        self.statements = [
            Statement(str(i), _prepend_lead_in(s), s.question, "", f"line {s.line}", True)
            for i, s in enumerate(self.parsed)
        ]

    def build_report(self, models: Models, notices: Sequence[str] = ()) -> LintReport:
        """Return the findings that are not suppressed, in document order."""
        notices = [*notices, *claims.describe_truncation(self.statements)]
        findings: list[tuple[int, Finding]] = []

        def add_finding(index: int, kind: FindingType, message: str, other: int | None) -> None:
            indices = [index] if other is None else [index, other]
            if not any(kind in self.suppressed_types[each] for each in indices):
                location = self.locations[index]
                related = None if other is None else self.locations[other]
                if related and related.file != location.file:
                    message += f" The first is in {related.file}."
                finding = Finding(**vars(location), type=kind, message=message, other=related)
                findings.append((index, finding))

        for index, parsed in enumerate(self.parsed):
            if parsed.is_open_point:
                add_finding(index, "open-point", RULE_DESCRIPTIONS["open-point"], None)
            elif _is_requirement(parsed):
                result = vagueness.score_vagueness(self.statements[index], None)
                if result.is_vague:
                    add_finding(index, "vague", follow_ups.describe_vagueness(result.signs), None)
        for pairs, statement_count in self._iter_candidate_sets(models):
            budget = Budget(
                max_characters=BASE_CHARACTERS + CHARACTERS_PER_STATEMENT * statement_count,
                get_quotas=lambda pair: {pair.second_index: PAIRS_PER_STATEMENT},
                has_time=models.has_time,
            )
            pairs = sorted(filter(self._is_comparable, pairs), key=_compute_priority, reverse=True)
            conflicts, limits = contradictions.find_conflicts(
                pairs, self.statements, models, budget
            )
            notices += limits
            for each in contradictions.build_contradictions(conflicts, self.statements):
                if each.is_alarm:
                    first, second = int(each.answer_id1), int(each.answer_id2)
                    add_finding(second, "contradiction", each.description, first)
        ordered = [finding for _, finding in sorted(findings, key=lambda entry: entry[0])]
        return LintReport(len(self.parsed), ordered, models.evidence, tuple(notices))

    def _iter_candidate_sets(self, models: Models) -> Iterator[tuple[Iterable[Pair], int]]:
        """Yield each file's internal pairs, then its pairs with earlier files, with its size.

        The sets have separate budgets, so adding a file never changes another's internal findings.
        """
        sources = [
            extract_asserted_claims(statement) if _is_requirement(parsed) else ()
            for statement, parsed in zip(self.statements, self.parsed, strict=True)
        ]
        files = [location.file for location in self.locations]
        indices_by_file = defaultdict(list)
        for index, source in enumerate(sources):
            if source:
                indices_by_file[files[index]].append(index)
        matrices = []
        for indices in indices_by_file.values():
            file_sources = [sources[index] for index in indices]
            matrices.append(models.embed_claims(file_sources))
            pairs = [
                pair._replace(
                    first_index=indices[pair.first_index], second_index=indices[pair.second_index]
                )
                for pair in generate_pairs(file_sources, matrices[-1])
            ]
            yield pairs, len(indices)
        if len(indices_by_file) > 1:
            embedded = [matrix for matrix in matrices if matrix is not None]
            vectors = np.vstack(embedded) if len(embedded) == len(matrices) else None
            cross_pairs = generate_pairs(sources, vectors, groups=files)
            for file, group in groupby(cross_pairs, lambda pair: files[pair.second_index]):
                yield group, len(indices_by_file[file])

    def _is_comparable(self, pair: Pair) -> bool:
        """Return False for rows of one table of examples, and scenarios with other conditions."""
        first, second = both = self.parsed[pair.first_index], self.parsed[pair.second_index]
        if first is second:
            return False
        if all(each.kind == "row" and not each.label and "; " in each.text for each in both):
            return first.headings != second.headings
        one, other = (_CONDITION.match(each.text.lower()) for each in both)
        return not (one and other) or extract_stems(one[1]) == extract_stems(other[1])


def _compute_priority(pair: Pair) -> float:
    length = len(pair.first.full_text) + len(pair.second.full_text)
    return contradictions.compute_priority(pair) + LENGTH_WEIGHT * length


def _parse_suppressions(file: str, source: str, lines: list[int]) -> dict[int, set[str]]:
    """Map each of `lines`, at which statements start, to its suppressed finding types.

    A comment on its own line applies to the next statement, and any other to the one it is in.
    """
    suppressions: dict[int, set[str]] = defaultdict(set)
    line, offset = 1, 0
    for match in _SUPPRESSION.finditer(source):
        if match["types"] is None:
            continue
        line, offset = line + source.count("\n", offset, match.start()), match.start()
        types = set(match["types"].replace(",", " ").split() or RULE_DESCRIPTIONS)
        if unknown := sorted(types - RULE_DESCRIPTIONS.keys()):
            raise InvalidRequest(
                f"{file}:{line}: Unknown finding type {unknown[0]!r} in a lint_spec comment. "
                f"Valid types: {', '.join(RULE_DESCRIPTIONS)}."
            )
        is_standalone = not source[source.rfind("\n", 0, offset) + 1 : offset].strip()
        index = bisect_left(lines, line) if is_standalone else bisect_right(lines, line) - 1
        if 0 <= index < len(lines):
            suppressions[lines[index]] |= types
    return suppressions


def _is_requirement(statement: document.Statement) -> bool:
    if statement.is_open_point or statement.text.endswith((":", "?")):
        return False
    for heading in reversed(statement.headings):
        role = roles.classify_heading(heading)
        if role in _NARRATIVE or _PREAMBLE.fullmatch(heading):
            return bool(_OBLIGATION.search(_prepend_lead_in(statement)))
        if role:
            break
    return True


def _prepend_lead_in(statement: document.Statement) -> str:
    """Prefix a list item such as "CSV" with the sentence that introduces its list."""
    is_fragment = len(statement.text.split()) <= _MAX_FRAGMENT_WORDS or statement.text[:1].islower()
    if is_fragment and statement.lead_in:
        return f"{statement.lead_in.rstrip(':')[-300:]} {statement.text}"
    return statement.text
