"""Parse HTML, omitting navigation and scripts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from core.documents import limits
from core.documents.decoding import strip_unprintable
from core.documents.limits import UnreadableDocument
from core.documents.notation import SCRIPT_DELIMITERS, linearize_equation, resolve_scripts
from core.documents.passages import Document, Passage, join_passages
from core.documents.safe_xml import Element, get_local_name
from core.documents.tables import Row, parse_table

_IGNORED_TAGS = frozenset(
    "head script style template noscript nav svg iframe object button select del rt".split()  # noqa: SIM905
)
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset
    figcaption figure footer form header hr li main ol p pre section summary table td th tr ul
    """.split()  # noqa: SIM905
).union(_HEADING_LEVELS)
_HIDDEN_STYLE = re.compile(r"display: ?none|visibility: ?hidden")
_BOILERPLATE_ROLES = ("navigation", "banner", "contentinfo", "search", "doc-noteref")


def parse_document(text: str) -> Document:
    root = _parse_tree(text)
    if root is None:
        return Document("", ())
    title = " ".join((root.findtext("head/title") or "").split())
    mains = [main for main in root.xpath("//main | //*[@role='main']") if not _is_ignored(main)]
    content = mains[0] if len(mains) == 1 else root
    return Document(title, tuple(_HtmlParser().iter_passages(content)))


def parse_passages(text: str, first_line: int) -> Iterator[Passage]:
    """Parse HTML that is embedded in another file at `first_line`."""
    root = _parse_tree(text)
    return iter(()) if root is None else _HtmlParser(first_line - 1).iter_passages(root)


def parse_element(root: Element) -> tuple[Passage, ...]:
    """Parse an HTML tree that another reader built."""
    return tuple(_HtmlParser().iter_passages(root))


def read_with_quotes(text: str) -> Iterator[tuple[Passage, bool]]:
    """Yield each passage, and whether it is inside a `blockquote`."""
    root, parser = _parse_tree(text), _HtmlParser()
    for passage in () if root is None else parser.iter_passages(root):
        yield passage, parser.quote_depth > 0


