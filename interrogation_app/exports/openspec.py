"""OpenSpec: a change under `openspec/changes/` that passes strict validation and archives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from interrogation_app.exports import formatting
from interrogation_app.exports.formatting import escape_inline, format_section, join_blocks
from interrogation_app.specification.document import AcceptanceCriterion, Requirement, Specification

MIN_WHY_LENGTH, MAX_WHY_LENGTH = 50, 1000
WHY_PADDING = "The epic and its answers give no fuller reason for this change."
# The validator requires a scenario for every requirement.
UNTESTABLE_STEPS = (
    "\n**Not yet testable**\n\n- **WHEN** this requirement is to be tested\n"
    "- **THEN** a state, an action and a result must be agreed first"
)
# Strict validation rejects a longer requirement, but sets no limit on a scenario.
MAX_REQUIREMENT_LENGTH = 500
LONG_REQUIREMENT = "The system SHALL meet the full statement below."
RESERVED_NAMES = {"archive", "changes", "specs"}


@dataclass(frozen=True)
class Block:
    """A requirement as OpenSpec stores it, which identifies it by `header`."""

    title: str
    header: str
    body: str
    scenario_names: frozenset[str]

    def __str__(self) -> str:
        return join_blocks(self.header, self.body)


def render_files(spec: Specification, history: Sequence[Specification] = ()) -> dict[str, str]:
    """`history` holds the earlier versions that OpenSpec has archived, oldest first."""
    capability = formatting.build_slug([*history, spec][0])
    if capability in RESERVED_NAMES or not capability[0].isalpha():
        capability = f"change-{capability}"
    old_blocks = reduce(_build_blocks, history, dict[str, Block]())
    delta = _render_delta(old_blocks, _build_blocks(old_blocks, spec), spec.version)
    files = {
        "proposal.md": _render_proposal(spec, capability, is_new=not old_blocks),
        ".openspec.yaml": f"schema: spec-driven\ncreated: {spec.created_at:%Y-%m-%d}",
    }
    if delta:
        purpose = "" if old_blocks else format_section("## Purpose", _format_rationale(spec))
        title = f"# {formatting.format_title(spec)}"
        files[f"specs/{capability}/spec.md"] = join_blocks(title, purpose, delta)
    else:
        files[".openspec.yaml"] += "\nskip_specs: true"
    # OpenSpec refuses to archive two changes of one name on one day.
    change = f"{capability}-v{spec.version}" if history else capability
    return {f"openspec/changes/{change}/{path}": text + "\n" for path, text in files.items()}


def _count_utf16_units(text: str) -> int:
    """The validator is JavaScript, which counts an emoji as two characters."""
    return len(text.encode("utf-16-le")) // 2


def _format_rationale(spec: Specification) -> str:
    problem = spec.problem[:MAX_WHY_LENGTH]
    while _count_utf16_units(escape_inline(problem) + "…") > MAX_WHY_LENGTH:
        problem = problem[:-20]
    if problem != spec.problem:
        whole_words = problem.rpartition(" ")[0]
        problem = (whole_words if len(whole_words) > MIN_WHY_LENGTH else problem) + "…"
    why = escape_inline(problem)
    return why if len(why) >= MIN_WHY_LENGTH else join_blocks(why, WHY_PADDING)


def _render_proposal(spec: Specification, capability: str, is_new: bool) -> str:
    why, problem = _format_rationale(spec), escape_inline(spec.problem)
    requirements = formatting.format_bullets(
        f"**{r.id}**: {escape_inline(r.text)}" for r in spec.requirements
    )
    return join_blocks(
        f"# Change: {formatting.format_title(spec)}",
        formatting.format_stale_warning(spec),
        format_section("## Why", why),
        "## What Changes",
        "" if is_new else "After this change, the requirements are:",
        requirements or "None stated.",
        "## Capabilities",
        "### New Capabilities" if is_new else "### Modified Capabilities",
        f"- `{capability}`: {formatting.format_title(spec)}" if requirements else "None stated.",
        "## Impact",
        format_section("### Codebase Context", formatting.format_technology_stack(spec))
        or "None stated.",
        format_section("## Background", "" if problem in why else problem),
        format_section("## User Stories", formatting.format_stories(spec)),
        formatting.format_closing_sections(spec),
    )


def _render_delta(old: dict[str, Block], new: dict[str, Block], version: int) -> str:
    kept = {id for id in old if id in new and old[id].scenario_names <= new[id].scenario_names}
    pairs = [(old[id], block) for id, block in new.items() if id in kept]
    removal = f"**Reason**: Version {version} withdraws or replaces it.\n**Migration**: None."
    sections = {
        "ADDED": [str(block) for id, block in new.items() if id not in kept],
        "MODIFIED": [str(after) for before, after in pairs if before.body != after.body],
        "REMOVED": [f"{block.header}\n\n{removal}" for id, block in old.items() if id not in kept],
        "RENAMED": [
            f"- FROM: `{before.header}`\n- TO: `{after.header}`"
            for before, after in pairs
            if before.header != after.header
        ],
    }
    return join_blocks(
        *(format_section(f"## {name} Requirements", *blocks) for name, blocks in sections.items())
    )


def _build_blocks(previous: dict[str, Block], spec: Specification) -> dict[str, Block]:
    criteria = formatting.group_criteria(spec)
    return {
        r.id: _build_block(r, criteria[r.id], previous.get(r.id), spec.version)
        for r in spec.requirements
    }


def _build_block(
    requirement: Requirement,
    criteria: list[AcceptanceCriterion],
    previous: Block | None,
    version: int,
) -> Block:
    statement = formatting.format_obligation(requirement, "The system SHALL")
    statement += f" {formatting.format_attribution(requirement)}"
    scenarios = {}
    if _count_utf16_units(statement) > MAX_REQUIREMENT_LENGTH:
        scenarios["Full statement"] = f"- **WHEN** this requirement applies\n- **THEN** {statement}"
        statement = LONG_REQUIREMENT
    # The placeholder has the name of the first criterion, so that either can replace the other.
    scenarios[requirement.id.replace("REQ", "AC")] = UNTESTABLE_STEPS
    for criterion in criteria:
        steps = formatting.list_steps(criterion)
        scenarios[criterion.id] = formatting.format_bullets(
            f"**{k.upper()}** {text}" for k, text in steps
        )
    title = escape_inline(requirement.title.replace("`", ""))
    header = f"### Requirement: {title} ({requirement.id})"
    if previous and not previous.scenario_names <= scenarios.keys():
        # MODIFIED may not drop a scenario, and REMOVED and ADDED may not share a header.
        header = f"### Requirement: {title} ({requirement.id}, version {version})"
    elif previous and previous.title.casefold() == title.casefold():
        header = previous.header
    body = join_blocks(statement, *(f"#### Scenario: {k}\n{text}" for k, text in scenarios.items()))
    return Block(title, header, body, frozenset(scenarios))
