"""Computing the time range of each passage from a transcript's timestamps."""

from collections.abc import Sequence
from itertools import pairwise

from signals_app.formats.transcripts.turns import Turn

Span = tuple[float, float]

# What must be left of a passage once the seconds that it shares with its neighbours are cut off.
MIN_RETAINED_RATIO = 0.7
# Turns may overlap, but a timestamp that decreases by more than this is a counter reset.
OVERLAP_SECONDS = 5
# A third of the usual pace, and a long pause besides.
MIN_CHARACTERS_PER_SECOND = 4
PAUSE_SECONDS = 10


def can_fill_span(text: str, span: Span) -> bool:
    """Return whether `text` is long enough for `span`. If not, speech may have been omitted."""
    return span[1] - span[0] <= len(text) / MIN_CHARACTERS_PER_SECOND + PAUSE_SECONDS


def is_monotonic(turns: Sequence[Turn]) -> bool:
    starts = [turn.start_seconds for turn in turns if turn.start_seconds is not None]
    return all(later >= earlier - OVERLAP_SECONDS for earlier, later in pairwise(starts))


def compute_exclusive_spans(turns: Sequence[Turn], duration: float) -> dict[str, Span]:
    """Return, by fragment ID, the time range that overlaps no other turn."""
    if not is_monotonic(turns):
        return {}
    spans = {}
    previous_end = 0.0
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        start = turn.start_seconds
        end = duration if turn.end_seconds is None and not following else turn.end_seconds
        if start is None or end is None:
            continue
        next_start = following.start_seconds if following else None
        exclusive = (
            max(start, previous_end),
            min(end, duration, end if next_start is None else next_start),
        )
        is_plausible = not turn.text or can_fill_span(turn.text, exclusive)
        if (
            turn.fragment
            and is_plausible
            and exclusive[1] - exclusive[0] > MIN_RETAINED_RATIO * max(end - start, 0)
        ):
            spans[turn.fragment] = exclusive
        previous_end = max(previous_end, end)
    return spans


def is_timed(turns: Sequence[Turn], duration: float) -> bool:
    """Return whether timestamps locate 95% of the narrators' text, so that no model is needed."""
    spans = compute_exclusive_spans(turns, duration)
    narrated = [turn for turn in turns if turn.fragment]
    timed_length = sum(len(turn.text) for turn in narrated if turn.fragment in spans)
    return timed_length >= 0.95 * sum(len(turn.text) for turn in narrated)
