"""What the terminal shows. Users' text is always a `Text`, which rich never reads as mark-up."""

import re
from string import ascii_uppercase

from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from interrogation_app.models import Question, Session
from interrogation_app.statements import Statement

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PRIORITY_STYLES = {"critical": "red", "important": "yellow"}


def strip_control_characters(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return _UNPRINTABLE.sub("", text)


class Screen:
    def __init__(self, console: Console) -> None:
        self.console = console

    def print_text(self, text: str = "", style: str = "") -> None:
        self.console.print(Text(strip_control_characters(text), style))

    def print_verbatim(self, text: str) -> None:
        """Unwrapped, for what will be copied: a command or a document."""
        self.console.print(Text(strip_control_characters(text)), soft_wrap=True)

    def print_round(self, session: Session) -> None:
        self.console.print()
        self.console.rule(f"Round {session.round} of at most {session.max_rounds}", style="dim")

    def print_clarity(self, session: Session, change: int = 0) -> None:
        score, threshold = session.clarity_score, session.escape_threshold
        colour = "green" if score >= threshold else "cyan"
        row = Table.grid(padding=(0, 1))
        row.add_row(
            "Clarity",
            ProgressBar(100, score, width=30, complete_style=colour, finished_style=colour),
            f"{score}%" + (f" ({change:+})" if change else ""),
            Text(f"ready at {threshold}%", "dim"),
        )
        self.console.print(row)

    def print_question(self, question: Question, still_open: int) -> None:
        self.console.print()
        self.console.print(
            Text.assemble(
                (question.priority, _PRIORITY_STYLES.get(question.priority, "dim")),
                (f" · {question.type} · {still_open} left in this round", "dim"),
            )
        )
        self.print_text(question.text, "bold")
        self.print_text(question.context, "dim")
        for citation in question.citations.all():
            self.print_text(f"From the memory: “{citation.quote}” ({citation.source})", "dim")
        self.print_options(question.suggested_answers)

    def print_statement(self, statement: Statement) -> None:
        is_ignored = statement.status == "current" and not statement.is_accepted
        label = "not accepted" if is_ignored else statement.status
        text = f"[{label}] {statement.text} ({statement.stated_by})"
        self.print_text(text, "" if label == "current" else "yellow")

    def print_options(self, options: list[str]) -> None:
        grid = Table.grid(padding=(0, 1))
        for letter, option in zip(ascii_uppercase, options, strict=False):
            grid.add_row(Text(f"  {letter})", "cyan"), Text(strip_control_characters(option)))
        if options:
            self.console.print(grid)
