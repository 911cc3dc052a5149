"""The engine in which a language model drafts, and passages replace what fails verification."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from core.llm import Failure, LanguageModel
from core.llm.drafting import request_verified_draft
from core.nlp.quotations import mask_quotations
from core.nlp.verification import Verification, VerifiedItem
from core.nlp.words import extract_content_stems
from core.schemas import JsonObject
from signals_app.lint import Evidence, Finding, lint
from signals_app.synthesis.analysis import Analysis
from signals_app.synthesis.attribution import (
    format_account,
    format_accounts,
    format_contributors,
    format_sentence,
)
from signals_app.synthesis.constellation import Fragment, Mode
from signals_app.synthesis.prompts import matrix
from signals_app.synthesis.quotes_engine import build_registers, build_support
from signals_app.synthesis.sections import (
    Draft,
    Support,
    get_cited_ids,
    index_sources,
    iter_text_fields,
    replace_texts,
)
from signals_app.synthesis.verification import extract_items, verify_items

REMOVED_ITEM_NOTICE = "What stood here was not supported by the recollections."
# A shorter quotation does not represent a complicating fragment, unless it is all of it.
MIN_QUOTATION_LENGTH = 12


@dataclass(frozen=True)
class ModelDraft:
    draft: Draft
    verification: Verification
    # Each has its matter as `text`, and one citation for each side.
    differences: list[VerifiedItem]
    findings: list[JsonObject]


def request_draft(
    model: LanguageModel, analysis: Analysis, mode: Mode, query: str
) -> ModelDraft | str:
    """Return the verified draft, or the fallback reason."""
    fragments = matrix.fit_fragments_to_context(model, analysis, mode, query)
    outcome = request_verified_draft(
        model,
        replace(
            matrix.build_prompt(analysis, mode, query, fragments),
            worth_keeping=lambda reply: not find_omitted_complications(reply.to_draft(fragments)),
        ),
        lambda response: extract_items(response, fragments),
        lambda _, items: verify_items(items, fragments, analysis, mode),
    )
    if isinstance(outcome, Failure):
        return outcome.reason
    response, verification = outcome
    accepted = [item for item in verification.items if not item.has_failed]
    draft = _apply_verification(response.to_draft(fragments), verification)
    if not accepted or draft.sections.get("registers") == []:
        return "ungrounded"
    findings = list(_iter_findings(draft, accepted, analysis, mode))
    differences = [item for item in accepted if item.path.startswith("differences.")]
    _append_dissent(draft, differences)
    return ModelDraft(draft, verification, differences, findings)


def _apply_verification(original: Draft, verification: Verification) -> Draft:
    """Apply repairs, replace failed fields, and drop failed conditions and unsourced registers."""
    fragments = {fragment.id: fragment for fragment in original.shown}
    items = {item.path: item for item in verification.items}
    texts, cited = {}, {}
    for path, _ in iter_text_fields(original.sections):
        item = items[path]
        # In order of last occurrence, which is the order of `supporting_fragment_ids`.
        ids = list(dict.fromkeys(id for id, _ in reversed(item.citations)))[::-1]
        if get_cited_ids(original.sections, path) is None:
            # The field was checked against every fragment, but rests on its `support`.
            ids = [s.fragment_id for s in original.support if s.field == path]
        cited[path] = group = [fragments[id] for id in ids if id in fragments]
        texts[path] = _format_replacement(path, group) if item.has_failed else item.text
    sections = replace_texts(original.sections, texts)
    # Dropping an entry renumbers the rest, so this maps each new path to its original.
    paths = {path: path for path in texts if get_cited_ids(sections, path) is None}
    names = {}
    for section, key in (("registers", "description"), ("conditions", "condition")):
        if section not in sections:
            continue
        entries, sections[section] = sections[section], []
        for index, entry in enumerate(entries):
            if not cited[path := f"{section}.{index}.{key}"]:
                continue
            if section == "registers":
                names[original.sections[section][index]["name"]] = entry["name"]
            elif items[path].has_failed or entry["register_name"] not in names:
                continue
            else:
                entry["register_name"] = names[entry["register_name"]]
            paths[f"{section}.{len(sections[section])}.{key}"] = path
            sections[section].append(
                entry | {"supporting_fragment_ids": [fragment.id for fragment in cited[path]]}
            )
    support = []
    for new_path, path in paths.items():
        if items[path].has_failed:
            support += build_support(new_path, cited[path])
        else:
            support += (
                Support(new_path, id, quote) for id, quote in items[path].citations if quote
            )
    return Draft(sections, support, original.shown)


def _format_replacement(path: str, fragments: list[Fragment]) -> str:
    if path.endswith(".name") and fragments:
        return f"From {format_contributors(fragments)}"
    return format_accounts(fragments) or REMOVED_ITEM_NOTICE


def _append_dissent(draft: Draft, differences: list[VerifiedItem]) -> None:
    """Add omitted complicating passages and each difference to `draft`, attributed by code."""
    sections, omitted = draft.sections, find_omitted_complications(draft)
    field = "non_resolution_clause" if "registers" in sections else "hypothesis_framing"
    if "registers" in sections:
        registers, support = build_registers(omitted, len(sections["registers"]))
        sections["registers"] += registers
        draft.support.extend(support)
    elif omitted:
        sections[field] += f" {format_accounts(omitted)}"
        draft.support.extend(build_support(field, omitted))
    fragments = {fragment.id: fragment for fragment in draft.shown}
    for difference in differences:
        sections[field] += " " + format_sentence(f"Two accounts differ on this: {difference.text}")
        for id, quote in difference.citations:
            sections[field] += f" {format_account(fragments[id], quote or '')}"
            draft.support.append(Support(field, id, quote or ""))


def find_omitted_complications(draft: Draft) -> list[Fragment]:
    """Return the complicating fragments that no field (of a register, if any) quotes by name."""
    omitted = {fragment.id: fragment for fragment in draft.shown if fragment.complicates}
    index = index_sources(draft.shown)
    for field, text in iter_text_fields(draft.sections):
        cited_ids = get_cited_ids(draft.sections, field)
        if not omitted or ("registers" in draft.sections and cited_ids is None):
            continue
        quotations = list(index.iter_quotations(text, cited_ids))
        stems = set(extract_content_stems(mask_quotations(text, quotations)))
        for quotation in quotations:
            for fragment in (omitted[id] for id in omitted.keys() & quotation.source_ids):
                names = extract_content_stems(" ".join(fragment.contributor))
                min_length = min(MIN_QUOTATION_LENGTH, len(fragment.content.strip()))
                if len(quotation.text) >= min_length and (not names or stems.intersection(names)):
                    del omitted[fragment.id]
    return list(omitted.values())


def _iter_findings(
    draft: Draft, accepted: list[VerifiedItem], analysis: Analysis, mode: Mode
) -> Iterator[JsonObject]:
    """Yield the lint findings and unconfirmed sentences of each field that the model wrote."""
    names = {analysis.constellation.label, analysis.constellation.subject}
    names |= {text for f in draft.shown for text in (f.contributor_name, f.contributor_relation)}
    evidence = Evidence([*(fragment.content for fragment in draft.shown), *sorted(names)])
    flagged_texts = {item.text: dict.fromkeys(item.flagged_texts) for item in accepted}
    for field, text in iter_text_fields(draft.sections):
        if text in flagged_texts:
            # A name such as "Rich" is not praise.
            findings = [each for each in lint(text, evidence, mode) if each.text not in names]
            findings += (
                Finding("unsupported", start, start + len(flagged), flagged)
                for flagged in flagged_texts[text]
                if (start := text.find(flagged)) >= 0
            )
            yield from ({"field": field} | asdict(finding) for finding in findings)
