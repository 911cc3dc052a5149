"""What the Markdown exports share. Users' text reaches a page only through `escape_inline`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from textwrap import shorten
from typing import cast

from django.utils.text import slugify

from core.schemas import JsonObject
from interrogation_app.codebase.technologies import TEST_ROLE, UI_ROLE
from interrogation_app.epics.document import OPEN_POINT
from interrogation_app.specification.document import (
    AcceptanceCriterion,
    Entity,
    Requirement,
    Specification,
    Traced,
    UserStory,
)

MAX_SLUG_LENGTH = 40
REVIEW_NOTE = "needs review"

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# A harmless code span, which is kept as it is, or else a character that could be mark-up.
_MARKUP = re.compile(
    r"((?<!\S)`[^`<\\|]+`(?!`))|[\\`*\[\]<]|&(?=#?\w+;)|~(?=~)|(?<![^\W_])_|_(?![^\W_])"
)
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
_KEYWORD = re.compile(r"\b(?:must|shall)(?: not)?\b", re.I)
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>+=|-]))")


def escape_inline(text: str) -> str:
    """Return one line of Markdown that renders as `text`."""
    line = " ".join(_CONTROL.sub(" ", text).split())
    line = _MARKUP.sub(lambda match: match[1] or _ENTITIES.get(match[0], f"\\{match[0]}"), line)
    return _BLOCK_START.sub(r"\1\\", line)


def format_title(spec: Specification) -> str:
    return escape_inline(spec.title) or "Untitled"


def format_stale_warning(spec: Specification) -> str:
    return "**Out of date**: The session has changed since this was written." * spec.out_of_date


def build_slug(spec: Specification) -> str:
    words = slugify(re.sub(r"[_./]", " ", spec.title))
    if len(words) > MAX_SLUG_LENGTH:
        words = words[: MAX_SLUG_LENGTH + 1].rsplit("-", 1)[0]
    return words or "specification"


def join_blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def format_section(heading: str, *blocks: str) -> str:
    """Return `heading` and `blocks`, or an empty string if all blocks are empty."""
    return join_blocks(heading, *blocks) if any(blocks) else ""


def format_bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def format_numbered_list(items: Iterable[str]) -> str:
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))


def format_attribution(item: Traced | Entity) -> str:
    labels = dict.fromkeys(
        f"epic, line {source.line}"
        if source.type == "epic"
        else f"answer by {escape_inline(re.sub(r'[()]', '', source.answered_by or ''))}"
        for source in item.sources or [item.source]
    )
    notes = [REVIEW_NOTE] if isinstance(item, Traced) and item.needs_review else []
    return f"*(Source: {'; '.join([*labels, *notes])})*"


def format_obligation(requirement: Requirement, prefix: str) -> str:
    """Return the text with an upper-case MUST or SHALL: its own, or else the one in `prefix`."""
    text = requirement.text
    # A keyword before a colon or a question mark belongs to the topic or the question.
    if (match := _KEYWORD.search(text)) and not re.search(r"[:?] ", text[match.end() :]):
        return escape_inline(_KEYWORD.sub(lambda keyword: keyword[0].upper(), text))
    return f"{prefix} satisfy this statement: {escape_inline(text)}"


def format_traced_items(items: Iterable[Traced]) -> str:
    return format_bullets(f"{escape_inline(i.text)} {format_attribution(i)}" for i in items)


def group_criteria(spec: Specification) -> dict[str, list[AcceptanceCriterion]]:
    grouped = defaultdict(list)
    for criterion in spec.acceptance_criteria:
        grouped[criterion.requirement_id].append(criterion)
    return grouped


def list_steps(criterion: AcceptanceCriterion) -> list[tuple[str, str]]:
    """Return the keyword and the escaped text of each clause that `criterion` has."""
    then = criterion.then + f" ({REVIEW_NOTE})" * criterion.needs_review
    steps = {"Given": criterion.given, "When": criterion.when, "Then": then}
    return [(key, escape_inline(text)) for key, text in steps.items() if text or key != "Given"]


def format_criterion(criterion: AcceptanceCriterion) -> str:
    return ", ".join(f"**{keyword}** {text}" for keyword, text in list_steps(criterion))


def format_story(story: UserStory) -> str:
    # Earlier releases stored only the parts.
    article = "an" if story.role.lower().startswith(tuple("aeio")) else "a"
    reason = f", so that {story.benefit.rstrip('.')}" if story.benefit else ""
    return escape_inline(story.text or f"As {article} {story.role}, I want {story.want}{reason}.")


def format_story_title(story: UserStory | None) -> str:
    title = story.want.removeprefix("to ") if story else "General requirements"
    return escape_inline(shorten(title[:1].upper() + title[1:], 80, placeholder="…"))


def group_by_story(spec: Specification) -> list[tuple[UserStory | None, list[Requirement]]]:
    """Return each story with its requirements, and then the requirements that serve none."""
    # The first release stored a story in its requirement.
    stories = spec.stories or [
        UserStory.model_validate(dict(r) | dict(r.story) | {"text": "", "requirement_ids": [r.id]})
        for r in spec.requirements
        if r.story
    ]
    by_id = {requirement.id: requirement for requirement in spec.requirements}
    served_ids = {id for story in stories for id in story.requirement_ids}
    groups = [(story, [by_id[id] for id in story.requirement_ids]) for story in stories]
    remaining = [requirement for id, requirement in by_id.items() if id not in served_ids]
    return [*groups, (None, remaining)] if remaining else [*groups]


def format_entities(spec: Specification) -> str:
    return format_bullets(
        f"**{escape_inline(entity.name)}** {format_attribution(entity)}"
        + "".join(
            f"\n  - {label}: {', '.join(escape_inline(item.text) for item in items)}"
            for label, items in (("Fields", entity.fields), ("States", entity.states))
            if items
        )
        for entity in spec.entities
    )


def format_untestable(spec: Specification, prefix: str = "REQ") -> str:
    return format_bullets(
        f"**{each.requirement_id.replace('REQ', prefix)}**: {escape_inline(each.text)}"
        for each in spec.not_yet_testable
    )


def format_clarifications(spec: Specification) -> str:
    return format_bullets(
        f"Q: {escape_inline(c.question)} → A: {escape_inline(c.answer)}"
        for c in spec.clarifications
    )


def format_open_points(spec: Specification) -> str:
    return format_bullets(
        f"{OPEN_POINT}: {escape_inline(each.description)}]" for each in spec.known_ambiguities
    )


def format_scope_sections(spec: Specification) -> str:
    """Return the sections that no other tool's template has."""
    return join_blocks(
        format_section("## Constraints", format_traced_items(spec.constraints)),
        format_section("## Out of Scope", format_traced_items(spec.out_of_scope)),
        format_section("## Risks", format_traced_items(spec.risks)),
    )


