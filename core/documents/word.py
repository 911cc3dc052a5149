"""Parse .docx files with all tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from zipfile import ZipFile

from roman_numerals import RomanNumeral

from core.documents import limits
from core.documents.notation import linearize_equation, mark_script, resolve_scripts
from core.documents.passages import Document, Passage, join_passages
from core.documents.safe_xml import Element, get_attribute, get_local_name, parse_xml
from core.documents.tables import Row, parse_table

_IGNORED_TAGS = ("del", "moveFrom", "Fallback", "rt", "pPrChange", "rPrChange", "trPrChange")
_CHARACTER_BY_TAG = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADING = re.compile(r"heading (\d)")
_FALSE_VALUES = ("0", "false", "off")


def parse_document(archive: ZipFile) -> Document:
    parts = _read_parts(archive)
    parser = _DocxParser(parts.get("styles"), parts["document"], _Numbering(parts.get("numbering")))
    passages = list(parser.parse_blocks(parts["document"]))
    for name in ("footnotes", "endnotes"):
        for note in parts.get(name, ()):
            text = " ".join(passage.text for passage in parser.parse_blocks(note))
            passages.append(Passage(text, "footnote"))
    return Document(parser.title, tuple(passages))


def _read_parts(archive: ZipFile) -> dict[str, Element]:
    """Decompress and parse only the archive members that contain text."""
    pattern = re.compile(r"word/(document|styles|numbering|footnotes|endnotes)\d?\.xml")
    members = {m[1]: i for i in archive.infolist() if (m := pattern.fullmatch(i.filename))}
    size = sum(member.file_size for member in members.values())
    limits.enforce_limit(limits.MAX_UNPACKED_BYTES, size, "bytes of text once unpacked")
    # Reading up to the declared size stops an archive that understates it.
    return {name: parse_xml(archive.open(i).read(i.file_size)) for name, i in members.items()}


def _find_child(element: Element, path: str) -> Element | None:
    return element.find("{*}" + path.replace("/", "/{*}"))


def _get_value(element: Element, path: str) -> str | None:
    child = _find_child(element, path)
    return None if child is None else get_attribute(child, "val")


def _get_integer(element: Element, path: str) -> int | None:
    value = _get_value(element, path) or ""
    return int(value) if value.isdecimal() and len(value) < 3 else None


def _is_enabled(element: Element, path: str) -> bool:
    return _get_value(element, path) not in (None, *_FALSE_VALUES)


def iter_descendants(element: Element, *names: str) -> Iterator[Element]:
    """Yield the nearest descendants named `names`, through content controls, insertions, links."""
    for child in element:
        name = get_local_name(child)
        if name in names:
            yield child
        elif name not in _IGNORED_TAGS and not name.endswith("Pr"):
            yield from iter_descendants(child, *names)


def _format_number(number: int, number_format: str | None) -> str:
    if number_format in ("lowerLetter", "upperLetter"):
        text = chr(ord("a") + (number - 1) % 26) * min((number + 25) // 26, 30)
    elif number_format in ("lowerRoman", "upperRoman") and 0 < number < 4000:
        text = RomanNumeral(number).to_lowercase()
    else:
        return (
            "" if number_format == "none" else f"{number:0{1 + (number_format == 'decimalZero')}}"
        )
    return text.upper() if number_format.startswith("upper") else text


class _Numbering:
    """The counters of automatic numbering. Lists with one abstract definition share counters."""

    def __init__(self, root: Element | None) -> None:
        children = [] if root is None else list(root)
        self.definitions = {get_attribute(e, "abstractNumId"): e for e in children}
        self.lists = {get_attribute(e, "numId"): e for e in children}
        self.counters: dict[str, dict[int, int]] = {}
        self.levels: dict[str, dict[int, Element]] = {}

    def advance_label(self, list_id: str, depth: int) -> str:
        """Count a paragraph and return its label, such as `2.1` or `(a)`, or "" for a bullet."""
        instance = self.lists.get(list_id)
        key = None if instance is None else _get_value(instance, "abstractNumId")
        if instance is None or not key or key not in self.definitions:
            return ""
        counters = self.counters.setdefault(key, {})
        if list_id not in self.levels:
            elements = (*self.definitions[key].iter("{*}lvl"), *instance.iter("{*}lvl"))
            self.levels[list_id] = {int(get_attribute(e, "ilvl")): e for e in elements}
            for start in instance.iter("{*}startOverride"):
                index = int(get_attribute(start.getparent(), "ilvl"))
                counters[index] = int(get_attribute(start, "val")) - 1 + (index < depth)
        levels = self.levels[list_id]
        if depth not in levels:
            return ""
        label = (_get_value(levels[depth], "lvlText") or "")[:100]
        self.counters[key] = counters = {i: n for i, n in counters.items() if i <= depth}
        is_legal = _find_child(levels[depth], "isLgl") is not None
        for index in levels.keys() & range(depth + 1):
            first = int(_get_value(levels[index], "start") or 0)
            counters[index] = counters[index] + (index == depth) if index in counters else first
            number_format = None if is_legal else _get_value(levels[index], "numFmt")
            label = label.replace(f"%{index + 1}", _format_number(counters[index], number_format))
        return "" if _get_value(levels[depth], "numFmt") == "bullet" else label.strip()


class _DocxParser:
    def __init__(self, styles: Element | None, body: Element, numbering: _Numbering) -> None:
        self.numbering = numbering
        elements = () if styles is None else styles.iterchildren("{*}style")
        self.styles = {get_attribute(style, "styleId"): style for style in elements}
        self.style_chains: dict[str | None, list[Element]] = {}
        self.title = ""
        self.line = 0
        # Only Word records the page breaks of its last rendering.
        self.page = 1 if body.find(".//{*}lastRenderedPageBreak") is not None else None

    def parse_blocks(self, parent: Element) -> Iterator[Passage]:
        pending: list[Passage] = []
        for block in iter_descendants(parent, "p", "tbl"):
            if get_local_name(block) == "tbl":
                yield from self._parse_table(block)
                continue
            self.line += 1
            pending += self._extract_lines(block)
            # A paragraph whose mark was deleted merges with the next.
            if _find_child(block, "pPr/rPr/del") is None:
                yield from self._apply_style(block, pending)
                pending = []
            for box in iter_descendants(block, "txbxContent"):
                yield from self.parse_blocks(box)
        yield from [join_passages(pending)] if pending else []

    def _extract_lines(self, paragraph: Element) -> list[Passage]:
        lines: list[tuple[int | None, list[str]]] = []
        is_open = False
        for run in iter_descendants(paragraph, "r", "oMath"):
            for name, text in self._read_run(run):
                if name == "lastRenderedPageBreak" and self.page:
                    self.page += 1
                    is_open = is_open and not lines[-1][1][-1].endswith(" ")
                elif name in ("br", "cr"):
                    is_open = False
                elif text and is_open:
                    lines[-1][1].append(text)
                elif text:
                    lines.append((self.page, [text]))
                    is_open = True
        texts = ((page, resolve_scripts("".join(parts))) for page, parts in lines)
        return [Passage(text, line=self.line, page=page) for page, text in texts if text]

    def _read_run(self, run: Element) -> Iterator[tuple[str, str]]:
        """Yield the element name and text of each piece of a run or equation."""
        if get_local_name(run) == "oMath":
            is_display = get_local_name(run.getparent()) == "oMathPara"
            yield "oMath", linearize_equation(run) + " " * is_display
        elif not _is_enabled(run, "rPr/vanish"):
            sources = [run, *self._get_style_chain(_get_value(run, "rPr/rStyle"))]
            alignment = next(filter(None, (_get_value(e, "rPr/vertAlign") for e in sources)), "")
            for child in run:
                name = get_local_name(child)
                text = (child.text or "") if name == "t" else _CHARACTER_BY_TAG.get(name, "")
                yield name, text and mark_script(text, alignment[:3])

    def _get_style_chain(self, style: str | None) -> list[Element]:
        """Return `style` and the styles that it inherits from."""
        if style not in self.style_chains:
            chain: list[Element] = []
            name = style
            while name in self.styles and len(chain) < 10:
                chain.append(self.styles[name or ""])
                name = _get_value(chain[-1], "basedOn")
            self.style_chains[style] = chain
        return self.style_chains[style]

    def _apply_style(self, paragraph: Element, lines: list[Passage]) -> Iterator[Passage]:
        styles = self._get_style_chain(_get_value(paragraph, "pPr/pStyle"))
        names = [(_get_value(style, "name") or "").lower() for style in styles]
        if any(name.startswith(("toc ", "table of figures")) for name in names):
            return
        sources = [paragraph, *styles]
        levels = (_get_integer(element, "pPr/outlineLvl") for element in sources)
        outline = next((level for level in levels if level is not None), None)
        if outline is None:
            outline = next((int(m[1]) - 1 for n in names if (m := _HEADING.fullmatch(n))), 9)
        numbering = next(filter(None, (_get_value(e, "pPr/numPr/numId") for e in sources)), "0")
        depth = int(next(filter(None, (_get_value(e, "pPr/numPr/ilvl") for e in sources)), 0)) % 9
        # An empty paragraph also takes a number.
        label = self.numbering.advance_label(numbering, depth)
        if not lines:
            return
        passage = join_passages([replace(lines[0], text=label), *lines] if label else lines)
        if "title" in names[:1]:
            self.title = self.title or passage.text
            yield replace(passage, kind="heading", level=1)
        elif 0 <= outline < 9 and len(passage.text) < 200:
            yield replace(passage, kind="heading", level=outline + 1)
        elif numbering != "0":
            yield replace(passage, kind="item", level=depth + 1)
        else:
            yield passage

    def _parse_table(self, element: Element) -> Iterator[Passage]:
        row_nodes = [
            r for r in iter_descendants(element, "tr") if _find_child(r, "trPr/del") is None
        ]
        grid = [list(iter_descendants(row, "tc")) for row in row_nodes]
        if all(len(cells) < 2 for cells in grid):
            # A single-column table is only a border around text.
            yield from (p for cells in grid for cell in cells for p in self.parse_blocks(cell))
            return
        rows: list[Row] = []
        for source, cells in zip(row_nodes, grid, strict=True):
            row = self._parse_row(cells, rows[-1] if rows else Row(()))
            rows.append(row._replace(is_header=_is_enabled(source, "trPr/tblHeader")))
        runs = [run for run in row_nodes[0].iter("{*}r") if run.find("{*}t") is not None]
        has_header = all(_is_enabled(run, "rPr/b") for run in runs) or all(
            _find_child(cell, "tcPr/shd") is not None for cell in grid[0]
        )
        yield from parse_table(rows, has_header=has_header)

    def _parse_row(self, cells: list[Element], above: Row) -> Row:
        line, page, pages = self.line + 1, self.page, [self.page or 0]
        texts: list[str] = []
        spanned: list[int] = []
        start_page = None
        for cell in cells:
            # Each cell records the same page break.
            self.page = page
            passages = list(self.parse_blocks(cell))
            pages.append(self.page or 0)
            start_page = start_page or next((passage.page for passage in passages), None)
            text = " ".join(passage.text for passage in passages)
            is_merged = _get_value(cell, "tcPr/vMerge") in ("", "continue")
            if is_merged and len(above.cells) > len(texts):
                text = text or above.cells[len(texts)][:200]
            span = _get_integer(cell, "tcPr/gridSpan") or 1
            spanned += range(len(texts) + 1, len(texts) + span)
            texts += [text] + [""] * (span - 1)
            limits.enforce_limit(limits.MAX_COLUMNS, len(texts), "columns")
        self.line, self.page = line, max(pages) or None
        return Row(texts, line, start_page, spanned)
