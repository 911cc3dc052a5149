"""Sessions with Claude, through the real SDK."""

import json
import re
import threading

import pytest

from core.llm import LanguageModel, providers
from interrogation_app.models import Question
from interrogation_app.services.answers import AnswerInput, submit_answers
from interrogation_app.services.sessions import advance_session, build_session_prompts
from tests.support.claude import FAILURES, make_message_response

NOVEL = "Should refunded orders appear with a negative total?"


def suggestion(question, confidence=0.9, **fields):
    return {
        "question": question,
        "context": "Totals would not match the books.",
        "topic": "Refunded orders",
        "type": "Clarification",
        "priority": "critical",
        "target_audience": "pm",
        "area": "details",
        "given": "a refunded order",
        "when": "the orders are exported",
        "suggested_answers": [],
        "follows_answer": "",
        "confidence": confidence,
    } | fields


def shown(request, tag):
    return json.loads(re.search(f"<{tag}>(.*)</{tag}>", request["messages"][0]["content"], re.S)[1])


def replying(*suggestions, drop=(), elements=()):
    """Return a handler that writes this round and system model, and accepts every answer."""

    def reply(request):
        if "<statements>" in request["messages"][0]["content"]:
            return make_message_response({"elements": elements})
        if "sonnet" in request["model"]:
            return make_message_response({"questions": suggestions, "drop": drop})
        good = {"is_vague": False, "is_complete": True, "is_coherent": True, "vagueness_score": 0}
        good |= {"problem": "", "follow_up": ""}
        judged = [good | {"id": each["id"]} for each in shown(request, "new")]
        return make_message_response({"validations": judged, "contradictions": []})

    return reply


def from_claude(talk):
    return [question for question in talk.session["questions"] if question["source"] == "llm"]


def test_only_confident_new_questions_are_kept_through_a_whole_session(start, claude):
    claude.set_responses(
        replying(
            suggestion(NOVEL),
            suggestion("Should the refunded orders appear with negative totals?", 0.8),
            suggestion("Is a logo needed?", 0.3),
        )
    )
    talk = start()
    assert (talk.result["engine"], len(talk.questions)) == ("claude", 7)
    talk.answer(NOVEL, "Yes.")
    specification = talk.finish()
    assert [(q["question"], q["confidence"]) for q in from_claude(talk)] == [(NOVEL, 0.9)]
    assert "fallbackReason" not in talk.result
    assert f"{NOVEL} Yes." in str(specification)


def test_model_writes_whole_round(start, claude):
    nouns = "refunds", "currencies", "archives", "guests", "invoices", "taxes", "coupons", "gifts"
    claude.set_responses(replying(*(suggestion(f"What about {noun}?") for noun in nouns)))
    assert [question["source"] for question in start().questions] == ["llm"] * 7


def test_scaffold_is_input_and_fills_round_unless_dropped(start, claude):
    claude.set_responses(replying(suggestion(NOVEL), drop=["0", "2", "99"]))
    talk = start()
    (request,) = (r for r in claude.requests if "<scaffold>" in r["messages"][0]["content"])
    scaffold = [entry["question"] for entry in shown(request, "scaffold")]
    assert [q["question"] for q in talk.questions] == [NOVEL, scaffold[1], *scaffold[3:]]


def test_scaffold_is_asked_if_model_leaves_no_question(start, claude):
    claude.set_responses(replying(drop=list("0123456")))
    assert [question["source"] for question in start().questions] == ["template"] * 7


def test_criterion_is_stored_unless_it_has_figure_missing_from_option(start, claude):
    options = [
        {"text": "A refunded order has a negative total.", "then": "its total is negative"},
        {"text": "A refunded order is left out.", "then": "it is left out for 30 days"},
    ]
    claude.set_responses(replying(suggestion(NOVEL, suggested_answers=options)))
    assert start().question(NOVEL)["suggestedAnswers"] == [option["text"] for option in options]
    assert Question.objects.get(source="llm").frame["criteria"] == [
        {
            "given": "a refunded order",
            "when": "the orders are exported",
            "then": options[0]["then"],
        },
        None,
    ]


def test_answer_to_model_question_earns_clarity_in_its_area(start, claude):
    claude.set_responses(replying(suggestion("When is the launch?", area="timeline")))
    talk = start()
    answer_id = talk.answer("When is the launch?", "On 31 March 2027.")
    areas = {c["area"] for c in talk.session["clarityBreakdown"] if c.get("answerId") == answer_id}
    assert areas == {"timeline"}


def test_the_calls_of_a_round_run_side_by_side_and_see_the_new_answers(start, claude):
    claude.set_responses(replying())
    talk = start()
    barrier = threading.Barrier(3, timeout=10)

    def reply(request):
        barrier.wait()
        return replying(suggestion(NOVEL, follows_answer="0"))(request)

    claude.set_responses(reply)
    assert talk.answer_well()["engine"] == "claude"
    round_request = [
        request for request in claude.requests if "<earlier>" in str(request["messages"])
    ][-1]
    first = talk.session["answers"][0]
    assert shown(round_request, "earlier")[0]["answer"] == first["answer"]
    assert shown(round_request, "round")["number"] == 2
    assert from_claude(talk)[0]["generatedFrom"] == first["id"]


@pytest.mark.parametrize("failure", ["529", "refusal", "broken JSON"])
def test_a_failure_in_mid_session_falls_back_and_loses_nothing(start, claude, failure):
    claude.set_responses(replying())
    talk = start()
    reply, reason = FAILURES[failure]
    claude.set_responses(reply)
    result = talk.answer_well()
    assert (result["engine"], result["fallbackReason"]) == ("local", reason)
    assert len(result["validationResults"]) == len(talk.session["answers"]) == 7
    assert talk.session["round"] == 2


def test_answers_outlive_a_process_that_dies_during_the_call(start, api, caller):
    class CrashingModel(LanguageModel):
        def ask_all(self, prompts):
            raise SystemExit

    talk = start()
    given = [AnswerInput(each["questionId"], each["answer"]) for each in talk.good_answers()]
    model = CrashingModel(caller, providers.AnthropicProvider())
    with pytest.raises(SystemExit):
        submit_answers(caller=caller, session_id=talk.id, answers=given, model=model)
    assert len(api.get(talk.url).json()["answers"]) == 7
    assert len(talk.resume()["validationResults"]) == 7
    assert talk.session["round"] == 2


def test_the_prompts_can_be_had_beforehand_with_no_side_effect(start, api, caller):
    class StubModel(LanguageModel):
        def ask_all(self, prompts):
            assert [(p.system, p.user) for p in prompts] == [
                (p.system, p.user) for p in expected_prompts
            ]
            response = json.dumps({"questions": [suggestion(NOVEL)], "elements": []})
            return [prompt.parse_response(response) for prompt in prompts]

    epic_id = start().epic["id"]
    model = StubModel(caller, providers.AnthropicProvider())
    expected_prompts = build_session_prompts(caller=caller, epic_id=epic_id, model=model)
    assert len(api.get("/api/sessions").json()["results"]) == 1
    result = advance_session(caller=caller, epic_id=epic_id, model=model)
    assert NOVEL in [question.text for question in result.next_questions]


@pytest.mark.live
def test_the_real_claude_enhances_and_judges(live_claude, start):
    talk = start()
    assert talk.result["engine"] == "claude"
    assert from_claude(talk)
    result = talk.answer_all("stuff")
    assert "fallbackReason" not in result
    assert all(judged["isVague"] for judged in result["validationResults"])
