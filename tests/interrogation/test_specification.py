"""Specifications from the local engine, from a client's draft, and from a model's."""

import io
import json
import re
import zipfile

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from interrogation_app import exports
from interrogation_app.models import Answer, Session
from interrogation_app.services.interviews import load_interview
from interrogation_app.specification.document import Specification
from interrogation_app.statements import list_current_statements
from tests.interrogation.pages import ADMIN
from tests.support.claude import make_error_response, make_message_response

STORY = "As an accountant, I want to export my orders, so that I can file taxes."
EXPIRY = "A download link must expire after 24 hours."
EPIC = f"""\
# Order export

## Requirements
- {STORY}
- {EXPIRY}
- Given an empty account, when the accountant exports, then the file has only a header.

## Out of scope
- PDF invoices
"""
READY = {"escapeThreshold": 0, "questionsPerRound": 20}
SENTENCES = [
    "No.",
    "Each file holds at most 5,000 rows.",
    "Scheduled exports are out of scope.",
    "Only the account owner can download a file.",
    "The main risk is a leak of addresses.",
    "We launch on 31 March 2027.",
]


@pytest.fixture
def client(start):
    """A session that is ready, with its first round unanswered."""
    conversation = start(EPIC, config=READY)
    conversation.resume(forceReady=True)
    return conversation


def get_statements(client):
    return list_current_statements(load_interview(Session.objects.get(pk=client.id)))


def build_item(client, text, *quotes, **fields):
    sources = [
        {
            "statementId": next(s.id for s in get_statements(client) if quote in s.text),
            "quote": quote,
        }
        for quote in quotes
    ]
    return {"text": text, "sources": sources, **fields}


def create_spec(client, draft=None):
    client.resume(forceReady=True)
    return client.post(f"{client.url}/spec", {"draft": draft}, 201)


def answer_question(client, question, text):
    """Store an answer, and mark it as accepted whatever the validator found."""
    client.send([{"questionId": question["id"], "answer": text}])
    answer = Answer.objects.get(question=question["id"], superseded=False)
    answer.validation |= {"is_vague": False, "is_complete": True, "is_coherent": True}
    answer.save()
    return str(answer.pk)


def find_requirement(spec, text):
    (requirement,) = (item for item in spec["requirements"] if text in item["text"])
    return requirement


def find_question(client, predicate):
    questions = Session.objects.get(pk=client.id).questions.all()
    return next(q for q in questions if q.frame["area"] == "details" and predicate(q))


def correct_expiry(client):
    correction = {"replaces": EXPIRY, "text": EXPIRY.replace("24", "48")}
    client.post(f"{client.url}/statements", correction, 201)


def test_local_engine_takes_stories_and_criteria_only_from_the_epic(client):
    spec = create_spec(client)
    assert (spec["engine"], spec["draftIssues"], spec["entities"]) == ("local", [], [])
    for requirement in spec["requirements"]:
        assert EPIC.splitlines()[requirement["source"]["line"] - 1] == f"- {requirement['text']}"
    assert [(s["text"], s["requirementIds"]) for s in spec["stories"]] == [(STORY, ["REQ-001"])]
    (criterion,) = spec["acceptanceCriteria"]
    assert (criterion["given"], criterion["when"]) == ("an empty account", "the accountant exports")
    assert [item["text"] for item in spec["notYetTestable"]] == [STORY, EXPIRY]
    assert [item["text"] for item in spec["outOfScope"]] == ["PDF invoices"]


def test_option_brings_its_criterion_and_free_text_replaces_it_under_the_same_id(client, api):
    question = find_question(client, lambda q: q.frame["criteria"] and q.frame["criteria"][0])
    answer_question(client, {"id": str(question.pk)}, "A")
    first = create_spec(client)
    id = find_requirement(first, question.suggested_answers[0])["id"]
    (criterion,) = (c for c in first["acceptanceCriteria"] if c["requirementId"] == id)
    assert criterion.items() >= question.frame["criteria"][0].items()

    answer_question(client, {"id": str(question.pk)}, "ask Dana, 3 times")
    second = create_spec(client)
    requirement = find_requirement(second, f"{question.frame['topic']}: ask Dana, 3 times")
    assert requirement["id"] == id
    assert id in [item["requirementId"] for item in second["notYetTestable"]]
    assert question.suggested_answers[0] not in str(second)
    assert api.get(f"/api/specs/{first['id']}").json() == first | {"outOfDate": True}


def test_requirement_quotes_the_correction_of_the_sentence_that_its_question_quoted(client):
    question = find_question(client, lambda q: q.suggested_answers)
    question.frame["quote"] = EXPIRY
    question.save()
    answer_question(client, {"id": str(question.pk)}, "A")
    option = question.suggested_answers[0]
    assert "24 hours" in find_requirement(create_spec(client), option)["text"]
    correct_expiry(client)
    assert "48 hours" in find_requirement(create_spec(client), option)["text"]