def _parse_tree(text: str) -> Element | None:
    limits.enforce_limit(limits.MAX_TAGS, text.count("<"), "tags")
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(text.encode() or b" ", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise UnreadableDocument("HTML tags are nested too deeply. Save the file as text.")
    return root


def _is_ignored(element: Element) -> bool:
    return (
        element.tag in _IGNORED_TAGS
        or element.get("hidden") is not None
        or element.get("role") in _BOILERPLATE_ROLES
        or element.get("class")
        in ("headerlink", "mw-editsection", "reference", "pagenum", "katex-html")
        # MediaWiki hides an equation's MathML, and shows an image of it.
        or (bool(_HIDDEN_STYLE.search(element.get("style", ""))) and element.find("math") is None)
        or (element.tag == "footer" and element.getparent().tag == "body")
    )


def _is_data_table(element: Element) -> bool:
    """Return whether `element` is a data table rather than a layout table."""
    return (
        element.tag == "table"
        and next(element.iterdescendants("table", "h1", "h2", "h3"), None) is None
        and any(len(row) > 1 for row in element.iter("tr"))
    )


class _HtmlParser:
    def __init__(self, line_offset: int = 0) -> None:
        self.line_offset = line_offset
        self.line = 1
        self.quote_depth = 0
        self.lines: list[Passage] = []
        self.text_parts: list[str] = []
        self.start_line: int | None = None
        # The kind and level of each open block.
        self.open_blocks = [Passage("")]

    def iter_passages(self, root: Element) -> Iterator[Passage]:
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            is_block = element.tag in _BLOCK_TAGS
            yield from self._flush() if is_block else ()
            if element.tag == "blockquote":
                self.quote_depth += 1 if event == "start" else -1
            if element.tag in SCRIPT_DELIMITERS:
                self.text_parts.append(SCRIPT_DELIMITERS[element.tag][event == "end"])
            if event == "end":
                self.open_blocks = self.open_blocks[:-1] if is_block else self.open_blocks
                self._append_text(element.tail if element is not root else None)
                continue
            self.line = element.sourceline or self.line
            self.open_blocks += [self._build_passage_template(element)] if is_block else []
            if _is_ignored(element):
                walker.skip_subtree()
            elif get_local_name(element) == "math":
                walker.skip_subtree()
                self.start_line = self.start_line or self.line_offset + self.line
                self.text_parts.append(linearize_equation(element))
            elif _is_data_table(element):
                walker.skip_subtree()
                yield from self._parse_table(element)
            else:
                yield from self._handle_line_break() if element.tag == "br" else ()
                self._append_text(element.text)
        yield from self._flush()

    def _build_passage_template(self, element: Element) -> Passage:
        parent = self.open_blocks[-1]
        if element.tag in _HEADING_LEVELS:
            return Passage("", "heading", level=_HEADING_LEVELS[element.tag])
        if element.tag == "li":
            return Passage("", "item", level=parent.level + 1 if parent.kind == "item" else 1)
        return Passage("", "code") if element.tag == "pre" else parent

    def _append_text(self, text: str | None) -> None:
        if not (text := strip_unprintable(text or "")):
            return
        if self.start_line is None and text.strip():
            indentation = text[: len(text) - len(text.lstrip())]
            self.start_line = self.line_offset + self.line + indentation.count("\n")
        self.text_parts.append(text)
        self.line += text.count("\n")

    def _handle_line_break(self) -> Iterator[Passage]:
        if self.open_blocks[-1].kind == "code":
            self.text_parts.append("\n")
        elif self.start_line is None:
            # Two consecutive `<br>` elements end a paragraph.
            yield from self._flush()
        else:
            self._finish_line()

    def _finish_line(self) -> None:
        template, text = self.open_blocks[-1], "".join(self.text_parts)
        if self.start_line is not None:
            text = resolve_scripts(text, keep_whitespace=template.kind == "code").strip("\n")
            self.lines.append(replace(template, text=text, line=self.start_line))
        self.text_parts, self.start_line = [], None

    def _flush(self) -> Iterator[Passage]:
        self._finish_line()
        lines, self.lines = self.lines, []
        yield from [join_passages(lines)] if lines else []

    def _parse_table(self, element: Element) -> Iterator[Passage]:
        for caption in element.iterchildren("caption"):
            yield from _HtmlParser(self.line_offset).iter_passages(caption)
        rows = []
        row_spans: dict[int, tuple[str, int]] = {}
        for row_index, row in enumerate(r for r in element.iter("tr") if not _is_ignored(r)):
            cells: list[str] = []
            spanned: list[int] = []
            for cell in row.iterchildren("td", "th"):
                while row_spans.get(len(cells), ("", 0))[1] > row_index:
                    cells.append(row_spans[len(cells)][0])
                text = " ".join(passage.text for passage in _HtmlParser().iter_passages(cell))
                row_spans[len(cells)] = text[:200], row_index + _get_cell_span(cell, "rowspan")
                span = _get_cell_span(cell, "colspan")
                covered = range(len(cells) + 1, len(cells) + span)
                spanned += covered
                row_spans |= dict.fromkeys(covered, ("", row_spans[len(cells)][1]))
                cells += [text] + [""] * (span - 1)
                limits.enforce_limit(limits.MAX_COLUMNS, len(cells), "columns")
            is_header = row.find("td") is None or row.getparent().tag == "thead"
            line = self.line_offset + (row.sourceline or self.line)
            rows.append(Row(cells, line, None, spanned, is_header))
        yield from parse_table(rows)


def _get_cell_span(cell: Element, name: str) -> int:
    value = cell.get(name, "")
    return min(max(int(value), 1), 50) if value.isdecimal() and len(value) < 9 else 1
