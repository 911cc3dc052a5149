"""Interact's prompts on the example, for `check_model`. Nothing here reads the database."""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from core.llm import Prompt
from signals_app.services.examples import DEFINITION, FRAGMENTS, LABEL
from signals_app.synthesis.analysis import analyze_constellation
from signals_app.synthesis.constellation import Constellation, Fragment, Link, Mode
from signals_app.synthesis.model_engine import find_omitted_complications
from signals_app.synthesis.prompts import matrix
from signals_app.synthesis.prompts.responses import Reply
from signals_app.synthesis.verification import extract_items, verify_items


def build_sample_constellation(
    label: str, definition: str, told: Iterable[tuple[str, str, str, str]]
) -> Constellation:
    fragments = tuple(
        Fragment(
            str(uuid.uuid5(uuid.NAMESPACE_URL, content)),
            content,
            contributor_relation=relation,
            links=(Link(link_type, effect or None),),
        )
        for content, relation, link_type, effect in told
    )
    return Constellation("sample", label, definition=definition, fragments=fragments)


def sample_prompts() -> dict[str, Prompt[Any]]:
    example = build_sample_constellation(LABEL, DEFINITION, FRAGMENTS)
    return {
        "Interact: setting out accounts": build_sample_prompt(example, "ask_score"),
        "Interact: interpreting them": build_sample_prompt(example, "ask_position"),
    }


def build_sample_prompt(constellation: Constellation, mode: Mode) -> Prompt[Any]:
    analysis = analyze_constellation(constellation)
    fragments = analysis.fragments

    def is_accepted(response: Reply) -> bool:
        items = list(extract_items(response, fragments))
        omitted = find_omitted_complications(response.to_draft(fragments))
        return verify_items(items, fragments, analysis, mode).is_accepted and not omitted

    return replace(matrix.build_prompt(analysis, mode, "", fragments), worth_keeping=is_accepted)
