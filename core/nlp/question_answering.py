"""Extractive question answering: rerank, extract, verify, group.

Neither the reranker nor the span extractor abstains reliably, so their scores are combined into
one calibrated probability, the answer's `support`.
"""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.nlp import words
from core.nlp.models.onnx_session import map_in_parallel
from core.nlp.nli import NliClassifier, nli_classifier
from core.nlp.reranking import reranker
from core.nlp.sentences import has_sentence_terminator, split_sentences
from core.nlp.span_extraction import SpanPrediction, span_extractor
from core.nlp.spans import Span

MIN_SUPPORT = 0.45
# No span is extracted from a passage below this relevance, or this far below the best of its set.
MIN_RELEVANCE = -6.0
MAX_RELEVANCE_GAP = 5.0
MAX_SENTENCE_LENGTH = 500
# A shorter explanatory sentence is extended with the next one.
_MIN_EXPLANATION_LENGTH = 60
MAX_VERIFIED_ANSWERS = 6
# The weight of the entailment log-odds in `support`, and the limit at which entailment is clipped.
ENTAILMENT_WEIGHT, MAX_ENTAILMENT = 0.56, 0.98
# A yes or no needs both: "He sang in the choir" contradicts "He stole" but does not entail "No".
MIN_POLARITY_ENTAILMENT, MIN_POLARITY_CONTRADICTION = 0.1, 0.6

_FACTOID_QUESTION = re.compile(
    r"\b(?:what(?! happen)|which|who|whom|whose|where|when"
    r"|how (?:many|much|long|old|often|far|big|large|soon|fast|high|tall))\b",
    re.IGNORECASE,
)
_EXPLANATORY_QUESTION = re.compile(
    r"\W*(?:why|what happens?|explain|describe|how (?:do|does|did|is|are|was|were|can|to|should)"
    r"|is|are|was|were|do|does|did|can|could|should|must|will|would|has|have)\b",
    re.IGNORECASE,
)
_POLAR_QUESTION = re.compile(
    r"(?:is|are|was|were|do|does|did|has|have|had|can|could|would)(?: |$)", re.IGNORECASE
)


class Context(NamedTuple):
    """A passage and its prefix, such as a heading or the previous turn, which holds no answer."""

    text: str
    prefix: str = ""

    @property
    def full_text(self) -> str:
        """The model input. It ends with `text`, whose length and offsets are preserved."""
        text = re.sub(
            r"(.?)\n\n",
            lambda m: m[1] + ("  " if has_sentence_terminator(m[1]) else ". "),
            self.text,
        )
        if not self.prefix:
            return text
        return f"{self.prefix}{'' if has_sentence_terminator(self.prefix) else '.'} {text}"


class PassageSet[Source](NamedTuple):
    """Passages that are ranked against one another. The best `read_count` go to the extractor."""

    contexts: Mapping[Source, Context]
    read_count: int = 3
    min_relevance: float = MIN_RELEVANCE


class SupportFeatures(NamedTuple):
    relevance: float
    quote_relevance: float
    margin: float
    # The fraction of the question's content words that occur in the passage.
    coverage: float
    # 1 if the question contains a proper name that the passage lacks.
    has_missing_name: float
    # 1 if the question needs whole sentences as its answer.
    is_explanatory: float


# Set by hand: fitted weights did not improve accuracy.
WEIGHTS = SupportFeatures(0.25, 0.1, 0.22, 1.5, -1.0, 0.5)
BIAS = -2.8
# Platt scaling, fitted on XQuAD and on questions about specifications.
CALIBRATION_SLOPE, CALIBRATION_INTERCEPT = 0.56, 0.71


@dataclass(frozen=True)
class Answer[Source]:
    source: Source
    # Offsets are into `Context.text`.
    span: Span
    # The one or two sentences that contain `span`.
    quote: Span
    # The extractor's span, even where `span` is a whole sentence.
    phrase: str
    features: SupportFeatures
    # The probability that the answer is correct.
    support: float

    @property
    def uncalibrated_support(self) -> float:
        return compute_sigmoid(compute_logit(self.features))


