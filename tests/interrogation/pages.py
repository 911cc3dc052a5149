"""Reaching a session as staff and stakeholders do."""

import html

from django.test import Client

from tests.interrogation.conftest import good_answer

ADMIN = "/admin/interrogation_app"
REAL_TIME = "Order status must be updated in real time."
NIGHTLY = "Order status is updated by a nightly batch job."


def text_of(response):
    return html.unescape(response.content.decode())


def meant_for(talk, *audiences):
    return [q for q in talk.questions if q["targetAudience"] in audiences]


def stored_answers(talk):
    return talk.api.get(talk.url).json()["answers"]


def answered_well(questions):
    """As a form's fields."""
    responses = {question["id"]: good_answer(question) for question in questions}
    return {
        f"{'answer' if 'answer' in reply else 'choice'}-{id}": reply.get("answer", "skip")
        for id, reply in responses.items()
    }


def disagree(talk, first="Priya", second="Dan", aside=""):
    """Gives the contradiction."""
    one, other = talk.questions[:2]
    talk.send([{"questionId": one["id"], "answer": REAL_TIME + aside}], answeredBy=first)
    talk.send([{"questionId": other["id"], "answer": NIGHTLY + aside}], answeredBy=second)
    return talk.result["contradictions"][0]


class Stakeholder:
    def __init__(self, talk, role, **options):
        self.link = talk.post(f"{talk.url}/links", {"role": role, **options}, 201)
        self.client = Client(enforce_csrf_checks=True)

    def read(self):
        return self.client.get(self.link["url"])

    def send(self, fields):
        return self.client.post(self.link["url"], fields, follow=True)

    def answer(self, question, text, **more):
        return self.send({f"answer-{question['id']}": text, **more})
