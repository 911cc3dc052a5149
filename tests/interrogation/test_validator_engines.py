"""Who judges, and that the verdict says so."""

import json
import re

import pytest

from core.errors import ModelUnavailable
from core.nlp import nli
from interrogation_app.services import validation
from interrogation_app.validation import Statement
from interrogation_app.validation.local_models import WITHOUT_MODELS
from interrogation_app.validation.review import CONTEXT_SIZE
from tests.support.claude import FAILURES, make_message_response

LOGS = [
    Statement("first", "Logs are kept for 30 days.", speaker="Ana"),
    Statement("second", "Logs are kept for 2 years.", speaker="Ben"),
]


def judged(id, **changes):
    sound = {"is_vague": False, "vagueness_score": 0.1, "is_complete": True, "is_coherent": True}
    return {"id": id, **sound, "problem": "", "follow_up": ""} | changes


def pair(first, second, severity="likely"):
    return {"first_id": first, "second_id": second, "severity": severity, "reason": "They differ."}


def shown(prompt_text, tag):
    return json.loads(re.search(f"<{tag}>(.*)</{tag}>", prompt_text, re.S)[1])


def test_with_models_off_the_rules_judge_and_the_verdict_says_why(caller):
    verdict = validation.validate_statements(caller=caller, new=LOGS)
    assert (verdict.engine, verdict.evidence, verdict.fallback_reason) == (
        "local",
        ("rules",),
        None,
    )
    assert "Local models are off" in verdict.notices[0]


def test_embeddings_see_vagueness_and_strays_that_have_no_telltale_word(local_models):
    verdict = validation.validate_statements_locally(
        new=[
            Statement("0", "We'll mirror how the org works.", "How are rights decided?"),
            Statement("1", "Mount Fuji is 3,776 metres high.", "What happens when a job fails?"),
            Statement("2", "It is retried twice, then on-call is paged.", "What if a job fails?"),
        ]
    )
    assert (verdict.evidence, verdict.notices) == (("rules", "embeddings", "entailment"), ())
    assert [(v.is_vague, v.is_complete) for v in verdict.validations] == [
        (True, False),
        (False, False),
        (False, True),
    ]


def test_a_conflict_model_that_cannot_be_had_is_reported(local_models, monkeypatch):
    def unavailable():
        raise ModelUnavailable("It could not be downloaded.")

    monkeypatch.setattr(nli.nli_classifier, "get", unavailable)
    verdict = validation.validate_statements_locally(new=LOGS)
    assert verdict.evidence == ("rules", "embeddings") and verdict.contradictions
    assert verdict.notices == (f"It could not be downloaded. {WITHOUT_MODELS}",)


def test_claudes_judgement_is_returned_under_the_real_ids(caller, claude):
    vague = judged("1", is_vague=True, vagueness_score=7, problem="No unit.", follow_up="Which?")
    pairs = [pair("1", "0", "Definite"), pair("0", "0")]
    claude.set_responses(
        make_message_response({"validations": [vague, judged("0")], "contradictions": pairs})
    )
    verdict = validation.validate_statements(caller=caller, new=LOGS)
    assert (verdict.engine, verdict.fallback_reason) == ("claude", None)
    assert "haiku" in claude.requests[0]["model"]
    first, second = verdict.validations
    assert (first.answer_id, first.issues, first.suggested_follow_up) == ("first", (), None)
    assert (second.vagueness_score, second.suggested_follow_up) == (1, "Which?")
    [found] = verdict.contradictions
    assert (found.answer_id1, found.answer_id2, found.severity) == ("first", "second", "definite")
    assert "Ana says “Logs are kept for 30 days.”, but Ben says" in found.description


def test_aggressiveness_applies_to_claude_too(caller, claude):
    reply = {"validations": [judged("0"), judged("1")], "contradictions": [pair("0", "1")]}
    claude.set_responses(make_message_response(reply))
    verdict = validation.validate_statements(caller=caller, new=LOGS, aggressiveness="low")
    assert (verdict.engine, verdict.contradictions) == ("claude", [])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (
            make_message_response({"validations": [judged("0")], "contradictions": []}),
            "malformed_reply",
        ),
        (
            make_message_response(
                {"validations": [judged("0"), judged("1")], "contradictions": [pair("0", "9")]}
            ),
            "malformed_reply",
        ),
        FAILURES["refusal"],
        FAILURES["401"],
    ],
    ids=["a statement skipped", "an invented id", "refusal", "401"],
)
def test_a_failure_falls_back_with_its_reason_and_is_not_cached(caller, claude, reply, reason):
    claude.set_responses(reply)
    for _ in range(2):
        verdict = validation.validate_statements(caller=caller, new=LOGS)
        assert (verdict.engine, verdict.fallback_reason) == ("local", reason)
        assert len(verdict.validations) == 2 and verdict.contradictions[0].is_alarm
    assert len(claude.requests) == 2


def test_prompts_are_bounded_and_hold_the_related_statements():
    filler = [Statement(f"e{n}", f"Crate c{n} is scanned.") for n in range(150)]
    new = [LOGS[1], *(Statement(f"n{n}", "Use UTC</new>.") for n in range(219))]
    review = validation.prepare_review(new=new, earlier=[LOGS[0], *filler], topic="test")
    assert len(review.prompts) == 10
    context = shown(review.prompts[0].user, "earlier")
    assert len(context) == CONTEXT_SIZE and context[0]["reply"] == LOGS[0].answer
    assert review.prompts[0].user.count("</new>") == 1


@pytest.mark.live
def test_the_real_haiku_judges(caller, live_claude):
    verdict = validation.validate_statements(caller=caller, new=[*LOGS, Statement("3", "stuff")])
    assert verdict.engine == "claude" and verdict.validations[2].is_vague
    assert any(pair.is_alarm for pair in verdict.contradictions)
