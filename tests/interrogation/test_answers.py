"""Taking answers, changing them, and settling those that conflict."""

import pytest
from django.contrib.auth.models import User

from interrogation_app.answer_text import parse_answer
from interrogation_app.services.ratings import compute_question_statistics

KEPT = "Exported files must be kept for {} days."


@pytest.fixture
def disputed(start):
    talk = start(config={"escapeThreshold": 0, "maxRounds": 3})
    talk.answer("first release", KEPT.format(30), answeredBy="Product")
    talk.answer("How large", KEPT.format(90), answeredBy="Legal")
    return talk


def resolve(talk, resolution):
    url = f"{talk.url}/contradictions/{talk.result['contradictions'][0]['id']}/resolve"
    talk.result = talk.post(url, {"resolution": resolution})


def required(talk):
    return " ".join(each["text"] for each in talk.specify()["requirements"])


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        ("B", "Two."),
        ("(a)", "One."),
        ("option b.", "Two."),
        ("A and B", "One. Two."),
        ("B, but only at night", "Two, but only at night"),
        ("C", "C"),
        ("A week", "A week"),
    ],
)
def test_a_letter_picks_its_option(answer, meant):
    assert parse_answer(answer, ["One.", "Two."]).text == meant


def test_answering_again_supersedes_and_repeating_does_not(start):
    talk = start()
    for letter in "ABB":
        talk.answer("How large", letter)
    options = talk.question("How large")["suggestedAnswers"]
    history = [(each["answer"], each["superseded"]) for each in talk.session["answers"]]
    assert history == [(options[0], True), (options[1], False)]


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        ({"questionId": "nope", "answer": "Yes"}, "questionId"),
        ({"answer": " "}, "answer"),
        ({}, "answer"),
        ({"answer": "Yes", "skip": True}, "skip"),
        ({"answer": "x" * 10_001}, "answer"),
    ],
)
def test_one_bad_answer_stores_none(start, api, bad, field):
    talk = start()
    good, other = talk.good_answers()[:2]
    body = {"answers": [good, {"questionId": other["questionId"]} | bad]}
    assert list(talk.post(f"{talk.url}/answers", body, 400)["fields"]) == [f"answers.1.{field}"]
    assert api.get(talk.url).json()["answers"] == []


def test_a_definite_contradiction_names_both_and_blocks(disputed):
    (clash,) = disputed.result["contradictions"]
    assert (clash["severity"], clash["resolved"]) == ("definite", False)
    assert all(word in clash["description"] for word in ("Product", "Legal", "30", "90"))
    assert not disputed.resume(forceReady=True)["readyForSpec"]
    assert not disputed.skip_all()["readyForSpec"]
    assert clash["description"] in disputed.post(f"{disputed.url}/spec", status=409)["blockers"][0]


def test_it_blocks_only_until_the_last_round_ends(disputed):
    for _ in range(3):
        disputed.skip_all()
    assert disputed.session["blockers"] == []
    first = disputed.specify()["knownAmbiguities"][0]
    assert (first["area"], first["impact"]) == ("contradictions", "high")


@pytest.mark.parametrize(
    ("resolution", "kept"),
    [("keep_first", {30}), ("keep_second", {90}), ("not_a_conflict", {30, 90})],
)
def test_a_resolution_decides_what_is_required_and_is_not_raised_again(disputed, resolution, kept):
    resolve(disputed, resolution)
    disputed.skip_all()
    assert [clash["resolved"] for clash in disputed.result["contradictions"]] == [True]
    assert {days for days in (30, 90) if f"{days} days" in required(disputed)} == kept


def test_the_next_round_asks_which_holds_and_its_option_resolves_it(disputed):
    disputed.skip_all()
    disputed.answer("Which holds?", "B")
    assert [clash["resolution"] for clash in disputed.result["contradictions"]] == ["keep_second"]
    assert disputed.session["blockers"] == []


def test_changing_an_answer_clears_its_contradiction_and_the_question_on_it(disputed):
    disputed.skip_all()
    disputed.answer("How large", "B")
    assert disputed.result["contradictions"] == disputed.session["blockers"] == []
    assert not disputed.question("Which holds?")["isOpen"]


def test_an_answer_can_contradict_the_epic_until_the_epic_is_edited(start, api):
    talk = start(f"Add order export.\n\n{KEPT.format(30)}", config={"questionsPerRound": 12})
    talk.answer("first release", KEPT.format(90), answeredBy="Legal")
    assert "the epic (line 3)" in talk.result["contradictions"][0]["description"].lower()
    url = f"/api/epics/{talk.epic['id']}"
    api.patch(url, {"content": f"Add order export.\n\n{KEPT.format(90)}"})
    assert api.get(talk.url).json()["contradictions"] == []
    api.patch(url, {"content": f"Add order export.\n\n{KEPT.format(7)}"})
    assert len(api.get(talk.url).json()["blockers"]) == 1


def test_ratings_and_gains_are_totalled_by_question_and_by_source(start):
    for answer, useful in (("Tickets fall by 50% within 3 months.", True), ("stuff", False)):
        talk = start()
        talk.answer("measurable", answer)
        talk.post(f"/api/questions/{talk.question('measurable')['id']}/rating", {"useful": useful})
    accounts = User.objects.filter(username="family")
    row = next(
        r for r in compute_question_statistics(accounts, "bank_key") if r.name == "general.success"
    )
    assert (row.asked, row.rated_useful, row.rated_not_useful) == (2, 1, 1)
    assert row.mean_clarity_gained == (10 - 3) / 2
    (source,) = compute_question_statistics(accounts, "source")
    assert (source.name, source.asked, source.answered) == ("template", 14, 2)
    assert compute_question_statistics(User.objects.none(), "source") == []


@pytest.mark.parametrize(
    ("answer", "resolution"),
    [
        ("The first one.", "keep_first"),
        ("keep the latter", "keep_second"),
        ("They don't conflict", "not_a_conflict"),
        ("The first export is kept for ever.", ""),
    ],
)
def test_a_contradiction_can_be_ruled_on_in_plain_words(disputed, answer, resolution):
    disputed.skip_all()
    disputed.answer("Which holds?", answer)
    assert disputed.result["contradictions"][0]["resolution"] == resolution


def test_an_answer_is_checked_against_its_line_anywhere_in_a_long_epic(start):
    lines = [f"- The clerk in branch {number} can print a sale." for number in range(300)]
    talk = start("\n".join([*lines, f"- {KEPT.format(30)}"]))
    talk.answer("first release", KEPT.format(90))
    assert "line 301" in talk.result["contradictions"][0]["description"]


def test_a_sentence_given_again_raises_its_contradiction_once(disputed):
    disputed.answer("measurable", KEPT.format(90))
    assert len(disputed.result["contradictions"]) == 1
