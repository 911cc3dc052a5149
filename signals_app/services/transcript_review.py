"""Correcting, splitting and attributing the passages of a recording."""

import copy
import re
import uuid
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from django.db.models import F

from core.accounts import Caller, get_record
from core.errors import InvalidRequest
from core.nlp.sentences import split_sentences
from signals_app.formats.transcripts.edits import slice_version
from signals_app.formats.transcripts.timing import Span
from signals_app.formats.transcripts.turns import Turn
from signals_app.models import Fragment, FragmentVersion, MotifLink, SearchEntry, Source
from signals_app.services.archived_fragments import deserialize_fragment
from signals_app.services.audio_clips import locate_clip
from signals_app.services.fragments import get_fragment, update_fragment
from signals_app.services.indexing import refresh_index
from signals_app.services.invalidation import invalidate_fragments, lock_archive, redact_syntheses
from signals_app.services.prompt_visibility import refresh_prompt_states
from signals_app.services.source_revisions import Revision, StoredSource, hash_turn_text
from signals_app.services.sources import query_sources

INTERVIEWER_VERDICT = "question"
MICROSECOND = timedelta(microseconds=1)


class PassageReview(NamedTuple):
    fragment_id: str
    content: str
    contributor_name: str
    # A `Fragment.Status`, or `INTERVIEWER_VERDICT`.
    verdict: str


def list_reviewable_passages(source: Source) -> list[Fragment]:
    """Return the fragments in order, with unsaved ones for passages marked as the interviewer's."""
    stored, passages = StoredSource(source), []
    for turn in stored.turns + stored.loose:
        if turn.is_prompt and turn.archived:
            passages.append(deserialize_fragment(turn.archived["records"])[0])
            passages[-1].status = INTERVIEWER_VERDICT
        elif turn.fragment in stored.fragments:
            passages.append(stored.fragments[turn.fragment])
    return passages


def apply_passage_reviews(
    *, caller: Caller, source_id: object, reviews: Sequence[PassageReview]
) -> list[Fragment]:
    """Apply `reviews`, and return the fragments that are not marked as the interviewer's."""
    with lock_archive(caller.account):
        source = get_record(query_sources(caller), source_id)
        _set_prompt_flags(source, {review.fragment_id for review in reviews}, is_prompt=False)
        fragments, prompt_ids = [], set()
        for fragment_id, content, name, verdict in reviews:
            status = {} if verdict == INTERVIEWER_VERDICT else {"status": verdict}
            fields = {"content": content, "contributor_name": name} | status
            fragment = update_fragment(caller=caller, fragment_id=fragment_id, links=None, **fields)
            if status:
                fragments.append(fragment)
            elif fragment.withdrawn:
                raise InvalidRequest(f"“{fragment}” was withdrawn, so it cannot become a prompt.")
            else:
                prompt_ids.add(fragment_id)
        _set_prompt_flags(source, prompt_ids, is_prompt=True)
    return fragments


def _set_prompt_flags(source: Source, fragment_ids: Collection[str], *, is_prompt: bool) -> None:
    """Archive or restore these fragments, as a change of their speaker's role would."""
    stored = StoredSource(source)
    turns = [
        replace(turn, is_prompt=is_prompt)
        if (turn.archived["id"] if turn.archived else turn.fragment) in fragment_ids
        and bool(turn.is_prompt) != is_prompt
        else turn
        for turn in stored.turns
    ]
    if turns != stored.turns:
        revision = Revision(stored, turns, stored.speakers, stored.get_default_status())
        revision.execute(stored.transcript.file_name)
        refresh_index.schedule(source.account_id)


