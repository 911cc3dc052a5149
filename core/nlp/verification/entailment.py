"""Classifying a claim against short premises selected from its cited sources."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from core.nlp.nli import NliClassifier
from core.nlp.quotations import normalize_quotation
from core.nlp.verification.drafts import Source
from core.nlp.words import extract_content_stems, get_stem, is_negation, iter_words

ENTAILMENT_THRESHOLD = 0.6
CONTRADICTION_THRESHOLD = 0.5
# In characters. The model reads 256 tokens, the claim included.
MAX_PREMISE_LENGTH = 700
MAX_CONTEXT_LENGTH = 200
# A source up to this length is read whole.
SHORT_SOURCE_LENGTH = 300

type Evidence = Sequence[tuple[Source, str | None]]


def classify_claim(
    claim: str, evidence: Evidence, classifier: NliClassifier | None
) -> Literal["contradicted", "not_entailed"] | None:
    """Return the issue code for `claim`, given (source, quote) pairs, or None if it passes."""
    normalized = normalize_quotation(claim)
    sentences = [sentence for source, _ in evidence for sentence in source.sentences]
    if normalized in map(normalize_quotation, sentences):
        return None
    passages = _rank_passages(claim, evidence)
    if not passages:
        return "not_entailed"
    if _has_flipped_negation(claim, passages[0]):
        return "contradicted"
    if classifier is None:
        return None
    combined = passages[0]
    for passage in passages[1:]:
        if len(combined) + len(passage) < MAX_PREMISE_LENGTH:
            combined += f" {passage}"
    pairs = [(premise, claim) for premise in dict.fromkeys([passages[0], combined])]
    for premise, _ in pairs:
        if classifier.predict_entailment([(premise, claim)])[0] >= ENTAILMENT_THRESHOLD:
            return "not_entailed" if _has_polarity_mismatch(claim, premise) else None
    is_contradicted = classifier.predict_contradiction(pairs[:1])[0] >= CONTRADICTION_THRESHOLD
    return "contradicted" if is_contradicted else "not_entailed"


def _rank_passages(claim: str, evidence: Evidence) -> list[str]:
    """Return passages of whole sentences: quoted ones first, then by stems shared with `claim`."""
    claim_stems = set(extract_content_stems(claim))
    scores: dict[str, float] = {}
    for source, quote in evidence:
        windows = {source.text: bool(quote)}
        if len(source.text) > SHORT_SOURCE_LENGTH:
            # A sentence is read after its predecessor, which often holds a pronoun's antecedent.
            sentences, quoted = source.sentences, source.locate_quote(quote) if quote else []
            windows = {
                " ".join(sentences[max(0, index - 1) : index + 1])[-MAX_PREMISE_LENGTH:]: (
                    index in quoted
                )
                for index in range(len(sentences))
            }
        # Reported speech weakens entailment, so the speaker is given only if the claim names it.
        has_speaker = not claim_stems.isdisjoint(extract_content_stems(source.speaker))
        for text, is_quoted in windows.items():
            passage = f'{source.speaker} says: "{text}"' if has_speaker else text
            passage = f"{source.context[-MAX_CONTEXT_LENGTH:]} {passage}".strip()
            score = len(claim_stems.intersection(extract_content_stems(passage))) + 1.5 * is_quoted
            scores[passage] = max(score, scores.get(passage, 0))
    return sorted(filter(None, scores), key=lambda passage: -scores[passage])


def _has_polarity_mismatch(claim: str, premise: str) -> bool:
    """Return whether `claim` alone has a negation, or affirms a word that `premise` negates.

    The NLI model overlooks a negation in a long sentence that otherwise matches.
    """
    claim_negated, premise_negated = _collect_negated_stems(claim), _collect_negated_stems(premise)
    if claim_negated:
        return not premise_negated
    return not premise_negated.isdisjoint(extract_content_stems(claim))


def _collect_negated_stems(text: str) -> set[str]:
    """Return the stem of the word after each negation."""
    words = [word.text for word in iter_words(text)]
    return {get_stem(word) for previous, word in pairwise(words) if is_negation(previous)}


def _has_flipped_negation(claim: str, passage: str) -> bool:
    """Return whether one text negates three consecutive words that the other has unnegated."""
    claim_plain, claim_negated = _collect_trigrams(claim)
    passage_plain, passage_negated = _collect_trigrams(passage)
    added = (claim_negated - passage_negated) & passage_plain
    dropped = (passage_negated - passage_plain) & claim_plain
    # A claim may move a negation: "must not be shared" becomes "no key must be shared".
    is_negated = any(is_negation(word.text) for word in iter_words(claim))
    return bool(added or (dropped and not is_negated))


def _collect_trigrams(text: str) -> tuple[set[tuple[str, ...]], set[tuple[str, ...]]]:
    """Return the stem trigrams of `text` without, and with, a negation after the first stem."""
    stems = ["" if is_negation(word.text) else get_stem(word.text) for word in iter_words(text)]
    plain = {tuple(stems[index : index + 3]) for index in range(len(stems) - 2)}
    negated = {
        (stems[index - 1], *stems[index + 1 : index + 3])
        for index in range(1, len(stems) - 2)
        if not stems[index]
    }
    return plain, negated
