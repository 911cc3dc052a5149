"""The engine that needs no language model: whole passages inside fixed connecting sentences."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files

from signals_app.synthesis.analysis import Analysis, FragmentPair
from signals_app.synthesis.attribution import (
    format_accounts,
    format_contributor,
    format_contributors,
    format_sentence,
    strip_quotation_marks,
)
from signals_app.synthesis.constellation import Constellation, Fragment, Mode
from signals_app.synthesis.sections import Draft, Sections, Support

EMPTY_SIGNAL = "empty_signal_v1"
MAX_DESCRIBED_PAIRS = 3
# In a longer passage, a condition may belong to another part of the story.
MAX_CONDITION_SOURCE_LENGTH = 280
CONDITION = re.compile(
    r"(?:^|(?<=[.!?] ))"
    # A sentence that is only a time phrase, or a sentence's opening phrase of company.
    r"((?:Before|After|During)(?! (?:all|that|this|then|it)\b)(?: [a-z]+){1,3}(?=\.)"
    r"|With (?:the )?(?:kids|children|strangers|friends|family)(?=,| s?he\b))"
)
NO_DIFFERENCE_NOTICE = "No difference was marked or found, which does not mean that they agree."
BOUNDARY_CLAUSE = (
    "No conclusion is drawn here. The words belong to those who said them, and only their order "
    "is new. If it does not fit the person you knew, you may set it aside."
)


def write_draft(analysis: Analysis, mode: Mode) -> Draft:
    if not analysis.fragments:
        return Draft(build_empty_sections(analysis.constellation, mode), [], [])
    return _write_score(analysis) if mode == "ask_score" else _write_position(analysis)


def write_plain_draft(analysis: Analysis, mode: Mode) -> Draft:
    """List the passages with no pairing, condition or comment, for use after a rejection."""
    opening = "The recollections are listed here without comment."
    if mode == "ask_score":
        registers, support = build_registers(analysis.fragments)
        sections = {"signal_description": opening, "registers": registers, "conditions": []}
        return Draft(sections | {"non_resolution_clause": ""}, support, analysis.fragments)
    return _build_position_draft(analysis, opening, None, "")


def build_empty_sections(constellation: Constellation, mode: Mode) -> Sections:
    path = files("signals_app.synthesis").joinpath(f"prompts/{EMPTY_SIGNAL}.toml")
    templates = tomllib.loads(path.read_text("utf-8"))
    sections: Sections = templates[mode] | {"invitation": templates["invitation"]}
    heading = strip_quotation_marks(constellation.label).rstrip(".")
    return {k: v.format(heading=heading) if isinstance(v, str) else v for k, v in sections.items()}


def build_registers(
    fragments: Iterable[Fragment], start_index: int = 0
) -> tuple[list[Sections], list[Support]]:
    """Group by contributor, with complicating passages apart. Return the registers and support."""
    groups = defaultdict(list)
    for fragment in fragments:
        groups[_format_register_name(fragment)].append(fragment)
    registers, support = [], []
    for index, (name, group) in enumerate(groups.items(), start_index):
        description, ids = format_accounts(group), [fragment.id for fragment in group]
        registers.append({"name": name, "description": description, "supporting_fragment_ids": ids})
        support += build_support(f"registers.{index}.description", group)
    return registers, support


def build_support(field: str, fragments: Iterable[Fragment]) -> list[Support]:
    return [Support(field, fragment.id, fragment.content.strip()) for fragment in fragments]


def _format_register_name(fragment: Fragment) -> str:
    prefix = "A different view, from" if fragment.complicates else "From"
    return f"{prefix} {format_contributor(fragment)}"


def _write_score(analysis: Analysis) -> Draft:
    registers, support = build_registers(analysis.fragments)
    conditions: list[Sections] = []
    for fragment in analysis.fragments:
        if len(fragment.content) <= MAX_CONDITION_SOURCE_LENGTH and not fragment.prompt:
            for phrase in CONDITION.findall(fragment.content)[:1]:
                support.append(
                    Support(f"conditions.{len(conditions)}.condition", fragment.id, phrase)
                )
                conditions.append(
                    {
                        "register_name": _format_register_name(fragment),
                        "condition": f"“{phrase}”",
                        "supporting_fragment_ids": [fragment.id],
                    }
                )
    pairs = analysis.opposed_pairs[:MAX_DESCRIBED_PAIRS]
    differences = " ".join(dict.fromkeys(map(_describe_pair, pairs)))
    sections = {
        "signal_description": _write_opening(analysis),
        "registers": registers,
        "conditions": conditions,
        "non_resolution_clause": f"{differences or _describe_unpaired(analysis)} "
        "Every account is left as it was told, and nothing here chooses between them.",
    }
    return Draft(sections, support, analysis.fragments)


def _write_position(analysis: Analysis) -> Draft:
    pair = next(iter(analysis.opposed_pairs), None)
    comparison = (
        f"{_describe_pair(pair)} Both follow in full, for you to compare."
        if pair
        else f"{_describe_unpaired(analysis)} No two accounts are set against each other."
    )
    opening = f"{_write_opening(analysis)} {comparison}"
    return _build_position_draft(analysis, opening, pair, BOUNDARY_CLAUSE)


def _build_position_draft(
    analysis: Analysis, opening: str, pair: FragmentPair | None, boundary_clause: str
) -> Draft:
    """Put `pair` in `interior_tension`, and every other passage in `functional_consequence`."""
    groups = {
        "interior_tension.cost": pair[:1] if pair else (),
        "interior_tension.protects": pair[1:] if pair else (),
        "functional_consequence": [f for f in analysis.fragments if f not in (pair or ())],
    }
    cost, protects, others = map(format_accounts, groups.values())
    sections = {
        "hypothesis_framing": opening,
        "interior_tension": {"cost": cost, "protects": protects},
        "functional_consequence": others,
        "boundary_clause": boundary_clause,
    }
    if boundary_clause:
        sections["interior_tension"] = {
            "cost": cost or "Nothing is concluded about a cost.",
            "protects": protects or "Nothing is concluded about what was protected.",
        }
        sections["functional_consequence"] = others or "No other account has been shared."
    support = [each for field, group in groups.items() for each in build_support(field, group)]
    return Draft(sections, support, analysis.fragments)


def _write_opening(analysis: Analysis) -> str:
    constellation = analysis.constellation
    subject, label = map(strip_quotation_marks, (constellation.subject, constellation.label))
    about = f" of {subject}" if subject else ""
    sentences = [format_sentence(f"These are recollections{about} under the heading: {label}")]
    if len(analysis.fragments) < len(constellation.fragments):
        sentences.append("The archive holds more than are shown here.")
    if not analysis.inference.is_english:
        sentences.append("The text is not in English, so it was not analysed.")
    if len(analysis.fragments) > 1 and not analysis.inference.can_infer:
        sentences.append("A difference that no one marked could not be looked for.")
    return " ".join(sentences)


def _describe_pair(pair: FragmentPair) -> str:
    first, second = map(format_contributor, pair)
    accounts = f"The accounts from {format_contributors(pair)}"
    if first == second:
        accounts = f"Two accounts, both from {first},"
    return f"{accounts} {'are marked as differing' if pair[1].complicates else 'seem to differ'}."


def _describe_unpaired(analysis: Analysis) -> str:
    if analysis.is_contradictory:
        return "At least one account is marked as not fitting the heading."
    if len(analysis.fragments) == 1:
        return "One account cannot stand for a whole person."
    return NO_DIFFERENCE_NOTICE
