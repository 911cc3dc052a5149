"""Statement statuses, rulings and chatter, through HTTP."""

import io
import zipfile
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client

from interrogation_app.assessment.chatter import is_chatter
from interrogation_app.models import Answer, Contradiction
from tests.interrogation.pages import ADMIN, Stakeholder, text_of
from tests.support.forms import extract_form_data

SHORT, LONG = "Files are kept for 30 days.", "Files are kept for 90 days."
AUDIT = "Every download is written to the audit log."
RETRY = "The customer can try another card."


@pytest.fixture
def conversation(start):
    return start(config={"escapeThreshold": 0})


def answer(conversation, question, text, author="Priya", options=()):
    """Add `question` to the session, answer it, and return the stored answer."""
    body = {"question": question, "suggestedAnswers": list(options)}
    conversation.result = conversation.post(f"{conversation.url}/questions", body, 201)
    conversation.answer(question, text, answeredBy=author)
    return conversation.session["answers"][-1]


def list_statements(conversation):
    return conversation.api.get(f"{conversation.url}/statements?limit=100").json()["results"]


def get_statuses(conversation):
    return {each["text"]: each["status"] for each in list_statements(conversation)}


def resolve(conversation, contradiction, resolution, status=200):
    url = f"{conversation.url}/contradictions/{contradiction['id']}/resolve"
    response = conversation.post(url, {"resolution": resolution}, status)
    conversation.resume()
    return response


def export_specification(conversation):
    conversation.resume(forceReady=True)
    url = f"/api/specs/{conversation.specify()['id']}/export/markdown"
    return conversation.api.get(url).content.decode()


def create_conflict(conversation):
    answer(conversation, "How long are files kept?", SHORT, "Priya")
    answer(conversation, "When do files expire?", f"{LONG} {AUDIT}", "Dan")
    [contradiction] = [
        c for c in conversation.result["contradictions"] if SHORT in c["description"]
    ]
    return contradiction


def get_page_url(conversation, route="change"):
    return f"{ADMIN}/session/{conversation.id}/{route}/"


def test_statements_are_paged_and_private(conversation, stranger):
    answer(conversation, "How long are files kept?", f"{SHORT}\n- {AUDIT}")
    conversation.answer("How long are files kept?", LONG, answeredBy="Dan")
    fields = ("text", "statedBy", "status", "kind", "isAccepted")
    assert [tuple(s[name] for name in fields) for s in list_statements(conversation)] == [
        (conversation.epic["content"], "the epic (line 1)", "current", "epic", True),
        (LONG, "Dan", "current", "free-text", True),
        (SHORT, "Priya", "superseded", "free-text", False),
        (AUDIT, "Priya", "superseded", "free-text", False),
    ]
    page = conversation.api.get(f"{conversation.url}/statements?limit=3").json()
    assert [s["text"] for s in conversation.api.get(page["next"]).json()["results"]] == [AUDIT]
    assert stranger.get(f"{conversation.url}/statements").status_code == 404


@pytest.mark.parametrize(
    ("text", "options", "addition", "reason"),
    [
        ("A. and hold the slot for 10 mins", [RETRY], "and hold the slot for 10 mins", ""),
        ("a) I want the slot held for 10 mins", [RETRY], "I want the slot held for 10 mins", ""),
        (f"{RETRY} {AUDIT}", [RETRY], AUDIT, ""),
        ("A because it loses fewer sales", [RETRY], "", "because it loses fewer sales"),
        ("A reminder is sent after 2 days.", [], "", ""),
    ],
)
def test_option_addition_and_reason_are_separate(conversation, text, options, addition, reason):
    stored = answer(conversation, "What if payment fails?", text, options=[RETRY, "It stops."])
    assert (stored["options"], stored["addition"], stored["notes"]) == (options, addition, reason)
    expected = [(option, "option") for option in options]
    expected += [(addition or text, "free-text")] if addition or not options else []
    statements = list_statements(conversation)[1:]
    assert [(s["text"], s["kind"]) for s in statements if s["isAccepted"]] == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("A. Legal wants it short.", "Legal wants it short."),
        ("The first one, it is cheaper", "it is cheaper"),
    ],
)
def test_reason_beside_ruling_keeps_the_choice(conversation, text, reason):
    create_conflict(conversation)
    conversation.resume(forceNewRound=True)
    conversation.answer("Which holds?", text)
    [contradiction] = conversation.result["contradictions"]
    assert (contradiction["resolution"], contradiction["note"]) == ("keep_first", reason)
    assert reason not in str(get_statuses(conversation))


