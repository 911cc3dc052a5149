"""GitHub Spec Kit: `specs/NNN-short-name/spec.md`, and the file that points its scripts there."""

import json
from collections.abc import Iterator

from interrogation_app.choices import Priority
from interrogation_app.exports import formatting
from interrogation_app.exports.formatting import escape_inline, format_section, join_blocks
from interrogation_app.specification.document import Requirement, Specification

PRIORITIES: dict[Priority, str] = {"critical": "P1", "important": "P2", "nice-to-have": "P3"}


def render_files(spec: Specification) -> dict[str, str]:
    branch, date = f"001-{formatting.build_slug(spec)}", f"{spec.created_at:%Y-%m-%d}"
    requirements = formatting.format_bullets(
        f"**{_format_requirement_id(each)}**: "
        f"{formatting.format_obligation(each, 'System MUST')} "
        f"{formatting.format_attribution(each)}"
        for each in spec.requirements
    )
    outcomes = formatting.format_bullets(
        f"**SC-{number:03}**: {escape_inline(each.text)} {formatting.format_attribution(each)}"
        for number, each in enumerate(spec.success_metrics, 1)
    )
    text = join_blocks(
        f"# Feature Specification: {formatting.format_title(spec)}",
        f"**Feature Branch**: `{branch}`",
        f"**Created**: {date}",
        "**Status**: Draft",
        formatting.format_stale_warning(spec),
        "**Input**: User description: "
        f'"{escape_inline(spec.problem) or formatting.format_title(spec)}"',
        "## Clarifications",
        f"### Session {date}",
        formatting.format_clarifications(spec) or "None recorded.",
        "## User Scenarios & Testing *(mandatory)*",
        *_format_stories(spec),
        "### Edge Cases",
        join_blocks(
            formatting.format_traced_items(spec.edge_cases), formatting.format_open_points(spec)
        )
        or "None stated.",
        "## Requirements *(mandatory)*",
        "### Functional Requirements",
        requirements or "None stated.",
        format_section("### Key Entities", formatting.format_entities(spec)),
        format_section("### Not Yet Testable", formatting.format_untestable(spec, "FR")),
        "## Success Criteria *(mandatory)*",
        "### Measurable Outcomes",
        outcomes or "None stated.",
        "## Assumptions",
        formatting.format_traced_items(spec.assumptions) or "None stated.",
        format_section("## Users", escape_inline(spec.user_persona)),
        formatting.format_scope_sections(spec),
        format_section("## Codebase Context", formatting.format_technology_stack(spec)),
    )
    pointer = json.dumps({"feature_directory": f"specs/{branch}"}, indent=2)
    return {f"specs/{branch}/spec.md": text + "\n", ".specify/feature.json": pointer + "\n"}


def _format_requirement_id(requirement: Requirement) -> str:
    """The requirement's own number, so that it too is stable across versions."""
    return requirement.id.replace("REQ", "FR")


def _format_stories(spec: Specification) -> Iterator[str]:
    criteria_by_id = formatting.group_criteria(spec)
    for number, (story, requirements) in enumerate(formatting.group_by_story(spec), 1):
        criteria = [criterion for r in requirements for criterion in criteria_by_id[r.id]]
        leading = story or min(requirements, key=lambda each: PRIORITIES[each.priority])
        ids = ", ".join(map(_format_requirement_id, requirements))
        title = formatting.format_story_title(story)
        why = leading.why_this_priority or f"The specification ranks it as {leading.priority}."
        test = f"Run the acceptance scenarios below, which cover {ids}."
        scenarios = formatting.format_numbered_list(map(formatting.format_criterion, criteria))
        yield join_blocks(
            f"### User Story {number} - {title} (Priority: {PRIORITIES[leading.priority]})",
            f"{formatting.format_story(story)} {formatting.format_attribution(story)}"
            if story
            else "",
            f"**Why this priority**: {why}",
            f"**Independent Test**: {test if criteria else 'None yet.'}",
            "**Acceptance Scenarios**:",
            scenarios or "None stated.",
        )
