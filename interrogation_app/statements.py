"""The statements of a session, each with one status. Pages and exports derive from these."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from core.nlp.quantities import extract_quantities
from interrogation_app import text_utils

if TYPE_CHECKING:
    from interrogation_app.epics.epic import Line
    from interrogation_app.interview import Exchange, Interview, QuestionFrame

Status = Literal["current", "superseded", "overruled"]
Kind = Literal["epic", "option", "free-text"]

# A statement that repeats more of the terms of the one that it overrules replaces it entirely.
MAX_RESTATED_FRACTION = 0.5
# A line that starts in lowercase continues a wrapped sentence. List markers are dropped.
_LINE_START = re.compile(r"(?:^|\n)[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+|\n(?![ \t]*[a-z])")


@dataclass(frozen=True)
class Statement:
    """One sentence of the epic or of an answer's free text, or one chosen option, verbatim."""

    # `source_id` if the source has one statement; otherwise that followed by ".1", ".2", ...
    id: str
    text: str
    # The question that it answers; "" for a sentence of the epic that answers none.
    question: str
    stated_by: str
    status: Status
    kind: Kind
    # The ID of the epic line or of the answer that contains it.
    source_id: str
    # `line` is set if `kind` is "epic"; otherwise `exchange` (the question and the answer) is.
    line: Line | None = None
    exchange: Exchange | None = None
    # False for chatter, and if the validator rejected the answer or has not yet run.
    is_accepted: bool = True
    # The overruled statement whose figure this one corrects without restating its rule.
    corrects: Statement | None = None

    @property
    def frame(self) -> QuestionFrame | None:
        return self.exchange.question.frame if self.exchange else None


def list_statements(interview: Interview) -> list[Statement]:
    """Return the statements of the epic, of the standing answers, and of superseded answers."""
    usable_ids = {exchange.answer.id for exchange in interview.usable if exchange.answer}
    # A statement that won a ruling is accepted; otherwise both sides would be lost.
    winner_ids = {contradiction.winner_id for contradiction in interview.contradictions}
    corrected = dict(_iter_corrections(interview))
    return [
        replace(statement, corrects=corrected.get(statement.id))
        if statement.line
        or not winner_ids.isdisjoint((statement.id, statement.source_id))
        or (statement.source_id in usable_ids and statement.is_accepted)
        else replace(statement, is_accepted=False)
        for statement in interview.statements
    ]


def list_current_statements(interview: Interview) -> list[Statement]:
    """Return the current, accepted statements: exactly those that a specification must cover."""
    return select_accepted(list_statements(interview))


def select_accepted(statements: Iterable[Statement]) -> list[Statement]:
    return [s for s in statements if s.status == "current" and s.is_accepted]


def iter_statements(interview: Interview) -> Iterator[Statement]:
    """Split each source and derive the statuses. `is_accepted` reflects only chatter here."""
    overruled_ids = {contradiction.loser_id for contradiction in interview.contradictions}
    superseded_ids = {e.answer.id for e in interview.history if e.answer} | interview.outdated
    for exchange in interview.exchanges:
        frame = exchange.question.frame
        superseded_ids.add(frame.replaces)
        if frame.contests and exchange.question.options[0] in exchange.chosen_options:
            overruled_ids.add(frame.contests)

    def get_status(*ids: str) -> Status:
        """Each ID set holds statement IDs, and source IDs that stand for a whole source."""
        if not overruled_ids.isdisjoint(ids):
            return "overruled"
        return "current" if superseded_ids.isdisjoint(ids) else "superseded"

    for line in {line.id: line for line in interview.epic.lines}.values():
        author = f"the epic (line {line.number})"
        for id, text in _assign_ids(line.id, _split_sentences(line.text)):
            status = get_status(id, line.id)
            yield Statement(id, text, line.question, author, status, "epic", line.id, line)
    for exchange in (*interview.exchanges, *interview.history):
        if not (answer := exchange.answer) or exchange.is_ruling:
            continue
        texts = (*answer.options, *_split_sentences(answer.free_text))
        for index, (id, text) in enumerate(_assign_ids(answer.id, texts)):
            yield Statement(
                id=id,
                text=text,
                question=exchange.question.frame.question or exchange.question.text,
                stated_by=answer.by,
                status=get_status(id, answer.id),
                kind="option" if index < len(answer.options) else "free-text",
                source_id=answer.id,
                exchange=exchange,
                is_accepted=id not in answer.chatter_ids,
            )


def _iter_corrections(interview: Interview) -> Iterator[tuple[str, Statement]]:
    """Yield (winner ID, loser) for rulings won by a fragment such as "Make it 48h, not 24"."""
    by_id = {statement.id: statement for statement in interview.statements}
    for ruling in interview.contradictions:
        winner, loser = by_id.get(ruling.winner_id), by_id.get(ruling.loser_id)
        if winner and loser and winner.kind == "free-text" and ruling.resolution == "keep_second":
            old, new = (_extract_subject_terms(statement.text) for statement in (loser, winner))
            has_figures = extract_quantities(loser.text) and extract_quantities(winner.text)
            if has_figures and len(old & new) <= MAX_RESTATED_FRACTION * len(old):
                yield winner.id, loser


def _extract_subject_terms(text: str) -> set[str]:
    return {stem for stem in text_utils.extract_content_words(text) if stem.isalpha()}


def _assign_ids(source_id: str, texts: Sequence[str]) -> list[tuple[str, str]]:
    if len(texts) == 1:
        return [(source_id, texts[0])]
    return [(f"{source_id}.{number}", text) for number, text in enumerate(texts, 1)]


@lru_cache(maxsize=4096)
def _split_sentences(text: str) -> tuple[str, ...]:
    lines = _LINE_START.split(text)
    return tuple(sentence for line in lines for sentence in text_utils.split_sentence_texts(line))
