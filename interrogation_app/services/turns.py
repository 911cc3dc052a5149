"""One step of a session: judge what is unjudged, then wait, open the next round or stop.

Answers are stored before a turn begins, and no model runs inside its transaction. A turn that is
cut short therefore loses nothing, and the next one takes up its work.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from django.db import transaction
from django.db.models import Q

from core.accounts import Caller, get_record
from core.llm import LanguageModel, Prompt, get_language_model
from interrogation_app.assessment import in_session
from interrogation_app.interview import Interview, QuestionDraft
from interrogation_app.models import Epic, Question, Round, Session
from interrogation_app.questions import clarity, follow_ups, rounds
from interrogation_app.questions.rounds import Overrides
from interrogation_app.questions.survey import find_settled_topics
from interrogation_app.services import validation
from interrogation_app.services.banks import load_banks
from interrogation_app.services.interviews import add_questions, load_interview, lock_session
from interrogation_app.services.memory import query_memory
from interrogation_app.services.round_writing import RoundWriter, WrittenRound
from interrogation_app.services.system_models import store_system_model
from interrogation_app.services.verdicts import assess_verdict, store_assessment
from interrogation_app.validation import Verdict

# None stands for the model that is configured, if one is.
ModelChoice = LanguageModel | Literal["off"] | None


@dataclass(frozen=True)
class Findings:
    """What the models made of a turn. `engine` is None where there was nothing to ask them."""

    verdict: Verdict = field(default_factory=lambda: Verdict([], []))
    written: WrittenRound = field(default_factory=WrittenRound)
    engine: str | None = None
    fallback_reason: str | None = None


class Turn:
    """Everything here is read from the interview, so building one has no side effects."""

    def __init__(self, session: Session, interview: Interview, overrides: Overrides) -> None:
        self.epic = session.epic
        self.interview = interview
        self.overrides = overrides
        self.topic = f"epic:{session.epic_id}"
        self.new, self.earlier = in_session.split_statements(interview)

    def build_prompts(self, model: LanguageModel | None) -> list[Prompt[Any]]:
        writer = self._create_writer(model)
        return [*self._prepare_review(model).prompts, *(writer.prompts if writer else ())]

    def query_model(self, model: LanguageModel | None) -> Findings:
        if model is None:
            return Findings(self.validate_locally(), engine="local") if self.new else Findings()
        review, writer = self._prepare_review(model), self._create_writer(model)
        prompts = [*review.prompts, *(writer.prompts if writer else ())]
        if not prompts:
            return Findings()
        responses = model.ask_all(
            [replace(prompt, is_current=self._has_epic) for prompt in prompts]
        )
        findings = Findings(engine="local")
        if review.prompts:
            verdict = validation.finish_review(review, responses[: len(review.prompts)])
            findings = Findings(verdict, WrittenRound(), verdict.engine, verdict.fallback_reason)
        if not writer:
            return findings
        written = writer.parse_responses(*reversed(responses[len(review.prompts) :]))
        if reason := written.fallback_reason:
            reason = findings.fallback_reason or reason
            return replace(findings, written=written, fallback_reason=reason)
        return replace(findings, written=written, engine=review.engine)

    def validate_locally(self) -> Verdict:
        return validation.validate_statements_locally(
            new=self.new, earlier=self.earlier, aggressiveness=self.interview.config.aggressiveness
        )

    def _has_epic(self) -> bool:
        return Epic.objects.filter(pk=self.epic.pk).exists()

    def _prepare_review(self, model: LanguageModel | None) -> validation.Review:
        return validation.prepare_review(
            new=self.new,
            earlier=self.earlier,
            aggressiveness=self.interview.config.aggressiveness,
            topic=self.topic,
            model=model,
        )

    def _create_writer(self, model: LanguageModel | None) -> RoundWriter | None:
        """Return None unless a round can follow, or the last one has just been answered."""
        interview = self.interview
        if interview.epic.is_small_edit:
            return None
        has_next_round = rounds.can_open_round(interview, self.overrides)
        if has_next_round or (interview.unjudged and not interview.open):
            return RoundWriter(self.epic, interview, model, has_next_round=has_next_round)
        return None


def run_turn(
    *, caller: Caller, session: Session, overrides: Overrides, model: ModelChoice
) -> Findings:
    selected_model = None if model == "off" else model or get_language_model(caller)
    findings = Findings()
    while True:
        interview = load_interview(session)
        latest = Turn(session, interview, overrides).query_model(selected_model)
        findings = latest if latest.engine else findings
        if commit_turn(session, overrides, latest):
            notices = (*findings.verdict.notices, *check_session_memory(caller, session))
            return replace(findings, verdict=replace(findings.verdict, notices=notices))
        # Someone else's answers ended the round and are still unjudged, so go on to those.
        before, session = session, get_record(Session.objects.select_related("epic"), session.pk)
        if session.round != before.round:
            overrides = replace(overrides, force_new_round=False)


def check_session_memory(caller: Caller, session: Session) -> list[str]:
    """Check a settled session against the memory, if it uses that. Gives any notices."""
    is_raised, notices = query_memory(caller, session)
    if is_raised:
        commit_turn(session, Overrides(), Findings())
    return notices


def commit_turn(session: Session, overrides: Overrides, findings: Findings) -> bool:
    """Store the findings and bring the session up to date. False if answers are still unjudged.

    The local models read the session with the lock let go. What they find is kept, and a round
    is opened, only if nothing changed meanwhile.
    """
    drafts: list[QuestionDraft] = []
    found: dict[str, str] = {}
    composed_for = None
    assessment = assess_verdict(session, findings.verdict)
    while True:
        with transaction.atomic():
            current = lock_session(session)
            if current.status == "abandoned":
                return True
            if current.round != session.round:
                # Someone else has opened the round that this turn was to open.
                overrides = replace(overrides, force_new_round=False)
                findings = replace(findings, written=WrittenRound())
            if assessment and composed_for is None:
                store_assessment(current, assessment)
            interview = load_interview(current)
            if urgent := _list_urgent_questions(current, interview, overrides):
                add_questions(current, urgent)
                current.ready_for_spec = False
                interview = load_interview(current)
            state = current.revision, interview.round, interview.config, interview.exchanges
            if state == composed_for:
                current.found_answers = found
                interview = replace(interview, surveyed=found)
            score, was_ready = clarity.measure(interview).score, current.ready_for_spec
            step = rounds.choose_next_step(interview, score, overrides, was_ready=was_ready)
            if interview.unjudged and step != "wait":
                return False
            if state == composed_for or step == "wait" or (step == "ready" and was_ready):
                Round.objects.filter(session=current, number=current.round).update(
                    clarity_after=score
                )
                if step == "next-round":
                    _open_round(current, drafts, score, findings)
                    interview = load_interview(current)
                store_system_model(current, interview, findings.written.system)
                _record(current, interview, is_ready=step == "ready")
                return True
            Session.objects.filter(pk=current.pk).update(ready_for_spec=False)
        found, composed_for = find_settled_topics(interview, load_banks()), state
        drafts = rounds.compose(
            replace(interview, surveyed=found), load_banks(), findings.written.questions
        )


def _list_urgent_questions(
    session: Session, interview: Interview, overrides: Overrides
) -> list[QuestionDraft]:
    """Return the questions that join the current round, because no other round may follow."""
    drafts = rounds.list_urgent_questions(interview)
    keys = {exchange.question.key for exchange in interview.exchanges}
    rulings = [
        follow_ups.build_ruling_question(c) for c in interview.active_contradictions if c.is_alarm
    ]
    if rulings := [draft for draft in rulings if draft.key not in keys]:
        score, was_ready = clarity.measure(interview).score, session.ready_for_spec
        step = rounds.choose_next_step(interview, score, overrides, was_ready=was_ready)
        # A session that runs out of rounds lists its conflicts in its warning instead.
        if (
            step == "ready"
            and score >= interview.config.escape_threshold
            and not interview.blockers
        ):
            drafts += rulings
    return drafts


def _record(session: Session, interview: Interview, *, is_ready: bool) -> None:
    measured = clarity.measure(interview)
    session.ready_for_spec = is_ready
    warning = rounds.compute_shortfall(interview, measured) if is_ready else None
    session.warnings = [asdict(warning)] if warning else []
    session.blockers = [] if is_ready else rounds.list_blockers(interview)
    session.clarity_score, session.completeness_score = measured.score, measured.completeness
    session.clarity_breakdown = [asdict(credit) for credit in measured.credits]
    session.status = _compute_status(session, interview)
    session.save()
    _mark_questions(session, interview, measured)
    is_moot = ~Q(pk__in=[contradiction.id for contradiction in interview.active_contradictions])
    session.contradictions.filter(is_moot).update(is_moot=True)
    session.contradictions.filter(~is_moot, is_moot=True).update(is_moot=False)


def _open_round(
    session: Session, drafts: Sequence[QuestionDraft], score: int, findings: Findings
) -> None:
    session.round += 1
    Round.objects.create(
        session=session,
        number=session.round,
        clarity_before=score,
        clarity_after=score,
        engine=findings.engine or "local",
        fallback_reason=findings.fallback_reason or "",
    )
    add_questions(session, drafts)


def _compute_status(session: Session, interview: Interview) -> str:
    if session.ready_for_spec:
        return "complete"
    has_begun = any(e.answer and e.round == session.round for e in interview.exchanges)
    return "in-progress" if has_begun else "waiting"


def _mark_questions(session: Session, interview: Interview, measured: clarity.Clarity) -> None:
    gained: Counter[str | None] = Counter()
    for credit in measured.credits:
        gained[credit.question_id] += credit.points
    still_open = {exchange.id for exchange in interview.open}
    answered = {exchange.id for exchange in interview.exchanges if exchange.answer}
    changed = []
    for question in Question.objects.filter(session=session).only("is_open", "clarity_gained"):
        id = str(question.pk)
        marks = id in still_open, gained[id] if id in answered else None
        if marks != (question.is_open, question.clarity_gained):
            question.is_open, question.clarity_gained = marks
            changed.append(question)
    Question.objects.bulk_update(changed, ["is_open", "clarity_gained"])
