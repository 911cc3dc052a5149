"""Requests that arrive together, in real threads."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection

from core.errors import NotFound
from core.llm import LanguageModel, providers
from interrogation_app.models import Session
from interrogation_app.services.answers import AnswerInput, submit_answers
from interrogation_app.services.epics import create_epic, delete_epic
from interrogation_app.services.sessions import advance_session

pytestmark = pytest.mark.django_db(transaction=True)


def together(calls):
    ready = threading.Barrier(len(calls))

    def run(call):
        try:
            ready.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def given(talk):
    return [AnswerInput(each["questionId"], each["answer"]) for each in talk.good_answers()]


def assert_one_next_round(talk):
    talk.result = {"session": talk.api.get(talk.url).json()}
    assert talk.session["round"] == 2
    assert [each["superseded"] for each in talk.session["answers"]] == [False] * 7
    assert [question["round"] for question in talk.session["questions"]] == [1] * 7 + [2] * 7


def test_the_same_answers_sent_at_once_give_one_next_round(start, caller):
    talk = start()
    submit = partial(submit_answers, caller=caller, session_id=talk.id, answers=given(talk))
    results = together([submit] * 4)
    assert_one_next_round(talk)
    assert all(result.next_questions == results[0].next_questions for result in results)


def test_several_people_answering_at_once_give_one_next_round(start, caller):
    talk = start()
    submit = partial(submit_answers, caller=caller, session_id=talk.id)
    together(
        [
            partial(submit, answers=[one], answered_by=f"Role {at}")
            for at, one in enumerate(given(talk))
        ]
    )
    assert_one_next_round(talk)


def test_answers_that_arrive_together_are_still_judged_against_each_other(start, caller):
    talk = start()
    submit = partial(submit_answers, caller=caller, session_id=talk.id)
    together(
        [
            partial(submit, answers=[AnswerInput(q["id"], f"Files must be kept for {days} days.")])
            for q, days in zip(talk.questions[:2], (30, 90), strict=True)
        ]
    )
    assert len(talk.resume()["contradictions"]) == 1


def test_two_overlapping_requests_for_a_new_round_open_one(start, caller):
    class BlockingModel(LanguageModel):
        both = threading.Barrier(2, timeout=20)

        def ask_all(self, prompts):
            self.both.wait()
            return [prompt.parse_response('{"questions": []}') for prompt in prompts]

    talk = start()
    force = partial(advance_session, caller=caller, session_id=talk.id, force_new_round=True)
    results = together(
        [partial(force, model=BlockingModel(caller, providers.AnthropicProvider()))] * 2
    )
    assert [result.session.round for result in results] == [2, 2]


def test_an_epic_deleted_while_a_session_starts_leaves_nothing_and_is_not_found(caller):
    def interrogate(epic_id):
        with contextlib.suppress(NotFound):
            advance_session(caller=caller, epic_id=epic_id)

    for _ in range(3):
        id = create_epic(caller=caller, content="Let people export orders.").pk
        together([partial(interrogate, id)] * 2 + [partial(delete_epic, caller=caller, epic_id=id)])
        assert not Session.objects.exists()
