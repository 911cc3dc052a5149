"""Numbering entries and laying them out as the sections of a specification."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import groupby

from pydantic.alias_generators import to_camel
from rapidfuzz import fuzz

from interrogation_app import text_utils
from interrogation_app.interview import WEIGHTS
from interrogation_app.specification import document
from interrogation_app.specification.entries import Entry, build_source, get_priority
from interrogation_app.statements import Statement, select_accepted

TEXT_SECTIONS = ("title", "problem", "user_persona")
LIST_SECTIONS = ("success_metrics", "constraints", "out_of_scope", "risks", "assumptions")


def assemble_sections(
    entries: Sequence[Entry], numbers: dict[str, int], previous: Sequence[document.Requirement]
) -> dict[str, object]:
    """Return fields of a `Specification`. New requirement numbers are added to `numbers`."""
    distinct: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        first = distinct.get(key := (entry.section, entry.text), entry)
        statements = {statement.id: statement for statement in first.statements + entry.statements}
        distinct[key] = replace(first, statements=tuple(statements.values()))
    sections = defaultdict(list)
    for entry in distinct.values():
        sections[entry.section].append(entry)
    if not sections["requirements"]:
        # An epic that states only goals requires them.
        sections["requirements"] = [
            entry
            for entry in sections["problem"]
            if (line := entry.statements[0].line) and "goal" in line.roles
        ]
    sections["problem"] = sections["problem"] or sections["requirements"][:1]
    ids = assign_requirement_ids(sections["requirements"], numbers, previous)
    requirements = dict(zip(ids, sections["requirements"], strict=True))
    return {
        **{name: " ".join(entry.text for entry in sections[name]) for name in TEXT_SECTIONS},
        **{name: [_build_traced(entry) for entry in sections[name]] for name in LIST_SECTIONS},
        "summary_sources": {
            to_camel(name): [build_source(s) for entry in sections[name] for s in entry.statements]
            for name in TEXT_SECTIONS
        },
        "requirements": [_build_requirement(*item) for item in requirements.items()],
        "stories": list(_iter_stories(sections["stories"], requirements)),
        "entities": [_build_entity(entry) for entry in sections["entities"]],
        "edge_cases": [
            document.EdgeCase(requirement_id=id, **dict(_build_traced(entry)))
            for id, entry in requirements.items()
            if entry.is_edge_case
        ],
        "not_yet_testable": [
            document.Untestable(requirement_id=id, text=entry.text)
            for id, entry in requirements.items()
            if not entry.criteria
        ],
        "acceptance_criteria": [
            document.AcceptanceCriterion(
                id=id.replace("REQ", "AC") + f".{index + 1}" * bool(index),
                requirement_id=id,
                needs_review=criterion.needs_review,
                **asdict(criterion.steps),
            )
            for id, entry in requirements.items()
            for index, criterion in enumerate(entry.criteria)
            if criterion.steps
        ],
    }


def assign_requirement_ids(
    entries: Sequence[Entry], numbers: dict[str, int], previous: Sequence[document.Requirement]
) -> list[str]:
    """Give each entry the number of the most similar earlier requirement with the same origin.

    `numbers` maps a question's key or an epic line's ID, with "|N" appended if that is taken, to a
    number. A number is never reused for a requirement of another origin.
    """
    candidates, previous_texts = defaultdict(set), {}
    for key, number in numbers.items():
        candidates[key.partition("|")[0]].add(number)
    for requirement in previous:
        previous_texts[number := int(requirement.id.removeprefix("REQ-"))] = requirement.text
        candidates[requirement.text].add(number)
        for source in requirement.sources or [requirement.source]:
            candidates[source.statement_id or ""].add(number)
            candidates[source.answer_id or ""].add(number)
    candidates.pop("", None)
    pairs = [
        (-fuzz.token_sort_ratio(entry.text, previous_texts.get(number, "")), index, number)
        for index, entry in enumerate(entries)
        for number in set[int]().union(*(candidates[key] for key in _iter_origin_keys(entry)))
    ]
    assigned: dict[int, int] = {}
    taken = set()
    for _, index, number in sorted(pairs):
        if index not in assigned and number not in taken:
            assigned[index] = number
            taken.add(number)
    last_number = max([0, *numbers.values(), *previous_texts])
    for index, entry in enumerate(entries):
        if index not in assigned:
            assigned[index] = last_number = last_number + 1
        key, number = next(_iter_origin_keys(entry)), assigned[index]
        if numbers.setdefault(key, number) != number:
            numbers[f"{key}|{number}"] = number
    return [f"REQ-{assigned[index]:03}" for index in range(len(entries))]


def _iter_origin_keys(entry: Entry) -> Iterator[str]:
    """Yield the keys that `entry` may share with an earlier version, the most durable first."""
    corrected = (statement.corrects for statement in entry.statements if statement.corrects)
    for statement in (*entry.statements, *corrected):
        if statement.exchange:
            question = statement.exchange.question
            yield from (question.key, question.frame.root, question.frame.replaces)
        yield from (statement.source_id, statement.id)
    yield entry.text


def list_clarifications(statements: Sequence[Statement]) -> list[document.Clarification]:
    """Return each accepted answer's current statements verbatim, with its question.

    Sentences classified as chatter are included, so that a false positive loses nothing.
    """
    source_ids = {statement.source_id for statement in select_accepted(statements)}
    current = (s for s in statements if s.status == "current" and s.source_id in source_ids)
    answers = (list(group) for _, group in groupby(current, lambda s: s.source_id))
    return [
        document.Clarification(
            question=members[0].question,
            answer=" ".join(statement.text for statement in members),
            answer_id=answer.id,
            answered_by=answer.by,
            answered_at=answer.at,
        )
        for members in answers
        if (answer := members[0].exchange and members[0].exchange.answer)
    ]


def _build_traced(entry: Entry) -> document.Traced:
    sources = [build_source(statement) for statement in entry.statements]
    return document.Traced(
        text=entry.text, source=sources[0], sources=sources, needs_review=entry.needs_review
    )


def _build_requirement(id: str, entry: Entry) -> document.Requirement:
    priority, reason = get_priority(entry)
    return document.Requirement(
        id=id,
        title=entry.title,
        priority=priority,
        why_this_priority=reason,
        story=text_utils.parse_story(entry.text),
        **dict(_build_traced(entry)),
    )


def _build_entity(entry: Entry) -> document.Entity:
    traced = _build_traced(entry)
    fields, states = (
        [_build_traced(child) for child in entry.children if child.section == name]
        for name in ("fields", "states")
    )
    return document.Entity(
        name=entry.text, source=traced.source, sources=traced.sources, fields=fields, states=states
    )


def _iter_stories(
    stories: Sequence[Entry], requirements: dict[str, Entry]
) -> Iterator[document.UserStory]:
    """A requirement serves the story that it names, or else the first that shares its source."""
    keys = {s.id: story.story_key for story in reversed(stories) for s in story.statements}
    served_ids = defaultdict(list)
    for id, entry in requirements.items():
        served_ids[entry.story_key or keys.get(entry.statements[0].id)].append(id)
    parsed = [(entry, parts) for entry in stories if (parts := text_utils.parse_story(entry.text))]
    for number, (entry, parts) in enumerate(parsed, 1):
        ids = served_ids[entry.story_key]
        priorities = [get_priority(requirements[id]) for id in ids] or [get_priority(entry)]
        priority, reason = max(priorities, key=lambda pair: WEIGHTS[pair[0]])
        yield document.UserStory(
            id=f"US-{number}",
            priority=priority,
            why_this_priority=reason,
            requirement_ids=ids,
            **dict(parts),
            **dict(_build_traced(entry)),
        )
