"""Seeding faults into faithful draft items, and scoring `verify_draft` on both."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from core.nlp.quantities import extract_quantities
from core.nlp.verification import DraftItem, Source, VerificationPolicy, verify_draft
from core.nlp.verification.verifier import DEFAULT_POLICY

NEGATION = re.compile(r" (?:not|never)\b")
AUXILIARY = re.compile(r"\b(?:must|shall|can|was|were|would|is)\b")


@dataclass(frozen=True)
class Case:
    """A faithful item, and all the sources of its draft."""

    item: DraftItem
    sources: tuple[Source, ...]
    # A phrase of the item, and a replacement that makes the item false.
    actor_swap: tuple[str, str] | None = None


def seed_faults(case: Case) -> Iterator[tuple[str, DraftItem | None, tuple[Source, ...]]]:
    """Yield (fault, item, sources) for each fault that applies. The item is None if omitted."""
    item, sources, text = case.item, case.sources, case.item.text
    cited_ids = {citation.source_id for citation in item.citations}
    texts = {}
    for quantity in extract_quantities(text)[:1]:
        figure = re.sub(r"[\d.,]+|^[A-Za-z-]+", "17", quantity.span.text, count=1)
        texts["changed figure"] = text[: quantity.span.start] + figure + text[quantity.span.end :]
    if NEGATION.search(text):
        texts["dropped negation"] = NEGATION.sub("", text, count=1)
    else:
        texts["added negation"] = AUXILIARY.sub(r"\g<0> not", text, count=1)
    if case.actor_swap:
        texts["wrong actor"] = text.replace(*case.actor_swap, 1)
    speakers = [(s.id in cited_ids, s.speaker.partition(",")[0]) for s in sources if s.speaker]
    actual = [name for is_cited, name in speakers if is_cited and name in text]
    others = [name for _, name in speakers if name not in actual]
    if actual and others:
        texts["wrong speaker"] = text.replace(actual[0], others[0])
    for fault, faulty_text in texts.items():
        if faulty_text != text:
            yield fault, replace(item, text=faulty_text), sources
    overruled = tuple(replace(s, is_current=s.id not in cited_ids) for s in sources)
    yield "overruled source", item, overruled
    required = tuple(replace(s, is_required=s.id in cited_ids) for s in sources)
    yield "omitted statement", None, required


def score_cases(
    cases: Iterable[Case], policy: VerificationPolicy = DEFAULT_POLICY, verbose: bool = False
) -> dict[str, Counter[str]]:
    """Count the outcomes "verified", "flagged" and "failed", for "faithful" and for each fault."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        for fault, item, sources in [("faithful", case.item, case.sources), *seed_faults(case)]:
            verification = verify_draft([item] if item else [], sources, policy)
            outcome = "flagged" if verification.issues else "verified"
            outcome = outcome if verification.is_accepted else "failed"
            outcomes[fault][outcome] += 1
            if verbose and outcome != ("verified" if fault == "faithful" else "failed"):
                codes = [issue.code for issue in verification.issues]
                print(f"  {fault}, {outcome} {codes}: {(item or case.item).text}")
    return outcomes


def print_scores(outcomes: dict[str, Counter[str]]) -> None:
    faults = sum(
        (counts for name, counts in outcomes.items() if name != "faithful"), Counter[str]()
    )
    for name, counts in (outcomes | {"all faults": faults}).items():
        columns = ", ".join(f"{counts[key]} {key}" for key in ("verified", "flagged", "failed"))
        print(f"{name}: {columns}, of {counts.total()}")
