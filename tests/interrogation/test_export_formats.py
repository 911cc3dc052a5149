import io
import json
import re
import zipfile

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from core.errors import NotFound
from interrogation_app import exports
from interrogation_app.epics.document import read_statements
from interrogation_app.exports.formatting import escape_inline, format_obligation
from tests.interrogation.sample_specification import ODD_TEXTS, export_file, specification

MARKDOWN_FORMATS = ["markdown", "speckit", "openspec", "kiro"]
markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def render_markdown(format, spec=None):
    files = exports.render_files(spec or specification(), format)
    return "\n".join(text for path, text in files.items() if path.endswith(".md"))


def assert_in_order(text, *pieces):
    assert re.search(".*".join(map(re.escape, pieces)), text, re.S)


@pytest.mark.parametrize("text", [None, *ODD_TEXTS], ids=lambda text: repr(text)[:20])
def test_json_and_yaml_round_trip(text):
    spec = specification(text)
    assert json.loads(export_file(spec, "json").content) == spec.model_dump(mode="json")
    assert yaml.safe_load(export_file(spec, "yaml").content) == spec.model_dump(mode="json")


@pytest.mark.parametrize(
    ("format", "path"),
    [
        ("speckit", "specs/001-invoice-export/spec.md"),
        ("openspec", "openspec/changes/invoice-export/specs/invoice-export/spec.md"),
        ("kiro", ".kiro/specs/invoice-export/requirements.md"),
    ],
)
def test_zip_has_the_tools_directory_layout(format, path):
    export = export_file(specification(), format)
    assert export.file_name == f"invoice-export-{format}.zip"
    assert "24 hours" in zipfile.ZipFile(io.BytesIO(export.content)).read(path).decode()


def test_unknown_format_error_lists_the_formats():
    with pytest.raises(NotFound, match="speckit"):
        export_file(specification(), "docx")


def test_spec_kit_follows_its_template():
    assert_in_order(
        render_markdown("speckit"),
        *("# Feature Specification: Invoice export", "**Feature Branch**", "**Created**"),
        *("**Status**", "**Input**", "## Clarifications", "### Session 2026-03-04"),
        "- Q: How long does a download link last? → A: 24 hours.",
        *(
            "## User Scenarios & Testing *(mandatory)*",
            "### User Story 1 - Download",
            "(Priority: P2)",
        ),
        *("**Why this priority**", "**Independent Test**", "**Acceptance Scenarios**"),
        *("1. **Given** an invoice exists, **When** an accountant", "### User Story 2 - "),
        *("(Priority: P1)", "**When** a link is 24 hours old, **Then** ", "### Edge Cases"),
        *("[NEEDS CLARIFICATION: When is it due?]", "### Functional Requirements"),
        "- **FR-003**: A download link MUST expire after 24 hours. *(Source: answer by Ann)*",
        *("### Measurable Outcomes", "- **SC-001**: Month-end", "## Assumptions"),
    )


def test_kiro_has_stories_and_ears_criteria():
    assert_in_order(
        render_markdown("kiro"),
        *("# Requirements Document", "## Introduction", "## Glossary", "## Requirements"),
        "### Requirement 1: Download",
        "**User Story:** As an accountant, I want to download invoices as CSV.",
        *("#### Acceptance Criteria", "THE system SHALL produce this result: they get a CSV file"),
        "WHEN a link is 24 hours old, THE system SHALL produce this result: the system must",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Links must not be reused.", "Links MUST NOT be reused."),
        ("Links: they shall expire.", "Links: they SHALL expire."),
        ("A link should not expire.", None),
        ("We want a waiting list.", None),
        ("Who must sign in: admins.", None),
        ("Must it log? No.", None),
    ],
)
def test_obligation_keeps_the_text(text, expected):
    obligation = format_obligation(specification(text).requirements[0], "It SHALL")
    assert obligation == (expected or f"It SHALL satisfy this statement: {text}")


def test_spec_kit_feature_json_names_the_directory():
    files = exports.render_files(specification(), "speckit")
    directory = json.loads(files[".specify/feature.json"])["feature_directory"]
    assert f"{directory}/spec.md" in files


@pytest.mark.parametrize("format", MARKDOWN_FORMATS)
def test_stale_export_has_a_warning(format):
    assert "Out of date" in render_markdown(format, specification(out_of_date=True))
    assert "Out of date" not in render_markdown(format)


@pytest.mark.parametrize("format", MARKDOWN_FORMATS)
def test_import_of_an_export_keeps_content_and_drops_boilerplate(format):
    matches = read_statements(render_markdown(format))
    words = " ".join(statement.text for statement in matches)
    for expected in ("CSV", "24 hours", "5 days to 3", "PostgreSQL 16", "PDF", "10 MB", "euros"):
        assert expected in words
    assert not re.search(r"Source|REQ-|FR-|Draft|2026|None stated|Redis|priority", words)
    assert sum(statement.is_open_point for statement in matches) == 1


@pytest.mark.parametrize("format", MARKDOWN_FORMATS)
@pytest.mark.parametrize("text", ODD_TEXTS[2:7], ids=lambda text: repr(text)[:20])
def test_users_text_changes_no_structure(format, text):
    def list_tags(text):
        spec = specification(text, problem=text + " and more" * 10)
        matches = re.findall(r"<[^>]*>", markdown.render(render_markdown(format, spec)))
        return [tag for tag in matches if tag not in {"<code>", "</code>"}]

    assert list_tags(text) == list_tags("plain words")


@given(st.text("a1 .)\n\\`*_[]<>&;#~|!-+=", min_size=1).map(lambda text: text + "a"))
def test_escaped_text_renders_unchanged(text):
    _, content, _ = markdown.parse(escape_inline(text))
    assert {child.type for child in content.children} <= {"text", "code_inline"}
    rendered = "".join(f"`{c.content}`" if c.tag else c.content for c in content.children)
    assert re.sub(r"\s", "", rendered) == re.sub(r"\s", "", text)