def answer_question[Source](
    question: str,
    *passage_sets: PassageSet[Source],
    min_support: float = MIN_SUPPORT,
    refine: Callable[[Answer[Source]], Answer[Source] | None] = lambda answer: answer,
    get_premise: Callable[[Source], str] | None = None,
    get_group: Callable[[Source], Hashable] = lambda source: source,
) -> list[Answer[Source]]:
    """Return each group's best answer with `support >= min_support`, in descending support.

    `refine` adjusts an extracted answer, or drops it by returning None. With `get_premise`,
    support also depends on whether that text entails the answer.
    """
    passages = _select_passages(question, passage_sets)
    if not passages:
        return []
    texts = [context.full_text for _, context, _ in passages]
    prefix_lengths = [len(context.full_text) - len(context.text) for _, context, _ in passages]
    predictions = span_extractor.get().extract_spans(question, texts, prefix_lengths)

    def build_answer(index: int) -> Answer[Source] | None:
        prediction = predictions[index]
        answer = prediction and _build_answer(question, *passages[index], prediction)
        return refine(answer) if answer and answer.span.text else None

    answers = list(filter(None, map_in_parallel(build_answer, range(len(passages)))))
    if get_premise:
        viable = (a for a in answers if _adjust_support(a.support, MAX_ENTAILMENT) >= min_support)
        answers = _select_best(viable, lambda source: source)
        leaders = _select_best(answers, get_group)
        queue = leaders + [answer for answer in answers if answer not in leaders]
        classifier = nli_classifier.get()
        answers = map_in_parallel(
            lambda answer: _verify_answer(question, answer, get_premise(answer.source), classifier),
            queue[: max(MAX_VERIFIED_ANSWERS, len(leaders) + 2)],
        )
    return [answer for answer in _select_best(answers, get_group) if answer.support >= min_support]


def needs_sentence_answer(question: str) -> bool:
    """Whether `question` asks how, why or whether, or is not a question."""
    return bool(_EXPLANATORY_QUESTION.match(question)) or not _FACTOID_QUESTION.search(question)


def build_polar_hypotheses(question: str) -> list[str]:
    """Return the NLI hypotheses for yes and no, or [] if `question` is not a polar question."""
    is_polar = _POLAR_QUESTION.match(question)
    return [f"{question.rstrip('?')}? {reply}" for reply in ("Yes.", "No.") if is_polar]


def classify_polarity(question: str, text: str) -> bool | None:
    """Return whether `text` is a yes; None unless it entails one reply and denies the other."""
    yes, no = build_polar_hypotheses(question)
    classifier = nli_classifier.get()
    yes_score, no_score = classifier.predict_entailment([(text, yes), (text, no)])
    if max(yes_score, no_score) < MIN_POLARITY_ENTAILMENT:
        return None
    [score] = classifier.predict_contradiction([(no if yes_score > no_score else yes, text)])
    return yes_score > no_score if score >= MIN_POLARITY_CONTRADICTION else None


def select_best_sentence(question: str, text: str) -> Span:
    """Return the sentence of `text` that is most relevant to `question`."""
    sentences = split_sentences(text, MAX_SENTENCE_LENGTH)
    scores = reranker.get().score_passages(question, [sentence.text for sentence in sentences])
    return sentences[scores.index(max(scores))]


def compute_coverage(question: str, text: str) -> float:
    # "Where is IT?" contains only stopwords.
    stems = set(words.extract_content_stems(question) or words.extract_stems(question)[-1:])
    return len(stems.intersection(words.extract_stems(text))) / max(1, len(stems))


def compute_logit(features: SupportFeatures) -> float:
    return BIAS + math.fsum(w * x for w, x in zip(WEIGHTS, features, strict=True))


def compute_sigmoid(logit: float) -> float:
    return round(1 / (1 + math.exp(-logit)), 3)


