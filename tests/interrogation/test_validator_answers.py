"""The checks on one answer by itself, with local models off."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interrogation_app.validation import Models, Statement, compute_verdict, is_vague


def validated(answer, question="", **more):
    return compute_verdict(
        [Statement("0", answer, question, **more)], [], "high", Models()
    ).validations[0]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("", "users should be able to do stuff"),
        ("Which queue?", "Kafka or something, not sure."),
        ("How fast must it be?", "Reasonably quick."),
        ("When is it due?", "TBD"),
        ("Who approves?", "We'll decide later."),
        ("What is the aim?", "To leverage synergies and deliver value to our stakeholders."),
        ("Who approves?", "..."),
    ],
)
def test_a_vague_answer_is_flagged_and_earns_a_follow_up(question, answer):
    found = validated(answer, question)
    assert found.is_vague and found.vagueness_score >= 0.5
    assert found.issues[0].type == "vague"
    assert answer in found.suggested_follow_up and found.suggested_follow_up.endswith("?")
    assert not (question and found.is_complete)


@pytest.mark.parametrize("with_question", [True, False])
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which database?", "PostgreSQL 16."),
        ("Does it work offline?", "No."),
        ("Which regulations apply, if any?", "None."),
        ("By when is it needed?", "No deadline."),
        ("The epic says “exports are fast”. How long is an export kept?", "30 days."),
        ("How fast must it be?", "Fast: under 150 ms for 95% of searches."),
        ("What is out of scope?", "Vouchers and seat maps."),
        ("Where does it run?", "On a rack in the basement."),
        ("When is the list rebuilt?", "On request."),
        ("How will old notes be moved?", "They won't be."),
        ("Who will use it?", "Radiographers and ward clerks."),
    ],
)
def test_an_exact_answer_passes_however_short(question, answer, with_question):
    found = validated(answer, question if with_question else "")
    assert (found.is_vague, found.is_complete, found.is_coherent) == (False, True, True)
    assert found.issues == () and found.suggested_follow_up is None


@pytest.mark.parametrize(
    "answer",
    [
        "Payments, and anything to do with insurance.",
        "Other clinics.",
        "A native app can come later.",
        "We will not handle walk-ins.",
        "No reporting.",
        "Smart scheduling and automatic rebooking.",
    ],
)
def test_naming_what_is_out_of_scope_is_exact(answer):
    question = "What might people expect from “Waiting list” that is out of scope?"
    assert validated(answer, question).issues == ()
    assert validated("Not sure, various things.", question).is_vague


def test_the_issue_shows_the_words_at_fault():
    assert "“intuitively”" in validated("It must work intuitively.").issues[0].description


@pytest.mark.parametrize(
    ("question", "answer"),
    [("Who are the users?", "Yes."), ("How long are logs kept?", "My cat is ginger.")],
)
def test_an_answer_that_is_off_the_point_is_not_complete(question, answer):
    found = validated(answer, question)
    assert not found.is_complete
    assert question in found.suggested_follow_up


@pytest.mark.parametrize(
    ("answer", "is_coherent"),
    [
        ("Comments can be deleted. Comments can never be deleted.", False),
        ("Logs are kept for 30 days. Logs are kept for 2 years.", False),
        ("Editors can publish, but viewers cannot publish.", True),
        ("Audit logs are kept for 7 years and debug logs are kept for 3 days.", True),
        ("Retry after 1 minute, 5 minutes and 30 minutes.", True),
        ("PostgreSQL for orders, MongoDB for the catalogue.", True),
    ],
)
def test_an_answer_must_agree_with_itself(answer, is_coherent):
    assert validated(answer).is_coherent is is_coherent


def test_a_line_of_a_document_is_faulted_only_for_words_that_can_be_shown():
    assert is_vague("The system shall be fast and user-friendly.")
    assert is_vague(
        "The exporter shall write each ledger row to the archive at suitable intervals."
    )
    assert not is_vague("The exporter shall write each ledger row quickly, within 20 ms.")
    assert not is_vague("This section describes the approach.")
    assert not is_vague("As a clerk, I want to void an invoice, so that things are easier.")


FRAGMENTS = "not only no if 1e999 0 ms $ per every may 31 q4 without , ; . ? “ and yes is 9"
texts = st.text(max_size=60) | st.lists(st.sampled_from(FRAGMENTS.split()), max_size=12).map(
    " ".join
)


@settings(max_examples=150)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=3))
def test_any_text_gets_one_validation_each(said):
    statements = [Statement(str(n), answer, question) for n, (question, answer) in enumerate(said)]
    verdict = compute_verdict(statements, [], "high", Models())
    assert [v.answer_id for v in verdict.validations] == [s.id for s in statements]
    assert all(0 <= v.vagueness_score <= 1 for v in verdict.validations)
    assert all(pair.answer_id1 < pair.answer_id2 for pair in verdict.contradictions)


@pytest.mark.parametrize(
    ("line", "is_vague"),
    [("Nothing depends on the old value.", False), ("It depends on the customer.", True)],
)
def test_a_dependency_puts_no_decision_off(line, is_vague):
    [validation] = compute_verdict(
        [Statement("1", line, in_document=True)], [], "medium", Models()
    ).validations
    assert validation.is_vague == is_vague
