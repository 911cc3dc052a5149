import pytest
from hypothesis import given
from hypothesis import strategies as st

from interrogation_app.epics.document import find_title, read_statements
from interrogation_app.text_utils import split_sentence_texts


def lines_and_texts(text):
    return [(s.line, s.text) for s in read_statements(text)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_wrapped_prose_is_joined_and_each_sentence_keeps_its_line(ending):
    text = (
        "# Export\n\nThe nightly job copies every paid invoice of the day into\n"
        "PostgreSQL, e.g. from `the old\nledger`. It **must** finish in 200 ms. See\n"
        "[the plan](http://example.com/a.b) for more.\n"
    )
    assert lines_and_texts(text.replace("\n", ending)) == [
        (
            3,
            "The nightly job copies every paid invoice of the day into PostgreSQL, e.g. from "
            "the old ledger.",
        ),
        (5, "It must finish in 200 ms."),
        (5, "See the plan for more."),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["As a user, I want to log in", "As an admin, I want to ban users"],
        ["as a user, I want to log in.", "as an admin, I want to ban users."],
        ["Users can export every one of their invoices as a single CSV file", "Admins ban users"],
        ["login page", "password reset"],
        ["Goal: faster checkout", "Deadline: 3 March"],
    ],
)
def test_one_statement_a_line(lines):
    assert lines_and_texts("\n".join(lines)) == list(enumerate(lines, 1))


def test_a_story_over_three_lines_is_one_statement():
    assert lines_and_texts("As a clerk\nI want to print\nSo that I can file") == [
        (1, "As a clerk I want to print So that I can file")
    ]


@pytest.mark.parametrize("bullet", ["- ", "* ", "•\t", "•", "– ", "2) ", "a) ", "    - ", "- [ ] "])
def test_plain_text_headings_and_bullets(bullet):
    text = f"Goals:\n{bullet}Sell more\nOut of scope:\n{bullet}Refunds\n\nWe launch in May."
    assert [(s.text, s.headings, s.kind) for s in read_statements(text)] == [
        ("Sell more", ("Goals",), "item"),
        ("Refunds", ("Out of scope",), "item"),
        ("We launch in May.", (), "sentence"),
    ]


def test_items_know_what_introduces_them_and_rows_are_statements():
    found = read_statements(
        "The export must support:\n- CSV\n  - with a header\n\n"
        "| Id | Rule |\n|--|--|\n| REQ-1 | Sessions last 30 minutes |\n"
    )
    assert [(s.text, s.lead_in) for s in found[1:3]] == [
        ("CSV", "The export must support:"),
        ("with a header", "CSV"),
    ]
    row = found[3]
    assert (row.kind, row.line, row.label, row.text) == (
        "row",
        7,
        "REQ-1",
        "Sessions last 30 minutes",
    )


def test_cells_of_a_wide_table_are_named():
    (row,) = read_statements("| Id | Input | Output |\n|--|--|--|\n| AC-1 | 2 | 4 |")
    assert (row.label, row.text) == ("AC-1", "Input: 2; Output: 4")


def test_what_is_not_for_reading_is_dropped():
    text = (
        "---\ntitle: x\n---\n# Search\n* Status: **Draft**\n* Author(s): Ann\n  * with help\n\n"
        "## Plan\n<!-- Why?\n\nSay more. -->\nIt returns a List<String>.<br>\n\n```\nfast()\n```\n"
        "\n    x = 1\n\n![mock-up](a.png)\n\n* https://example.com\n* [Docs](http://example.com)\n"
        "* Status: shown on each ~~order~~ row\n"
    )
    assert lines_and_texts(text) == [
        (13, "It returns a List<String>."),
        (25, "Status: shown on each row"),
    ]
    assert find_title(text) == "Search"


