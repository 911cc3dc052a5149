"""Follow-up questions for answers that fail validation."""

from collections.abc import Mapping

from interrogation_app.validation.claims import extract_question_sentence
from interrogation_app.validation.completeness import classify_answer_type
from interrogation_app.validation.findings import Statement, quote

# By the first kind of sign that was found: what is wrong, and what to ask.
MESSAGES = {
    "deferral": (
        "It puts the decision off ({}).",
        "What should be assumed until that is decided, and who decides?",
    ),
    "filler": ("It has filler where the specifics should be ({}).", "Which ones, by name?"),
    "quality": (
        "It names a quality with no way to measure it ({}).",
        "What number or test would show that this is met?",
    ),
    "amount": ("It gives an amount or a time with no figure ({}).", "What is the figure?"),
    "open_ended": ("It leaves the cases open ({}).", "What is the full list of cases?"),
    "jargon": (
        "It has a slogan where the specifics should be ({}).",
        "What would someone see or do differently, in one real example?",
    ),
    "hedge": ("It does not commit ({}).", "What is the decision?"),
}
EMPTY = ("It gives nothing to build or test.", "What exactly should happen, in one real example?")
MAX_QUOTATION_LENGTH = 120


def describe_vagueness(signs: Mapping[str, list[str]]) -> str:
    kind = next((kind for kind in MESSAGES if kind in signs), None)
    return MESSAGES[kind][0].format(", ".join(map(quote, signs[kind][:4]))) if kind else EMPTY[0]


def build_vague_follow_up(statement: Statement, signs: Mapping[str, list[str]]) -> str:
    quotation = quote(statement.answer, MAX_QUOTATION_LENGTH)
    question = next((MESSAGES[kind] for kind in MESSAGES if kind in signs), EMPTY)[1]
    if not statement.question.strip():
        return f"{'It says' if statement.in_document else 'You said'} {quotation}. {question}"
    form = classify_answer_type(statement.question)
    if form and "deferral" not in signs:
        question = f"Can you give {form}?"
    return f"You answered {quotation} to {_format_question(statement)} {question}"


def build_incomplete_follow_up(statement: Statement) -> str:
    quotation = quote(statement.answer, MAX_QUOTATION_LENGTH)
    question = extract_question_sentence(statement.question)
    return f"{quotation} seems to be about something else. {question}"


def build_incoherent_follow_up(statement: Statement) -> str:
    return (
        f"{quote(statement.answer, MAX_QUOTATION_LENGTH)} seems to say two things. Which one holds?"
    )


def _format_question(statement: Statement) -> str:
    return quote(extract_question_sentence(statement.question), 200)