def test_draft_sections_are_kept_and_omitted_statements_are_added(client):
    criteria = [{"given": "a link", "when": "24 hours pass", "then": "it expires"}]
    story = "As an accountant, I want to export my orders."
    draft = {
        "title": build_item(client, "Exporting Orders", "export my orders"),
        "stories": [build_item(client, story, "export my orders")],
        "entities": [build_item(client, "Link", "download link", fields=["expire", "colour"])],
        "requirements": [
            build_item(client, "Links must expire after 24 hours.", "24 hours", criteria=criteria),
            build_item(client, "An accountant must be able to export orders.", "export my orders"),
        ],
        "edgeCases": [build_item(client, "An empty account must export only a header.", "header")],
    }
    spec = create_spec(client, draft)
    assert (spec["engine"], spec["title"]) == ("client", "Exporting Orders")
    assert [(s["text"], s["requirementIds"]) for s in spec["stories"]] == [(story, ["REQ-002"])]
    assert [field["text"] for field in spec["entities"][0]["fields"]] == ["expire"]
    assert [item["requirementId"] for item in spec["edgeCases"]] == ["REQ-003"]
    assert spec["acceptanceCriteria"][0].items() >= criteria[0].items()
    assert [item["text"] for item in spec["outOfScope"]] == ["PDF invoices"]
    assert [issue["code"] for issue in spec["draftIssues"]] == ["unsupported_name", "omitted"]


@pytest.mark.parametrize(
    ("text", "source", "code"),
    [
        ("Links must expire after 12 hours.", {}, "unsupported_figure"),
        ("A download link must not expire after 24 hours.", {}, "contradicted"),
        ("Links on Dropbox must expire after 24 hours.", {}, "unsupported_name"),
        ("Links must expire after 24 hours.", {"quote": "one day"}, "quote_not_found"),
        ("Links must expire after 24 hours.", {"statementId": "S9"}, "unknown_source"),
    ],
)
def test_failed_item_is_replaced_by_its_statement(client, text, source, code):
    item = build_item(client, text, "24 hours")
    item["sources"][0] |= source
    spec = create_spec(client, {"requirements": [item]})
    assert spec["draftIssues"][0].items() >= {"path": "requirements.0", "code": code}.items()
    assert find_requirement(spec, "expire")["text"] == EXPIRY


def test_statement_that_is_cited_but_not_stated_is_added(client):
    item = build_item(client, "An accountant must be able to export orders.", "orders", "24 hours")
    assert find_requirement(create_spec(client, {"requirements": [item]}), EXPIRY)


def test_obligation_omitted_from_a_sentence_is_restored(start):
    rule = "Approved claims must be exported to Xero, and the employee is emailed a confirmation."
    client = start(rule, config=READY)
    item = build_item(client, "Approved claims must be exported to Xero.", "Xero")
    spec = create_spec(client, {"requirements": [item]})
    assert [issue["code"] for issue in spec["draftIssues"]] == ["omitted"]
    assert find_requirement(spec, "emailed")["text"] == rule


@pytest.mark.parametrize(
    ("addition", "criterion_count"), [("and log it for 10 days", 1), ("but not for guests", 0)]
)
def test_continuation_of_an_option_is_part_of_its_requirement(client, addition, criterion_count):
    question = find_question(client, lambda q: q.frame["criteria"] and q.frame["criteria"][0])
    answer_question(client, {"id": str(question.pk)}, f"A. {addition}")
    spec = create_spec(client)
    requirement = find_requirement(spec, addition)
    assert requirement["text"].endswith(f"{question.suggested_answers[0]} ({addition})")
    ids = [criterion["requirementId"] for criterion in spec["acceptanceCriteria"]]
    assert ids.count(requirement["id"]) == criterion_count


def test_model_draft_has_its_own_timeout(client, claude, settings):
    settings.LLM_TIMEOUT = 0
    claude.set_responses(make_message_response({"requirements": []}))
    assert client.specify()["engine"] == "claude"
    settings.LLM_DRAFT_TIMEOUT = 0
    correct_expiry(client)
    assert create_spec(client)["fallbackReason"] == "timeout"


def test_draft_cannot_cite_a_corrected_statement(client):
    item = build_item(client, EXPIRY, "24 hours")
    correct_expiry(client)
    spec = create_spec(client, {"requirements": [item]})
    assert spec["draftIssues"][0]["code"] == "source_not_current"
    assert "48 hours" in find_requirement(spec, "expire")["text"]


