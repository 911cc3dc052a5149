"""A session as pages show it, in a fixed number of queries."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from interrogation_app.interview import AnswerStatus
from interrogation_app.models import Answer, Contradiction, Question, Round, Session
from interrogation_app.questions import clarity
from interrogation_app.questions.clarity_chart import Plot, build_clarity_plot
from interrogation_app.schemas.responses import SystemModelResponse
from interrogation_app.services.interviews import find_derived_questions, load_interview
from interrogation_app.services.system_models import build_system_response
from interrogation_app.statements import Statement, list_statements


@dataclass(frozen=True)
class AnswerView:
    answer: Answer
    statements: list[Statement]
    status: AnswerStatus
    is_disputed: bool
    # Whether it fell short, and its question has been neither asked again nor settled.
    is_unsettled: bool

    @property
    def fault(self) -> str:
        """How the answer falls short, as a predicate of "This answer"."""
        return "" if self.status == "skipped" else clarity.FAULTS.get(self.status, "")

    @property
    def needs_revision(self) -> bool:
        return self.is_disputed or (self.is_unsettled and bool(self.fault))


@dataclass(frozen=True)
class Entry:
    """A question and its answers."""

    question: Question
    # Several stand where people answered side by side.
    standing: list[AnswerView]
    superseded: list[AnswerView]
    # For a follow-up, the answer that fell short.
    previous: AnswerView | None

    @property
    def answers(self) -> list[AnswerView]:
        return [*self.standing, *self.superseded]


@dataclass(frozen=True)
class Side:
    speaker: str
    text: str
    # None for a line of the epic.
    question: Question | None


@dataclass(frozen=True)
class Dispute:
    contradiction: Contradiction
    first: Side
    second: Side
    # The open question that asks for the ruling, if there is one.
    question: Question | None

    @property
    def sides(self) -> dict[str, Side]:
        """By the resolution that keeps each."""
        return {"keep_first": self.first, "keep_second": self.second}

    @property
    def is_alarm(self) -> bool:
        return not self.contradiction.resolution and self.contradiction.severity != "potential"


@dataclass(frozen=True)
class AreaScore:
    name: str
    points: int
    possible: int | None
    credits: list[clarity.Credit]


class Transcript:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.interview = load_interview(session)

    @cached_property
    def entries(self) -> list[Entry]:
        groups = defaultdict(list)
        for view in self._views.values():
            groups[view.answer.question_id, view.answer.superseded].append(view)
        return [
            Entry(
                question, groups[id, False], groups[id, True][::-1], self._find_previous(question)
            )
            for id, question in self._questions.items()
        ]

    def _find_previous(self, question: Question) -> AnswerView | None:
        view = self._views.get(str(question.generated_from))
        root = view and self._questions[view.answer.question_id].frame["root"]
        return view if root == question.frame["root"] else None

    @cached_property
    def _views(self) -> dict[str, AnswerView]:
        interview, statements = self.interview, defaultdict(list)
        for statement in list_statements(interview):
            statements[statement.source_id].append(statement)
        statuses = {e.answer.id: interview.get_status(e) for e in interview.exchanges if e.answer}
        alarms = [each.contradiction for each in self.disputes if each.is_alarm]
        disputed = {id for each in alarms for id in (each.first_id, str(each.second_id))}
        unsettled = {chain[-1].id for chain in interview.unsettled}
        return {
            id: AnswerView(
                answer,
                statements[id],
                # Another request may have added the answer since `interview` was loaded.
                status := statuses.get(id, "open"),
                is_disputed=id in disputed,
                is_unsettled=status != "unjudged" and str(answer.question_id) in unsettled,
            )
            for id, answer in self._answers.items()
        }

    @cached_property
    def _answers(self) -> dict[str, Answer]:
        return {str(answer.pk): answer for answer in self.session.answers.all()}

    @cached_property
    def _questions(self) -> dict[UUID, Question]:
        return {each.pk: each for each in self.session.questions.prefetch_related("citations")}

    @cached_property
    def from_memory(self) -> set[UUID]:
        """The questions that quote the memory, and all that grew out of their answers."""
        cited = {question.pk for question in self._questions.values() if question.citations.all()}
        return find_derived_questions(self.session, cited) if cited else cited

    @cached_property
    def rounds(self) -> list[tuple[Round, list[Entry]]]:
        """Each round with its closed questions."""
        closed = [entry for entry in self.entries if not entry.question.is_open]
        return [
            (round, [entry for entry in closed if entry.question.round == round.number])
            for round in self.session.rounds.all()
        ]

    @cached_property
    def disputes(self) -> list[Dispute]:
        """The contradictions that are resolved or can be, most severe first."""
        questions = {id: self._questions.get(a.question_id) for id, a in self._answers.items()}
        rulings = {q.frame["clash"]: q for q in self._questions.values() if q.is_open}
        ids = [contradiction.id for contradiction in self.interview.active_contradictions]
        rows = self.session.contradictions.filter(pk__in=ids).select_related("second")
        return [
            Dispute(
                row,
                Side(row.first_speaker, row.first_text, questions.get(row.first_id)),
                Side(row.second.answered_by, row.second_text, questions.get(str(row.second_id))),
                rulings.get(str(row.pk)),
            )
            # The alphabetical order of the severities is descending.
            for row in rows.order_by("severity", "created_at", "first_id")
        ]

    @property
    def plot(self) -> Plot | None:
        if not (rounds := [round for round, _ in self.rounds]):
            return None
        scores = [rounds[0].clarity_before, *(round.clarity_after for round in rounds)]
        return build_clarity_plot(scores, self.session.escape_threshold)

    @property
    def breakdown(self) -> list[AreaScore]:
        """Its points add up to the clarity."""
        credits = defaultdict(list)
        measured = clarity.measure(self.interview)
        for credit in measured.credits:
            credits[credit.area].append(credit)
        possible = {str(area): limit for area, limit in measured.possible.items()}
        return [
            AreaScore(area, sum(c.points for c in credits[area]), possible.get(area), credits[area])
            for area in dict.fromkeys([*possible, *credits])
        ]

    @property
    def system(self) -> SystemModelResponse:
        return build_system_response(self.session, self.interview)
