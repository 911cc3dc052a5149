"""The page layout of a synthesis, with linked quotations and marked findings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from core.nlp.quotations import Quotation, normalize_quotation
from core.nlp.sentences import split_sentences
from signals_app.synthesis.constellation import Fragment
from signals_app.synthesis.sections import Sections, get_cited_ids, index_sources, iter_text_fields
from signals_app.synthesis.similarity import extract_features

TENSION = "interior_tension"
# In characters. A reader's page collapses a longer block quotation.
MAX_EXPANDED_LENGTH = 600
# What may follow a quotation that ends its sentence, and so can stand on lines of its own.
SENTENCE_END = re.compile(r"(?: …)?\.?(?=\s*$|\s+[^a-z\s])")

# Where a fragment is shown, given the words that were quoted from it, if any.
UrlBuilder = Callable[[Fragment, str], str]


@dataclass(frozen=True)
class Run:
    text: str
    # The lint's categories for these words, or "".
    faults: str
    # Where the fragment that they are quoted from is shown, or "".
    address: str
    is_highlighted: bool


@dataclass(frozen=True)
class Block:
    runs: list[Run]
    is_quotation: bool
    # The fragments that it quotes, each once.
    quoted: list[Fragment]
    is_collapsed: bool

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


@dataclass(frozen=True)
class Citation:
    fragment: Fragment
    address: str


@dataclass(frozen=True)
class Text:
    """One field of a synthesis."""

    blocks: list[Block]
    # The fragments that it rests on without quoting them.
    also_from: list[Citation]

    @property
    def has_quotation(self) -> bool:
        return any(block.quoted for block in self.blocks)


def build_layout(
    sections: Sections,
    fragments: Sequence[Fragment],
    address: UrlBuilder,
    support: Sequence[dict[str, Any]] = (),
    findings: Sequence[dict[str, Any]] = (),
    topic: str = "",
) -> dict[str, Any]:
    """The sections with a `Text` for each field, and each condition under its register.

    Only `fragments` are ever addressed, whatever ids the sections cite. With a `topic`, each
    long quotation is collapsed, and its sentence most relevant to `topic` is highlighted.
    """
    by_id = {fragment.id: fragment for fragment in fragments}
    origins_by_field = _resolve_quotations(sections, fragments, support)
    texts = {}
    for field, text in iter_text_fields(sections):
        cited_ids = get_cited_ids(sections, field)
        unquoted = [
            by_id[id]
            for id in dict.fromkeys(
                _list_supporting_ids(support, field) if cited_ids is None else cited_ids
            )
            if id in by_id and by_id[id] not in origins_by_field[field].values()
        ]
        field_findings = [finding for finding in findings if finding["field"] == field]
        texts[field] = Text(
            _split_blocks(text, origins_by_field[field], address, field_findings, topic),
            [Citation(fragment, address(fragment, "")) for fragment in unquoted],
        )
    tension = {name: texts[f"{TENSION}.{name}"] for name in sections.get(TENSION, ())}
    return {**texts, TENSION: tension, "registers": _build_registers(sections, texts)}


def _resolve_quotations(
    sections: Sections, fragments: Sequence[Fragment], support: Sequence[dict[str, Any]] = ()
) -> dict[str, dict[Quotation, Fragment]]:
    """For each field, the fragment that each of its true quotations comes from."""
    sources, by_id = index_sources(fragments), {fragment.id: fragment for fragment in fragments}
    origins_by_field: dict[str, dict[Quotation, Fragment]] = {}
    for field, text in iter_text_fields(sections):
        origins = origins_by_field[field] = {}
        supporting, position, last = _list_supporting_ids(support, field), 0, ""
        used: set[tuple[str, str]] = set()
        for quotation in sources.iter_quotations(text, get_cited_ids(sections, field)):
            lead_in = f" {normalize_quotation(text[position : quotation.start])} "
            # Of two people who said the same words, it is the one just named, and each in turn.
            ranks = {
                id: (
                    _is_named(by_id[id], lead_in),
                    (id, quotation.text) not in used,
                    id == last,
                    id in supporting,
                    -len(by_id[id].content),
                )
                for id in quotation.source_ids
            }
            if ranks:
                last = max(ranks, key=ranks.__getitem__)
                origins[quotation] = by_id[last]
                used.add((last, quotation.text))
            position = quotation.end
    return origins_by_field


def _list_supporting_ids(support: Sequence[dict[str, Any]], field: str) -> list[str]:
    return [item["fragment_id"] for item in support if item["field"] == field]


def _is_named(fragment: Fragment, lead_in: str) -> tuple[bool, bool]:
    name = normalize_quotation(fragment.contributor_name or fragment.contributor_relation)
    # In a transcript, one narrator says "Yes" to many questions.
    return bool(name) and f" {name} " in lead_in, bool(fragment.prompt) and (
        normalize_quotation(fragment.question) in lead_in
    )


def _build_registers(sections: Sections, texts: dict[str, Text]) -> list[dict[str, Any]]:
    return [
        {
            "name": texts[f"registers.{index}.name"],
            "description": texts[f"registers.{index}.description"],
            "conditions": [
                texts[f"conditions.{position}.condition"]
                for position, condition in enumerate(sections["conditions"])
                if condition["register_name"] == register["name"]
            ],
        }
        for index, register in enumerate(sections.get("registers", []))
    ]


def _split_blocks(
    text: str,
    origins: dict[Quotation, Fragment],
    address: UrlBuilder,
    findings: list[dict[str, Any]],
    topic: str,
) -> list[Block]:
    links = {
        quotation: address(fragment, quotation.text) for quotation, fragment in origins.items()
    }
    block_ends = {
        quotation.start: ending.end()
        for quotation in links
        if text.endswith(": ", 0, quotation.start)
        and (ending := SENTENCE_END.match(text, quotation.end))
    }
    highlights = {
        q.start: _find_relevant_span(text, q, topic)
        for q in links
        if topic and q.start in block_ends and len(q.text) > MAX_EXPANDED_LENGTH
    }
    edges = sorted({0, len(text), *block_ends, *block_ends.values()})
    return [
        Block(
            _split_runs(text, start, end, links, findings, highlights.get(start, range(0))),
            is_quotation=start in block_ends,
            quoted=list(dict.fromkeys(f for q, f in origins.items() if start <= q.start < end)),
            is_collapsed=start in highlights,
        )
        for start, end in pairwise(edges)
        if text[start:end].strip()
    ]


def _find_relevant_span(text: str, quotation: Quotation, topic: str) -> range:
    """Return the offsets of the sentence that has most terms of `topic`: empty if none has any."""
    terms, offset = extract_features(topic), quotation.start + 1
    scores = {
        range(offset + start, offset + end): len(terms & extract_features(sentence))
        for start, end, sentence in split_sentences(text[offset : quotation.end - 1])
    }
    return max([range(0), *scores], key=lambda span: scores.get(span, 0))


def _split_runs(
    text: str,
    start: int,
    end: int,
    links: dict[Quotation, str],
    findings: list[dict[str, Any]],
    highlight: range,
) -> list[Run]:
    """Cut wherever a quotation or a finding begins or ends, since they may overlap."""
    spans = [(q.start, q.end) for q in links] + [(f["start"], f["end"]) for f in findings]
    spans.append((highlight.start, highlight.stop))
    boundaries = {start, end} | {
        offset for span in spans for offset in span if start < offset < end
    }
    return [
        Run(
            text[left:right],
            ", ".join(f["category"] for f in findings if f["start"] <= left < f["end"]),
            next((links[q] for q in links if q.start <= left < q.end), ""),
            left in highlight,
        )
        for left, right in pairwise(sorted(boundaries))
    ]
