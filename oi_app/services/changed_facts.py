"""Later turns and observations that give another value for an answered question.

An update seldom repeats the question's words ("Not any more, I switched to Zed"), so it is
retrieved by the question together with the earlier answer.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from core.nlp.claims import Claim
from core.nlp.exact_checks import describe_figure_conflict
from core.nlp.nli import nli_classifier
from core.nlp.question_answering import compute_sigmoid
from core.nlp.span_extraction import span_extractor
from core.nlp.words import extract_content_stems
from oi_app.graph.entities import OBSERVATION_DATES_KEY, hash_observation
from oi_app.models import Node
from oi_app.retrieval.excerpts import MAX_EXCERPT_LENGTH, Excerpt
from oi_app.retrieval.fields import classify_fields
from oi_app.retrieval.ranking import Candidate
from oi_app.services.answer_extraction import discount_support

MAX_TURN_COUNT = 4
MAX_OBSERVATION_COUNT = 12
# In logits over "no answer".
MIN_SPAN_MARGIN = 2
# Low, because the NLI model scores "I moved to Glasgow" against another city at about 0.3.
CONTRADICTION_THRESHOLD = 0.25
# For a statement from which no value can be extracted.
STATEMENT_CONTRADICTION_THRESHOLD = 0.6
_PAST_TENSE_QUESTION = re.compile(r"\b(?:did|was|were|had)\b", re.IGNORECASE)

type AnswerFields = dict[str, Any]


class _Statement(NamedTuple):
    node: Candidate
    text: str
    previous_text: str
    date: str | None


class Update(NamedTuple):
    node: Candidate
    fields: AnswerFields
    # False if it contradicts the answer, but gives no value that could replace it.
    has_value: bool


def can_change(question: str, answer: AnswerFields, node: Candidate) -> bool:
    """Whether `answer` is a short value that a later turn or observation could replace."""
    is_value = answer["text"] != answer["quote"] and not answer["from_date"]
    is_sequential = answer["date"] or get_speaker(node) or _list_observations(node)
    return bool(is_value and is_sequential and not _PAST_TENSE_QUESTION.search(question))


def get_speaker(node: Candidate) -> str:
    names = classify_fields(json.loads(node.data)).names
    return next((name.text for name in names if name.key != "name"), "")


def find_updates(
    question: str,
    answer: AnswerFields,
    node: Candidate,
    related: Sequence[Candidate],
    excerpts: Mapping[int, Excerpt],
) -> list[Update]:
    """Return the later statements that change `answer`, newest first."""
    turns = [
        _Statement(each, values.body[0].text, excerpts[each.key].context.prefix, _get_date(each))
        for each in related
        if (each.start, each.key) > (node.start, node.key)
        and each.key in excerpts
        and get_speaker(each) == get_speaker(node)
        and (values := classify_fields(json.loads(each.data))).body
    ][:MAX_TURN_COUNT]
    turns.sort(key=lambda turn: (turn.node.start, turn.node.key))
    statements = [*_iter_later_observations(node, answer["quote"]), *turns]
    speaker = classify_fields(json.loads(node.data)).names
    prefixes = [
        f"{each.previous_text} {speaker[0].text + ': ' if speaker else ''}".lstrip()
        for each in statements
    ]
    passages = [
        prefix + each.text[:MAX_EXCERPT_LENGTH]
        for prefix, each in zip(prefixes, statements, strict=True)
    ]
    # With "now", the models accept a change ("I moved to Bristol") and reject an addition.
    question = f"{question.rstrip('? ')} now?"
    predictions = span_extractor.get().extract_spans(question, passages, list(map(len, prefixes)))
    updates = []
    for statement, passage, prediction in zip(statements, passages, predictions, strict=True):
        value = prediction.span.text if prediction and prediction.margin >= MIN_SPAN_MARGIN else ""
        if certainty := _score_update(question, answer["text"], value, passage):
            if value and prediction:
                certainty *= compute_sigmoid(prediction.margin - MIN_SPAN_MARGIN)
            fields = {
                "node_id": statement.node.node_id,
                "text": value or statement.text,
                "quote": statement.text,
                "date": statement.date,
                # An update is correct only if the answer that it replaces was.
                "support": discount_support(answer["support"], certainty),
            }
            location = statement.node.to_citation_fields(statement.text)
            updates.append(Update(statement.node, answer | location | fields, bool(value)))
    return updates[::-1]


def _score_update(question: str, old_value: str, new_value: str, passage: str) -> float:
    """Return the probability that `passage` replaces `old_value`, or 0 if it is too low."""
    if new_value:
        old_stems, new_stems = (set(extract_content_stems(v)) for v in (old_value, new_value))
        if old_stems <= new_stems or new_stems <= old_stems:
            return 0
        # The span model has preferred another value to an old one that the passage names.
        names_old_value = old_stems <= set(extract_content_stems(passage))
        if names_old_value or describe_figure_conflict(Claim(old_value), Claim(new_value)):
            return 1
    [probability] = nli_classifier.get().predict_contradiction(
        [(f"{question} {old_value}.", passage)]
    )
    threshold = CONTRADICTION_THRESHOLD if new_value else STATEMENT_CONTRADICTION_THRESHOLD
    return probability if probability >= threshold else 0


def _get_date(node: Candidate) -> str | None:
    return node.to_citation_fields()["valid_from"]


def _list_observations(node: Candidate) -> list[str]:
    values = classify_fields(json.loads(node.data)).body
    return [value.text for value in values if value.key == "observations"]


def _iter_later_observations(node: Candidate, quote: str) -> Iterator[_Statement]:
    observations = _list_observations(node)
    index = next((i for i, text in enumerate(observations) if quote in text), len(observations))
    if later := observations[index + 1 :][-MAX_OBSERVATION_COUNT:]:
        metadata = Node.objects.filter(pk=node.key).values_list("metadata", flat=True).first()
        dates = json.loads(metadata or "{}").get(OBSERVATION_DATES_KEY)
        for text in later:
            date = dates.get(hash_observation(text)) if isinstance(dates, dict) else None
            yield _Statement(node, text, "", date if isinstance(date, str) else _get_date(node))
