"""Grouping a file's rows into signals, fragments and links."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from signals_app.formats.cells import LOCATION_COLUMNS
from signals_app.formats.rows import ParseState, Row
from signals_app.fuzzy_matching import fold, normalize_typography

# For each record, the field that each of its columns fills.
SIGNAL_FIELDS = {
    "signal": "label",
    "subject": "subject",
    "signal_definition": "definition",
    "allow_position": "allow_position",
    "signal_status": "status",
}
FRAGMENT_FIELDS = {
    name: name
    for name in ("content", "contributor_name", "contributor_relation", "kind", "year", "status")
}
# For these fields, the first row's value is used.
LOCATION_FIELDS = (*LOCATION_COLUMNS, "year_as_written")
LINK_FIELDS = {name: name for name in ("link_type", "legibility_effect", "rationale")}

SignalKey = tuple[str, str]
Identity = tuple[str, str, str]
# With the `copy` column, which sets apart fragments that are alike in all else.
FragmentKey = tuple[Identity, int]


def compute_identity(content: str, name: str, relation: str) -> Identity:
    """Return the deduplication key: the text and the name, or the relation if there is no name."""
    return normalize_typography(content), fold(name), "" if name else fold(relation)


@dataclass(slots=True)
class Entry:
    """One record, with the fields that any of its rows gave."""

    location: str
    fields: dict[str, Any] = field(default_factory=dict)


class Entries:
    def __init__(self, state: ParseState) -> None:
        self.signals: dict[SignalKey, Entry] = {}
        self.fragments: dict[FragmentKey, Entry] = {}
        self.links: dict[tuple[FragmentKey, SignalKey, str], Entry] = {}
        self.merges: dict[SignalKey, SignalKey] = {}
        self.state = state
        self._copies: dict[Identity, dict[tuple[int, str], int]] = defaultdict(dict)
        self._occurrence_counts: Counter[Hashable] = Counter()
        state.check()
        for row in state.rows:
            self._add_row(row)
        self._check_merges()
        state.check()

    def _add_row(self, row: Row) -> None:
        cells = row.cells
        signal = fold(cells.get("subject", "")), fold(cells.get("signal", ""))
        if "signal" in cells:
            self._fill(self.signals, signal, row, SIGNAL_FIELDS)
            if "merged_into" in cells:
                target = fold(cells.get("merged_into_subject", "")), fold(cells["merged_into"])
                self.merges[signal] = target
        if "content" not in cells:
            return
        name, relation = cells.get("contributor_name", ""), cells.get("contributor_relation", "")
        identity = compute_identity(cells["content"], name, relation)
        # Copies are renumbered as in the archive, in case one was removed from the file.
        copies = self._copies[identity]
        # "Yes." to two questions is two answers.
        prompt = cells.get("prompt") or next(iter(copies), (1, ""))[1]
        link_type, copy = cells.get("link_type", "expresses"), cells.get("copy", 1)
        if relation and not name and "copy" not in cells:
            copy = self._assign_occurrence_index(row, (identity, prompt, signal, link_type))
        fragment = identity, copies.setdefault((copy, prompt), len(copies) + 1)
        self._fill(self.fragments, fragment, row, FRAGMENT_FIELDS)
        for name in cells.keys() & LOCATION_FIELDS:
            self.fragments[fragment].fields.setdefault(name, cells[name])
        if "signal" in cells:
            link = fragment, signal, link_type
            self._fill(self.links, link, row, LINK_FIELDS)
        elif cells.keys() & LINK_FIELDS.keys():
            self.state.skipped.append(f"the link in {row.location}, which names no signal")

    def _assign_occurrence_index(self, row: Row, occurrence_key: Hashable) -> int:
        """Count identical rows with no name as separate contributors of the same relation."""
        self._occurrence_counts[occurrence_key] += 1
        if self._occurrence_counts[occurrence_key] > 1:
            self.state.notes.append(
                f"Read {row.location} as another witness: it repeats an earlier row, "
                "and has no name."
            )
        return self._occurrence_counts[occurrence_key]

    def _fill(self, entries: dict[Any, Entry], key: Any, row: Row, fields: dict[str, str]) -> None:
        """Merge `row` into `entries[key]`, and record an error for each conflicting value."""
        entry = entries.setdefault(key, Entry(row.location))
        for column in fields.keys() & row.cells.keys():
            value = row.cells[column]
            existing = entry.fields.setdefault(fields[column], value)
            if existing != value and fold(str(existing)) != fold(str(value)):
                self.state.record_error(
                    row.location,
                    f"{column} is {str(value)[:40]!r}, but was {str(existing)[:40]!r} in an "
                    f"earlier row of the record that starts in {entry.location}. Make them agree",
                )

    def _check_merges(self) -> None:
        for signal, target in self.merges.items():
            self.signals[signal].fields["status"] = "merged"
            if target not in self.signals or target in self.merges:
                self.state.record_error(
                    self.signals[signal].location,
                    "merged_into must name a signal in this file that is not itself merged",
                )