def test_ids_survive_reordering_rewording_and_correction(client):
    def list_ids(*items):
        spec = create_spec(client, {"requirements": [build_item(client, *item) for item in items]})
        return [requirement["id"] for requirement in spec["requirements"][: len(items)]]

    expiry_id = find_requirement(create_spec(client), "expire")["id"]
    export = ("An accountant must be able to export orders.", "export my orders")
    taxes = ("The export must let the accountant file taxes.", "file taxes")
    ids = list_ids(export, taxes, ("Links must expire after 24 hours.", "24 hours"))
    assert len(set(ids)) == 3 and ids[2] == expiry_id
    correct_expiry(client)
    reworded = ("Exports must let an accountant file taxes.", "file taxes")
    assert list_ids(("Links must last 48 hours.", "48 hours"), reworded, export) == ids[::-1]


def test_malformed_draft_is_rejected_and_stores_nothing(client):
    response = client.post(f"{client.url}/spec", {"draft": {"requirements": [{"text": "x"}]}}, 400)
    assert list(response["fields"]) == ["draft.requirements.0.sources"]
    assert create_spec(client)["version"] == 1


def test_unsupported_item_is_marked_for_review(local_models, client, reviewer):
    text = "A download link must expire after 24 hours and be shown in a large font."
    spec = create_spec(client, {"requirements": [build_item(client, text, "24 hours")]})
    assert find_requirement(spec, text)["needsReview"]
    assert "Needs review" in reviewer.get(f"{ADMIN}/specification/{spec['id']}/change/").text
    for format in ("markdown", "speckit", "openspec", "kiro"):
        assert "needs review" in str(exports.render_files(Specification(**spec), format))


def test_model_draft_is_repaired_once(client, claude):
    source = {"statementId": "S2", "quote": "24 hours"}
    draft = {"requirements": [{"text": "Links must expire after 2 hours.", "sources": [source]}]}
    repair = {"path": "requirements.0", "text": "Links must expire after 24 hours."}
    repair["citations"] = [{"source_id": "S2", "quote": "24 hours"}]
    claude.set_responses(make_message_response(draft), make_message_response({"items": [repair]}))
    spec = client.specify()
    requirement = find_requirement(spec, "expire")
    assert (spec["engine"], requirement["text"]) == ("claude", repair["text"])
    assert requirement["source"]["line"] == 5


def test_model_failure_falls_back_to_the_local_engine(client, claude):
    claude.set_responses(make_error_response(401))
    spec = client.specify()
    assert (spec["engine"], spec["fallbackReason"]) == ("local", "authentication_failed")
    assert find_requirement(spec, "expire")["text"] == EXPIRY


def test_openspec_change_is_relative_to_the_last_exported_version(client, api):
    def list_operations(spec, query=""):
        response = api.get(f"/api/specs/{spec['id']}/export/openspec{query}")
        archive = zipfile.ZipFile(io.BytesIO(response.content))
        text = "".join(archive.read(name).decode() for name in archive.namelist())
        return re.findall(r"^## ([A-Z]+) Requirements", text, re.M)

    create_spec(client)
    assert list_operations(create_spec(client)) == ["ADDED"]
    correct_expiry(client)
    create_spec(client)
    latest = create_spec(client)
    assert list_operations(latest) == ["MODIFIED", "RENAMED"]
    assert list_operations(latest, "?since=0") == ["ADDED"]
    assert list_operations(latest, "?since=3") == []
    assert api.get(f"/api/specs/{latest['id']}/export/openspec?since=4").status_code == 400


@settings(max_examples=5, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(random=st.randoms(use_true_random=False))
def test_every_accepted_sentence_reaches_every_export(start, random):
    client = start(EPIC, config=READY | {"maxRounds": 1})
    answers = [
        {"questionId": question["id"], "answer": " ".join(random.sample(SENTENCES, 2))}
        | ({"answer": "A"} if question["suggestedAnswers"] and random.random() < 0.5 else {})
        for question in client.questions
    ]
    client.send(answers)
    statements = [statement for statement in get_statements(client) if statement.exchange]
    assert statements
    texts = [random.choice([s.text, "It must cost $7.", "It must work."]) for s in statements]
    items = [
        {"text": text, "sources": [{"statementId": statement.id, "quote": statement.text}]}
        for statement, text in zip(statements, texts, strict=True)
        if random.random() < 0.7
    ]
    for draft in (None, {"requirements": items}):
        spec = create_spec(client, draft)
        body = {name: value for name, value in spec.items() if name != "clarifications"}
        cited_ids = re.findall(r'"statementId": "([^"]+)"', json.dumps(body))
        assert {statement.id for statement in statements} <= set(cited_ids)
        for format in exports.FORMATS:
            text = " ".join(exports.render_files(Specification(**spec), format).values())
            text = " ".join(text.replace("\\", "").replace("''", "'").split())
            assert [s.text for s in statements if s.text not in text] == [], format
