"""Contradictions between statements: by exact rules alone, and with the local models."""

import numpy as np
import pytest

from benchmarks.validator_cases import load_interviews, parse_statement
from core.nlp.contradictions import BATCH_SIZE, MAX_SCORED_PAIRS
from interrogation_app.validation import (
    Models,
    Statement,
    claims,
    compute_verdict,
    contradictions,
)
from interrogation_app.validation.local_models import load_available_models

NO_MODELS = Models()


def list_contradictions(*texts, models=NO_MODELS, aggressiveness="medium"):
    statements = [parse_statement(text, str(n)) for n, text in enumerate(texts)]
    return compute_verdict(statements, [], aggressiveness, models).contradictions


@pytest.fixture
def models(local_models):
    return load_available_models()[0]


EXACT = {
    "denial": ("Boards can be renamed.", "Boards can't be renamed."),
    "units": ("Exports take 90 seconds.", "Exports take 2 hours."),
    "bounds": ("Files must be at most 10 MB.", "Files must be at least 50 MB."),
    "rates": ("Hosting costs at most $100 a month.", "Hosting costs $9,000 a year."),
    "dates": ("The shop opens on 3 February.", "The shop opens on 9 May."),
    "schedule": ("Prices are updated in real time.", "Prices are updated by a nightly batch."),
    "short replies": ("How long are logs kept? => 30 days.", "Logs are kept for two years."),
    "a value set": (
        "A ticket's status is one of open, pending or closed.",
        "When a customer replies, the ticket's status becomes reopened.",
    ),
}
BY_MEANING = {
    "only": ("Only owners can archive a board.", "Any member can archive a board."),
    "optional": ("A photo is mandatory.", "The photo is optional."),
    "implied roles": ("No auth needed.", "There are admin and viewer roles."),
    "implied members": ("No sign-in is needed.", "Stewards can suspend members."),
    "implied schedule": ("Prices are real-time.", "Prices come from a nightly batch."),
    "data loss": ("We can lose at most 1 minute of data.", "Backups run nightly."),
    "technology": ("The database is MySQL.", "We store everything in MongoDB."),
    "a bare no": ("Can drivers cancel a trip? => No.", "Drivers can cancel trips."),
    "a list cut down": ("The door needs a badge and a code.", "The door needs only a badge."),
    "a list left out": ("What is out of scope? => Chat, search and tags.", "Users can search."),
    "a closed list": ("A status is one of draft, sent or paid.", "The status becomes refunded."),
    "one duration": ("Sessions expire after 30 minutes.", "People stay signed in for a day."),
}
COMPATIBLE = {
    "two facts": ("People sign in with a password.", "Passwords are never stored in plain text."),
    "an example": ("A discount is 0-100%.", "A discount is e.g. 15%."),
    "two steps": ("Lock after 3 failures in 10 minutes.", "Unlock after 20 minutes."),
    "one of two": ("Reports are daily and weekly.", "The weekly report goes to managers."),
    "two names": ("The survey is anonymous.", "Each survey has a name."),
    "ids": ("R-110 makes the export a CSV file.", "R-111 makes the export a CSV file."),
    "ids again": ("R-110 makes the export faster.", "R-111 makes the export faster."),
    "two cases": ("If a file exists, it is logged.", "If a file does not exist, it is logged."),
    "kinds": ("Audit logs are kept for 5 years.", "Debug logs are kept for 5 days."),
    "roles": ("Viewers cannot rename a board.", "Owners can rename a board."),
    "plans": ("The free plan allows 2 boards.", "The premium plan allows 50 boards."),
    "releases": ("There is no search in v1.", "Search is part of v2."),
    "conditions": (
        "Orders can be edited before payment.",
        "Orders cannot be edited after payment.",
    ),
    "same amount": ("Links expire after 120 minutes.", "Links expire after two hours."),
    "within a bound": ("Files may be up to 1 GB.", "A typical file is 4 MB."),
    "percentiles": ("Median latency is 50 ms.", "p99 latency is 800 ms."),
    "uptime": ("Uptime must be 99%.", "We are down for 1 hour every month."),
    "before a deadline": ("We must launch by 30 June.", "We launch in May."),
    "a long list": (
        "Which parts must be in the first release? => Zip code search, the map, opening hours, "
        "photos and admin editing.",
        "An admin can only edit their own centre.",
    ),
    "a window": (
        "Which result will show success? => 95% of sign-ins succeed, measured over 30 days.",
        "How long may it be before an update is seen? => An update is seen within 1 second.",
    ),
    "a version and above": ("We support iOS 15 and above.", "Most people are on iOS 17."),
    "two words turned": (
        "The fan starts when the room is hot.",
        "The fan stops when the room is cold.",
    ),
    "two latencies": (
        "The approval must show in the calendar within 5 seconds.",
        "The calendar must render within 2 seconds for a team of 50.",
    ),
    "two latencies of one page": (
        "An approved request shows on the team calendar within 5 seconds.",
        "The team calendar renders within 2 seconds.",
    ),
    "two latencies of one feature": (
        "Search results must appear within 1 second.",
        "The search index must be updated within 60 seconds.",
    ),
    "two roles": ("The database is MySQL.", "Redis is the cache."),
    "today": ("Today the page loads in 8 seconds.", "The page must load in 1 second."),
    "short replies": (
        "How long are logs kept? => 30 days.",
        "How long are bills kept? => 7 years.",
    ),
}


