"""Asking a session's questions one at a time. Each answer is saved before the next is asked."""

import os
from collections.abc import Callable
from functools import partial
from typing import cast, get_args

from core.accounts import Caller
from core.errors import InvalidRequest
from core.operations.commands import show_spinner
from interrogation_app.choices import Priority, StatementKind
from interrogation_app.models import Contradiction, Question
from interrogation_app.questions.follow_ups import RULINGS
from interrogation_app.services.answers import AnswerInput, parse_ruling, submit_answers
from interrogation_app.services.contradictions import resolve_contradiction
from interrogation_app.services.contributions import add_question, add_statement
from interrogation_app.services.interviews import load_interview
from interrogation_app.services.results import Result
from interrogation_app.services.sessions import advance_session
from interrogation_app.statements import list_statements
from interrogation_app.terminal.screen import Screen, strip_control_characters

HELP = (
    "Type an answer, or the letter of a suggested one. Enter skips. /back changes your last "
    "answer, /done finishes once clarity is high enough, and /quit stops for now. "
    "/add TEXT volunteers a requirement, /ask TEXT adds a question, and /fix OLD => NEW corrects a "
    "statement. TEXT and NEW may begin with how to file them, as in “constraint: ...”. "
    "/statements lists what has been said."
)


class Paused(Exception):
    """The person has stopped for now."""


def _get_priority_rank(question: Question) -> int:
    """The weightiest come first, since the person may finish before the round does."""
    return get_args(Priority).index(question.priority)


def _get_username() -> str:
    return os.environ.get("USER", "")


class Dialogue:
    def __init__(
        self, screen: Screen, caller: Caller, result: Result, is_interactive: bool
    ) -> None:
        self.screen = screen
        self.caller = caller
        self.result = result
        # Piped lines are written ahead, so a prompt that was not foreseen would take the wrong one.
        self.is_interactive = is_interactive
        self.last_answered: Question | None = None
        self.reported: set[object] = set()

    def run(self) -> Result:
        """Ask until the session is ready."""
        self.screen.print_text(self.result.session.epic.title, "bold")
        self.screen.print_text(HELP, "dim")
        self.screen.print_clarity(self.result.session)
        self._print_updates()
        while not self.result.ready_for_spec:
            if self._mark_new(("round", self.result.session.round)):
                self.screen.print_round(self.result.session)
            try:
                self._ask(min(self.result.next_questions, key=_get_priority_rank))
            except InvalidRequest as error:
                self.screen.print_text(f"Not saved: {error.message}", "red")
        for warning in self.result.warnings:
            self.screen.print_text(f"{warning['warning']} {warning['action']}.", "yellow")
        return self.result

    def _ask(self, question: Question) -> None:
        self.screen.print_question(question, len(self.result.next_questions))
        line = self._read()
        command, _, rest = line.partition(" ")
        if command.lower() == "/add":
            self._add_statement(rest)
        elif command.lower() == "/fix":
            old, _, new = rest.partition("=>")
            self._add_statement(new, replaces=old)
        elif command.lower() == "/ask":
            self._run_service(partial(add_question, question=rest, asked_by=_get_username()))
            self._print_updates()
        elif line.lower() == "/statements":
            for statement in list_statements(load_interview(self.result.session)):
                self.screen.print_statement(statement)
        elif line.lower() == "/done":
            self._run_service(partial(advance_session, force_ready=True))
            if not self.result.ready_for_spec:
                reason = self.result.recommendations[0].partition(": ")[2]
                self.screen.print_text(f"Not ready yet: {reason}", "yellow")
        elif line.lower() == "/back" and self.last_answered:
            self._edit_answer(self.last_answered)
        elif line.lower() in {"?", "/help", "/back"}:
            self.screen.print_text(HELP, "dim")
        else:
            self._answer(question, line)

    def _edit_answer(self, question: Question) -> None:
        self.screen.print_question(question, len(self.result.next_questions))
        self.screen.print_text("Type the new answer, or press Enter to keep the old one.", "dim")
        if line := self._read():
            self._answer(question, line)

    def _answer(self, question: Question, line: str) -> None:
        skip = line.lower() in {"", "skip", "/skip"}
        given = AnswerInput(question.pk, "" if skip else line, skip=skip)
        self._run_service(partial(submit_answers, answers=[given], answered_by=_get_username()))
        self.last_answered = question
        self._print_issues()

    def _add_statement(self, line: str, replaces: str = "") -> None:
        label, _, rest = line.strip().partition(":")
        kind, text = (
            (label.lower(), rest) if label.lower() in get_args(StatementKind) else (None, line)
        )
        add = partial(add_statement, stated_by=_get_username())
        self._run_service(
            partial(add, text=text, kind=cast(StatementKind, kind), replaces=replaces)
        )
        self._print_issues()

    def _print_issues(self) -> None:
        for validation in self.result.validation_results:
            for issue in validation["issues"]:
                self.screen.print_text(
                    f"{issue['type'].capitalize()}: {issue['description']}", "yellow"
                )
        self._print_updates()

    def _run_service(self, service: Callable[..., Result]) -> None:
        before = self.result.session
        with show_spinner("Thinking"):
            self.result = service(caller=self.caller, session_id=before.pk)
        after = self.result.session
        self.screen.print_clarity(after, after.clarity_score - before.clarity_score)

    def _print_updates(self) -> None:
        notices = list(self.result.notices)
        if reason := self.result.fallback_reason:
            notices.append(
                f"The language model was not used ({reason}); the local engine stood in."
            )
        for notice in filter(self._mark_new, notices):
            self.screen.print_text(notice, "dim")
        # A ruling can make later contradictions moot, so each is taken from the latest result.
        while new := [
            each
            for each in self.result.contradictions
            if not each.resolution and each.pk not in self.reported
        ]:
            self.reported.add(new[0].pk)
            self._report_contradiction(new[0])
        for statement in list_statements(load_interview(self.result.session)):
            answer = statement.exchange and statement.exchange.answer
            is_chatter = answer and statement.id in answer.chatter_ids
            if (statement.status == "overruled" or is_chatter) and self._mark_new(statement.id):
                self.screen.print_statement(statement)

    def _report_contradiction(self, contradiction: Contradiction) -> None:
        if contradiction.severity == "potential":
            self.screen.print_text(f"Possible conflict: {contradiction.description}", "dim")
            return
        self.screen.print_text()
        self.screen.print_text(f"Contradiction ({contradiction.severity})", "bold red")
        self.screen.print_text(contradiction.description)
        if not self.is_interactive:
            return
        self.screen.print_options(list(RULINGS))
        self.screen.print_text("Type a letter, or press Enter to decide later.", "dim")
        while line := self._read():
            if (ruling := parse_ruling(line, contradiction)).options:
                resolve = partial(resolve_contradiction, contradiction_id=contradiction.pk)
                resolution = RULINGS[ruling.options[0]]
                self._run_service(partial(resolve, resolution=resolution, note=ruling.reason))
                return
            self.screen.print_text("Type A, B or C, or press Enter.", "dim")

    def _mark_new(self, item: object) -> bool:
        is_new = item not in self.reported
        self.reported.add(item)
        return is_new

    def _read(self) -> str:
        try:
            line = strip_control_characters(input("> ")).strip()
        except EOFError:
            raise Paused from None
        if not self.is_interactive:
            self.screen.print_verbatim(line)
        if line.lower() == "/quit":
            raise Paused
        return line
