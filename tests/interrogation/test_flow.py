"""From an epic to its specification."""

import pytest

from interrogation_app.exports import FORMATS


def test_good_answers_reach_a_specification_in_three_rounds_or_fewer(start, api):
    talk = start()
    assert talk.session["status"] == "waiting"
    specification = talk.finish()
    assert talk.session["round"] <= 3
    assert talk.session["status"] == "complete"
    assert talk.result["warnings"] == []
    assert api.get(f"/api/specs/{specification['id']}").json() == specification
    for kind in FORMATS:
        assert api.get(f"/api/specs/{specification['id']}/export/{kind}").status_code == 200
    assert api.get(f"/api/specs/{specification['id']}/export/pdf").status_code == 404


def test_a_session_that_is_not_ready_gives_its_blockers(start):
    talk = start()
    refusal = talk.post(f"{talk.url}/spec", status=409)
    assert "under the threshold of 80%" in refusal["blockers"][0]


def test_resuming_gives_the_same_questions(start, api):
    talk = start()
    first = talk.questions
    assert talk.resume()["nextQuestions"] == first
    assert api.get("/api/sessions").json()["results"] == [api.get(talk.url).json()]


def test_an_abandoned_session_takes_nothing_more(start):
    talk = start()
    assert talk.post(f"{talk.url}/abandon")["status"] == "abandoned"
    talk.post(f"{talk.url}/answers", {"answers": talk.good_answers()}, 409)
    talk.post("/api/interrogate", {"sessionId": talk.id}, 409)
    talk.post(f"{talk.url}/spec", status=409)


def test_another_account_finds_nothing(start, stranger):
    talk = start()
    answers = talk.good_answers()
    epic, specification = f"/api/epics/{talk.epic['id']}", f"/api/specs/{talk.finish()['id']}"
    for url in (epic, talk.url, specification, f"{specification}/export/json"):
        assert stranger.get(url).status_code == 404
    for url, body in {
        "/api/interrogate": {"epicId": talk.epic["id"]},
        f"{epic}/codebase": {"path": "."},
        f"{talk.url}/answers": {"answers": answers},
        f"{talk.url}/abandon": None,
        f"{talk.url}/spec": None,
        f"/api/questions/{answers[0]['questionId']}/rating": {"useful": True},
    }.items():
        assert stranger.post(url, body).status_code == 404
    assert stranger.patch(epic, {"title": "Mine"}).status_code == 404
    assert stranger.delete(epic).status_code == 404
    assert stranger.get("/api/sessions").json()["results"] == []


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"config": {"maxRounds": 21}}, "config.maxRounds"),
        ({"config": {"escapeThreshold": "80"}}, "config.escapeThreshold"),
        ({"config": {"aggressiveness": "fierce"}}, "config.aggressiveness"),
        ({"forceReady": "yes"}, "forceReady"),
    ],
)
def test_a_bad_setting_is_named_and_starts_nothing(start, api, body, field):
    talk = start()
    refusal = talk.post("/api/interrogate", {"epicId": talk.epic["id"], **body}, 400)
    assert list(refusal["fields"]) == [field]
    assert len(api.get("/api/sessions").json()["results"]) == 1


def test_statements_are_validated_without_a_session(api):
    statements = [{"question": "Which database?", "answer": "PostgreSQL 16."}, {"answer": "stuff"}]
    verdict = api.post("/api/validate", {"statements": statements}).json()
    judged = [(each["answerId"], each["isVague"]) for each in verdict["validationResults"]]
    assert judged == [("0", False), ("1", True)]
    assert (verdict["engine"], verdict["contradictions"]) == ("local", [])


def test_too_many_statements_are_refused_before_any_is_looked_at(api):
    refusal = api.post("/api/validate", {"statements": [{}] * 200_000})
    assert (refusal.status_code, list(refusal.json()["fields"])) == (400, ["statements"])
