"""`answer`, `rerank`, `distinct` and `compose`, on the real models."""

import pytest
from django.core.management import CommandError

from core.models import CachedReply
from oi_app.models import Receipt
from oi_app.services import indexing
from tests.oi.asking import ask, attempt, cited, note, refusal, store
from tests.oi.staff import NODES, deny, last_receipt
from tests.support.openai_mock import get_prompt_text, make_completion_response

pytestmark = pytest.mark.usefixtures("local_models")

ELI = note("eli", "", data={"name": "Eli", "observations": ["Lives in Leeds", "Has a cat"]})
WHY = "Ann set up the database. We chose Postgres because the queue needs row locks to be fair."


def answer(api, question, **fields):
    return ask(api, question, answer=True, **fields)["answer"]


@pytest.mark.parametrize(
    ("question", "text", "quote"),
    [
        ("Where does Eli live?", "Leeds", "Lives in Leeds"),
        ("Who has a cat?", "Eli", "Eli"),
        ("Which port does the cache use?", "6380", "6380"),
        ("Why did we choose Postgres?", WHY[25:], WHY[25:]),
    ],
)
def test_the_answer_is_word_for_word_and_cited_first(api, question, text, quote):
    store(api, ELI, note("cache", "", data={"name": "Cache", "port": 6380}), why=WHY)
    reply = ask(api, question, answer=True)

    assert (reply["answer"]["text"], reply["answer"]["quote"]) == (text, quote)
    assert reply["citations"][0]["node_id"] == reply["answer"]["node_id"]
    assert (reply["abstained"], reply["conflicting"]) == (None, [])
    assert ask(api, question, answer=True) == reply


def test_where_nothing_answers_it_says_why(api):
    assert "Nothing in memory" in ask(api, "Where does Eli live?", answer=True)["abstained"]
    store(api, ELI)
    for question in ("How old is Eli?", "Where does Maria live?"):
        reply = ask(api, question, answer=True)
        assert reply["answer"] is None and "none of them answers" in reply["abstained"]
    assert "answer" not in ask(api, "Where does Eli live?")


def test_without_models_it_is_refused(api, settings):
    store(api, ELI)
    settings.LOCAL_MODELS = "off"
    for fields in ({"answer": True}, {"rerank": True}):
        assert refusal(attempt(api, "Where does Eli live?", **fields)) == (503, "MODEL_UNAVAILABLE")
    assert cited(api, "Eli", distinct=True) == ["eli"]


@pytest.mark.parametrize(
    ("text", "expected", "from_date"),
    [
        ("We moved billing to Stripe.", "2024-03-05", True),
        ("We moved billing to Stripe last Tuesday.", "last Tuesday", False),
        ("We moved billing to Stripe in 2019.", "2019", False),
    ],
)
def test_when_is_answered_from_the_text_or_else_the_nodes_date(api, text, expected, from_date):
    store(api, note("a", text, valid_from="2024-03-05"))
    found = answer(api, "When did we move billing?")

    assert (found["text"], found["from_date"], found["quote"]) == (expected, from_date, text)
    assert found["date"] == "2024-03-05T00:00:00Z"


def test_the_day_on_which_a_node_was_stored_is_no_answer(api):
    store(api, a="We moved billing to Stripe.")
    assert answer(api, "When did we move billing?") is None


def test_current_nodes_that_answer_differently_are_listed_newest_first(api):
    homes = {"Leeds": 2019, "York": 2023, "Bath": 2021}
    store(api, *(note(k, f"Eli lives in {k}.", valid_from=f"{y}-01-01") for k, y in homes.items()))
    store(api, same="Eli's home is in York.", other="Maria lives in Hull.")
    reply = ask(api, "Where does Eli live?", answer=True)

    assert reply["answer"]["text"] == "York"
    assert [(each["text"], each["date"][:4]) for each in reply["conflicting"]] == [
        ("Bath", "2021"),
        ("Leeds", "2019"),
    ]


@pytest.mark.parametrize("again", ["Kim lives in Oslo.", "Kim is living in Oslo."])
def test_a_fact_that_is_restated_holds_from_then(api, again):
    statements = {2018: "Kim lives in Oslo.", 2020: "Kim lives in Rome.", 2024: again}
    store(api, *(note(f"n{y}", text, valid_from=f"{y}-01-01") for y, text in statements.items()))
    reply = ask(api, "Where does Kim live?", answer=True)

    assert reply["answer"]["node_id"] == "n2024"
    assert [each["text"] for each in reply["conflicting"]] == ["Rome"]


