"""Match `.gitignore` rules with RE2, which does not backtrack."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import re2
from pathspec import GitIgnoreSpec

from core.errors import TooLarge

# Limits on all the rules that apply to one directory.
MAX_RULES, MAX_CHARACTERS = 2000, 50_000
# One match takes linear time, but the total is proportional to paths times rules.
MAX_SECONDS = 10


@dataclass
class _TimeBudget:
    seconds: float = 0

    @contextmanager
    def track_time(self) -> Iterator[None]:
        start_time = time.thread_time()
        yield
        self.seconds += time.thread_time() - start_time
        if self.seconds > MAX_SECONDS:
            raise TooLarge(
                f"The .gitignore rules take more than {MAX_SECONDS} seconds to apply. "
                "Use a copy without the ignored files and their rules."
            )


@dataclass(frozen=True)
class IgnoreRules:
    """The rules of a directory and its ancestors, nearest first."""

    files: tuple[tuple[str, GitIgnoreSpec], ...] = ()
    rule_count: int = 0
    character_count: int = 0
    time_budget: _TimeBudget = field(default_factory=_TimeBudget)
    # Whether the nearest file has rules past MAX_RULES or MAX_CHARACTERS.
    is_truncated: bool = False

    def extend_with_file(self, directory: str, text: str) -> tuple[IgnoreRules, int]:
        """Return the rules extended with `text` for `directory`, and the unusable rule count."""
        with self.time_budget.track_time():
            lines = [line for line in text.splitlines() if line.strip() and line[0] != "#"]
            usable, character_count = [], self.character_count
            for line in lines[: MAX_RULES - self.rule_count]:
                if (
                    character_count + len(line) <= MAX_CHARACTERS
                    and _compile_rules([line]) is not None
                ):
                    usable.append(line)
                    character_count += len(line)
            if (spec := _compile_rules(usable)) is None:
                return self, len(lines)
        files, rule_count = ((directory, spec), *self.files), self.rule_count + len(usable)
        is_truncated = (
            self.rule_count + len(lines) > MAX_RULES
            or self.character_count + sum(map(len, lines)) > MAX_CHARACTERS
        )
        rules = IgnoreRules(files, rule_count, character_count, self.time_budget, is_truncated)
        return rules, len(lines) - len(usable)

    def is_ignored(self, path: str) -> bool:
        # RE2 requires UTF-8, which a filename may not be.
        path = path.encode(errors="replace").decode()
        with self.time_budget.track_time():
            # As in Git, the nearest file with a matching rule takes precedence.
            results = (
                spec.check_file(path.removeprefix(base)).include for base, spec in self.files
            )
            return next((result for result in results if result is not None), False)


def _compile_rules(lines: list[str]) -> GitIgnoreSpec | None:
    try:
        return GitIgnoreSpec.from_lines(lines, backend="re2")
    except ValueError, re.error, re2.error:
        return None
