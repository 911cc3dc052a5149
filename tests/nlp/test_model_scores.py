import pytest

from core.nlp.nli import nli_classifier
from core.nlp.reranking import reranker
from core.nlp.span_extraction import span_extractor

pytestmark = pytest.mark.usefixtures("local_models")

CONFLICTS = [
    ("Invoices are never deleted.", "A clerk can delete an invoice."),
    ("Anyone may post without an account.", "Only registered members can post."),
    ("Her eyes were blue.", "She had dark brown eyes."),
]
HARD_NEGATIVES = [
    ("Admins can export reports.", "Guests cannot export reports."),
    ("A session ends after 30 minutes.", "A reset link expires after 2 hours."),
    ("He grew dahlias.", "He grew leeks."),
]


def test_predict_contradiction_separates_conflicts_from_hard_negatives():
    assert (
        min(nli_classifier.get().predict_contradiction(CONFLICTS))
        > 0.5
        > max(nli_classifier.get().predict_contradiction(HARD_NEGATIVES))
    )


def test_predict_contradiction_is_symmetric_and_batch_independent():
    first, second = CONFLICTS[0]
    assert (
        nli_classifier.get().predict_contradiction([(second, first)])
        == nli_classifier.get().predict_contradiction(CONFLICTS)[:1]
    )


def test_predict_entailment_accepts_paraphrase_and_rejects_addition():
    source = "She walked to chapel every Sunday, whatever the weather."
    claims = ["She went to chapel on Sundays.", "She sang in the chapel choir."]
    faithful, embellished = nli_classifier.get().predict_entailment(
        [(source, claim) for claim in claims]
    )
    assert faithful > 0.5 > embellished


def test_reranker_scores_answer_above_lexical_match():
    passages = ["Backups are kept for ninety days.", "How long is a piece of string?"]
    answer_score, overlap_score = reranker.get().score_passages(
        "How long do we keep backups?", passages
    )
    assert answer_score > 0 > overlap_score


def test_extract_spans_returns_offsets_and_no_answer_margin():
    passages = ["After the war 👍 they moved to Aberystwyth for good.", "He kept bees.", " "]
    present, absent, empty = span_extractor.get().extract_spans("Where did they move?", passages)
    assert passages[0][present.span.start : present.span.end] == present.span.text == "Aberystwyth"
    assert present.margin > 0 > absent.margin
    assert empty is None


def test_session_caches_outputs_by_token_digest():
    session = reranker.get()._session
    first, repeated, other = (session.run(session.encode("Who?", t)) for t in ("Al", "Al", "Bo"))
    assert repeated is first and other != first
    assert not first.flags.writeable
    assert {len(key) for key in session.run.cache} == {16}
