"""Passages as their writer meant them. People type notes a line each, which Markdown joins."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from core.documents import Passage, markdown
from core.documents.passages import join_passages

# A requirement's id, such as "FR-001" or "R1", but not the name of a standard, such as "UTF-8".
IDENTIFIER = (
    r"(?!UTF|SHA|AES|RSA|ISO|RFC|SOC|TLS|HTTP|WCAG|GPT)"
    r"(?:[A-Z]{1,5}(?:-[A-Z]{1,5})?[-_]|R|REQ|N?FR|AC|US)\d{1,4}[a-z]?(?:\.\d{1,3})*"
)

_BULLET = re.compile(r"^([ \t]*)(?:[•◦▪▫●○■‣⁃·➢➤✓✔☐☑][ \t]*|[–—][ \t]+)", re.M)
# Markdown would read "2*3*4" as 234, with an emphasis.
_TIMES = re.compile(r"(?<=\d)\*(?=\d)")
_CODE = re.compile(r"[{}=|\\]|;$|</|\w\(|^\s*[$#]|\s--?[a-z]|^\s*(?:import|from|SELECT) ", re.M)
_ONLY_LINKS = re.compile(
    r"\W*(?:\d{1,3}\W+)?(?:(?:\[[^\[\]]*\]\([^()]*\)|https?://\S+)[^\w\[]*+)++"
)
_BOLD_LABEL = re.compile(r" {0,3}(\*\*|__)(?:[^\s*_]+ ?){1,4}+(?<![.:])\1\s*")
_MARKER = re.compile(r"(?:[-*+]|\d{1,3}[.)]|[a-z][.)]|\((?:\d{1,3}|[a-z]|[ivx]{2,4})\))\s+")
_OPENER = re.compile(
    rf"As an? |As the |{IDENTIFIER}[:. ]|\d+(?:\.\d+)+\.? [A-Z]"
    r"|[A-Z][\w()-]{0,20}(?: \w{1,20}){0,2}:"
)
_UNFINISHED = re.compile(
    r"(?:[,(&]|\b(?:an?|and|are|as|at|be|by|for|from|(?<!log )(?<!sign )in|into|is|must|of|on|or"
    r"|shall|should|than|that|the|to|use|uses|using|via|when|with))$"
)
_FULL_STOP = re.compile(r"[.!?:][\"'”’)]{0,3}$")
_CONTINUATION = re.compile(r"I want|I need|So that|I'd like|I would like")
_NARROWEST_WRAP = 50
# Deeper than any real heading, so that the next real one ends it.
LABEL_LEVEL = 7


def read_passages(text: str) -> list[Passage]:
    """Of Markdown or plain text."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    text = _TIMES.sub("×", _BULLET.sub(r"\1- ", text))
    written = ["", *text.split("\n")]
    found = list(split_passages(_convert_indented_prose(markdown.parse_passages(text), written)))
    found = [p for p in found if p.locations or not _ONLY_LINKS.fullmatch(written[p.line or 0])]
    return [
        replace(each, kind="heading", level=LABEL_LEVEL)
        if each.kind == "paragraph"
        and each is not found[-1]
        and _BOLD_LABEL.fullmatch(written[each.line or 0])
        and not re.search(r"\b(?:must|shall|should|can|cannot|will|is|are)\b", each.text, re.I)
        else each
        for each in found
    ]


def split_passages(found: Iterable[Passage]) -> Iterator[Passage]:
    """Each paragraph or item, divided at the lines that stand alone."""
    for passage in found:
        if passage.kind not in ("paragraph", "item"):
            yield passage
            continue
        starts = [mark.offset for mark in passage.get_locations()]
        lines = [passage.text[a:b].strip() for a, b in pairwise([*starts, None])]
        is_prose = any(_FULL_STOP.search(line[-4:]) for line in lines)
        # Among unpunctuated notes, a long line is merely long.
        width = max(_NARROWEST_WRAP, *map(len, lines)) if is_prose else None
        cuts = [
            start
            for start, (before, line) in zip(starts[1:], pairwise(lines), strict=True)
            if not _is_continuation(before, line, width, lines[0][:1].islower())
        ]
        for start, end in pairwise([0, *cuts, None]):
            part = passage.slice(start or 0, end)
            if marker := _MARKER.match(part.text):
                part = replace(part.slice(marker.end()), kind="item", level=part.level + 1)
            yield part


def _convert_indented_prose(found: Iterable[Passage], written: list[str]) -> Iterator[Passage]:
    """Plain text is often indented without being code, or ruled off without being a heading."""
    for passage in found:
        first = written[passage.line or 0].lstrip(" \t>-*")
        is_indented = passage.kind == "code" and not ("```" in first or "~~~" in first)
        if is_indented and not _CODE.search(passage.text) and not first.startswith("<"):
            lines = enumerate(passage.text.split("\n"), passage.line or 1)
            filled = [
                Passage(" ".join(line.split()), line=at) for at, line in lines if line.strip()
            ]
            yield from [join_passages(filled)] if filled else []
        elif passage.kind == "heading" and "#" not in first and passage.text.endswith("."):
            yield replace(passage, kind="paragraph", level=0)
        elif passage.text:
            yield passage


def _is_continuation(previous: str, line: str, width: int | None, all_lower_case: bool) -> bool:
    if not previous or not line or _MARKER.match(line):
        return False
    if _OPENER.match(line) or previous.endswith(":"):
        return False
    if _UNFINISHED.search(previous[-12:]) or _CONTINUATION.match(line):
        return True
    if not line.lstrip("\"'“[(")[:1].isupper():
        is_note = all_lower_case and width is None
        return not (is_note or line.lower().startswith(("as a ", "as an ")))
    return width is not None and len(previous) + len(line.split()[0]) >= width * 0.8