def test_every_change_of_a_fact_is_listed(api):
    towns = ["Leeds", "York", "Bath", "Hull", "Derby", "Exeter", "Dover", "Luton"]
    for year, town in enumerate(towns, 2010):
        store(api, note(town, f"Eli lives in {town}.", valid_from=f"{year}-01-01"))
    reply = ask(api, "Where does Eli live?", answer=True)
    assert [each["text"] for each in (reply["answer"], *reply["conflicting"])] == towns[::-1]


def test_other_figures_conflict_unless_they_are_about_something_else(api):
    store(api, a="The launch is planned for 3 March.", b="The launch has slipped to 14 April.")
    store(api, c="The staging database is on port 5433.", d="The live database is on port 5432.")
    launch = ask(api, "When is the launch?", answer=True)

    assert {each["node_id"] for each in (launch["answer"], *launch["conflicting"])} == {"a", "b"}
    assert ask(api, "What port is the staging database on?", answer=True)["conflicting"] == []


def test_a_turn_date_does_not_apply_to_the_previous_turn(api):
    turns = [
        ("Mel", "Hey Caz, a lot has happened since we spoke. I ran a charity race last Saturday."),
        ("Caz", "That charity race sounds great, Mel! I'm really proud of you for taking part!"),
        ("Mel", "Thanks, Caz! The event was really thought-provoking."),
    ]
    nodes = [
        note(f"t{n}", "", data={"speaker": who, "text": text}, valid_from="2023-05-15")
        for n, (who, text) in enumerate(turns)
    ]
    store(api, *nodes, edges=[("t0", "next", "t1"), ("t1", "next", "t2")])
    assert answer(api, "When did Mel run a charity race?")["text"] == "last Saturday"


def test_a_superseded_fact_does_not_conflict(api):
    store(
        api,
        note("old", "Eli lives in Leeds.", valid_from="2019-01-01"),
        note("new", "Eli lives in York.", valid_from="2023-01-01", supersedes="old"),
    )
    assert ask(api, "Where does Eli live?", answer=True)["conflicting"] == []
    assert answer(api, "Where does Eli live?", as_of="2020-01-01")["text"] == "Leeds"


def test_rerank_reads_a_turn_with_the_one_before(api):
    turns = {"q": "What is your dog called?", "a": "Biscuit.", "b": "Biscuit."}
    store(api, edges=[("q", "next", "b")], **turns)
    ranked = cited(api, "Is the dog called Biscuit?", rerank=True)
    assert ranked.index("b") < ranked.index("a")


def test_a_short_reply_is_read_with_its_question(api):
    store(api, edges=[("q", "next", "a")], q="What is your dog called?", a="Biscuit.")
    assert answer(api, "What is the dog called?")["text"] == "Biscuit"


def test_distinct_cites_each_fact_once(api, account):
    store(api, **{f"n{n:03}": "Eli lives in Leeds" + "." * (n % 2) for n in range(150)})
    store(api, reworded="Eli is living in Leeds now and then.", york="Eli once lived in old York.")
    store(api, same="Eli resides in Leeds.", denied="Eli no longer lives in Leeds.")

    found = cited(api, "Eli lives", distinct=True)

    assert found[0] == "n000" and {"york", "denied"} <= set(found) and "same" not in found
    assert not any(id.startswith("n") for id in found[1:])
    assert cited(api, "Eli lives") == [f"n00{n}" for n in range(5)]
    list(indexing.prepare_embedding(account.pk)[1])
    assert "york" in cited(api, "Eli lives", distinct=True, retrieval="hybrid")


def test_the_admins_page_shows_the_answer(api, root, account):
    store(api, note("a", "Eli lives in Leeds.", metadata={"source": "census.md"}))
    question = {"account": account.pk, "text": "Where does Eli live?", "answer": "on"}
    page = root.get(f"{NODES}interpret/", question).text
    assert ">Leeds</h2>" in page and "census.md" in page