@pytest.mark.parametrize("pair", EXACT.values(), ids=EXACT)
def test_figures_and_plain_denials_need_no_model(pair):
    assert list_contradictions(*pair) and list_contradictions(*reversed(pair))


@pytest.mark.parametrize("pair", BY_MEANING.values(), ids=BY_MEANING)
def test_the_model_finds_conflicts_of_meaning(models, pair):
    assert list_contradictions(*pair, models=models)


@pytest.mark.parametrize("pair", COMPATIBLE.values(), ids=COMPATIBLE)
def test_exact_checks_accept_compatible_statements(pair):
    assert not list_contradictions(*pair) and not list_contradictions(*reversed(pair))


@pytest.mark.parametrize("pair", COMPATIBLE.values(), ids=COMPATIBLE)
def test_model_accepts_compatible_statements(models, pair):
    assert not list_contradictions(*pair, models=models)


def test_a_requirement_counts_under_whatever_question_it_was_given():
    question = "What is the biggest risk in “Boards”, and how should it be contained?"
    one, other = EXACT["denial"]
    assert list_contradictions(f"{question} => {one}", other) and list_contradictions(
        one, f"{question} => {other}"
    )


def test_exact_checks_accept_a_consistent_interview():
    for interview in load_interviews("tuning"):
        assert compute_verdict(interview, [], "medium", NO_MODELS).contradictions == []


def build_stub_models(scored_pairs, probability=0.0, **more):
    """Return models with constant outputs. `scored_pairs` collects the NLI inputs."""

    def conflict(pairs):
        scored_pairs.extend(pairs)
        return [probability] * len(pairs)

    def embed(texts):
        return np.full((len(texts), 384), 384**-0.5, dtype=np.float32)

    return Models(embed, conflict, **more)


def build_crate_statements(count):
    return [Statement(str(n), f"Crate c{n} is scanned at the dock.") for n in range(count)]


@pytest.mark.parametrize(
    ("probability", "reported_at"),
    [(0.999, ["low", "medium", "high"]), (0.7, ["medium", "high"]), (0.4, ["high"]), (0.1, [])],
)
def test_aggressiveness_sets_the_minimum_probability(probability, reported_at):
    models, pair = build_stub_models([], probability), BY_MEANING["optional"]
    levels = ("low", "medium", "high")
    assert [
        a for a in levels if list_contradictions(*pair, models=models, aggressiveness=a)
    ] == reported_at


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("When it is returned, the status is set to refunded.", ["likely"]),
        ("Clerks see the refunded status.", ["likely"]),
        ("The status becomes paid.", []),
        ("Each status has a colour.", []),
    ],
)
def test_a_value_outside_a_closed_list_needs_little_support_from_the_model(other, expected):
    raised = list_contradictions(
        "A status is one of draft, sent or paid.", other, models=build_stub_models([], 0.2)
    )
    assert [each.severity for each in raised] == expected


