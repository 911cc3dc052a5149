"""Splitting a statement into claims."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from core.nlp.claims import Claim
from core.nlp.sentences import split_sentences
from interrogation_app.validation.findings import Statement

MAX_CLAIMS = 60
CLAIM_LENGTH = 260
QUESTION_LENGTH = 220
# A sentence of fewer words is read with the next: "No. Only admins."
MIN_SENTENCE_WORDS = 3

YES = re.compile(r"(?:yes|yep|yeah|sure|correct|of course)\s*(?:[,.:;!—–-]+\s*|$)", re.I)
NO = re.compile(r"(?:no|nope|never|not at all)\s*(?:[,.:;!—–-]+\s*|$)", re.I)
LEAVING_OUT = re.compile(
    r"out[- ]of[- ]scope|not in scope|le(?:ft|ave|aving) out|\bexclu(?:de|sion)|non-goal"
    r"|(?:\bnot|n['’]t) (?:\w+ ){0,2}(?:include|do|build|cover|support|part of)",
    re.I,
)
_ANAPHOR = re.compile(
    r"(?:it|its|they|their|them|he|she|that|this|those|these|both|neither)\b", re.I
)
_FINITE = re.compile(
    r"\w.{0,70}?\b(?:is|are|was|were|has|have|do|does|can|cannot|must|shall|should|will|may|needed"
    r"|\w+n['’]t)\b",
    re.I,
)


def extract_answer_claims(statement: Statement) -> tuple[Claim, ...]:
    return _split_claims(statement.question, statement.answer)[:MAX_CLAIMS]


def describe_truncation(statements: Sequence[Statement]) -> list[str]:
    """Return a notice if any statement has more than MAX_CLAIMS sentences."""
    count = sum(len(_split_claims(each.question, each.answer)) > MAX_CLAIMS for each in statements)
    notice = f"{count} of the statements were compared by their first {MAX_CLAIMS} sentences."
    return [notice] if count else []


def extract_question_sentence(question: str) -> str:
    """Return the last interrogative sentence of `question`, or else its last sentence."""
    parts = [span.text for span in split_sentences(question[-4 * QUESTION_LENGTH :])]
    questions = [part for part in parts if part.endswith("?")] or parts
    return " ".join(questions[-1].split())[-QUESTION_LENGTH:] if questions else ""


def is_self_contained(sentence: str) -> bool:
    is_reply = _ANAPHOR.match(sentence) or YES.match(sentence) or NO.match(sentence)
    return not is_reply and bool(_FINITE.match(sentence))


# Cached because each new answer is compared with the same epic and earlier answers.
@lru_cache(maxsize=2048)
def _split_claims(question: str, answer: str) -> tuple[Claim, ...]:
    parsed: list[Claim] = []
    # In a reply, unlike in a document, a line's end also ends a sentence.
    for line in answer.splitlines():
        for span in split_sentences(line, CLAIM_LENGTH):
            sentence = " ".join(span.text.split()).lstrip("-*• ")
            if (
                parsed
                and len(parsed[-1].text.split()) < MIN_SENTENCE_WORDS
                and len(parsed[-1].text) < 30
            ):
                sentence = f"{parsed.pop().text} {sentence}"
            parsed += [Claim(sentence)] if sentence else []
            if len(parsed) > MAX_CLAIMS:
                break
        if len(parsed) > MAX_CLAIMS:
            break
    question_sentence = extract_question_sentence(question)
    is_exclusion_list = LEAVING_OUT.search(question_sentence)
    return tuple(
        replace(claim, question=question_sentence)
        if (index == 0 or is_exclusion_list) and not is_self_contained(claim.text)
        else claim
        for index, claim in enumerate(parsed)
    )