class TestCompose:
    SECRET = "sk-ant-" + "a1" * 15

    @pytest.fixture(autouse=True)
    def memory(self, api):
        store(api, home=f"Eli lives in Leeds. His key is {self.SECRET}.")

    def compose(self, api, own_model, text, node_id="home"):
        own_model.set_responses(
            make_completion_response({"sentences": [{"text": text, "node_id": node_id}]})
        )
        return ask(api, "Where does Eli live?", compose=True)

    def test_an_entailed_wording_is_given_and_its_model_receipted(self, api, own_model, command):
        reply = self.compose(api, own_model, "Eli's home is in Leeds.")

        assert reply["composed"]["sentences"] == [
            {"text": "Eli's home is in Leeds.", "node_id": "home", "node_ids": ["home"]}
        ]
        assert (reply["engine"], reply["answer"]["text"]) == ("custom", "Leeds")
        sent = get_prompt_text(own_model.requests[0])
        assert "Eli lives in Leeds" in sent and self.SECRET not in sent
        receipt = api.get("/oi/receipts").json()["results"][0]
        assert (receipt["action"], receipt["model"]) == ("oi_compose", reply["composed"]["model"])
        assert "verified" in command("verify_receipts")
        Receipt.objects.filter(pk=receipt["id"]).update(model="another")
        with pytest.raises(CommandError, match="altered"):
            command("verify_receipts")

    @pytest.mark.parametrize(
        ("text", "node_id", "reason"),
        [
            ("Eli lives in York.", "home", "not_entailed"),
            ("Eli lives in Leeds. He hates it there.", "home", "not_entailed"),
            ("Eli lives in Leeds.", "elsewhere", "unknown_citation"),
            ("", "home", "answer_left_out"),
        ],
    )
    def test_anything_else_gives_the_extracted_answer(self, api, own_model, text, node_id, reason):
        reply = self.compose(api, own_model, text, node_id)
        assert (reply["composed"], reply["fallback_reason"]) == (None, reason)
        assert reply["answer"]["text"] == "Leeds"

    def test_failed_sentence_is_replaced_by_its_passage(self, api, own_model):
        texts = ["Eli's home is in Leeds.", "Eli moved there in 1999."]
        draft = {"sentences": [{"text": text, "node_id": "home"} for text in texts]}
        own_model.set_responses(*map(make_completion_response, [draft, {"items": []}]))
        composed = ask(api, "Where does Eli live?", compose=True)["composed"]

        assert composed["text"].startswith("Eli's home is in Leeds. Eli lives in Leeds.")
        assert "1999" not in composed["text"] and self.SECRET not in composed["text"]
        assert len(own_model.requests) == 2 and not CachedReply.objects.exists()

    def test_model_counts_passages_when_extraction_abstains(self, api, own_model):
        store(api, dog="Eli has a pet dog called Rex.", cat="Eli has a pet cat called Miso.")
        text = "Eli has two pets: a dog called Rex and a cat called Miso."
        draft = {"sentences": [{"text": text, "node_id": "dog", "other_node_ids": ["cat"]}]}
        own_model.set_responses(make_completion_response(draft))
        composed = ask(api, "How many pets does Eli have?", compose=True)["composed"]
        assert composed["sentences"][0] == {
            "text": text,
            "node_id": "dog",
            "node_ids": ["dog", "cat"],
        }

    def test_model_may_abstain_too(self, api, own_model):
        own_model.set_responses(make_completion_response({"sentences": []}))
        response = ask(api, "How old is Eli?", compose=True)
        assert (response["answer"], response["fallback_reason"]) == (None, "no_answer")
        assert len(own_model.requests) == 1

    def test_no_other_request_calls_a_model(self, api, own_model):
        ask(api, "Where does Eli live?", answer=True)
        deny("oi_compose")
        denied = attempt(api, "Where does Eli live?", compose=True)

        assert refusal(denied) == (403, "CDI_ACTION_DENIED")
        assert last_receipt() == ("oi_compose", "deny") and not own_model.requests

    def test_with_no_model_set_up_it_says_so(self, api):
        assert ask(api, "Where does Eli live?", compose=True)["fallback_reason"] == "no_model"

    def test_erasure_reaches_the_cached_wording(self, api, own_model):
        self.compose(api, own_model, "Eli lives in Leeds.")
        assert CachedReply.objects.exists()
        api.delete("/memory/nodes/home")
        assert not CachedReply.objects.exists()
