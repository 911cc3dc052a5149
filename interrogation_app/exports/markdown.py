"""The specification for people to read."""

from django.template.defaultfilters import pluralize

from interrogation_app.epics.document import OPEN_POINT
from interrogation_app.exports import formatting
from interrogation_app.exports.formatting import escape_inline, format_section, join_blocks
from interrogation_app.specification.document import Specification


def render_files(spec: Specification) -> dict[str, str]:
    requirements = formatting.format_bullets(
        f"**{r.id}** ({r.priority}): {escape_inline(r.text)} {formatting.format_attribution(r)}"
        for r in spec.requirements
    )
    criteria = formatting.format_bullets(
        f"**{c.id}** ({c.requirement_id}): {formatting.format_criterion(c)}"
        for c in spec.acceptance_criteria
    )
    text = join_blocks(
        f"# {formatting.format_title(spec)}",
        _format_version(spec),
        formatting.format_stale_warning(spec),
        format_section("## Problem", escape_inline(spec.problem)),
        format_section("## User Persona", escape_inline(spec.user_persona)),
        format_section("## User Stories", formatting.format_stories(spec)),
        format_section("## Requirements", requirements or "None stated."),
        format_section("## Acceptance Criteria", criteria),
        formatting.format_detail_sections(spec),
        format_section("## Known Ambiguities", _format_ambiguities(spec)),
        format_section("## Codebase Context", formatting.format_technology_stack(spec)),
        format_section("## Clarifications", formatting.format_clarifications(spec)),
    )
    return {f"{formatting.build_slug(spec)}.md": text + "\n"}


def _format_version(spec: Specification) -> str:
    metrics = spec.interrogation_metrics
    rounds = f"{metrics.rounds} round{pluralize(metrics.rounds)}"
    mode = " in challenge mode" if metrics.challenge_mode_used else ""
    return (
        f"**Version**: {spec.version}, {spec.created_at:%Y-%m-%d}. Clarity "
        f"{metrics.final_clarity}% after {rounds}{mode}, with {metrics.questions_answered} of "
        f"{metrics.questions_asked} questions answered."
    )


def _format_ambiguities(spec: Specification) -> str:
    return formatting.format_bullets(
        f"**{escape_inline(each.area.capitalize())}** ({each.impact} impact): "
        f"{OPEN_POINT}: {escape_inline(each.description)}] {escape_inline(each.recommendation)}"
        for each in spec.known_ambiguities
    )
