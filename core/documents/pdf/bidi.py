"""Reorder right-to-left text by position, since PDFium's order varies by producer."""

from itertools import pairwise

import regex

_RTL = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_LTR = r"\p{Bidi_Class=L}"
RTL_CHARACTER = regex.compile(_RTL)
_MARK = regex.compile(r"\p{Mn}")
_RTL_RUN = regex.compile(rf"\p{{Mn}}*+{_RTL}(?:\P{{Bidi_Class=L}}*{_RTL})?")
# A number, or left-to-right words with the numbers that follow them, in reversed text.
_REVERSED_LTR_RUN = regex.compile(
    rf"(?:\d[\d.,]{{0,20}} ?)?{_LTR}(?:[^{_RTL[1:-1]}]*{_LTR})?|%?\d+(?:[-.,:/^_]\d+)*"
)
_BRACKET = regex.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?!\w)")


def is_right_to_left(text: str) -> bool:
    rtl_count = len(RTL_CHARACTER.findall(text))
    return rtl_count > 0 and 2 * rtl_count >= sum(map(str.isalpha, text))


def sort_visually(text: str, edges: dict[int, list[float]]) -> list[int]:
    """Sort the indexes in `edges` from left to right, with -1 for each gap between words."""
    centers = {index: (left + right) / 2 for index, (left, right) in edges.items()}
    bases = {index for index in edges if not _MARK.match(text[index])}
    for mark in edges.keys() - bases:
        neighbors = bases.intersection(range(mark - 4, mark + 5))
        base = min(neighbors, key=lambda index: abs(centers[index] - centers[mark]), default=mark)
        centers[mark], edges[mark] = centers[base] - 0.01, edges[base]
    mean_width = sum(right - left for left, right in edges.values()) / len(edges)
    order = sorted(edges, key=centers.__getitem__)
    spaced = order[:1]
    for left, right in pairwise(order):
        # The boxes of joined Arabic letters can be inexact.
        is_joined = abs(left - right) == 1 and (text[left] + text[right]).isalpha()
        has_gap = edges[right][0] - edges[left][1] > mean_width * (1 if is_joined else 0.25)
        spaced += [-1, right] if has_gap else [right]
    return spaced


def to_logical_order(visual: str, is_rtl_page: bool) -> str:
    """Convert a line from left-to-right display order to reading order."""
    if RTL_CHARACTER.search(visual) is None:
        return visual
    letters = "".join(filter(str.isalpha, visual))
    if is_right_to_left(visual) or (
        is_rtl_page and RTL_CHARACTER.search(letters[:1] + letters[-1:])
    ):
        return _reverse_run(visual)
    return _RTL_RUN.sub(lambda run: _reverse_run(run[0]), visual)


def _reverse_run(visual: str) -> str:
    text = _REVERSED_LTR_RUN.sub(lambda run: run[0][::-1], visual[::-1])
    return _BRACKET.sub(lambda bracket: bracket[0].translate(str.maketrans("()[]", ")(][")), text)
