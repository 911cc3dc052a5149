"""Chunking a source into turns, and deriving the prompt of each."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from core.documents import Passage, chunk_passages
from core.nlp.sentences import split_sentences
from signals_app.models.limits import MAX_NAME_LENGTH, MAX_PROMPT_LENGTH

LOCATION_FIELDS = ("page", "line", "start_seconds", "end_seconds")
MAX_FRAGMENT_LENGTH = 800
# A letter's "Dear Tom," goes with what follows it.
MIN_PARAGRAPH_LENGTH = 40
# "Mm-hmm" and "All right" ask nothing: what follows still answers the question before.
MAX_BACKCHANNEL_WORDS = 2


@dataclass
class Turn:
    """A turn, or a piece of a long one. `text` is empty where its fragment was deleted."""

    speaker: str = ""
    text: str = ""
    page: int | None = None
    line: int | None = None
    start_seconds: float | None = None
    end_seconds: float | None = None
    # ISO 8601. When an e-mail or chat message was sent, which is not when its events happened.
    said_at: str | None = None
    # A keyed hash of the words as the file had them, unchanged by edits or deletion.
    digest: str = ""
    fragment: str = ""
    # While its speaker is not a narrator: the former fragment's `id`, its serialized `records`,
    # and the `digest`, `name`, `relation` and `prompt` that the file gave it.
    archived: dict[str, str] | None = None
    # Whether staff marked this turn alone as the interviewer's. None inherits on a revision.
    is_prompt: bool | None = None
    # The (start, end) seconds of each sentence of the fragment's version `timed_version`.
    sentence_spans: list[tuple[float, float] | None] | None = None
    timed_version: int | None = None

    @property
    def is_question(self) -> bool:
        return self.text.endswith("?")


def get_location(record: object) -> dict[str, Any]:
    return {name: getattr(record, name) for name in LOCATION_FIELDS}


def split_turns(passages: Iterable[Passage]) -> list[Turn]:
    return [
        Turn(
            label[:MAX_NAME_LENGTH],
            piece.text,
            **get_location(piece),
            said_at=piece.said_at.isoformat() if piece.said_at else None,
        )
        for label, run in groupby(passages, lambda passage: passage.speaker or "")
        for piece in chunk_passages(
            run, max_length=MAX_FRAGMENT_LENGTH, min_length=0 if label else MIN_PARAGRAPH_LENGTH
        )
    ]


def iter_prompts(
    turns: Sequence[Turn], interviewers: Collection[str], narrators: Collection[str]
) -> Iterator[str]:
    """Yield each turn's prompt, which contains only interviewers' text."""
    question, prompt, is_interviewer_turn, last = "", "", False, Turn()
    for turn in turns:
        if turn.is_prompt or turn.speaker in interviewers:
            words = "" if turn.fragment else turn.text
            if is_interviewer_turn:
                prompt = question = _truncate_prompt(f"{prompt} {words}")
            elif (
                question
                and words
                and len(words.split()) <= MAX_BACKCHANNEL_WORDS
                and "?" not in words
            ):
                prompt = _truncate_prompt(f"{question} … {words}")
            else:
                prompt = question = words
            is_interviewer_turn = True
        elif turn.speaker in narrators:
            if not is_interviewer_turn and last.speaker != turn.speaker and "?" in last.text:
                # This answers another narrator.
                prompt = question = ""
            is_interviewer_turn, last = False, turn
        yield prompt


def _truncate_prompt(text: str) -> str:
    """Return the trailing sentences that fit `MAX_PROMPT_LENGTH`. The question is usually last."""
    if len(text) <= MAX_PROMPT_LENGTH:
        return text.strip()
    max_length = MAX_PROMPT_LENGTH - len("… ")
    start = next(
        s.start for s in split_sentences(text, max_length // 2) if len(text) - s.start <= max_length
    )
    return f"… {text[start:]}"
