"""Answers that are changed, doubled or overruled, and what the specification then holds."""

from importlib import import_module

import pytest
from django.apps import apps

from interrogation_app.models import Session, Specification
from tests.interrogation.pages import ADMIN, text_of

SHORT, LONG = "Files are kept for 30 days.", "Files are kept for 90 days."


@pytest.fixture
def talk(start):
    return start(config={"escapeThreshold": 0})


def ask(talk, question):
    talk.result = talk.post(f"{talk.url}/questions", {"question": question}, 201)
    return question


def requirements(talk):
    talk.resume(forceReady=True)
    return " ".join(each["text"] for each in talk.specify()["requirements"])


def rule(talk, resolution):
    url = f"{talk.url}/contradictions/{talk.result['contradictions'][0]['id']}/resolve"
    talk.result = talk.post(url, {"resolution": resolution})


def test_changing_a_first_answer_replaces_the_answer_to_its_follow_up(talk):
    size = ask(talk, "How large may a file be?")
    talk.answer(size, "Not too big.")
    talk.resume(forceNewRound=True)
    [follow_up] = [q for q in talk.questions if q.get("generatedFrom")]
    talk.send([{"questionId": follow_up["id"], "answer": "10 MB"}])
    talk.answer(size, "25 MB")
    assert [a["answer"] for a in talk.session["answers"] if not a["superseded"]] == ["25 MB"]
    written = requirements(talk)
    assert ("25 MB" in written, "10 MB" in written) == (True, False)


def test_answering_again_names_whose_answer_it_displaced(talk):
    kept = ask(talk, "How long are files kept?")
    talk.answer(kept, SHORT, answeredBy="Priya")
    assert talk.result["displaced"] == []
    talk.answer(kept, LONG, answeredBy="Dan")
    assert [(a["answeredBy"], a["answer"]) for a in talk.result["displaced"]] == [("Priya", SHORT)]
    assert talk.result["contradictions"] == []


@pytest.mark.parametrize(
    ("resolution", "expected"),
    [
        ("keep_first", (True, False)),
        ("keep_second", (False, True)),
        ("not_a_conflict", (True, True)),
    ],
)
def test_keep_both_raises_a_conflict_to_rule_on(talk, resolution, expected):
    who = ask(talk, "Who approves an export?")
    talk.answer(who, "The finance director approves it.", answeredBy="Priya")
    talk.answer(who, "The account manager approves it.", answeredBy="Dan", keepBoth=True)
    [found] = talk.result["contradictions"]
    assert talk.result["displaced"] == []
    assert found["severity"] == "likely" and "Priya" in found["description"]
    rule(talk, resolution)
    written = requirements(talk)
    assert ("finance director" in written, "account manager" in written) == expected


def test_a_ruling_outlasts_a_rewording_and_what_lost_earns_nothing(talk):
    first, second = ask(talk, "How long are files kept?"), ask(talk, "When do files expire?")
    talk.answer(first, SHORT)
    lost = talk.answer(second, LONG)
    rule(talk, "keep_first")
    assert lost not in [credit.get("answerId") for credit in talk.session["clarityBreakdown"]]
    talk.answer(first, "Each file is kept for 30 days after it is made.")
    assert [each["resolved"] for each in talk.result["contradictions"]] == [True]
    assert "90 days" not in requirements(talk)


def test_a_specification_is_out_of_date_once_an_answer_changes(api, reviewer, talk):
    kept = ask(talk, "How long are files kept?")
    talk.answer(kept, SHORT)
    talk.resume(forceReady=True)
    url = f"/api/specs/{(id := talk.specify()['id'])}"
    talk.answer(kept, SHORT)
    assert api.get(url).json()["outOfDate"] is False
    talk.answer(kept, LONG)
    assert api.get(url).json()["outOfDate"] is True
    assert "out of date" in text_of(reviewer.get(f"{ADMIN}/specification/{id}/change/"))
    assert api.get(f"/api/specs/{talk.specify()['id']}").json()["outOfDate"] is False


def test_an_upgrade_marks_only_the_specifications_that_an_answer_followed(api, start):
    ids = []
    for last in (SHORT, LONG):
        talk = start(config={"escapeThreshold": 0})
        talk.answer(kept := ask(talk, "How long are files kept?"), SHORT)
        talk.resume(forceReady=True)
        ids.append(talk.specify()["id"])
        talk.answer(kept, last)
    for model in (Session, Specification):
        model.objects.update(revision=0)
    migration = import_module("interrogation_app.migrations.0003_mark_out_of_date")
    migration.mark_out_of_date(apps, None)
    assert [api.get(f"/api/specs/{id}").json()["outOfDate"] for id in ids] == [False, True]


def test_a_target_does_not_contradict_the_problem_that_it_ends(talk):
    talk.answer("What problem", "An export takes 3 hours.")
    talk.answer("Which measurable", "An export takes 5 minutes.")
    assert talk.result["contradictions"] == []


def test_a_plain_condition_is_not_dropped_as_vague(local_models, talk):
    refused = ask(talk, "In which cases must a singer not be allowed to check out a score?")
    talk.answer(refused, "If they still have one from last term.")
    assert "from last term" in requirements(talk)
