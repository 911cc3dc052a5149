"""Gap questions: authored questions about any action of a kind, each quoting one whole sentence."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import yaml
from pydantic import BaseModel

from core.nlp.embeddings import Vectors, embedder
from core.nlp.quantities import extract_quantities
from core.nlp.words import extract_stems, get_stem, iter_words
from interrogation_app import text_utils
from interrogation_app.epics import roles
from interrogation_app.epics.stakeholders import DETERMINERS
from interrogation_app.interview import Interview
from interrogation_app.questions.banks import Candidate, ShippedEntry, quote_sentence
from interrogation_app.statements import Statement, list_current_statements

KEY = "gap"
DATA_DIRECTORY = Path(__file__).parents[1] / "data"
RIDGE_PENALTY = 0.5
# A kind's score must be at least MIN_SCORE, and at most MAX_DEFICIT below that of "other".
MIN_SCORE, MAX_DEFICIT = 0.21, 0.14
# In a longer sentence, or in a list of actions, "this action" has no single referent.
MAX_WORD_COUNT, MAX_COMMA_COUNT = 32, 2
MAX_EPIC_SENTENCE_COUNT, MAX_ANSWER_SENTENCE_COUNT = 40, 12
BASE_WORTH, POSITION_PENALTY, REPEAT_PENALTY = 4.2, 0.15, 1.5


class Gap(ShippedEntry):
    kinds: frozenset[str]
    worth: float
    answered_like: str
    # The keys of the bank questions that it replaces.
    covers: tuple[str, ...] = ()


@cache
def load_gaps() -> list[Gap]:
    entries = yaml.safe_load((DATA_DIRECTORY / "gaps.yaml").read_bytes())
    return [Gap.model_validate(entry) for entry in entries]


class SentenceKind(BaseModel):
    verbs: list[str]
    examples: list[str]


@cache
def _fit_classifier() -> tuple[dict[str, SentenceKind], Vectors]:
    """Return the kinds, and the weights of a ridge regression from embeddings to those kinds."""
    data = yaml.safe_load((DATA_DIRECTORY / "sentence_kinds.yaml").read_bytes())
    kinds = {name: SentenceKind.model_validate(kind) for name, kind in data.items()}
    vectors = embedder.get().embed([text for kind in kinds.values() for text in kind.examples])
    targets = np.repeat(np.eye(len(kinds)), [len(k.examples) for k in kinds.values()], axis=0)
    gram = vectors @ vectors.T + RIDGE_PENALTY * np.eye(len(vectors))
    return kinds, vectors.T @ np.linalg.solve(gram, targets)


def classify_sentence(text: str) -> str | None:
    """Return the kind of action that `text` describes, if any. Runs the embedding model."""
    kinds, weights = _fit_classifier()
    story = text_utils.parse_story(text)
    action = f"As a {story.role}, I want {story.want}" if story else text
    # A word after a determiner is a noun: "a report".
    words = ["", *(word.text for word in iter_words(story.want if story else text))]
    # An opening participle is an adjective: "Approved claims are synced".
    words = words[1:] if words[1:] and words[1].endswith("ed") else words
    stems = (
        get_stem(word) for previous, word in pairwise(words) if previous.lower() not in DETERMINERS
    )
    stem_text = f" {' '.join(stems)} "
    names = [
        name
        for name, kind in kinds.items()
        if any(f" {' '.join(extract_stems(verb))} " in stem_text for verb in kind.verbs)
    ]
    if not names:
        return None
    scores = dict(zip(kinds, embedder.get().embed([action])[0] @ weights, strict=True))
    best = max(names, key=scores.__getitem__)
    return best if scores[best] >= max(MIN_SCORE, scores["other"] - MAX_DEFICIT) else None


def classify_sentences(interview: Interview) -> Iterator[tuple[str, str]]:
    """Yield a survey entry for each sentence of a known kind."""
    for statement in _list_action_statements(interview):
        if kind := classify_sentence(statement.text):
            yield f"kind:{kind}/{statement.id}", statement.source_id


def iter_candidates(interview: Interview) -> Iterator[Candidate]:
    """Yield each gap of each classified sentence. With the local models off, there are none."""
    kinds = {
        key.rpartition("/")[2]: key.removeprefix("kind:").partition("/")[0]
        for key in interview.found
        if key.startswith("kind:")
    }
    question_counts = Counter(
        exchange.question.key.partition("#")[0] for exchange in interview.exchanges
    )
    statements = [s for s in _list_action_statements(interview) if s.id in kinds] if kinds else []
    for index, statement in enumerate(statements):
        dimensions = {quantity.dimension for quantity in extract_quantities(statement.text)}
        for gap in load_gaps():
            if kinds[statement.id] not in gap.kinds or gap.expects in dimensions:
                continue
            key = f"{KEY}.{gap.key}"
            question = gap.render_question(f"{key}#{statement.id}", {})
            if statement.exchange:
                question = replace(question, source="follow-up", generated_from=statement.source_id)
            penalty = POSITION_PENALTY * min(index, 5) + REPEAT_PENALTY * question_counts[key]
            yield Candidate(
                quote_sentence(question, statement.text, is_answer=bool(statement.exchange)),
                worth=BASE_WORTH + gap.worth - penalty,
                groups=(statement.text,),
                probe=gap.render_probe({}),
                expects=gap.expects,
                answered_like=gap.answered_like,
                occasion=statement.text,
            )


def list_covered_keys(keys: set[str]) -> set[str]:
    """Return the keys of the bank questions that the gap questions with `keys` replace."""
    prefixes = {key.partition("#")[0] for key in keys}
    return {key for gap in load_gaps() if f"{KEY}.{gap.key}" in prefixes for key in gap.covers}


def _list_action_statements(interview: Interview) -> list[Statement]:
    """Return the sentences that may introduce an action."""
    statements = [
        statement
        for statement in list_current_statements(interview)
        if 3 <= len(statement.text.split()) <= MAX_WORD_COUNT
        if statement.text.count(",") <= MAX_COMMA_COUNT
        if not statement.text.endswith((":", "?")) and set(statement.text).isdisjoint(";{}=")
        if not interview.epic.is_small_edit
    ]
    from_epic = [
        statement
        for statement in statements
        if (line := statement.line) and "requirement" in line.roles
        if not line.is_row and not line.question
    ]
    # The first sentence of an answer on a detail states a rule, and asking about it would loop.
    from_answers = [
        statement
        for statement in statements
        if statement.kind == "free-text" and statement.exchange and (frame := statement.frame)
        if frame.area == "scope"
        or frame.filed_as == "requirement"
        or (frame.area == "details" and statement.id.removesuffix(".1") != statement.source_id)
        if "out-of-scope" not in roles.classify_sentence(statement.text)
    ]
    return from_epic[:MAX_EPIC_SENTENCE_COUNT] + from_answers[-MAX_ANSWER_SENTENCE_COUNT:]
