"""Parse plain text into headings, list items and paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from core.documents.dehyphenation import Dehyphenator
from core.documents.passages import Passage

BULLET = re.compile(r"(?:[-*•◦▪●○■–\uf0a7\uf0b7]|\d{1,3}[.)]) ")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_ATX_HEADING = re.compile(r"(#{1,6}) (.+)")
_UPPERCASE_HEADING = re.compile(r"\w[^:\[\]()]{3,78}\w")
# A longer line is not hard-wrapped, so it ends its paragraph.
_MAX_WRAP_WIDTH = 200


def parse_passages(text: str) -> Iterator[Passage]:
    lines = list(_iter_lines(text))
    dehyphenator = Dehyphenator([line.text for line in lines])
    for has_text, group in groupby(lines, key=lambda line: bool(line.text)):
        block = list(group) if has_text else []
        if len(block) > 1 and _UNDERLINE.fullmatch(block[1].text):
            yield replace(block[0], kind="heading", level=1 if "=" in block[1].text else 2)
            block = block[2:]
        elif block and (heading := _ATX_HEADING.fullmatch(block[0].text)):
            yield replace(block.pop(0), text=heading[2], kind="heading", level=len(heading[1]))
        elif (
            len(block) == 1
            and block[0].text.isupper()
            and _UPPERCASE_HEADING.fullmatch(block[0].text)
        ):
            yield replace(block.pop(), kind="heading", level=1)
        yield from map(dehyphenator.join_lines, _split_paragraphs(block))


def _iter_lines(text: str) -> Iterator[Passage]:
    page = 1 if "\f" in text else None
    for line_number, line in enumerate(text.split("\n"), 1):
        page = page and page + line.count("\f")
        yield Passage(" ".join(line.split()), line=line_number, page=page)


def _split_paragraphs(block: list[Passage]) -> list[list[Passage]]:
    paragraphs: list[list[Passage]] = []
    for line in block:
        previous = paragraphs[-1][-1].text if paragraphs else ""
        # A wrapped sentence can also put a dash or a number at the start of a line.
        can_start_item = (
            not paragraphs or paragraphs[-1][0].kind == "item" or not previous[-1].isalpha()
        )
        if can_start_item and (bullet := BULLET.match(line.text)):
            paragraphs.append([replace(line, text=line.text[bullet.end() :], kind="item", level=1)])
        elif not paragraphs or (len(previous) > _MAX_WRAP_WIDTH and not line.text[0].islower()):
            paragraphs.append([line])
        else:
            paragraphs[-1].append(line)
    return paragraphs