def test_ruling_removes_only_the_conflicting_sentence(conversation):
    contradiction = create_conflict(conversation)
    assert AUDIT not in contradiction["description"]
    resolve(conversation, contradiction, "keep_first")
    statuses = get_statuses(conversation)
    assert [statuses[text] for text in (SHORT, LONG, AUDIT)] == ["current", "overruled", "current"]
    markdown = export_specification(conversation)
    assert ("audit log" in markdown, "90 days" in markdown) == (True, False)


@pytest.mark.parametrize("resolution", ["keep_first", "keep_second"])
def test_correction_inside_another_answer_is_a_conflict(conversation, resolution):
    rule, fee = "A refund is given up to 24 hours before.", "The refund goes to the same card."
    correction = "Actually make it 48h for the refund, not 24."
    answer(conversation, "When is a refund given?", f"{rule} {fee}")
    answer(conversation, "What is logged?", f"{AUDIT} {correction}")
    [contradiction] = conversation.result["contradictions"]
    assert contradiction["severity"] == "likely"
    resolve(conversation, contradiction, resolution)
    overruled = [text for text, status in get_statuses(conversation).items() if status != "current"]
    assert overruled == [correction if resolution == "keep_first" else rule]


@pytest.mark.parametrize(
    "correction", ["Actually make it 48h for the refund, not 24.", "Refunds: 48 hours, not 24."]
)
def test_winning_correction_keeps_the_rule_and_its_id(start, correction):
    rule = "Members must be able to cancel a class and get a refund up to 24 hours before."
    conversation = start(rule, config={"escapeThreshold": 0})
    conversation.resume(forceReady=True)
    [original] = conversation.specify()["requirements"]
    answer(conversation, "What is logged?", f"{AUDIT} {correction}")
    resolve(conversation, conversation.result["contradictions"][0], "keep_second")
    conversation.resume(forceReady=True)
    texts = {each["id"]: each["text"] for each in conversation.specify()["requirements"]}
    assert texts.pop(original["id"]) == f"Correction of “{rule}”: {correction}"
    assert list(texts.values()) == [f"What is logged? {AUDIT}"]


def test_winning_restatement_omits_the_overruled_rule(conversation):
    resolve(conversation, create_conflict(conversation), "keep_second")
    assert "30 days" not in export_specification(conversation)


@pytest.mark.parametrize("text", ["Ask me first.", "I do.", "I pay you."])
def test_short_answer_is_not_chatter(local_models, text):
    assert not is_chatter(text, ["Dan"])


def test_chatter_beside_an_answer_stays_in_clarifications_only(conversation):
    answer(conversation, "What is logged?", f"I just told you. {AUDIT}")
    conversation.resume(forceReady=True)
    specification = conversation.specify()
    assert specification["clarifications"][0]["answer"] == f"I just told you. {AUDIT}"
    assert "told you" not in str(specification["requirements"])


