"""What the scaffold asks, and what it leaves unasked."""

import io
import zipfile

import pytest

from interrogation_app.models import Question
from interrogation_app.services.banks import load_banks

STATED = """\
# Order export

## Goals
- Customers stop asking support for lists of their orders.

## Stakeholders
- Business customers

## Requirements
- A customer can export their orders as a CSV file.
- The file has the columns order number, date and total.
- An export holds at most 10,000 rows.

## Success metrics
- Tickets about order lists fall by 50%.

## Out of scope
- PDF invoices

## Open questions
- Should cancelled orders be included?
"""


def asked(talk):
    return set(Question.objects.filter(session=talk.id).values_list("bank_key", flat=True))


def attach(api, epic, files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    packed.seek(0)
    return api.post(f"/api/epics/{epic['id']}/codebase", {"file": packed}, format="multipart")


@pytest.mark.parametrize(
    ("epic", "expected"),
    [
        ("Add dark mode", "preferences.theme-choice"),
        ("Add user authentication", "authentication.method"),
        ("Build a REST API for todos", "api.authentication"),
        ("Take card payments at checkout", "payments.provider"),
        ("Build a pipeline from the shop to the warehouse", "data-pipeline.bad-records"),
        ("Redesign the settings page", "ui.accessibility"),
        ("Replace MongoDB with PostgreSQL", "migration.parity"),
        ("Rename projects to workspaces and add team billing", "payments.provider"),
    ],
)
def test_a_one_line_feature_gets_a_full_round_about_itself(start, epic, expected):
    talk = start(epic)
    assert len(talk.questions) == 7
    assert expected in asked(talk)
    assert all(epic in q["question"] + q["context"] for q in talk.questions)


@pytest.mark.parametrize(
    "epic",
    [
        "Rename the Submit button to Save.",
        "Change the session timeout from 15 to 30 minutes",
        "Make the logo 20% bigger",
        'Fix the typo "recieve" in the welcome email',
        "# Rename a column\n\nRename `user_id` to `account_id` in the orders table.",
        'The button on the cart page should say "Pay now" instead of "Submit".',
        "In the footer, change the copyright year from 2025 to 2026. Nothing else changes.",
    ],
)
def test_a_small_edit_gets_two_questions_at_most(start, epic):
    talk = start(epic)
    talk.finish()
    assert 1 <= len(talk.session["questions"]) <= 2


def test_nothing_is_asked_that_the_epic_settles(start):
    talk = start(STATED, config={"questionsPerRound": 20})
    general = {f"general.{key}" for key in ("goal", "scope", "users", "success", "exclusions")}
    particular = {"files.export-content", "files.export-format", "files.export-size"}
    assert asked(talk).isdisjoint(general | particular)
    assert {"general.risks", "general.timeline"} <= asked(talk)
    assert talk.question("Should cancelled orders be included?")["priority"] == "critical"


def test_nothing_is_asked_that_an_answer_settles(start):
    talk = start()
    talk.answer(
        "first release",
        "A customer must be able to download their orders. Invoices are out of scope.",
    )
    talk.resume(forceNewRound=True, config={"questionsPerRound": 20})
    assert "general.timeline" in asked(talk)
    assert "general.exclusions" not in asked(talk)


def test_the_same_epic_gets_the_same_questions(start):
    first, second = ([q["question"] for q in start(STATED).questions] for _ in range(2))
    assert first == second


def test_challenges_come_on_top_in_three_kinds(start):
    talk = start(challengeMode=True, config={"questionsPerRound": 3})
    assert [q["source"] for q in talk.questions] == ["template"] * 3 + ["challenge"] * 3
    assert {"devils-advocate", "assumptions", "alternatives"} <= {
        key.partition(".")[0] for key in asked(talk)
    }
    assert all("order history" in q["question"] for q in talk.questions)
    assert talk.finish()["interrogationMetrics"]["challengeModeUsed"]


def test_the_codebase_adds_questions_and_blocks_nothing(start, api):
    talk = start("Show real-time updates of orders. Orders must be stored in PostgreSQL.")
    files = {"requirements.txt": "redis==5.0\npymongo==4.6\n"}
    assert attach(api, talk.epic, files).json()["codebaseContext"]["fileCount"] == 1
    talk.result = talk.post("/api/interrogate", {"epicId": talk.epic["id"]})
    talk.url = f"/api/sessions/{talk.session['id']}"
    assert len(talk.questions) == 9
    assert "WebSockets" in talk.question("Redis pub/sub")["question"]
    conflict = talk.question("MongoDB")
    assert conflict["priority"] == "critical"
    assert "requirements.txt:2" in conflict["question"]
    assert talk.session["blockers"] == []
    talk.answer("MongoDB", "Keep MongoDB. We will not use PostgreSQL.")
    assert talk.session["blockers"] == []
    assert "uses MongoDB in place of PostgreSQL" in str(talk.finish()["knownAmbiguities"])


def test_a_codebase_path_must_be_under_a_root(start, api, settings, tmp_path):
    (tmp_path / "main.py").write_text("import redis\n")
    url = f"/api/epics/{start().epic['id']}/codebase"
    assert api.post(url, {"path": str(tmp_path)}).status_code == 403
    settings.CODEBASE_ROOTS = [tmp_path]
    assert api.post(url, {"path": str(tmp_path)}).json()["codebaseContext"]["fileCount"] == 1
    assert api.post(url, {}).status_code == 400


def test_a_deployment_adds_its_own_bank(start, api, settings):
    bank = settings.HOME / "banks" / "apiary.yaml"
    bank.parent.mkdir()
    bank.write_text(
        "about: hives?|bees\nquestions:\n- {key: mites, priority: critical, topic: Mite counts,"
        " ask: 'How are mites counted?', why: Methods differ.}"
    )
    talk = start("Show each hive on one screen")
    assert "apiary.mites" in asked(talk)
    bank.write_text("about: '(hive'\nquestions: []")
    refusal = talk.post("/api/interrogate", {"epicId": talk.epic["id"]}, 503)
    assert "apiary.yaml: about: " in refusal["message"]


def test_the_banks_put_no_number_into_a_specification_unless_it_is_chosen():
    for name, bank in load_banks().items():
        assert len({entry.key for entry in bank.questions}) == len(bank.questions), name
        for entry in bank.questions:
            ours = entry.ask + entry.topic + entry.when + entry.if_yes + entry.if_no
            assert not any(character.isdigit() for character in ours), entry.key
            assert bool(entry.if_yes) == bool(entry.if_no), entry.key


@pytest.mark.parametrize(
    ("epic", "expected", "unexpected"),
    [
        ("Calculate overtime pay for employees", "business-rules.formula", "payments."),
        ("Owners request a refill, and pay at the desk as they do today", None, "payments."),
        ("Let accountants download their invoices as CSV", "files.export-content", "payments."),
        ("Read the sensors that report every minute", "devices.silence", "reporting."),
        ("Cold chain monitoring: alert us if it gets too warm", "wording.threshold", "operations."),
        ("Find a part faster and more easily", None, "wording.open-list"),
        ("Drivers are notified of a delay by a banner", None, "notifications.channel"),
        ("Assign parcels to carriers", "business-rules.assignment", "payments."),
        ("Customers need a certificate for each delivery", "business-rules.document", "payments."),
        ("Help clubs track memberships", None, "payments."),
        ("It is unclear if bounces will rise. Therefore, we ignore them.", None, "epic.open-point"),
        ("Nurses copy each chart by hand. Scan the charts.", "general.success", "general.goal"),
    ],
)
def test_questions_follow_what_the_words_mean(start, epic, expected, unexpected):
    keys = asked(start(epic, config={"questionsPerRound": 20}))
    assert expected is None or expected in keys
    assert not [key for key in keys if key.startswith(unexpected)]


def test_a_topic_that_two_banks_raise_is_asked_once(start):
    talk = start("As a boss, I want to have full access.\nAs a clerk, I want to add a sale.")
    for _ in range(3):
        talk.skip_all()
    assert len(asked(talk) & {"general.story-roles", "records.roles"}) == 1


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ("A", "MongoDB"),
        ("MongoDB, and don't migrate.", "MongoDB"),
        ("Keep the existing database.", "MongoDB"),
        ("Migrate off MongoDB.", "PostgreSQL"),
        ("C", "PostgreSQL"),
    ],
)
def test_epic_line_with_rejected_database_is_known_ambiguity(start, api, answer, kept):
    talk = start("As a clerk, I want to keep orders in PostgreSQL, so that I can query them.")
    attach(api, talk.epic, {"requirements.txt": "pymongo==4.6\n"})
    talk.resume(forceNewRound=True, config={"maxRounds": 2})
    talk.answer("but the code uses", answer)
    talk.skip_all()
    is_overridden = "MongoDB in place of PostgreSQL" in str(talk.specify()["knownAmbiguities"])
    assert is_overridden == (kept == "MongoDB")


