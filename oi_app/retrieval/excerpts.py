"""A node's text as the models read it, with the offsets of its values."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from core.nlp.question_answering import Context
from core.nlp.sentences import split_sentences
from core.nlp.spans import Span
from oi_app.retrieval.fields import Fields, Value
from oi_app.retrieval.snippets import score_text

# About the span extractor's input limit.
MAX_EXCERPT_LENGTH = 1300
MAX_LEAD_LENGTH = 200
# A short value, as in "port: 5432", is prefixed with its key, unless the key is one of these.
_GENERIC_KEYS = frozenset({"", "text", "content", "body", "observations", "value", "message"})
_SHORT_VALUE_LENGTH = 80
_SPEAKER_LABEL = re.compile(r"(\w[\w ]{0,30}): ")


@dataclass(frozen=True)
class Excerpt:
    context: Context
    heading: str
    # The spans of `context.text` that hold the node's name, and its other values.
    names: list[Span]
    body: list[Span]
    # Empty unless the node is a turn of a conversation.
    speaker: str
    # The fraction of the query's term weight that the excerpt matches.
    matched_weight: float

    @property
    def is_reply(self) -> bool:
        """Whether the node follows a question or a lead-in."""
        lead = self.context.prefix
        return not self.heading and ("?" in lead or lead.endswith(":"))

    @property
    def without_previous_turn(self) -> Excerpt:
        """The excerpt without the previous turn. A heading and its lead-in are kept."""
        return self if self.heading else replace(self, context=Context(self.context.text))

    def clip_to_value(self, span: Span, quote: Span) -> tuple[str, str]:
        """Return the text of `span` and of `quote`, clipped to one of the node's values."""
        for name in self.names:
            if name.start <= span.start and span.end <= name.end:
                return span.text, name.text
        value = max(self.body, key=lambda v: min(v.end, span.end) - max(v.start, span.start))

        def clip_span(part: Span) -> str:
            start, end = max(part.start, value.start), min(part.end, value.end)
            return self.context.text[start:end].strip()

        return clip_span(span) or value.text, clip_span(quote) if clip_span(span) else value.text


def build_excerpt(fields: Fields, weights: Mapping[str, float], before: str = "") -> Excerpt:
    """`before` is the text of the preceding node, if it gives context."""
    name = fields.names[0].text if fields.names and fields.body else ""
    text, names, body = "", [], []
    values = fields.body and fields.body + fields.names[1:]
    for key, value in _select_values(values or fields.names + fields.headings, weights):
        text += "\n\n" if text else ""
        if name:
            names.append(Span(len(text), len(text) + len(name), name))
            text += f"{name}: "
        if key not in _GENERIC_KEYS and len(value) <= _SHORT_VALUE_LENGTH:
            text += f"{key[:_SHORT_VALUE_LENGTH].replace('_', ' ')}: "
        body.append(Span(len(text), len(text) + len(value), value))
        text += value
    heading = ". ".join(each.text for each in fields.headings if fields.body)
    lead = ". ".join(filter(None, [_truncate_lead(heading), _truncate_lead(before)]))
    # Consecutive nodes that start with "Name: " are turns too.
    label = _SPEAKER_LABEL.match(before) and not heading and _SPEAKER_LABEL.match(text)
    speaker = dict(fields.names).get("speaker") or (label[1] if label else "")
    weight = score_text(f"{heading} {text}", weights) / (math.fsum(weights.values()) or 1)
    return Excerpt(Context(text, lead), _truncate_lead(heading), names, body, speaker, weight)


def _truncate_lead(text: str) -> str:
    return text if len(text) <= MAX_LEAD_LENGTH else text[-MAX_LEAD_LENGTH:].partition(" ")[2]


def _select_values(values: list[Value], weights: Mapping[str, float]) -> list[Value]:
    """Return `values` or, if they are too long, the best-matching parts in their order."""
    if sum(len(value.text) for value in values) <= MAX_EXCERPT_LENGTH:
        return values
    parts = [Value(key, _select_window(text, weights)) for key, text in values]
    kept, remaining_length = [], MAX_EXCERPT_LENGTH
    for index in sorted(range(len(parts)), key=lambda i: -score_text(parts[i].text, weights)):
        if len(parts[index].text) <= remaining_length:
            kept.append(index)
            remaining_length -= len(parts[index].text)
    return [parts[index] for index in sorted(kept)]


def _select_window(text: str, weights: Mapping[str, float]) -> str:
    """Return the best-matching sentence, with the adjacent sentences that fit."""
    if len(text) <= MAX_EXCERPT_LENGTH:
        return text
    sentences = split_sentences(text, MAX_EXCERPT_LENGTH // 2)
    best = max(sentences, key=lambda each: score_text(each.text, weights))
    start = min((best.start + best.end) // 2, len(text) - MAX_EXCERPT_LENGTH // 2)
    start = min(best.start, max(0, start - MAX_EXCERPT_LENGTH // 2))
    window = [s for s in sentences if start <= s.start and s.end <= start + MAX_EXCERPT_LENGTH]
    return text[window[0].start : window[-1].end]
