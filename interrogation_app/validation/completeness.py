"""Whether a reply answers what was asked: in its subject, and in the form that was asked for."""

import math
import re

from core.nlp import words
from core.nlp.dates import extract_time_expressions
from core.nlp.embeddings import Vectors
from core.nlp.quantities import extract_quantities
from interrogation_app.validation import claims
from interrogation_app.validation.findings import Statement
from interrogation_app.validation.vagueness import READ_LENGTH, SETTLED
from interrogation_app.validation.weights import Features, load_weights

# Above 0.5, because rejecting a relevant answer costs more than accepting an irrelevant one.
IRRELEVANCE_THRESHOLD = 0.75
# The form that a question asks for, by the first pattern that fits it.
FORMS = {
    name: re.compile(pattern, re.I)
    for name, pattern in {
        "a sum of money": r"^what (?:is|are) the (?:\w+ )?(?:budget|cost|price)\b",
        "a length of time": r"\bhow (?:long|often|fast|quickly|soon|fresh)\b",
        "a number": r"\bhow (?:many|much|big|large)\b",
        "a date": r"^by when\b|\b(?:deadline|what date)\b",
    }.items()
}
YES_OR_NO = re.compile(r"(?:is|are|was|do|does|can|could|may|must|shall|should|will|would)\b", re.I)
OPEN_QUESTION = re.compile(r"(?:who|what|which|when|where|why|how|by when)\b(?!.*\bif any\b)", re.I)
FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me)\b")


def is_relevant(statement: Statement, vectors: Vectors | None) -> bool:
    """`vectors` embed the answer and the question. If None, only lexical rules apply."""
    features = extract_features(statement, vectors)
    if features["bare yes to an open question"]:
        return False
    if features["decides"] or features["lists what is left out"]:
        return True
    if vectors is None:
        return not features["about the speaker"] or bool(
            features["shares a term"] or features["has a figure"]
        )
    return (
        load_weights("relevance-embeddings").predict(features, vectors[0]) < IRRELEVANCE_THRESHOLD
    )


def classify_answer_type(question: str) -> str | None:
    question_sentence = claims.extract_question_sentence(question)
    forms = (name for name, pattern in FORMS.items() if pattern.search(question_sentence))
    return None if YES_OR_NO.match(question_sentence) else next(forms, None)


def extract_features(statement: Statement, vectors: Vectors | None) -> Features:
    question_sentence, text = (
        claims.extract_question_sentence(statement.question),
        statement.answer[:READ_LENGTH].strip(),
    )
    answer_stems = set(words.extract_content_stems(text))
    decided = claims.YES.match(text) or claims.NO.match(text)
    has_figure = bool(extract_quantities(text) or extract_time_expressions(text))
    form, is_personal = classify_answer_type(question_sentence), bool(FIRST_PERSON.search(text))
    is_whole = claims.is_self_contained(text)
    cosine = 0.0 if vectors is None else float(vectors[0] @ vectors[1])
    return {
        "bare yes to an open question": float(
            bool(claims.YES.fullmatch(text) and OPEN_QUESTION.match(question_sentence))
        ),
        "decides": float(
            bool((decided and not OPEN_QUESTION.match(question_sentence)) or SETTLED.match(text))
        ),
        "lists what is left out": float(
            bool(claims.LEAVING_OUT.search(question_sentence)) and not (is_personal or is_whole)
        ),
        "does not decide": float(
            bool(
                YES_OR_NO.match(question_sentence)
                and not decided
                and " or " not in question_sentence
            )
        ),
        "shares a term": 2
        * min(2, len(answer_stems & set(words.extract_content_stems(question_sentence)))) ** 0.5,
        "has a figure": float(has_figure),
        "in the form asked for": 2.0 * bool(form and has_figure),
        "in another form": 2.0 * bool(form and not has_figure),
        "only a figure, unasked": 2.0 * (not form and has_figure and len(answer_stems) <= 2),
        "about the speaker": 2.0 * is_personal,
        "a whole sentence": float(is_whole),
        "length": min(math.log1p(len(answer_stems)), 3) / 2,
        "cosine": 6 * min(cosine, 0.45),
        "low cosine": 10 * max(0, 0.1 - cosine),
    }
