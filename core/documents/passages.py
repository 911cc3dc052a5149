"""The document model that every reader produces."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal, NamedTuple

PassageKind = Literal["heading", "paragraph", "item", "row", "code", "turn", "footnote"]


class SourceLocation(NamedTuple):
    """The line, page and time range of a passage's text from `offset` onward."""

    offset: int
    line: int | None
    page: int | None
    start_seconds: float | None
    end_seconds: float | None


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    kind: PassageKind = "paragraph"
    headings: tuple[str, ...] = ()
    """The enclosing headings, outermost first, excluding the passage itself."""
    line: int | None = None
    page: int | None = None
    speaker: str | None = None
    start_seconds: float | None = None
    end_seconds: float | None = None
    said_at: datetime | None = None
    level: int = 0
    """A heading's level or an item's depth, from 1."""
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """A row's cells and its table's column names, which `text` gives in pairs."""
    locations: tuple[SourceLocation, ...] = field(default=(), repr=False, compare=False)

    def get_locations(self) -> tuple[SourceLocation, ...]:
        return self.locations or (
            SourceLocation(0, self.line, self.page, self.start_seconds, self.end_seconds),
        )

    def slice(self, start: int, end: int | None = None) -> Passage:
        """Return `text[start:end]`, stripped, with its own line, page and time range."""
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        text = text.strip()
        locations = self.get_locations()
        first = bisect_right(locations, start, key=lambda location: location.offset) - 1
        last = bisect_left(locations, start + len(text), key=lambda location: location.offset)
        overlapping = locations[first : max(last, first + 1)]
        shifted = [item._replace(offset=max(item.offset - start, 0)) for item in overlapping]
        return self._copy_with_locations(text, shifted)

    def copy_with_times(self, start: float | None, end: float | None) -> Passage:
        """Return a copy with the time range `start` to `end`, in seconds."""
        locations = [SourceLocation(*location[:3], start, end) for location in self.get_locations()]
        return self._copy_with_locations(self.text, locations)

    def _copy_with_locations(self, text: str, locations: Sequence[SourceLocation]) -> Passage:
        return replace(
            self,
            text=text,
            line=locations[0].line,
            page=locations[0].page,
            start_seconds=locations[0].start_seconds,
            end_seconds=locations[-1].end_seconds,
            locations=tuple(locations) if len(locations) > 1 else (),
        )


def join_passages(passages: Sequence[Passage], separator: str = " ") -> Passage:
    """Join `passages`, keeping all locations and the first passage's kind and speaker."""
    if len(passages) == 1:
        return passages[0]
    locations: list[SourceLocation] = []
    offset = 0
    for passage in passages:
        locations += [SourceLocation(x.offset + offset, *x[1:]) for x in passage.get_locations()]
        offset += len(passage.text) + len(separator)
    text = separator.join(passage.text for passage in passages)
    return passages[0]._copy_with_locations(text, locations)


def assign_headings(passages: Iterable[Passage]) -> Iterator[Passage]:
    stack: list[Passage] = []
    path: tuple[str, ...] = ()
    for passage in passages:
        if passage.kind == "heading":
            stack = [heading for heading in stack if heading.level < passage.level]
            yield replace(passage, headings=tuple(heading.text for heading in stack))
            stack.append(passage)
            path = tuple(heading.text for heading in stack)
        elif path and passage.kind != "footnote":
            yield replace(passage, headings=path)
        else:
            yield passage


@dataclass(frozen=True)
class Document:
    title: str
    passages: tuple[Passage, ...]
    notes: tuple[str, ...] = ()
    """Warnings for the user, such as pages without text."""
    encoding: str | None = None
    interviewers: tuple[str, ...] = ()
    """The speakers that a heuristic classifies as interviewers."""
    source: str | None = field(default=None, repr=False)
    """The decoded text of a Markdown or plain text file."""
    ocr_pages: frozenset[int] = frozenset()
    """The pages whose text was recognized by OCR."""

    @property
    def speakers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(p.speaker for p in self.passages if p.speaker))

    def to_markdown(self) -> str:
        """Return `source` if there is one, or else render the passages as Markdown."""
        if self.source is not None:
            return self.source
        parts: list[str] = []
        previous = Passage("")
        for passage in self.passages:
            is_same_block = passage.kind == previous.kind and passage.columns == previous.columns
            parts.append("\n" if is_same_block and passage.kind in ("item", "row") else "\n\n")
            if passage.kind == "row" and not is_same_block:
                names = passage.columns or ("",) * len(passage.cells)
                parts += (_format_table_row(row) + "\n" for row in (names, ["---"] * len(names)))
            parts.append(_format_markdown(passage))
            previous = passage
        return "".join(parts).strip() + "\n"


def _format_markdown(passage: Passage) -> str:
    match passage.kind:
        case "heading":
            return f"{'#' * min(passage.level, 6)} {passage.text}"
        case "item":
            return f"{'  ' * (passage.level - 1)}- {passage.text}"
        case "row":
            return _format_table_row(passage.cells)
        case "code":
            return f"````\n{passage.text}\n````"
    return f"{passage.speaker}: {passage.text}" if passage.speaker else passage.text


def _format_table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
