"""The round that a language model writes: its input, its response schema, and its validation."""

from collections.abc import Sequence
from math import ceil
from typing import Annotated

from pydantic import BaseModel
from rapidfuzz import fuzz

from core.nlp.verification.figures import Figures
from interrogation_app import text_utils
from interrogation_app.choices import Audience, Priority, QuestionType
from interrogation_app.interview import (
    Area,
    Interview,
    OptionCriterion,
    QuestionDraft,
    QuestionFrame,
)
from interrogation_app.questions import clarity
from interrogation_app.questions.system_model import LOWER_CASE

MIN_CONFIDENCE = 0.6
# The `fuzz.ratio` of two questions' sorted content stems at which they are duplicates.
DUPLICATE_RATIO = 80
MAX_TEXT_LENGTH, MAX_TOPIC_LENGTH = 600, 80
MAX_EXCHANGE_COUNT, MAX_ITEM_COUNT, MAX_OPTION_COUNT = 100, 30, 4


class DraftedOption(BaseModel):
    text: str
    then: str


class DraftedQuestion(BaseModel):
    question: str
    context: str
    topic: str
    area: Annotated[Area, LOWER_CASE]
    type: Annotated[QuestionType, LOWER_CASE]
    priority: Annotated[Priority, LOWER_CASE]
    target_audience: Annotated[Audience, LOWER_CASE]
    given: str
    when: str
    suggested_answers: list[DraftedOption]
    follows_answer: str
    confidence: float


class DraftedRound(BaseModel):
    questions: list[DraftedQuestion]
    drop: list[str] = []


def build_input(
    interview: Interview, scaffold: Sequence[QuestionDraft], fraction: float
) -> dict[str, object]:
    """Return the prompt's data except the epic, with lists cut to `fraction` of their length."""
    epic = interview.epic
    extracted = {
        "goals": epic.goals,
        "constraints": epic.list_texts("constraint"),
        "acceptance_criteria": epic.list_texts("acceptance"),
        "stakeholders": epic.stakeholders,
    }
    exchanges = list(enumerate(interview.exchanges))[-MAX_EXCHANGE_COUNT:]
    return {
        "extracted": {
            name: texts[: ceil(min(len(texts), MAX_ITEM_COUNT) * fraction)]
            for name, texts in extracted.items()
        },
        "codebase": interview.codebase,
        "earlier": [
            {
                "id": str(i),
                "question": e.question.text,
                "answer": e.answer_text[: 3 * MAX_TEXT_LENGTH] or None,
            }
            for i, e in exchanges[-ceil(len(exchanges) * fraction) :]
        ],
        "scaffold": [{"id": str(i), "question": q.text} for i, q in enumerate(scaffold)],
        "round": {
            "number": interview.round + 1,
            "of": interview.config.max_rounds,
            "size": interview.config.questions_per_round,
            "open_areas": clarity.measure(interview).gaps,
            "challenge_mode": interview.config.challenge_mode,
        },
    }


def validate_round(
    response: DraftedRound, interview: Interview, scaffold: Sequence[QuestionDraft]
) -> list[QuestionDraft]:
    """Return the model's confident, new questions, then the `scaffold` questions that it kept."""
    answer_ids = {
        str(i): e.answer.id for i, e in enumerate(interview.exchanges) if e.answer and e.answer_text
    }
    asked = [exchange.question for exchange in interview.exchanges]
    questions: list[QuestionDraft] = []
    for drafted in response.questions[:MAX_ITEM_COUNT]:
        key = f"llm.question#{interview.round + 1}/{len(questions)}"
        question = _convert_question(drafted, key, answer_ids.get(drafted.follows_answer))
        is_valid = len(question.text) <= MAX_TEXT_LENGTH and _join_stems(question)
        is_confident = MIN_CONFIDENCE <= drafted.confidence <= 1
        if is_valid and is_confident and not _is_duplicate(question, [*asked, *questions]):
            questions.append(question)
    kept = [q for index, q in enumerate(scaffold) if str(index) not in response.drop]
    return questions + [question for question in kept if not _is_duplicate(question, questions)]


def _join_stems(question: QuestionDraft) -> str:
    return " ".join(sorted(text_utils.extract_content_words(question.bare)))


def _is_duplicate(question: QuestionDraft, others: Sequence[QuestionDraft]) -> bool:
    stems = _join_stems(question)
    return any(fuzz.ratio(stems, _join_stems(other)) >= DUPLICATE_RATIO for other in others)


def _convert_question(drafted: DraftedQuestion, key: str, answer_id: str | None) -> QuestionDraft:
    text, topic = " ".join(drafted.question.split()), text_utils.strip_terminator(drafted.topic)
    # The topic goes into the specification, where every figure must come from a person.
    if not 0 < len(topic) <= MAX_TOPIC_LENGTH or any(map(str.isdigit, topic)):
        topic = text
    options = {
        option.text.strip(): _build_criterion(drafted, option)
        for option in drafted.suggested_answers[:MAX_OPTION_COUNT]
        if 0 < len(option.text.strip()) <= MAX_TEXT_LENGTH
    }
    return QuestionDraft(
        key=key,
        text=text,
        context=drafted.context.strip()[:MAX_TEXT_LENGTH] or "The epic leaves this open.",
        type=drafted.type,
        priority=drafted.priority,
        audience=drafted.target_audience,
        frame=QuestionFrame(key, topic, drafted.area, criteria=tuple(options.values())),
        options=tuple(options),
        source="llm",
        generated_from=answer_id,
        confidence=round(drafted.confidence, 2),
    )


def _build_criterion(drafted: DraftedQuestion, option: DraftedOption) -> OptionCriterion | None:
    """Return None if a clause is empty, or has a figure that the person choosing would not see."""
    clauses = [text_utils.strip_terminator(c) for c in (drafted.given, drafted.when, option.then)]
    unseen_figures = Figures([drafted.question, option.text]).iter_missing(Figures(clauses))
    is_valid = all(0 < len(clause) <= MAX_TEXT_LENGTH for clause in clauses)
    return OptionCriterion(*clauses) if is_valid and not list(unseen_figures) else None
