from dataclasses import replace

import pytest

from core.nlp.verification import (
    Citation,
    DraftItem,
    Issue,
    Source,
    VerificationPolicy,
    verify_draft,
)

REFUND = Source(
    "refund", "Refund within 48h. Guests must not see the price.", "What are the rules?"
)
ANN = Source("ann", "He was a quiet boy. We met in June 1952.", speaker="Mrs. Evans, landlady")
BOB = Source("bob", "He was loud at supper.", speaker="Mr. Evans")
OLD = Source("old", "Refund within 24 hours.", is_current=False)
SOURCES = [REFUND, ANN, BOB, OLD]
EXACT_ONLY = VerificationPolicy(use_nli=False)


def verify_text(text, *citations, sources=SOURCES, policy=EXACT_ONLY):
    item = DraftItem(
        "items.0", text, tuple(Citation(*citation.split(":")) for citation in citations)
    )
    return verify_draft([item], sources, policy).items[0]


@pytest.mark.parametrize(
    ("text", "citations", "expected_codes"),
    [
        ("A refund takes 48 hours.", ["refund:within 48h"], []),
        ("A refund takes forty-eight hours, or two days.", ["refund"], []),
        ("A refund takes 49 hours.", ["refund"], ["unsupported_figure"]),
        ("A refund takes 48 days.", ["refund"], ["unsupported_figure"]),
        ("Refunds follow rule R-110.", ["refund"], ["unsupported_name", "unsupported_figure"]),
        ("They met in 1952.", ["ann"], []),
        ("They met in 1953.", ["ann"], ["unsupported_figure"]),
        ("Margaret met him.", ["ann"], ["unsupported_name"]),
        ("Neighbors met him with Frank.", ["ann"], ["unsupported_name"]),
        ("Guests must see the price.", ["refund"], ["contradicted"]),
        ("He was not a quiet boy.", ["ann"], ["contradicted"]),
        ("Mrs. Evans calls him “a quiet boy”; Mr. Evans, “loud”.", ["ann", "bob"], []),
        ("“He was loud,” says Mr. Evans.", ["ann", "bob"], []),
        ("“He was loud at supper.” Mrs. Evans disagrees.", ["ann", "bob"], []),
        ("Mr. Evans calls him “a quiet boy”.", ["ann", "bob"], ["wrong_speaker"]),
        ("“He was loud,” says the landlady.", ["ann", "bob"], ["wrong_speaker"]),
        ("He was “a noisy boy”.", ["ann"], ["quote_not_found"]),
        ("He was quiet.", ["ann:a silent boy"], ["quote_not_found"]),
        ("He was quiet.", ["ann:"], ["quote_not_found"]),
        ("He was quiet.", ["nobody"], ["unknown_source"]),
        ("He was quiet.", [], ["no_citation"]),
        (" ", ["ann"], ["empty_text"]),
        ("Refund within 24 hours.", ["old"], ["source_not_current"]),
    ],
)
def test_exact_checks_report_issue_codes(text, citations, expected_codes):
    result = verify_text(text, *citations)
    assert [issue.code for issue in result.issues] == expected_codes
    assert result.has_failed == bool(expected_codes)


@pytest.mark.parametrize(
    ("speaker", "count", "expected_status"),
    [("student", "Five", "verified"), ("", "Five", "flagged"), ("student", "Six", "replaced")],
)
def test_true_count_of_cited_sources_does_not_fail(speaker, count, expected_status):
    sources = [Source(id, "She was strict.", speaker=speaker) for id in "abcde"]
    result = verify_text(f"{count} former students call her strict.", *"abcde", sources=sources)
    assert result.status == expected_status


def test_failed_item_is_replaced_by_current_sources_and_others_stand():
    items = [
        DraftItem("a", "He was quiet.", (Citation("ann", "a quiet boy"),)),
        DraftItem("b", "Refund in a day.", (Citation("old"), Citation("refund", "Refund"))),
        DraftItem("c", "Refund in a day.", (Citation("old"),)),
    ]
    verification = verify_draft(items, SOURCES, EXACT_ONLY)
    assert [(item.status, item.text) for item in verification.items] == [
        ("verified", "He was quiet."),
        ("replaced", REFUND.text),
        ("removed", ""),
    ]
    assert not verification.entailment_checked


@pytest.mark.parametrize("quote", ["within 48h", REFUND.text, None])
def test_uncovered_sentence_of_required_source_is_added_verbatim(quote):
    sources = [replace(source, is_required=True) for source in (REFUND, OLD)]
    item = DraftItem("a", "A refund takes 48 hours.", (Citation("refund", quote),))
    _, added = verify_draft([item], sources, EXACT_ONLY).items
    assert (added.status, added.text) == ("added", "Guests must not see the price.")
    assert (added.issues[0].path, added.issues[0].code) == ("sources.refund", "omitted")


def test_application_check_fails_item():
    policy = replace(EXACT_ONLY, check_item=lambda item: [Issue(item.path, "rejected", "")])
    assert verify_text("He was quiet.", "ann", policy=policy).status == "replaced"


@pytest.mark.parametrize(
    ("text", "is_strict", "expected_status"),
    [
        ("He made a lot of noise at supper.", False, "verified"),
        ("He was silent at supper.", False, "replaced"),
        ("He liked fishing.", False, "flagged"),
        ("He liked fishing.", True, "replaced"),
    ],
)
def test_entailment_sets_status(local_models, text, is_strict, expected_status):
    policy = VerificationPolicy(is_strict=is_strict)
    assert verify_text(text, "bob", policy=policy).status == expected_status
