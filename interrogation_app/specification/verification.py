"""Verifying a draft against the statements that it cites, and converting it to entries."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pydantic.alias_generators import to_camel

from core.nlp.language import is_english
from core.nlp.verification import (
    Citation,
    DraftItem,
    Issue,
    Source,
    Verification,
    VerificationPolicy,
    verify_draft,
)
from core.nlp.verification.verifier import MIN_COVERED_FRACTION
from core.nlp.words import extract_content_stems
from interrogation_app import text_utils
from interrogation_app.specification.draft import Draft, DraftEntity, DraftRequirement, DraftText
from interrogation_app.specification.entries import (
    Entry,
    format_title,
    iter_verbatim_entries,
    parse_criterion,
)
from interrogation_app.statements import Statement, select_accepted

# A statement that only these sections cite is not represented in the specification.
SUMMARY_SECTIONS = ("title", "stories", "entities")
MIN_STEM_COUNT = 3
_CLAUSE_BOUNDARY = re.compile(r"; | (?:and|but) ")


class DraftVerifier:
    """`statements` is keyed by the IDs that the draft cites."""

    def __init__(self, statements: Mapping[str, Statement], epic_title: str) -> None:
        self.statements = statements
        self.accepted = select_accepted(statements.values())
        entries = iter_verbatim_entries(self.accepted)
        self.required = [statement for entry in entries for statement in entry.statements]
        self.sources = {
            id: Source(id, s.text, get_context(s), is_current=s.status == "current")
            for id, s in statements.items()
        }
        self.policy = VerificationPolicy(
            labels=(epic_title,),
            use_nli=is_english(" ".join(s.text for s in self.accepted if s.kind != "option")),
            check_item=self._check_form,
        )

    def verify_items(self, items: Sequence[DraftItem]) -> Verification:
        return verify_draft(items, self.sources.values(), self.policy)

    def build_entries(
        self, draft: Draft, verification: Verification
    ) -> tuple[list[Entry], list[Issue]]:
        """Return the items that passed, then verbatim entries for failed and omitted statements."""
        results = {item.path: item for item in verification.items}

        def build_entry(section: str, path: str) -> Entry | None:
            if (item := results.get(path)) is None or item.has_failed:
                return None
            cited = {id: self.statements[id] for id, _ in item.citations}
            steps, needs_review = parse_criterion(item.text), item.status == "flagged"
            members = tuple(cited.values())
            return Entry(section, item.text, members, steps=steps, needs_review=needs_review)

        def build_children(name: str, path: str, count: int) -> tuple[Entry, ...]:
            children = (build_entry(name, f"{path}.{name}.{index}") for index in range(count))
            return tuple(filter(None, children))

        entries, failed_ids, citing_texts = [], set[str](), defaultdict[str, str](str)
        for section, path, item in _iter_parts(draft):
            entry = build_entry(section, path)
            if section not in SUMMARY_SECTIONS:
                for id, _ in results[path].citations:
                    citing_texts[self.statements[id].id] += f" {results[path].text}"
                    failed_ids.update([] if entry else [self.statements[id].id])
            if entry and isinstance(item, DraftRequirement):
                title = build_entry("title", f"{path}.title")
                entry = replace(
                    entry,
                    section="requirements",
                    title=format_title((title or entry).text),
                    priority=item.priority,
                    criteria=build_children("criteria", path, len(item.criteria)),
                    story_key="" if item.story is None else f"stories.{item.story}",
                    is_edge_case=section == "edge_cases",
                )
            elif entry and isinstance(item, DraftEntity):
                children = build_children("fields", path, len(item.fields))
                children += build_children("states", path, len(item.states))
                entry = replace(entry, children=children)
            elif entry and section == "stories":
                entry = replace(entry, story_key=path)
            entries += [entry] if entry else []
        omitted_ids = {s.id for s in self.required if not _is_covered(s, citing_texts[s.id])}
        issues = verification.issues + [
            Issue(f"statements.{s.id}", "omitted", f"No item covers this statement: {s.text}")
            for s in self.accepted
            if s.id in omitted_ids
        ]
        restored_ids = omitted_ids | failed_ids
        entries += iter_verbatim_entries(s for s in self.accepted if s.id in restored_ids)
        return entries, issues

    def _check_form(self, item: DraftItem) -> Iterator[Issue]:
        """Check what `verify_draft` cannot: the form of stories and criteria, and entity terms."""
        if item.path.startswith("stories.") and not text_utils.parse_story(item.text):
            yield Issue(item.path, "malformed", "Expected 'As a ..., I want ...[, so that ...]'.")
        if ".criteria." in item.path and not parse_criterion(item.text):
            yield Issue(item.path, "malformed", "Expected 'Given ..., when ..., then ...'.")
        if item.path.startswith("entities."):
            cited = filter(None, (self.sources.get(id) for id, _ in item.citations))
            known = extract_content_stems(" ".join(f"{s.context} {s.text}" for s in cited))
            if (stems := set(extract_content_stems(item.text))) and stems.isdisjoint(known):
                message = f"No cited source has this term: {item.text}"
                yield Issue(item.path, "unsupported_name", message)


def _is_covered(statement: Statement, citing_text: str) -> bool:
    """Whether `citing_text` shares stems with `statement`, and with each of its clauses.

    A citation alone covers only a text as short as "No.".
    """
    cited_stems = set(extract_content_stems(citing_text))
    parts = (statement.text, *_CLAUSE_BOUNDARY.split(statement.text))
    return bool(citing_text) and all(
        len(stems) < MIN_STEM_COUNT or len(stems & cited_stems) >= MIN_COVERED_FRACTION * len(stems)
        for stems in map(text_utils.extract_content_words, parts)
    )


def get_context(statement: Statement) -> str:
    """Return the rule that `statement` corrects, its question, or its list's introduction."""
    if statement.corrects:
        return f"How is this corrected? {statement.corrects.text}"
    return statement.question or (statement.line.lead_in if statement.line else "")


def extract_items(draft: Draft) -> Iterator[DraftItem]:
    """Yield every text of `draft`. A title, criterion, field or state cites as its parent does."""
    for section, path, part in _iter_parts(draft):
        citations = tuple(Citation(source.statement_id, source.quote) for source in part.sources)
        yield DraftItem(path, part.text, citations, is_heading=section in ("title", "entities"))
        if isinstance(part, DraftRequirement):
            if part.title:
                yield DraftItem(f"{path}.title", part.title, citations, is_heading=True)
            for index, steps in enumerate(part.criteria):
                given = f"Given {steps.given}, when" if steps.given else "When"
                text = f"{given} {steps.when}, then {steps.then.rstrip('.')}."
                yield DraftItem(f"{path}.criteria.{index}", text, citations)
        elif isinstance(part, DraftEntity):
            for name, labels in (("fields", part.fields), ("states", part.states)):
                for index, label in enumerate(labels):
                    yield DraftItem(f"{path}.{name}.{index}", label, citations, is_heading=True)


def _iter_parts(draft: Draft) -> Iterator[tuple[str, str, DraftText]]:
    """Yield (section, path, part) for each top-level part of `draft`."""
    for section, value in draft:
        if isinstance(value, list):
            for index, part in enumerate(value):
                yield section, f"{to_camel(section)}.{index}", part
        elif value:
            yield section, to_camel(section), value
