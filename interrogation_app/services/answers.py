"""Submitting answers. They are stored before they are validated."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import F, Q

from core.accounts import Caller
from core.errors import Conflict, InvalidRequest
from interrogation_app import limits
from interrogation_app.answer_text import AnswerParts, parse_answer, split_reason
from interrogation_app.assessment.chatter import find_supported_speaker
from interrogation_app.limits import check_text
from interrogation_app.models import Answer, Contradiction, Question, Session, StakeholderLink
from interrogation_app.questions.follow_ups import RULINGS, as_ruling
from interrogation_app.services.contradictions import record_resolution
from interrogation_app.services.results import Result, finish_step
from interrogation_app.services.sessions import get_session, lock_live_session
from interrogation_app.services.turns import ModelChoice


@dataclass(frozen=True)
class AnswerInput:
    question_id: object
    answer: str = ""
    notes: str = ""
    skip: bool = False
    # The ID of the standing answer that a form showed, or "" for none. No other is replaced.
    seen: str | None = None
    # The option selected in a form. `answer` is then the text typed beside it.
    option: str = ""


def submit_answers(
    *,
    caller: Caller,
    session_id: object,
    answers: Sequence[AnswerInput],
    answered_by: str = "",
    keep_both: bool = False,
    link: StakeholderLink | None = None,
    model: ModelChoice = None,
) -> Result:
    """Store all of `answers` or none. Each supersedes the standing ones, unless `keep_both`.

    An answer sent through `link` supersedes only its author's own, and never changes a ruling.
    """
    author = limits.resolve_author(caller, "answeredBy", answered_by)
    session = get_session(caller.account, session_id)
    questions = {str(question.pk): question for question in session.questions.all()}
    new: dict[Question, tuple[Answer, str | None]] = {}
    for index, submitted in enumerate(answers):
        field = f"answers.{index}"
        question = questions.get(str(submitted.question_id).lower())
        if question is None or question in new:
            problem = "is answered twice" if question else "is not in this session"
            message = f"Question {submitted.question_id} {problem}."
            raise InvalidRequest.from_field(f"{field}.questionId", message)
        answer = build_answer(question, submitted, field)
        answer.answered_by, answer.link = author, link
        new[question] = answer, submitted.seen
    displaced = []
    with transaction.atomic():
        session = lock_live_session(caller, session_id)
        for index, (question, (answer, seen_id)) in enumerate(new.items()):
            try:
                displaced += _store_answer(session, answer, seen_id, keep_both, f"answers.{index}")
            except Conflict as error:
                raise Conflict(error.message, code=error.code, question_id=question.pk) from None
    result = finish_step(caller, session, model, answered={question.pk for question in new})
    return replace(result, displaced=[answer for answer in displaced if not answer.skipped])


def build_answer(question: Question, submitted: AnswerInput, field: str = "answers") -> Answer:
    """Validate `submitted`, and split it into options, addition and reason (`notes`)."""
    text = submitted.answer.strip()
    if submitted.skip and text:
        raise InvalidRequest.from_field(f"{field}.skip", "Give an answer or skip, not both.")
    is_required = not (submitted.skip or submitted.option)
    check_text(f"{field}.answer", submitted.answer, limits.ANSWER_LENGTH, required=is_required)
    check_text(f"{field}.notes", submitted.notes, limits.ANSWER_LENGTH)
    if submitted.option:
        parts = split_reason((submitted.option,), text)
    elif contradiction := _find_contradiction(question):
        parts = parse_ruling(text, contradiction)
    else:
        parts = parse_answer(text, question.suggested_answers)
    if parts.options and question.is_ruling:
        parts = AnswerParts(parts.options, reason=parts.addition or parts.reason)
    return Answer(
        session_id=question.session_id,
        question=question,
        text=parts.text,
        options=list(parts.options),
        addition=parts.addition if parts.options else "",
        notes="\n".join(filter(None, (parts.reason, submitted.notes))),
        skipped=submitted.skip,
    )


def parse_ruling(text: str, contradiction: Contradiction) -> AnswerParts:
    """Return one option of `RULINGS` and the reason for it, or else `text` as free text."""
    parts = parse_answer(text, list(RULINGS))
    if len(parts.options) == 1:
        return AnswerParts(parts.options, reason=parts.addition or parts.reason)
    opening, *rest = re.split(r"[,.;:] | (?=because )", text, maxsplit=1)
    if (option := as_ruling(opening)) in RULINGS:
        return AnswerParts((option,), reason="".join(rest))
    speakers = contradiction.first_speaker, contradiction.second.answered_by
    if (index := find_supported_speaker(text, speakers)) is not None:
        return AnswerParts((list(RULINGS)[index],), reason=text)
    return AnswerParts(addition=text)


def _find_contradiction(question: Question) -> Contradiction | None:
    contradiction_id = question.frame["clash"]
    return Contradiction.objects.filter(pk=contradiction_id).first() if contradiction_id else None


def _store_answer(
    session: Session, answer: Answer, seen_id: str | None, keep_both: bool, field: str
) -> list[Answer]:
    """Store `answer` in the locked `session`, and return the answers that it supersedes."""
    question, link = answer.question, answer.link
    if not session.questions.filter(pk=question.pk).exists():
        raise InvalidRequest.from_field(f"{field}.questionId", "This question was erased.")
    standing = list(question.answers.filter(superseded=False))
    kept = [
        other
        for other in standing
        if not (other.skipped or question.is_ruling)
        and (not other.is_by(answer.answered_by, link) if link else keep_both)
    ]
    replaced = [other for other in standing if other not in kept]
    # A retry changes nothing. Nor does skipping a question that someone else has answered.
    if any(map(answer.has_same_content, standing)) or (kept and answer.skipped and not replaced):
        return []
    contradiction = _find_contradiction(question)
    is_from_page = link or seen_id is not None
    if (is_from_page and contradiction and contradiction.resolution) or (
        link and _has_ruling(session, question)
    ):
        raise Conflict("This has been decided, and the decision stands.", code="ALREADY_DECIDED")
    replaced_ids = [str(other.pk) for other in replaced if not other.skipped]
    if seen_id is not None and replaced_ids and seen_id not in replaced_ids:
        raise Conflict("Someone else has answered this question.", code="ALREADY_ANSWERED")
    if len(kept) >= limits.ANSWERS_SIDE_BY_SIDE:
        message = f"{len(kept)} answers to this question already stand. Replace or resolve them."
        raise InvalidRequest.from_field(f"{field}.answer", message)
    for other in replaced:
        other.superseded = True
        other.save(update_fields=["superseded"])
    answer.superseded = bool(kept and answer.skipped)
    append_answer(session, answer)
    if contradiction and answer.options:
        resolution, author = RULINGS[answer.options[0]], answer.answered_by
        record_resolution(session, contradiction, resolution, note=answer.notes, author=author)
    return replaced


def append_answer(session: Session, answer: Answer) -> None:
    """Save `answer` as the last of the locked `session`, and close its question."""
    last = session.answers.last()
    answer.position = last.position + 1 if last else 0
    answer.save(force_insert=True)
    session.questions.filter(pk=answer.question_id).update(is_open=False)
    session.status, session.revision = "in-progress", F("revision") + 1
    session.save()


def _has_ruling(session: Session, question: Question) -> bool:
    """Whether an answer to `question` has won or lost a ruling, or is one."""
    answers = list(question.answers.all())
    if question.frame.get("contests"):
        return any(answer.options for answer in answers)
    ids = [answer.pk for answer in answers]
    rulings = session.contradictions.filter(resolution__startswith="keep")
    return rulings.filter(Q(first_id__in=[str(id) for id in ids]) | Q(second__in=ids)).exists()
