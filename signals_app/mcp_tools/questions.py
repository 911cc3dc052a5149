"""The tools that synthesise, that ask the archive, and that check a text."""

from dataclasses import replace

from core.accounts import Caller
from core.mcp import OPEN_WORLD_READ_HINTS, READ_ONLY_HINTS, truncate_result
from core.schemas import JsonObject
from signals_app.archive import asking
from signals_app.lint import lint
from signals_app.mcp_tools.base import mask_result, toolset
from signals_app.schemas.requests import MAX_LIST_LENGTH, AskRequest, InteractArguments, LintRequest
from signals_app.schemas.responses import AskResponse, InteractResult, LintResult
from signals_app.services import interaction
from signals_app.services.syntheses import serialize_synthesis

MAX_FINDING_COUNT = 50
FINDING_PREVIEW_LENGTH = 200


def _truncate_id_lists(caller: Caller, result: JsonObject) -> JsonObject:
    return truncate_result(
        result,
        max_items=MAX_LIST_LENGTH,
        exempt_lists=("registers", "conditions", "citations"),
        describe_truncation=lambda name, length: {f"{name}_total": length},
    )


@toolset.register_tool(OPEN_WORLD_READ_HINTS, _truncate_id_lists, mask_result)
def interact(caller: Caller, request: InteractArguments) -> InteractResult:
    """Get a cited synthesis of what people remember of a person, under one signal.

    A signal is a recurring pattern, such as "how she decided"; get its id from find_signals.
    The reader may be grieving. Pass `sections` on as written, with who said what. Add no
    cause, story of change or praise, and do not reconcile accounts that differ. If you must
    reword it, check your text with lint_synthesis. `metadata.needs_review` means that staff
    have yet to look at the `lint_findings`. `citations` gives each quotation's source and
    place, and read_fragments the cited words in full.
    """
    content = serialize_synthesis(
        interaction.generate_synthesis(caller=caller, **request.model_dump())
    )
    # `support` repeats the quotations, and would double the result's size.
    support = content["metadata"].pop("support")
    citations = {item["fragment_id"]: item for item in support if item.get("source")}
    return InteractResult.model_validate(content | {"citations": list(citations.values())})


@toolset.register_tool(OPEN_WORLD_READ_HINTS, mask_result)
def ask_archive(caller: Caller, request: AskRequest) -> AskResponse:
    """Put a question to everyone's published recollections, whatever signal they are under.

    Each of `voices` is a whole passage that answers, with its `source`. `prompt` is what an
    interviewer had asked, and is no one's recollection. Pass on `differences` without settling
    them. If `answered` is false, say only that no answer was found: `nearest` are not answers.
    """
    return AskResponse.model_validate(asking.ask_archive(caller=caller, **request.model_dump()))


# It returns only the caller's own text. Masking it would reveal which names are masked.
@toolset.register_tool(READ_ONLY_HINTS)
def lint_synthesis(caller: Caller, request: LintRequest) -> LintResult:
    """Check a text about a remembered person for words that say more than its sources.

    It finds invented causes (`causal`), stories of change (`arc`), praise (`romanticizing`),
    blended accounts (`averaging`) and guesses (`hedging`), in English. It does not check facts.
    """
    findings = lint(**request.model_dump())
    previews = [
        replace(each, text=each.text[:FINDING_PREVIEW_LENGTH])
        for each in findings[:MAX_FINDING_COUNT]
    ]
    result = {"needs_review": bool(findings), "findings": previews, "total": len(findings)}
    return LintResult.model_validate(result)