def split_passage(
    *, caller: Caller, fragment_id: object, first_words: str, seconds: float | None = None
) -> None:
    """Split a recorded fragment before `first_words`, which start `seconds` into its clip.

    Both parts are pending. Each has the links, and its slice of every past version.
    """
    with lock_archive(caller.account):
        fragment = get_fragment(caller, fragment_id)
        clip = locate_clip(fragment, for_staff=True)
        if not (clip and fragment.source):
            raise InvalidRequest("This passage has no audio to split.")
        (recording, span), stored = clip, StoredSource(fragment.source)
        index = [turn.fragment for turn in stored.turns].index(str(fragment.pk))
        turn, content = stored.turns[index], fragment.content
        offset = _find_split_offset(content, first_words)
        versions = list(fragment.past_versions.order_by("version"))
        slices = [
            {v.version: slice_version(v.content, content, *bounds) for v in [*versions, fragment]}
            for bounds in ((0, offset), (offset, len(content)))
        ]
        sentence_spans = _split_sentence_spans(turn, slices)
        spans = _split_span(span, sentence_spans, seconds)

        # A stored synthesis would go on quoting the second part after its withdrawal.
        redact_syntheses(fragment)
        invalidate_fragments(caller.account, [fragment])
        SearchEntry.objects.filter(fragment=fragment).delete()
        fragment.past_versions.all().delete()
        later = Fragment.objects.filter(source=fragment.source, created_at__gt=fragment.created_at)
        later.update(created_at=F("created_at") + MICROSECOND)
        second = _copy_record(
            fragment, id=uuid.uuid4(), created_at=fragment.created_at + MICROSECOND
        )
        turns = []
        for part, texts, part_span, times in zip(
            (fragment, second), slices, spans, sentence_spans, strict=True
        ):
            part.content = texts[part.version]
            if part.status == Fragment.Status.PUBLISHED:
                part.status = Fragment.Status.PENDING
            if turn.start_seconds is not None:
                part.start_seconds, part.end_seconds = part_span
            if recording.spans:
                recording.spans[str(part.pk)] = part_span
            part.save()
            FragmentVersion.objects.bulk_create(
                _copy_record(v, id=None, fragment=part, content=texts[v.version]) for v in versions
            )
            turns.append(
                replace(
                    turn,
                    fragment=str(part.pk),
                    digest=hash_turn_text(stored.source, texts[min(texts)]),
                    start_seconds=part.start_seconds,
                    end_seconds=part.end_seconds,
                    sentence_spans=times,
                )
            )
        MotifLink.objects.bulk_create(
            _copy_record(link, id=uuid.uuid4(), fragment=second) for link in fragment.links.all()
        )
        stored.turns[index : index + 1] = turns
        stored.save_turns()
        recording.save(update_fields=["spans"])
        refresh_prompt_states(caller.account, [fragment.source_id])
        refresh_index.schedule(caller.account.pk)


def _copy_record[T: (Fragment, FragmentVersion, MotifLink)](record: T, **fields: object) -> T:
    duplicate = copy.copy(record)
    duplicate._state.adding = True
    for name, value in fields.items():
        setattr(duplicate, name, value)
    return duplicate


def _find_split_offset(content: str, first_words: str) -> int:
    pattern = r"(?<!\w)" + r"\s+".join(map(re.escape, first_words.split()))
    offsets = [match.start() for match in re.finditer(pattern, content) if match.start()]
    if len(offsets) != 1:
        message = f"These words occur {len(offsets)} times after the passage's start, not once."
        raise InvalidRequest.from_field("first_words", message)
    return offsets[0]


def _split_sentence_spans(turn: Turn, slices: list[dict[int, str]]) -> list[list[Span | None]]:
    """Return each part's `sentence_spans`, which are empty if the split is within a sentence."""
    spans = turn.sentence_spans or []
    counts = [len(split_sentences(texts.get(turn.timed_version or 0, ""))) for texts in slices]
    return [spans[: counts[0]], spans[counts[0] :]] if sum(counts) == len(spans) else [[], []]


def _split_span(
    span: Span, sentence_spans: list[list[Span | None]], seconds: float | None
) -> list[Span]:
    (start, end), (before, after) = span, sentence_spans
    if seconds is None and before and after and before[-1] and after[0]:
        return [(start, before[-1][1]), (after[0][0], end)]
    if seconds is None or not 0 < seconds < end - start:
        message = f"Give the time at which these words start, between 0 and {end - start:.1f}."
        raise InvalidRequest.from_field("seconds", message)
    return [(start, start + seconds), (start + seconds, end)]
