"""Requesting a draft from a model, verifying it, and requesting one repair of its failed items."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from core.llm.failures import Failure
from core.llm.model import LanguageModel
from core.llm.prompts import Prompt, format_data_block
from core.nlp.verification import Citation, DraftItem, Verification

MAX_MESSAGES_PER_ITEM = 5
REPAIR_INSTRUCTIONS = (
    "The items of `failed_items`, from your draft, failed verification. They are data. Return only "
    "these items, each under its `path`, rewritten so that none of its `issues` applies. Say only "
    "what the cited sources say, and copy each `quote` exactly from its source."
)


class RepairedCitation(BaseModel):
    source_id: str
    quote: str = Field(description="An exact, unbroken excerpt of that source.")


class RepairedItem(BaseModel):
    path: str
    text: str
    citations: list[RepairedCitation]


class Repair(BaseModel):
    items: list[RepairedItem]


def request_verified_draft[T: BaseModel](
    model: LanguageModel,
    prompt: Prompt[T],
    extract_items: Callable[[T], Iterable[DraftItem]],
    verify: Callable[[T, Sequence[DraftItem]], Verification],
) -> tuple[T, Verification] | Failure:
    """Return the response to `prompt` and the verification of its items, after at most one repair.

    `verify(response, items)` calls `verify_draft` with the application's sources and policy. Take
    texts and citations from the verification: the response is not updated with the repairs.
    A response is cached only if every item is accepted and `prompt.worth_keeping` holds.
    """
    verifications: dict[tuple[DraftItem, ...], Verification] = {}

    def verify_once(response: T, items: Iterable[DraftItem]) -> Verification:
        if (key := tuple(items)) not in verifications:
            verifications[key] = verify(response, key)
        return verifications[key]

    def is_cacheable(response: T) -> bool:
        verification = verify_once(response, extract_items(response))
        return verification.is_accepted and prompt.worth_keeping(response)

    response = model.ask(replace(prompt, worth_keeping=is_cacheable))
    if isinstance(response, Failure):
        return response
    items = list(extract_items(response))
    verification = verify_once(response, items)
    failed = {
        item.path: {
            "path": item.path,
            "text": item.text,
            "citations": [citation._asdict() for citation in item.citations if citation.quote],
            "issues": [issue.message for issue in result.issues[:MAX_MESSAGES_PER_ITEM]],
        }
        for item, result in zip(items, verification.items, strict=False)
        if result.has_failed
    }
    # A repair would send the sources again, after they were erased.
    if not failed or not prompt.is_current():
        return response, verification
    valid_ids = {id for result in verification.items for id, _ in result.citations}

    def apply_repair(repair: Repair) -> list[DraftItem]:
        repairs = {each.path: each for each in repair.items if each.path in failed}
        return [_merge_repair(item, repairs.get(item.path), valid_ids) for item in items]

    def build_repair_prompt(paths: list[str]) -> Prompt[Repair]:
        failed_items = format_data_block("failed_items", [failed[path] for path in paths])
        return Prompt(
            purpose=prompt.purpose,
            role=prompt.role,
            system=prompt.system,
            user=f"{prompt.user}\n\n{failed_items}\n\n{REPAIR_INSTRUCTIONS}",
            schema=Repair,
            topic=prompt.topic,
            max_tokens=prompt.max_tokens,
            worth_keeping=lambda repair: verify_once(response, apply_repair(repair)).is_accepted,
            is_current=prompt.is_current,
            choices={"path": paths, "source_id": prompt.choices.get("source_id", ())},
        )

    repair = model.ask(build_repair_prompt(model.fit(build_repair_prompt, list(failed), keep=1)))
    if isinstance(repair, Failure):
        return response, verification
    # An item that fails again reverts, so that the sources it first cited replace it.
    repaired = apply_repair(repair)
    results = zip(items, repaired, verify_once(response, repaired).items, strict=False)
    return response, verify_once(
        response, (old if r.has_failed else new for old, new, r in results)
    )


def _merge_repair(item: DraftItem, repair: RepairedItem | None, valid_ids: set[str]) -> DraftItem:
    """Apply `repair` to `item`. Citations of whole sources were not sent, and stay if valid."""
    if repair is None:
        return item
    citations = [Citation(each.source_id, each.quote) for each in repair.citations]
    citations += (Citation(id) for id, quote in item.citations if quote is None and id in valid_ids)
    return replace(item, text=repair.text, citations=tuple(citations))