def format_technology_stack(spec: Specification) -> str:
    technologies = cast(list[JsonObject], (spec.codebase_context or {}).get("technologies", []))
    return format_bullets(
        escape_inline(f"{entry['name']} ({entry['role']}): {entry['file']}, line {entry['line']}")
        for entry in technologies
        if not entry.get("dev") or entry["role"] in {TEST_ROLE, UI_ROLE}
    )


def format_stories(spec: Specification) -> str:
    return format_bullets(
        f"**{each.id}** ({each.priority}): {format_story(each)} {format_attribution(each)}"
        f"\n  - Requirements served: {', '.join(each.requirement_ids)}"
        for each in spec.stories
    )


def format_detail_sections(spec: Specification) -> str:
    return join_blocks(
        format_section("## Not Yet Testable", format_untestable(spec)),
        format_section("## Key Entities", format_entities(spec)),
        format_section("## Edge Cases", format_traced_items(spec.edge_cases)),
        format_section("## Success Metrics", format_traced_items(spec.success_metrics)),
        format_scope_sections(spec),
        format_section("## Assumptions", format_traced_items(spec.assumptions)),
    )


def format_closing_sections(spec: Specification) -> str:
    return join_blocks(
        format_section("## Users", escape_inline(spec.user_persona)),
        format_detail_sections(spec),
        format_section("## Open Questions", format_open_points(spec)),
        format_section("## Clarifications", format_clarifications(spec)),
    )