def test_spec_kit_keeps_requirements_scenarios_and_open_points():
    text = """# Feature Specification: Albums
**Feature Branch**: `001-albums`
**Created**: 2026-01-01
**Input**: User description: "nice albums"
## Clarifications
- Q: How many? → A: 200 at most.
## User Scenarios & Testing *(mandatory)*
**Why this priority**: It is good. Very good.

**Acceptance Scenarios**:
1. **Given** an album, **When** it opens, **Then** photos show
## Requirements *(mandatory)*
- **FR-001**: System MUST keep photos for [NEEDS CLARIFICATION: how long? A year?]
## Review & Acceptance Checklist
### Content Quality
- [ ] No [NEEDS CLARIFICATION] markers remain
"""
    answer, scenario, requirement = read_statements(text)
    assert (answer.question, answer.text) == ("How many?", "200 at most.")
    assert scenario.headings[1:] == ("User Scenarios & Testing", "Acceptance Scenarios")
    assert (requirement.label, requirement.is_open_point) == ("FR-001", True)
    assert find_title(text) == "Albums"


def test_openspec_scenarios_are_whole_and_removed_requirements_are_not_stated():
    text = """## ADDED Requirements
#### Scenario: Expiry
- **GIVEN** a session
- **WHEN** an hour passes
- **THEN** it ends
- **AND** the user is told
## REMOVED Requirements
Sessions SHALL never end.
"""
    assert lines_and_texts(text) == [
        (3, "GIVEN a session, WHEN an hour passes, THEN it ends, AND the user is told")
    ]


def test_kiro_keeps_stories_and_criteria():
    text = """# Requirements Document
## Glossary
- **System**: the thing
## Requirements
**User Story:** As a cook, I want timers, so that nothing burns.
#### Acceptance Criteria
1. WHEN a timer ends THEN the System SHALL ring
2. WHEN it rings, THE System SHALL flash
"""
    assert [line for line, _ in lines_and_texts(text)] == [5, 7, 8]
    assert read_statements(text)[0].text.startswith("As a cook")
    assert find_title(text) == ""


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Issue: Users cannot log in", ["Issue: Users cannot log in"]),
        ("Status: customers see each order", ["Status: customers see each order"]),
        ("Issue: #123 Login\nStatus: in review\nFix it", ["Fix it"]),
        ("**Add dark mode**", ["Add dark mode"]),
        ("R1. Log each call.", ["Log each call."]),
        ("UTF-8 Encoding is required.", ["UTF-8 Encoding is required."]),
        ("Boxes are 5*3*2 cm.", ["Boxes are 5×3×2 cm."]),
        ("Rules:\n\n    Keys last < 1 day; never more.", ["Keys last < 1 day; never more."]),
        ("When it is paid, ship it. And log it.", ["When it is paid, ship it.", "And log it."]),
    ],
)
def test_content_that_looks_like_something_else_is_kept(text, stated):
    assert [statement.text for statement in read_statements(text)] == stated


def test_sentences():
    assert split_sentence_texts("Use .NET 8.0 vs. Node.js. It ships Jan. 5") == [
        "Use .NET 8.0 vs. Node.js.",
        "It ships Jan. 5",
    ]


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\n  "])
@pytest.mark.parametrize("opening", ["", "- ", "- **FR-1**: "])
@pytest.mark.parametrize("stop", [".", ":"])
def test_a_requirement_outlasts_the_code_that_follows_it(opening, stop, gap):
    margin = gap.lstrip("\n")
    text = f"{opening}It must reply so{stop}{gap}```json\n{margin}{{}}\n{margin}```\n\nLog it."
    assert [statement.text for statement in read_statements(text)] == [
        "It must reply so.",
        "Log it.",
    ]


@pytest.mark.parametrize("bullet", ["", "- "])
def test_what_only_tracks_a_requirement_is_not_one(bullet):
    lines = ["**ID**: REQ-7", "**Priority**: High", "**Status:** In review", "Keys last 9 days."]
    text = "# Keys\n## Expiry\n" + "\n".join(bullet + line for line in lines)
    assert lines_and_texts(text) == [(6, "Keys last 9 days.")]


@given(st.lists(st.sampled_from([*"\n\n -*#|`[]()<>:.•\\\t", "Word", "<!--", "-->", "When "])))
def test_any_text_gives_statements_on_its_own_lines(pieces):
    text = "".join(pieces)
    for statement in read_statements(text):
        assert statement.text.strip()
        assert text.split("\n")[statement.line - 1].strip()
