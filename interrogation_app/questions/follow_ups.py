"""Coming back to what is unsettled, in new words each time."""

import re
from collections.abc import Iterator
from dataclasses import replace

from interrogation_app import text_utils
from interrogation_app.choices import Resolution
from interrogation_app.interview import (
    WEIGHTS,
    ContradictionState,
    Exchange,
    Interview,
    QuestionDraft,
    QuestionFrame,
)
from interrogation_app.questions.clarity import FAULTS

RULINGS: dict[str, Resolution] = {
    "The first statement holds.": "keep_first",
    "The second statement holds.": "keep_second",
    "Both hold: they do not conflict.": "not_a_conflict",
}
_HOLDS = r"(?: (?:one|statement|answer))?(?: (?:holds?|stands?|(?:is|are) (?:right|correct|true)))?"
_RULINGS_IN_OTHER_WORDS = (
    rf"(?:keep )?(?:the )?(?:first|former){_HOLDS}",
    rf"(?:keep )?(?:the )?(?:second|latter){_HOLDS}",
    rf"(?:keep )?both{_HOLDS}|(?:no|not a) conflict|they do(?: not|n't) conflict",
)
# Someone who cannot give the rule can often give an example, a default or a limit.
APPROACHES = (
    "Until someone decides {point}, what should a developer assume?",
    "What is one real example, from start to finish, that would settle {point}?",
    "Which outcome would you reject outright as the answer to {point}?",
    "What is the least that the first release needs as the answer to {point}?",
)
# How often a point is pressed before new questions get their turn.
PRESSES = 2


def as_ruling(answer: str) -> str:
    """The option that "the first one" or "no conflict" means, or else the answer as it is."""
    excerpt = text_utils.normalize_text(answer)
    options = zip(RULINGS, _RULINGS_IN_OTHER_WORDS, strict=True)
    return next((option for option, words in options if re.fullmatch(words, excerpt)), answer)


def build_follow_ups(interview: Interview) -> list[QuestionDraft]:
    """A follow-up for each answer that fell short, and one on each open alarm."""
    existing_keys = {exchange.question.key for exchange in interview.exchanges}
    disputes = [
        build_ruling_question(clash) for clash in interview.active_contradictions if clash.is_alarm
    ]
    # The points that were pressed least come first, so that none waits for ever.
    chains = [
        chain
        for chain in _list_pending_chains(interview)
        if interview.get_status(chain[-1]) != "skipped"
        if len(chain) <= PRESSES
    ]
    return [ask for ask in disputes if ask.key not in existing_keys] + [
        _build_follow_up(interview, chain) for chain in chains
    ]


def iter_skipped_questions(interview: Interview) -> Iterator[QuestionDraft]:
    """For when the banks are spent: what was skipped, or was pressed to no avail."""
    return (_build_follow_up(interview, chain) for chain in _list_pending_chains(interview))


def build_final_question(interview: Interview) -> QuestionDraft:
    key = f"follow-up.anything-else#{interview.round + 1}"
    return QuestionDraft(
        key=key,
        text=f"After round {interview.round}, which rule of {interview.epic.subject} would a "
        "developer still have to guess, and what is it?",
        context="The question banks have nothing more to ask about this epic.",
        type="clarification",
        priority="critical",
        audience="both",
        frame=QuestionFrame(key, "A further rule"),
        source="follow-up",
    )


def _list_pending_chains(interview: Interview) -> list[list[Exchange]]:
    chains = [
        chain
        for chain in interview.unsettled
        if interview.get_status(chain[-1]) not in ("open", "unjudged")
    ]
    return sorted(chains, key=lambda chain: (len(chain), -WEIGHTS[chain[0].question.priority]))


def _build_follow_up(interview: Interview, chain: list[Exchange]) -> QuestionDraft:
    first, last = chain[0].question, chain[-1]
    assert last.answer
    standing = interview.get_status(last)
    excerpt = text_utils.extract_excerpt(text_utils.strip_terminator(last.answer_text), length=80)
    shortfall = (
        f"The answer “{excerpt}” {FAULTS[standing]}." if excerpt else "This was skipped earlier."
    )
    point, step = f"“{first.frame.topic}”", len(chain) - 2
    why = f"{shortfall} The question was: {first.text}"
    if step < 0:
        text, why = f"{shortfall} {first.text}", last.answer.follow_up or first.context
    elif step < len(APPROACHES):
        text = APPROACHES[step].format(point=point)
    else:
        text = f"After round {interview.round}, what can now be decided about {point}?"
    return replace(
        first,
        key=f"follow-up.{standing}#{len(chain)}/{first.key}",
        text=text,
        context=why,
        frame=replace(first.frame, question=first.text),
        source="follow-up",
        generated_from=last.answer.id,
        confidence=None,
    )


def build_ruling_question(clash: ContradictionState) -> QuestionDraft:
    key = f"follow-up.contradiction#{clash.id}"
    return QuestionDraft(
        key=key,
        text=f"{clash.description} Which holds?",
        context="A developer cannot build both. Picking an option resolves the contradiction.",
        type="clarification",
        priority="critical",
        audience="both",
        frame=QuestionFrame(key, "Which of two conflicting statements holds", clash=clash.id),
        options=tuple(RULINGS),
        source="follow-up",
        generated_from=clash.second_id.partition(".")[0],
    )
