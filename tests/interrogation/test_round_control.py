"""The round controller's table, a row at a time."""

import json

import pytest


def ids(questions):
    return {question["id"] for question in questions}


def test_a_partly_answered_round_waits_and_a_whole_one_brings_the_next(start):
    talk = start()
    first = ids(talk.questions)
    talk.send(talk.good_answers()[:2])
    assert (talk.session["round"], talk.session["status"]) == (1, "in-progress")
    assert len(talk.questions) == 5
    summary = talk.answer_well()["roundSummary"]
    assert (summary["round"], summary["questionsAsked"], summary["questionsAnswered"]) == (1, 7, 7)
    assert talk.session["round"] == 2
    assert talk.questions
    assert first.isdisjoint(ids(talk.questions))


def test_reaching_the_threshold_is_ready_only_once_the_round_is_answered(start):
    talk = start(config={"escapeThreshold": 15})
    assert not talk.send(talk.good_answers()[:2])["readyForSpec"]
    assert talk.session["clarityScore"] >= 15
    assert talk.skip_all()["readyForSpec"]


def test_force_ready_at_the_threshold_is_ready_with_questions_open(start):
    talk = start()
    talk.resume(config={"escapeThreshold": talk.session["clarityScore"]}, forceReady=True)
    assert talk.resume()["readyForSpec"]
    assert len(talk.questions) == 7
    assert len(talk.specify()["knownAmbiguities"]) >= 7


def test_force_ready_under_the_threshold_is_ignored_and_says_why(start):
    result = start().resume(forceReady=True)
    assert not result["readyForSpec"]
    assert "ignored" in result["recommendations"][0]
    assert "under the threshold of 80%" in result["recommendations"][0]


def test_force_new_round_carries_open_questions_over_and_stops_at_the_last(start):
    talk = start(config={"maxRounds": 2})
    first = ids(talk.questions)
    assert talk.resume(forceNewRound=True)["session"]["round"] == 2
    assert first < ids(talk.questions)
    assert talk.resume(forceNewRound=True)["session"]["round"] == 2
    assert "last round" in talk.result["recommendations"][0]


def test_ten_rounds_of_dodging_end_in_the_warning(start):
    talk = start()
    for _ in range(10):
        assert not talk.result["readyForSpec"]
        talk.answer_all("decide later")
    (warning,) = talk.result["warnings"]
    assert warning == {
        "warning": f"Clarity at {talk.session['clarityScore']}% after 10 rounds. "
        "Proceeding with incomplete specification.",
        "gaps": warning["gaps"],
        "action": "Logged as known ambiguities in specification",
        "severity": "warning",
    }
    texts = [question["question"] for question in talk.session["questions"]]
    assert len(set(texts)) == len(texts)
    specification = talk.specify()
    assert set(warning["gaps"]) == {each["area"] for each in specification["knownAmbiguities"]}
    assert [each["source"]["type"] for each in specification["requirements"]] == ["epic"]


@pytest.mark.parametrize("epic", ["Rename Submit to Save", "???"])
def test_a_session_that_is_not_ready_always_has_a_new_question(start, epic):
    talk = start(epic, config={"maxRounds": 20, "escapeThreshold": 100})
    while not talk.result["readyForSpec"]:
        assert talk.questions
        talk.skip_all()
    texts = [question["question"] for question in talk.session["questions"]]
    assert (talk.session["round"], len(set(texts))) == (20, len(texts))


def test_defaults_come_from_the_config_file(start, settings):
    file = {"maxRounds": 4, "escapeThreshold": 60, "challengeMode": True}
    (settings.HOME / "elenchus.config.json").write_text(json.dumps(file))
    assert file.items() <= start().session.items()
    chosen = start(config={"maxRounds": 2}, challengeMode=False).session
    assert (chosen["maxRounds"], chosen["challengeMode"]) == (2, False)
