import pytest

FEATURE = "Let customers export their order history as a CSV file."
# What a product owner might say, by some words of the question.
GOOD_ANSWERS = {
    "What problem": "Support staff spend 10 hours a week emailing order lists by hand.",
    "What must a person": "A customer must be able to download all of their own orders from the "
    "account page.",
    "Which measurable": "Support tickets about order lists fall by 50% within 3 months.",
    "Who will use": "Accountants at our 400 business customers.",
    "What might people": "Scheduled exports and PDF invoices are out of scope.",
    "Which technical": "It must run on the existing PostgreSQL 16 database and comply with GDPR.",
    "What is the biggest": "The main risk is leaking another customer's orders, so every query is "
    "filtered by the customer's id.",
    "By when": "By 31 March 2027.",
    "Which fields": "Order number, date, status and total, for every order of that customer.",
    "In the most common": "A customer clicks Export on the orders page, and the browser downloads "
    "one CSV file.",
    "Who is allowed": "Only the signed-in owner of the account can export its orders.",
    "How many users": "500 exports an hour, of up to 8,000 orders each.",
}


class Conversation:
    """One session over HTTP. `result` is always the latest reply."""

    def __init__(self, api, content, **options):
        self.api = api
        self.epic = self.post("/api/epics", {"content": content}, 201)
        self.result = self.post("/api/interrogate", {"epicId": self.epic["id"], **options})
        self.id = self.session["id"]
        self.url = f"/api/sessions/{self.id}"

    @property
    def session(self):
        return self.result["session"]

    @property
    def questions(self):
        return self.result["nextQuestions"]

    def question(self, words):
        return next(q for q in self.session["questions"] if words in q["question"])

    def post(self, url, body=None, status=200):
        response = self.api.post(url, body)
        assert response.status_code == status, response.content
        return response.json()

    def resume(self, **options):
        body = {"epicId": self.epic["id"], "sessionId": self.id, **options}
        self.result = self.post("/api/interrogate", body)
        return self.result

    def send(self, answers, **options):
        self.result = self.post(f"{self.url}/answers", {"answers": answers, **options})
        return self.result

    def answer(self, words, text, **options):
        """Answer the first question that holds these words, and give that answer's id."""
        self.send([{"questionId": self.question(words)["id"], "answer": text}], **options)
        return self.session["answers"][-1]["id"]

    def answer_all(self, text):
        return self.send([{"questionId": q["id"], "answer": text} for q in self.questions])

    def skip_all(self):
        return self.send([{"questionId": q["id"], "skip": True} for q in self.questions])

    def good_answers(self):
        return [{"questionId": q["id"]} | good_answer(q) for q in self.questions]

    def answer_well(self):
        return self.send(self.good_answers())

    def finish(self):
        while not self.result["readyForSpec"]:
            self.answer_well()
        return self.specify()

    def specify(self):
        return self.post(f"{self.url}/spec", status=201)


def good_answer(question):
    for opening, answer in GOOD_ANSWERS.items():
        if opening in question["question"]:
            return {"answer": answer}
    return {"answer": "A"} if question["suggestedAnswers"] else {"skip": True}


@pytest.fixture
def start(api):
    """Starts a session on a new epic. Options are those of `POST /api/interrogate`."""
    return lambda content=FEATURE, **options: Conversation(api, content, **options)