def _select_passages[Source](
    question: str, passage_sets: Sequence[PassageSet[Source]]
) -> list[tuple[Source, Context, float]]:
    """Return the most relevant passages of each set, with their relevance."""
    texts = list({c.full_text: None for each in passage_sets for c in each.contexts.values()})
    scores = dict(zip(texts, reranker.get().score_passages(question, texts), strict=True))
    selected = []
    for contexts, read_count, min_relevance in passage_sets:
        ranked = [(source, c, scores[c.full_text]) for source, c in contexts.items()]
        ranked.sort(key=lambda passage: -passage[2])
        threshold = max([min_relevance, *(score - MAX_RELEVANCE_GAP for *_, score in ranked)])
        selected += [passage for passage in ranked[:read_count] if passage[2] >= threshold]
    return selected


def _build_answer[Source](
    question: str, source: Source, context: Context, relevance: float, prediction: SpanPrediction
) -> Answer[Source]:
    is_explanatory = needs_sentence_answer(question)
    offset = len(context.full_text) - len(context.text)
    start, end, _ = prediction.span
    span = Span.from_offsets(context.text, max(0, start - offset), end - offset)
    quote = _expand_to_sentences(context.text, span, is_explanatory)
    quote_text = Context(quote.text, context.prefix).full_text
    features = SupportFeatures(
        relevance,
        quote_relevance=reranker.get().score_passages(question, [quote_text])[0],
        margin=prediction.margin,
        coverage=compute_coverage(question, context.full_text),
        has_missing_name=bool(
            extract_name_stems(question) - {*words.extract_stems(context.full_text)}
        ),
        is_explanatory=is_explanatory,
    )
    support = compute_sigmoid(CALIBRATION_SLOPE * compute_logit(features) + CALIBRATION_INTERCEPT)
    return Answer(source, quote if is_explanatory else span, quote, span.text, features, support)


def _verify_answer[Source](
    question: str, answer: Answer[Source], premise: str, classifier: NliClassifier
) -> Answer[Source]:
    phrase, polar_hypotheses = answer.phrase, build_polar_hypotheses(question)
    hypothesis = f"{question.rstrip('?')}? {phrase[:1].upper()}{phrase[1:].rstrip('.,;:')}."
    scores = classifier.predict_entailment([(premise, h) for h in polar_hypotheses or [hypothesis]])
    entailment = min(max(1 - MAX_ENTAILMENT, *scores), MAX_ENTAILMENT)
    # Any passage entails its own "I don't know", so that must not raise the support.
    is_non_answer = not words.extract_stems(phrase) or any(map(words.is_negation, phrase.split()))
    if is_non_answer and not polar_hypotheses:
        entailment = min(entailment, 0.5)
    return replace(answer, support=_adjust_support(answer.support, entailment))


def _adjust_support(support: float, entailment: float) -> float:
    odds = support * (entailment / (1 - entailment)) ** ENTAILMENT_WEIGHT
    return round(float(odds / (odds + 1 - support)), 3)


def _select_best[Source](
    answers: Iterable[Answer[Source]], get_group: Callable[[Source], Hashable]
) -> list[Answer[Source]]:
    """Return the best answer of each group, in descending support."""
    best: dict[Hashable, Answer[Source]] = {}
    for answer in sorted(answers, key=lambda answer: -answer.support):
        best.setdefault(get_group(answer.source), answer)
    return list(best.values())


def _expand_to_sentences(text: str, span: Span, is_explanatory: bool) -> Span:
    sentences = split_sentences(text, MAX_SENTENCE_LENGTH)
    overlapping = [s for s in sentences if s.end > span.start and s.start < span.end] or [span]
    start, end = overlapping[0].start, overlapping[-1].end
    if is_explanatory and len(overlapping) == 1 and end - start < _MIN_EXPLANATION_LENGTH:
        end = next((sentence.end for sentence in sentences if sentence.start >= end), end)
    return Span.from_offsets(text, start, end)


def extract_name_stems(question: str) -> set[str]:
    tokens = [word.text for word in words.iter_words(question)][1:]
    return {words.get_stem(t) for t in tokens if t[0].isupper() and not words.is_stopword(t)}