def test_overruled_statement_leaves_its_other_conflicts(conversation):
    first = create_conflict(conversation)
    answer(conversation, "When are files deleted?", "Files are kept for 30 days!", "Ann")
    answer(conversation, "When are files purged?", "Files are kept for 7 days.", "Bo")
    loser_id = first["statementId2"]
    [other] = [
        each
        for each in conversation.result["contradictions"]
        if each["statementId1"] == loser_id and "Bo" in each["description"]
    ]
    resolve(conversation, first, "keep_first")
    for listed in (conversation.result, conversation.session):
        assert other["id"] not in [each["id"] for each in listed["contradictions"]]
    assert resolve(conversation, other, "keep_first", 409)["error"] == "ALREADY_DECIDED"
    assert get_statuses(conversation)["Files are kept for 7 days."] == "current"

    resolve(conversation, first, "keep_second")
    assert other["id"] in [each["id"] for each in conversation.result["contradictions"]]


def test_pages_show_statuses_and_do_not_offer_overruled_text(conversation, reviewer):
    resolve(conversation, create_conflict(conversation), "keep_first")
    question_id = conversation.question("When do files expire?")["id"]
    page = reviewer.get(get_page_url(conversation), {"revise": question_id})
    assert extract_form_data(page)[f"answer-{question_id}"] == [AUDIT]
    for response in (page, Stakeholder(conversation, "dev", label="Dan").read()):
        assert f'<s>{LONG}</s> <span class="tag">overruled' in text_of(response)
        assert f"<s>{AUDIT}" not in text_of(response)


def test_stale_staff_page_does_not_resubmit_overruled_text(conversation, reviewer):
    contradiction = create_conflict(conversation)
    query = {"revise": conversation.question("When do files expire?")["id"]}
    stale = extract_form_data(reviewer.get(get_page_url(conversation), query))
    assert LONG in str(stale)
    resolve(conversation, contradiction, "keep_first")
    reviewer.post(get_page_url(conversation, "answer"), stale)
    assert [s["status"] for s in list_statements(conversation) if s["text"] == LONG] == [
        "overruled"
    ]


def test_stale_staff_page_cannot_overturn_a_ruling(conversation, reviewer):
    contradiction = create_conflict(conversation)
    url = f"{get_page_url(conversation, 'resolve')}?contradiction={contradiction['id']}"
    stale = extract_form_data(reviewer.get(get_page_url(conversation)))
    resolve(conversation, contradiction, "keep_first")
    page = reviewer.post(url, stale | {"resolution": "keep_second"}, follow=True)
    assert "That ruling stands" in text_of(page)
    assert get_statuses(conversation)[SHORT] == "current"
    reviewer.post(url, extract_form_data(page) | {"resolution": "keep_second"})
    assert get_statuses(conversation)[SHORT] == "overruled"


@pytest.mark.parametrize(
    ("text", "resolution"),
    [
        ("Dan is right, legal needs it.", "keep_second"),
        ("Dan is wrong", "keep_first"),
        ("Ask Dan.", ""),
    ],
)
def test_ruling_in_words_is_never_a_requirement(local_models, conversation, text, resolution):
    contradiction = create_conflict(conversation)
    conversation.resume(forceNewRound=True)
    conversation.answer(contradiction["description"], text)
    assert Contradiction.objects.get(pk=contradiction["id"]).resolution == resolution
    assert not any("Dan" in s["text"] and s["isAccepted"] for s in list_statements(conversation))


@pytest.mark.parametrize(
    "chatter", ["I just told you.", "Why do you keep asking this?", "Dan is right."]
)
def test_chatter_is_not_accepted(local_models, conversation, chatter):
    answer(conversation, "Who is told of a download?", chatter, "Dan")
    assert conversation.result["validationResults"][0]["isComplete"] is False
    answer(conversation, "What is logged?", f"{chatter} {AUDIT}")
    accepted = [s["text"] for s in list_statements(conversation)[1:] if s["isAccepted"]]
    assert accepted == [AUDIT]


def test_negated_option_conflicts_only_with_what_it_denies(local_models, start):
    conversation = start("Managers can edit a booking. Customers choose a time for the booking.")
    option = "Nothing about the booking can be configured."
    answer(conversation, "Which settings are there?", "A", options=[option])
    assert conversation.result["contradictions"] == []
    answer(conversation, "What can admins do?", "Admins can configure the booking length.")
    assert [option in each["description"] for each in conversation.result["contradictions"]] == [
        True
    ]


