"""Composing a synthesis and its metadata, by a language model or else by the quotes engine."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from core.accounts import Caller
from core.llm import get_language_model
from core.schemas import JsonObject
from signals_app.services.citations import serialize_origin
from signals_app.services.rejections import NO_REJECTIONS, Rejections
from signals_app.synthesis import quotes_engine
from signals_app.synthesis.analysis import Analysis, analyze_constellation
from signals_app.synthesis.constellation import Constellation, Mode
from signals_app.synthesis.model_engine import ModelDraft, request_draft
from signals_app.synthesis.sections import Draft, Sections, append_complicating_ids, hash_wording


@dataclass(frozen=True)
class Composition:
    sections: Sections
    metadata: JsonObject
    # A local model that supports the text's language was unavailable.
    awaits_models: bool = False


def compose(
    *,
    caller: Caller,
    constellation: Constellation,
    mode: Mode,
    query: str = "",
    engine: str | None = None,
    rejections: Rejections = NO_REJECTIONS,
) -> Composition:
    """Compose a synthesis. This runs models, so call it outside any transaction."""
    query = query.strip()
    analysis = analyze_constellation(constellation, query, find_divergences=not rejections.digests)
    provenance: JsonObject = {}
    if analysis.fragments and engine != "quotes" and not rejections.blocks_model:
        model = get_language_model(caller, engine)
        outcome = request_draft(model, analysis, mode, query) if model else "not_configured"
        if model and isinstance(outcome, ModelDraft):
            provenance = {
                "engine": model.engine,
                "entailment_checked": outcome.verification.entailment_checked,
                # An issue's message would repeat the text that failed.
                "draft_issues": [
                    {"path": issue.path, "code": issue.code}
                    for issue in outcome.verification.issues
                ],
            }
            composition = _build_composition(outcome.draft, analysis, mode, provenance, outcome)
            if hash_wording(composition.sections) not in rejections.digests:
                return composition
            outcome = "rejected"
        provenance = {"fallback_reason": outcome} if model or engine else {}
    if analysis.fragments and rejections.digests:
        draft = quotes_engine.write_plain_draft(analysis, mode)
        provenance = {"fallback_reason": "rejected", "dissent_checked": False}
    else:
        draft = quotes_engine.write_draft(analysis, mode)
    return _build_composition(draft, analysis, mode, provenance)


def _build_composition(
    draft: Draft,
    analysis: Analysis,
    mode: Mode,
    provenance: JsonObject,
    model_draft: ModelDraft | None = None,
) -> Composition:
    fragments, inference = analysis.constellation.fragments, analysis.inference
    by_id, shown_ids = {f.id: f for f in fragments}, {f.id for f in draft.shown}
    unquoted_ids = [f.id for f in fragments if f.complicates and f.id not in shown_ids]
    sections = append_complicating_ids(draft.sections, unquoted_ids)

    def expand_ids(ids: list[str]) -> list[str]:
        return [chunk_id for id in ids for chunk_id in by_id[id].cited_ids]

    for entry in [*sections.get("registers", ()), *sections.get("conditions", ())]:
        entry["supporting_fragment_ids"] = expand_ids(entry["supporting_fragment_ids"])
    source_ids = [f.id for f in analysis.fragments if f.id in shown_ids] + unquoted_ids
    omitted_ids = by_id.keys() - source_ids
    basis = list(_iter_contradiction_basis(analysis, shown_ids, model_draft))
    registers = sections.get("registers") or quotes_engine.build_registers(draft.shown)[0]
    findings = model_draft.findings if model_draft else []
    metadata = {
        "engine": "quotes",
        "contradiction_detected": bool(basis),
        "contradiction_basis": basis,
        "registers_found": [register["name"] for register in registers],
        "sources": expand_ids(source_ids),
        "omitted_fragment_ids": expand_ids([id for id in by_id if id in omitted_ids]),
        "dissent_checked": len(fragments) < 2 or bool(model_draft) or inference.can_infer,
        "link_stats": analysis.constellation.link_stats(),
        "prompt_version": f"{mode}_v1" if fragments else quotes_engine.EMPTY_SIGNAL,
        "needs_review": bool(findings),
        "lint_findings": findings,
        "support": [asdict(s) | serialize_origin(by_id[s.fragment_id]) for s in draft.support],
        "grouped_by": "meaning" if fragments and inference.has_meaning else "wording",
    }
    awaits_models = bool(fragments) and inference.is_english and not inference.can_infer
    return Composition(sections, metadata | provenance, awaits_models)


def _iter_contradiction_basis(
    analysis: Analysis, shown_ids: set[str], model_draft: ModelDraft | None
) -> Iterator[JsonObject]:
    fragments = analysis.constellation.fragments
    marked = {
        ("link_type", "complicates"): [f.id for f in fragments if f.is_linked_as("complicates")],
        ("legibility_effect", "fragments"): [f.id for f in fragments if f.has_effect("fragments")],
    }
    for (field, rule), ids in marked.items():
        if ids:
            yield {"rule": rule, "fragment_ids": ids, "detail": f"A link has {field} {rule}."}
    differences: list[tuple[str, dict[str, str | None]]] = [
        (f"They differ on this: {item.text}", dict(item.citations))
        for item in (model_draft.differences if model_draft else ())
    ]
    reported = [set(quotations) for _, quotations in differences]
    differences += (
        ("Two fragments that express the signal conflict.", {f.id: f.content for f in pair})
        for pair in analysis.divergences
        if (pair_ids := {f.id for f in pair}) <= shown_ids and pair_ids not in reported
    )
    for detail, quotations in differences:
        yield {
            "rule": "divergent_registers",
            "fragment_ids": list(quotations),
            "detail": detail,
            "quotations": list(quotations.values()),
        }
