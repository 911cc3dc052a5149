"""The round controller: whether to wait, ask more or stop, and what the next round holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from django.template.defaultfilters import pluralize

from interrogation_app import text_utils
from interrogation_app.interview import Interview, QuestionDraft
from interrogation_app.questions import follow_ups, stack_choices
from interrogation_app.questions.banks import Banks
from interrogation_app.questions.clarity import Clarity, measure
from interrogation_app.questions.scaffold import Scaffold

Step = Literal["wait", "next-round", "ready"]

REVISITS = 3


@dataclass(frozen=True)
class Overrides:
    force_ready: bool = False
    force_new_round: bool = False


@dataclass(frozen=True)
class Shortfall:
    """The warning of a session that ran out of rounds."""

    warning: str
    gaps: list[str]
    action: str = "Logged as known ambiguities in specification"
    severity: str = "warning"


def choose_next_step(
    interview: Interview, score: int, overrides: Overrides, *, was_ready: bool
) -> Step:
    is_clear = score >= interview.config.escape_threshold and not interview.blockers
    is_last = interview.round >= interview.config.max_rounds
    if is_clear and overrides.force_ready:
        return "ready"
    if interview.round == 0 or (overrides.force_new_round and not is_last):
        return "next-round"
    if interview.open:
        return "ready" if is_clear and was_ready else "wait"
    return "ready" if is_clear or is_last else "next-round"


def can_open_round(interview: Interview, overrides: Overrides) -> bool:
    """Whether a new round can follow, whatever the validator makes of the newest answers."""
    if interview.unjudged and not interview.open:
        return interview.round < interview.config.max_rounds
    return (
        choose_next_step(interview, measure(interview).score, overrides, was_ready=False)
        == "next-round"
    )


def compose(
    interview: Interview, banks: Banks, written: Sequence[QuestionDraft] = ()
) -> list[QuestionDraft]:
    """Return the next round's new questions, at least one. `written` is a model's round."""
    scaffold = Scaffold(interview, banks)
    size = interview.config.questions_per_round
    drafts = follow_ups.build_follow_ups(interview)[:size]
    # The model ran before the newest answers were judged, and they may settle a scaffold question.
    open_keys = {candidate.question.key for candidate in scaffold.candidates}
    drafted = [draft for draft in written if draft.source == "llm" or draft.key in open_keys]
    drafts += drafted[: size - len(drafts)] or scaffold.select_questions(size - len(drafts))
    on_top = scaffold.select_codebase_questions()
    if interview.config.challenge_mode:
        on_top += scaffold.select_challenges()
    drafts = _filter_unasked(interview, drafts + on_top)
    revisits = islice(follow_ups.iter_skipped_questions(interview), min(size, REVISITS))
    return (
        drafts
        or _filter_unasked(interview, list(revisits))
        or [follow_ups.build_final_question(interview)]
    )


def list_urgent_questions(interview: Interview) -> list[QuestionDraft]:
    """What cannot wait for a next round that may never come: the code's rivals to the epic."""
    existing_keys = {exchange.question.key for exchange in interview.exchanges}
    drafts = map(
        stack_choices.build_stack_question, interview.stack_conflicts if interview.round else ()
    )
    return [draft for draft in drafts if draft.key not in existing_keys]


def _filter_unasked(interview: Interview, drafts: list[QuestionDraft]) -> list[QuestionDraft]:
    seen = {text_utils.normalize_text(exchange.question.text) for exchange in interview.exchanges}
    distinct = {text_utils.normalize_text(draft.text): draft for draft in drafts}
    return [draft for text, draft in distinct.items() if text not in seen]


def compute_shortfall(interview: Interview, clarity: Clarity) -> Shortfall | None:
    """For a session that is ready only because its last round has ended."""
    if clarity.score >= interview.config.escape_threshold and not interview.blockers:
        return None
    rounds = f"{interview.round} round{pluralize(interview.round)}"
    return Shortfall(
        f"Clarity at {clarity.score}% after {rounds}. Proceeding with incomplete specification.",
        [
            *clarity.gaps,
            *(clash.description for clash in interview.active_contradictions if clash.is_alarm),
        ],
    )


def list_blockers(interview: Interview) -> list[str]:
    return [f"Unresolved contradiction: {clash.description}" for clash in interview.blockers]


def list_recommendations(
    interview: Interview, banks: Banks, overrides: Overrides, *, is_ready: bool
) -> list[str]:
    clarity, threshold = measure(interview), interview.config.escape_threshold
    advice = []
    if overrides.force_ready and not is_ready:
        why = "a definite contradiction is open"
        if clarity.score < threshold:
            why = f"clarity is {clarity.score}%, under the threshold of {threshold}%"
        advice.append(f"forceReady was ignored: {why}.")
    if overrides.force_new_round and interview.round >= interview.config.max_rounds:
        advice.append("This is the last round. Raise maxRounds to allow another.")
    if alarms := sum(clash.is_alarm for clash in interview.active_contradictions):
        advice.append(f"Resolve the open contradictions ({alarms}), or change an answer in each.")
    if is_ready:
        if short := sum(any(e.answer_text for e in chain) for chain in interview.unsettled):
            advice.append(f"Reword the answers that fell short ({short}), or they stay ambiguous.")
        return [*advice, "Generate the specification.", *_list_unasked_topics(interview, banks)]
    advice.append(f"Answer or skip the open questions ({len(interview.open)}).")
    if clarity.score < threshold:
        if clarity.gaps:
            advice.append(f"Clarity is still to be earned in: {', '.join(clarity.gaps)}.")
    elif not interview.blockers:
        advice.append("Clarity has reached the threshold, so forceReady would end the session now.")
    return advice


def _list_unasked_topics(interview: Interview, banks: Banks) -> list[str]:
    topics = [
        text_utils.to_lowercase_initial(a.frame.topic)
        for a in Scaffold(interview, banks).list_unasked()
    ]
    if not topics or interview.round >= interview.config.max_rounds:
        return []
    return [f"Or use forceNewRound, which would still ask about: {'; '.join(topics)}."]
