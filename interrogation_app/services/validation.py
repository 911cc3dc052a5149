"""Judging statements: by a language model where one is set up, and otherwise locally."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import resources

from core.accounts import Caller
from core.llm import Engine, Failure, LanguageModel, Prompt, format_data_block, get_language_model
from interrogation_app.choices import Aggressiveness
from interrogation_app.validation import Statement, Verdict, compute_verdict
from interrogation_app.validation.findings import REPORTED, MayDiffer
from interrogation_app.validation.local_models import load_available_models
from interrogation_app.validation.review import BATCH_SIZE, Batch, Judgement, build_batches

BATCH_SIZES = (BATCH_SIZE, 10, 5, 2, 1)
LITTLE_CONTEXT = (
    "The model had room to compare each statement only with those most related to it. "
    "A larger context (on the server, and in SOUNDINGS_LLM_CONTEXT) would let it read more."
)
SYSTEM = resources.files("interrogation_app").joinpath("prompts/validator.v1.md").read_text("utf-8")


@dataclass(frozen=True)
class Review:
    """Statements on their way to a model. `prompts` can share one `ask_all` with others."""

    new: Sequence[Statement]
    earlier: Sequence[Statement]
    aggressiveness: Aggressiveness
    batches: list[Batch]
    prompts: list[Prompt[Judgement]]
    engine: Engine
    notices: tuple[str, ...]


def validate_statements(
    *,
    caller: Caller,
    new: Sequence[Statement],
    earlier: Sequence[Statement] = (),
    aggressiveness: Aggressiveness = "high",
    topic: str = "validate",
) -> Verdict:
    model = get_language_model(caller)
    if model is None:
        return validate_statements_locally(new=new, earlier=earlier, aggressiveness=aggressiveness)
    review = prepare_review(
        new=new, earlier=earlier, aggressiveness=aggressiveness, topic=topic, model=model
    )
    return finish_review(review, model.ask_all(review.prompts))


def validate_statements_locally(
    *,
    new: Sequence[Statement],
    earlier: Sequence[Statement] = (),
    aggressiveness: Aggressiveness = "high",
    may_differ: MayDiffer | None = None,
) -> Verdict:
    models, notices = load_available_models(has_timeout=True)
    verdict = compute_verdict(new, earlier, aggressiveness, models, may_differ)
    return replace(verdict, notices=(*notices, *verdict.notices))


def prepare_review(
    *,
    new: Sequence[Statement],
    earlier: Sequence[Statement] = (),
    aggressiveness: Aggressiveness = "high",
    topic: str,
    model: LanguageModel | None = None,
) -> Review:
    made, notices = (
        _fit_batches(new, earlier, model) if model else (build_batches(new, earlier), ())
    )
    prompts = [_build_prompt(batch, topic) for batch in made]
    return Review(
        new, earlier, aggressiveness, made, prompts, model.engine if model else "claude", notices
    )


def finish_review(review: Review, responses: Sequence[Judgement | Failure]) -> Verdict:
    """The model's verdict when it judged everything soundly; otherwise the local one, and why.

    One engine judges the whole, so that `engine` is true of every finding.
    """
    validations, contradictions = [], []
    for batch, reply in zip(review.batches, responses, strict=True):
        if isinstance(reply, Failure):
            return _run_local_fallback(review, reply.reason)
        if not batch.is_complete(reply):
            return _run_local_fallback(review, "malformed_reply")
        validations += batch.list_validations(reply)
        contradictions += batch.list_contradictions(reply)
    if len(validations) < len(review.new):
        return _run_local_fallback(review, "too_many_statements")
    reported = [each for each in contradictions if each.severity in REPORTED[review.aggressiveness]]
    return Verdict(validations, reported, engine=review.engine, notices=review.notices)


def _fit_batches(
    new: Sequence[Statement], earlier: Sequence[Statement], model: LanguageModel
) -> tuple[list[Batch], tuple[str, ...]]:
    """The largest batches that leave room for what bears most on them, and what that cost."""

    def build_prompt(batch: Batch, context: list[tuple[str, Statement]]) -> Prompt[Judgement]:
        return _build_prompt(Batch(batch.new, dict(context)), "")

    for size in BATCH_SIZES:
        whole = build_batches(new, earlier, size)
        if all(model.can_fit(build_prompt(b, list(b.context.items())[:size])) for b in whole):
            break
    made = [
        Batch(b.new, dict(model.fit(partial(build_prompt, b), list(b.context.items()))))
        for b in whole
    ]
    return made, () if made == whole else (LITTLE_CONTEXT,)


def _build_prompt(batch: Batch, topic: str) -> Prompt[Judgement]:
    context, new = batch.serialize_statements()
    everything = [*batch.context, *batch.new]
    return Prompt(
        purpose="validation",
        role="validation",
        system=SYSTEM,
        user=f"{format_data_block('earlier', context)}\n\n{format_data_block('new', new)}",
        schema=Judgement,
        topic=topic,
        worth_keeping=batch.is_complete,
        choices={"id": list(batch.new), "first_id": everything, "second_id": everything},
        counts={
            "validations": (len(new), len(new)),
            "contradictions": (0, len(new) + len(context)),
        },
    )


def _run_local_fallback(review: Review, reason: str) -> Verdict:
    verdict = validate_statements_locally(
        new=review.new, earlier=review.earlier, aggressiveness=review.aggressiveness
    )
    return replace(verdict, fallback_reason=reason)