def test_codebase_attached_in_last_round_is_asked_about(start, api):
    talk = start("Orders are stored in PostgreSQL JSONB columns.", config={"maxRounds": 1})
    attach(api, talk.epic, {"requirements.txt": "pymongo==4.6\n"})
    assert not talk.skip_all()["readyForSpec"]
    talk.answer("but the code uses", "A")
    decision = talk.specify()["requirements"][-1]["text"]
    assert "JSONB columns" in decision
    assert "uses the existing MongoDB" in decision


@pytest.mark.parametrize(
    ("answer", "section", "expected"),
    [("Yes.", "requirements", "Hives are weighed."), ("No", "outOfScope", "Weighing hives.")],
)
def test_custom_bank_words_bare_yes_and_no(start, settings, answer, section, expected):
    bank = settings.HOME / "banks" / "apiary.yaml"
    bank.parent.mkdir()
    bank.write_text(
        "about: hives?\nquestions:\n- {key: a, priority: critical, topic: T, why: W.,"
        " proposes: true, ask: 'Should hives be weighed?',"
        " if_yes: Hives are weighed., if_no: Weighing hives.}"
    )
    talk = start("Show each hive on one screen", config={"maxRounds": 1})
    talk.answer("be weighed", answer)
    talk.skip_all()
    assert talk.specify()[section][-1]["text"].endswith(expected)
