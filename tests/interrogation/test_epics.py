"""Keeping epics, and what is extracted from them."""

import pytest

HEADED = """\
# Schedule reports

## Goals
- Cut the time spent on weekly reporting

## Constraints
- Runs on the existing cluster

## Acceptance Criteria
- A report arrives every Monday

## Stakeholders
- Finance team
- Head of sales
"""
LABELLED = """\
GOAL: Cut the time spent on weekly reporting\r
Constraint: Runs on the existing cluster\r
Acceptance criteria: A report arrives every Monday\r
Stakeholders: Finance team, Head of sales\r
"""


def extracted(api, content):
    epic = api.post("/api/epics", {"content": content}).json()
    return {name[9:]: value for name, value in epic.items() if name.startswith("extracted")}


@pytest.mark.parametrize("content", [HEADED, LABELLED], ids=["headings", "labels"])
def test_named_sections_are_extracted(api, content):
    assert extracted(api, content) == {
        "Goals": ["Cut the time spent on weekly reporting"],
        "Constraints": ["Runs on the existing cluster"],
        "AcceptanceCriteria": ["A report arrives every Monday"],
        "Stakeholders": ["Finance team", "Head of sales"],
    }


def test_user_stories_give_goals_and_stakeholders(api):
    stories = [
        "As a beekeeper, I want to log an inspection, so that I can spot disease early.",
        "As an inspector I want to see every hive in a county",
    ]
    found = extracted(api, "\n".join(stories))
    assert (found["Goals"], found["Stakeholders"]) == (stories, ["beekeeper", "inspector"])


def test_prose_is_read_by_its_own_words(api):
    goal = "Our goal is to let accountants reconcile invoices in one place."
    constraint = "It must comply with GDPR."
    criterion = "Given an unpaid invoice, when the money arrives, then it is marked as paid."
    assert extracted(api, f"{goal} {constraint} {criterion}") == {
        "Goals": [goal],
        "Constraints": [constraint],
        "AcceptanceCriteria": [criterion],
        "Stakeholders": ["accountants"],
    }


def test_what_is_ruled_out_is_no_goal(api):
    found = extracted(api, "## Goals\n- Export orders\n\n## Non-Goals\n- Import orders\n")
    assert found["Goals"] == ["Export orders"]


def test_an_edit_extracts_again_and_only_a_given_title_stays(api):
    url = f"/api/epics/{api.post('/api/epics', {'content': HEADED}).json()['id']}"
    assert api.get(url).json()["title"] == "Schedule reports"
    edited = api.patch(url, {"content": "Add dark mode"}).json()
    assert (edited["title"], edited["extractedGoals"]) == ("Add dark mode", ["Add dark mode"])
    api.patch(url, {"title": "Night"})
    assert api.patch(url, {"content": HEADED}).json()["title"] == "Night"


def test_deleting_an_epic_deletes_its_sessions(start, api):
    talk = start()
    specification = talk.finish()
    assert api.delete(f"/api/epics/{talk.epic['id']}").status_code == 204
    assert api.get(talk.url).status_code == 404
    assert api.get(f"/api/specs/{specification['id']}").status_code == 404


@pytest.mark.parametrize("content", ["", " \n", "x" * 100_001, "a\0b", 5], ids=range(5))
def test_bad_content_is_named(api, content):
    refusal = api.post("/api/epics", {"content": content})
    assert (refusal.status_code, list(refusal.json()["fields"])) == (400, ["content"])


@pytest.mark.parametrize(
    ("content", "title", "goal"),
    [
        ("Cold chain\n\nDrivers can add a note.", "Cold chain", "Drivers can add a note."),
        ("Title: Cold chain\nDrivers can add a note.", "Cold chain", "Drivers can add a note."),
        ("Add dark mode\n\nIt follows the system.", "Add dark mode", "Add dark mode"),
        (
            "\n".join(
                f"As a clerk, I want to {verb} a sale." for verb in ["add", "see", "edit", "void"]
            ),
            "Backlog of user stories",
            "As a clerk, I want to add a sale.",
        ),
    ],
    ids=range(4),
)
def test_plain_text_gets_a_title_that_is_no_requirement(api, content, title, goal):
    epic = api.post("/api/epics", {"content": content}).json()
    assert (epic["title"], epic["extractedGoals"][0]) == (title, goal)
