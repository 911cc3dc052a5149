"""Resolves what a question's pronouns refer to."""

import json
import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from core.nlp.nli import nli_classifier
from core.nlp.words import is_stopword, iter_words
from oi_app.retrieval.fields import classify_fields
from oi_app.retrieval.ranking import Candidate

ENTAILMENT_THRESHOLD = 0.8
MAX_INTRODUCTION_COUNT = 2
_THIRD_PERSON = re.compile(r"\b(?:(his|its|their)|he|him|she|her|it|they|them)\b", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me)\b")
_SECOND_PERSON = re.compile(r"\byour?\b", re.IGNORECASE)


def list_names(text: str) -> list[str]:
    """Return the capitalized words of `text`, except its first word and stopwords."""
    words = [word.text.partition("'")[0].partition("’")[0] for word in iter_words(text)][1:]
    return [word for word in words if word[:1].isupper() and not is_stopword(word)]


def resolve_pronoun(question: str, previous_words: Sequence[str]) -> str:
    """Replace the first third-person pronoun with the previous turn's first name, or its topic."""
    if not previous_words or list_names(question):
        return question
    name = takewhile(_is_capitalized, dropwhile(lambda w: not _is_capitalized(w), previous_words))
    antecedent = " ".join(name) or f"the {previous_words[0]}"
    return _THIRD_PERSON.sub(lambda match: antecedent + "'s" * bool(match[1]), question, count=1)


def resolve_user_name(question: str, ranked: Sequence[Candidate]) -> str:
    """Replace the name with which a chat's `user` has introduced themselves by "I" or "my"."""
    turns = [
        value.text
        for node in (ranked if list_names(question) else ())
        if _get_role(node) == "user"
        for value in classify_fields(json.loads(node.data)).body
    ]
    for name in list_names(question)[:1]:
        pairs = [(text, f"My name is {name}.") for text in turns if name in text]
        pairs = pairs[:MAX_INTRODUCTION_COUNT]
        if pairs and max(nli_classifier.get().predict_entailment(pairs)) >= ENTAILMENT_THRESHOLD:
            pattern = rf"\b{re.escape(name)}(?: [A-Z]\w+)?(['’]s)?\b"
            question = re.sub(pattern, lambda match: "my" if match[1] else "I", question)
            return question.replace("does I ", "do I ").replace("is I ", "am I ")
    return question


def filter_speakers(question: str, ranked: Sequence[Candidate]) -> list[Candidate]:
    """Drop an assistant's turns if the question is about "I", who is the chat's user."""
    is_about_user = _FIRST_PERSON.search(question) and not _SECOND_PERSON.search(question)
    return [node for node in ranked if not (is_about_user and _get_role(node) == "assistant")]


def _get_role(node: Candidate) -> str:
    names = classify_fields(json.loads(node.data)).names
    return names[0].text.casefold() if names else ""


def _is_capitalized(word: str) -> bool:
    return word[:1].isupper()
