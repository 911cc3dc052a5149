"""The workloads' inputs, from the public data. `scale` multiplies their size."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched, cycle
from pathlib import Path

MANUAL_QUESTIONS = (
    "Which port does the server bind by default?",
    "What is the default context window size?",
    "Where are models stored on Linux?",
    "How long does a model stay in memory?",
    "Which variable allows additional web origins?",
    "How many requests can be queued?",
    "What happens when the server is overloaded?",
    "How do I upgrade on Linux?",
    "Which variable enables Flash Attention?",
    "How much does a support contract cost?",
)
INTERVIEW_QUESTIONS = (
    "Where did the family live?",
    "What kind of boy was Lee?",
    "What work did his mother do?",
    "Did he play with other children?",
    "Which school did he attend?",
    "Did he ever get into fights?",
    "What games did he like?",
    "When did they move away?",
)
MIN_PASSAGE_LENGTH = 200
_WITNESS_TURN = re.compile(r"Mrs?\. (?:CONWAY|PETERMAN|EVANS)\. (.+)")


@dataclass(frozen=True)
class Inputs:
    data_directory: Path
    scale: int

    def read_manual(self) -> dict[str, str]:
        """Return one page by file name, and then others up to `scale` times its length."""
        page = self.data_directory / "manuals/ollama/faq.mdx"
        others = sorted(set(self.data_directory.glob("manuals/*/*.md*")) - {page})
        return self._read_scaled([page], others)

    def read_interviews(self) -> dict[str, str]:
        """Return two interviews. There are only four, so a larger input repeats them."""
        paths = sorted(self.data_directory.glob("transcripts/warren-*.txt"), key=_get_size)
        return self._read_scaled(paths[:2], cycle(reversed(paths)))

    def iter_specifications(self) -> Iterator[str]:
        """Yield texts of about `scale` times 23 kB, with no specification in two of them."""
        paths = self.data_directory.glob("specs/*.md")
        return self._join_batches(sorted(paths, key=lambda path: abs(_get_size(path) - 23_000)))

    def iter_epics(self) -> Iterator[str]:
        """Yield each real epic, followed by other proposals up to `scale` times its length."""
        specifications = sorted(self.data_directory.glob("specs/*.md"))
        for index, path in enumerate(sorted(self.data_directory.glob("epics/*.md"))):
            yield "\n\n".join(self._read_scaled([path], specifications[3 * index :]).values())

    def list_passages(self) -> list[tuple[str, str]]:
        """Return the witnesses' longer answers with their names, alternating among witnesses."""
        passages = []
        for path in self.data_directory.glob("transcripts/warren-*.txt"):
            for index, paragraph in enumerate(path.read_text("utf-8").split("\n\n")):
                turn = _WITNESS_TURN.fullmatch(" ".join(paragraph.split()))
                if turn and len(turn[1]) >= MIN_PASSAGE_LENGTH:
                    passages.append((index, path.stem, turn[1]))
        return [(name, text) for _, name, text in sorted(passages)]

    def _join_batches(self, paths: list[Path]) -> Iterator[str]:
        for batch in batched(paths, self.scale):
            if len(batch) == self.scale:
                yield "\n\n".join(path.read_text("utf-8") for path in batch)

    def _read_scaled(self, paths: list[Path], others: Iterable[Path]) -> dict[str, str]:
        texts = {path.name: path.read_text("utf-8") for path in paths}
        remaining_length = (self.scale - 1) * sum(map(len, texts.values()))
        for index, path in enumerate(others):
            if remaining_length <= 0:
                break
            # The index makes a repeated file differ from its first copy.
            text = f"{path.read_text('utf-8')[:remaining_length]}\n{index}\n"
            texts[f"{index}-{path.name}"] = text
            remaining_length -= len(text)
        return texts


def _get_size(path: Path) -> int:
    return path.stat().st_size
