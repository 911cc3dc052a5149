"""Selecting the prompt by mode and contradiction, and serializing its data."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from core.llm import LanguageModel, Prompt, format_data_block
from core.schemas import JsonObject
from signals_app.synthesis.analysis import Analysis
from signals_app.synthesis.constellation import Fragment, Mode
from signals_app.synthesis.prompts.responses import PositionReply, ScoreReply

MAX_REGISTER_COUNT = 8
MAX_DIFFERENCE_COUNT = 6
MAX_CITATION_COUNT = 30


def load_instructions(analysis: Analysis, mode: Mode) -> str:
    case = "contradiction" if analysis.is_contradictory else "undetected"
    names = ("common_v1.md", f"{mode}_v1.md", f"{mode}_v1.{case}.md")
    return "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in names)


def fit_fragments_to_context(
    model: LanguageModel, analysis: Analysis, mode: Mode, query: str
) -> list[Fragment]:
    """Return every dissenting passage, and as many others as fit: at least one."""
    candidates = sorted(analysis.fragments, key=lambda f: not analysis.is_dissenting(f))
    dissenting_count = sum(map(analysis.is_dissenting, candidates))
    selected = model.fit(
        lambda subset: build_prompt(analysis, mode, query, subset), candidates, dissenting_count
    )
    if len(selected) == dissenting_count < len(candidates):
        # One side alone would mislead. If this exceeds the context, the prompt is refused.
        selected.append(min(candidates[dissenting_count:], key=lambda f: len(f.content)))
    return selected


def build_prompt(
    analysis: Analysis, mode: Mode, query: str, fragments: Sequence[Fragment]
) -> Prompt[Any]:
    ids = [fragment.id for fragment in fragments]
    return Prompt(
        purpose=mode,
        role="generation",
        system=load_instructions(analysis, mode),
        user=_format_user_message(analysis, fragments, query),
        schema=ScoreReply if mode == "ask_score" else PositionReply,
        topic=f"signal:{analysis.constellation.signal_id}",
        choices=dict.fromkeys(("fragment_id", "supporting_fragment_ids", "source_id"), ids),
        counts={
            "differences": (0, min(len(ids) - 1, MAX_DIFFERENCE_COUNT)),
            "registers": (1, min(len(ids), MAX_REGISTER_COUNT)),
            "conditions": (0, min(len(ids), MAX_REGISTER_COUNT)),
            "supporting_fragment_ids": (1, min(len(ids), MAX_CITATION_COUNT)),
        },
    )


def _format_user_message(analysis: Analysis, fragments: Sequence[Fragment], query: str) -> str:
    constellation = analysis.constellation
    signal = {name: getattr(constellation, name) for name in ("label", "subject", "definition")}
    parts = [
        format_data_block("signal", signal),
        format_data_block("fragments", [_serialize_fragment(f, analysis) for f in fragments]),
    ]
    return "\n\n".join([*parts, format_data_block("query", query)] if query else parts)


def _serialize_fragment(fragment: Fragment, analysis: Analysis) -> JsonObject:
    field_names = ("id", "content", "contributor_name", "contributor_relation", "kind")
    entry = {name: getattr(fragment, name) for name in field_names} | {
        "year_it_happened": fragment.when,
        "interviewer_asked": fragment.question,
        "links": [asdict(link) for link in fragment.links],
        "complicates": fragment.complicates,
    }
    others = [f.id for pair in analysis.divergences if fragment in pair for f in pair]
    entry["may_differ_from"] = [id for id in others if id != fragment.id] or None
    return {name: value for name, value in entry.items() if value not in ("", None)}