def test_likely_conflict_in_last_answers_is_asked_before_the_session_ends(conversation):
    answer(conversation, "Who approves an export?", "The finance director approves it.")
    conversation.answer("Who approves an", "The account manager approves it.", keepBoth=True)
    conversation.skip_all()
    assert conversation.result["readyForSpec"] is False
    assert [q["question"].endswith("Which holds?") for q in conversation.questions] == [True]
    assert conversation.skip_all()["readyForSpec"] is True


@pytest.mark.parametrize("is_complete", [False, True])
def test_attached_codebase_is_asked_about_at_once(start, api, is_complete):
    conversation = start("Store the orders in PostgreSQL.", config={"escapeThreshold": 0})
    conversation.resume(forceReady=is_complete)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("requirements.txt", "pymongo\n")
    file.seek(0)
    api.post(f"/api/epics/{conversation.epic['id']}/codebase", {"file": file}, format="multipart")
    session = api.get(conversation.url).json()
    assert session["status"] == "waiting"
    assert [q["isOpen"] for q in session["questions"] if "MongoDB" in q["question"]] == [True]


def test_typed_answer_survives_adding_a_question(conversation, reviewer):
    draft = {f"answer-{conversation.questions[0]['id']}": "Half a thought"}
    url = get_page_url(conversation, "question")
    assert reviewer.post(get_page_url(conversation, "leave"), draft | {"next": url}).url == url
    fields = {"question": "Is it zipped?", "target_audience": "dev", "priority": "critical"}
    page = reviewer.post(url, fields | {"asked_by": "Ana"}, follow=True)
    assert "Half a thought</textarea>" in text_of(page)


@pytest.mark.parametrize("is_forged", [False, True])
def test_typed_answer_survives_an_expired_login(conversation, reviewer, is_forged):
    fields = extract_form_data(reviewer.get(get_page_url(conversation)))
    fields[f"answer-{conversation.questions[0]['id']}"] = "Half a thought"
    fields["draft_key"] += "x" * is_forged
    browser = Client()
    assert "/login/" in browser.post(get_page_url(conversation, "answer"), fields).url
    assert bool(browser.session.keys()) is not is_forged
    browser.force_login(reviewer.user)
    page = browser.get(get_page_url(conversation, "answer"), follow=True)
    assert ("Half a thought</textarea>" in text_of(page)) is not is_forged
    assert not Answer.objects.exists()


def test_admin_hands_back_a_vague_answer_and_shows_each_question_once(conversation, reviewer):
    answer(conversation, "How fast must it be?", "It should be good and fast.")
    page = text_of(reviewer.get(get_page_url(conversation)))
    assert "It should be good and fast.</textarea>" in page and "This answer is vague." in page
    visible = page.partition("<summary>Clarity is")[0]
    assert {visible.count(q["question"]) for q in conversation.questions} == {1}
    assert page.index("Open questions") < page.index("<summary>Transcript")


def test_migration_splits_options_and_keeps_whole_answers_overruled(conversation):
    answer(conversation, "What if payment fails?", "A, but only once", options=[RETRY])
    resolve(conversation, create_conflict(conversation), "keep_first")
    Answer.objects.update(options=[], addition="")
    Contradiction.objects.update(first_statement_id="", second_statement_id="", second_text="")
    migration = import_module("interrogation_app.migrations.0006_split_stored_answers")
    migration.split_answers(apps, None)
    migration.fill_contradictions(apps, None)
    statuses = get_statuses(conversation)
    assert [statuses[text] for text in (RETRY, "but only once", SHORT)] == ["current"] * 3
    assert [statuses[text] for text in (LONG, AUDIT)] == ["overruled"] * 2
