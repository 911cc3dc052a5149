"""Kiro: `.kiro/specs/FEATURE/requirements.md`, with its criteria in EARS form."""

from collections.abc import Iterator

from interrogation_app.exports import formatting
from interrogation_app.exports.formatting import escape_inline, format_section, join_blocks
from interrogation_app.specification.document import Specification

# Kiro requires a story above every group of requirements.
DEFAULT_STORY = (
    "As a stakeholder, I want these requirements to be met, so that the system works as agreed."
)
EARS_TEMPLATES = {
    "Given": "WHILE {},",
    "When": "WHEN {},",
    "Then": "THE system SHALL produce this result: {}",
}


def render_files(spec: Specification) -> dict[str, str]:
    title = formatting.format_title(spec)
    text = join_blocks(
        "# Requirements Document",
        formatting.format_stale_warning(spec),
        format_section("## Introduction", escape_inline(spec.problem) or title),
        format_section("## Glossary", f"- **System**: The software that “{title}” describes."),
        format_section("## Requirements", join_blocks(*_iter_groups(spec)) or "None stated."),
        formatting.format_closing_sections(spec),
        format_section("## Codebase Context", formatting.format_technology_stack(spec)),
    )
    return {f".kiro/specs/{formatting.build_slug(spec)}/requirements.md": text + "\n"}


def _iter_groups(spec: Specification) -> Iterator[str]:
    criteria = formatting.group_criteria(spec)
    for number, (story, requirements) in enumerate(formatting.group_by_story(spec), 1):
        rules = []
        for requirement in requirements:
            suffix = f"({requirement.id}) {formatting.format_attribution(requirement)}"
            rules += [f"{formatting.format_obligation(requirement, 'THE system SHALL')} {suffix}"]
            for steps in map(formatting.list_steps, criteria[requirement.id]):
                clauses = (EARS_TEMPLATES[keyword].format(text) for keyword, text in steps)
                rules += [f"{' '.join(clauses)} {suffix}"]
        yield join_blocks(
            f"### Requirement {number}: {formatting.format_story_title(story)}",
            f"**User Story:** {formatting.format_story(story) if story else DEFAULT_STORY}",
            "#### Acceptance Criteria",
            formatting.format_numbered_list(rules) or "None stated.",
        )
