"""Rejoin words that are hyphenated across line breaks."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from core.documents.passages import Passage, join_passages

_WORD = re.compile(r"\w+(?:-\w+)*")
_TRAILING_HYPHEN = re.compile(r"(?<![\w-])([\w-]{0,40}\w)([-\xad–])$")
_ALWAYS_HYPHENATED = re.compile(r"non|self|well|half|great|(?:twen|thir|for|fif|six|seven|nine)ty")


class Dehyphenator:
    """Distinguish soft hyphens (`op-posite`) from hard ones (`non-normal`) by word frequency."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.word_counts: Counter[str] = Counter()
        split_words = []
        prefix = None
        for line in lines:
            words = _WORD.findall(line.lower())
            if prefix and words:
                split_words.append((prefix, words.pop(0)))
            prefix = words.pop() if words and _match_trailing_hyphen(line) else None
            self.word_counts.update(words)
        joined_count = sum(left + right in self.word_counts for left, right in split_words)
        hyphenated_count = sum(f"{left}-{right}" in self.word_counts for left, right in split_words)
        # Word processors break words only at hard hyphens.
        self.has_only_hard_hyphens = hyphenated_count > 2 * joined_count

    def join_lines(self, lines: Sequence[Passage]) -> Passage:
        """Join `lines` into one passage. A split word is located on its first line."""
        joined = [lines[0]]
        for line in lines[1:]:
            last = joined[-1]
            hyphen = _match_trailing_hyphen(last.text)
            right = _WORD.match(line.text)
            if hyphen and right and right[0] not in ("and", "or"):
                word, _, rest = line.text.partition(" ")
                keep_hyphen = hyphen[2] == "–" or (
                    hyphen[2] == "-" and self._is_hard_hyphen(hyphen[1], right[0])
                )
                joined[-1] = replace(
                    last, text=(last.text if keep_hyphen else last.text[:-1]) + word
                )
                line = replace(line, text=rest)
            joined += [line] if line.text else []
        return join_passages(joined)

    def _is_hard_hyphen(self, left: str, right: str) -> bool:
        if not (left + right).isalpha() or (right[0].isupper() and not left.isupper()):
            return True
        left, right = left.lower(), right.lower()
        joined_count, hyphenated_count = (
            self.word_counts[left + right],
            self.word_counts[f"{left}-{right}"],
        )
        if joined_count or hyphenated_count:
            return hyphenated_count > joined_count
        are_words = all(len(part) > 2 and part in self.word_counts for part in (left, right))
        return self.has_only_hard_hyphens or are_words or bool(_ALWAYS_HYPHENATED.fullmatch(left))


def _match_trailing_hyphen(line: str) -> re.Match[str] | None:
    return _TRAILING_HYPHEN.search(line[-42:]) if line.endswith(("-", "\xad", "–")) else None