@pytest.mark.parametrize("in_document", [True, False])
@pytest.mark.parametrize(
    ("one", "other", "is_alarm"),
    [
        ("An offer is held for 15 minutes.", "Patients have two hours to accept an offer.", True),
        ("A status is one of draft or paid.", 'Bills with status "void" are hidden.', True),
        ("An offer goes to 3 patients.", "Two patients may accept an offer.", False),
    ],
)
def test_unit_and_list_conflicts_keep_a_low_threshold_in_large_inputs(
    one, other, is_alarm, in_document
):
    texts = [*(each.answer for each in build_crate_statements(30)), one, other]
    *earlier, new = (Statement(text, text, in_document=in_document) for text in texts)
    verdict = compute_verdict([new], earlier, "medium", build_stub_models([], 0.45))
    assert [each.answer_id1 for each in verdict.contradictions] == [one] * is_alarm


def test_scored_pairs_are_bounded_and_include_a_distant_conflict():
    scored_pairs, far = [], Statement("far", "Boards are never renamed.")
    compute_verdict(
        [Statement("new", "Members rename a board.")],
        [far, *build_crate_statements(300)],
        "high",
        build_stub_models(scored_pairs),
    )
    assert scored_pairs[0][0] == far.answer
    assert len(scored_pairs) <= contradictions.MAX_PAIRS_PER_STATEMENT


def test_compatible_figures_are_scored_in_one_unit():
    scored_pairs = []
    list_contradictions(
        "Links last one hour.",
        "A link expires after 60 minutes.",
        models=build_stub_models(scored_pairs),
    )
    assert scored_pairs == [("Links last one hour.", "A link expires after one hour.")]


def test_pair_limit_and_timeout_add_a_notice():
    scored_pairs = []
    verdict = compute_verdict(
        build_crate_statements(150), [], "high", build_stub_models(scored_pairs)
    )
    assert len(scored_pairs) == MAX_SCORED_PAIRS
    assert "checked only for figures and plain denials" in verdict.notices[0]

    scored_pairs.clear()
    verdict = compute_verdict(
        build_crate_statements(50),
        [],
        "high",
        build_stub_models(scored_pairs, has_time=lambda: False),
    )
    assert len(scored_pairs) == BATCH_SIZE and verdict.notices


def test_truncated_answer_adds_a_notice():
    verdict = compute_verdict([Statement("0", "Times are in UTC. " * 99)], [], "high", NO_MODELS)
    assert f"first {claims.MAX_CLAIMS} sentences" in verdict.notices[0]


@pytest.mark.parametrize("hedge", ["approx.", "e.g."])
def test_an_abbreviation_does_not_cut_a_figure_from_its_subject(hedge):
    answer = Statement("0", f"Logs are kept for {hedge} 30 days\nBackups run nightly. Use UTC.")
    assert [claim.text for claim in claims.extract_answer_claims(answer)] == [
        f"Logs are kept for {hedge} 30 days",
        "Backups run nightly.",
        "Use UTC.",
    ]


def test_the_description_quotes_both_and_names_who_said_them():
    epic = Statement("line", "Logs are kept for 2 years.", speaker="The epic", in_document=True)
    answer = Statement("a", "30 days.", "How long are logs kept?", speaker="Ana")
    verdict = compute_verdict([answer], [epic], "high", Models())
    [pair] = verdict.contradictions
    assert (pair.answer_id1, pair.answer_id2, pair.severity) == ("line", "a", "definite")
    assert pair.description.startswith(
        "The epic says “Logs are kept for 2 years.”, but Ana says “30 days.” "
        "(asked “How long are logs kept?”)."
    )
    assert [v.answer_id for v in verdict.validations] == ["a"]


def test_of_a_long_answer_the_conflicting_sentence_is_quoted():
    long = "Clerks scan each crate at the dock door. " * 9 + "Crates cannot be renamed."
    [pair] = list_contradictions(long, "Crates can be renamed.")
    assert "“Crates cannot be renamed.”" in pair.description


def test_earlier_statements_are_not_judged_against_each_other_again():
    earlier = [parse_statement(text, str(n)) for n, text in enumerate(EXACT["denial"])]
    assert not compute_verdict(
        [Statement("2", "Use UTC.")], earlier, "high", Models()
    ).contradictions


def test_two_deferrals_do_not_conflict():
    asked = ("Is there a login?", "Who can sign in with no password?")
    assert not list_contradictions(
        *(f"{question} => decide later" for question in asked), aggressiveness="high"
    )
