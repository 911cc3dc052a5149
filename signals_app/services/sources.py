"""Importing, opening, correcting and deleting interviews, letters and other sources."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace

from django.contrib.auth.models import User
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from pydantic import Field, InstanceOf

from core.accounts import Caller, get_record
from core.documents import Document
from core.errors import Conflict, InvalidRequest, TooLarge
from signals_app.formats.transcripts import speakers as people
from signals_app.formats.transcripts.speakers import Speaker
from signals_app.formats.transcripts.turns import LOCATION_FIELDS, Turn, get_location, split_turns
from signals_app.models import MAX_NAME_LENGTH, MAX_SOURCE_NAME_LENGTH, Fragment, MotifLink, Source
from signals_app.schemas.responses import (
    SourceDetail,
    SourceImportResponse,
    SourcePassage,
    SourceResponse,
    SpeakerResponse,
)
from signals_app.services.duplicate_sources import find_duplicate_source
from signals_app.services.fragments import drop_fragments
from signals_app.services.indexing import refresh_index
from signals_app.services.invalidation import iter_id_batches, lock_archive, mark_syntheses_stale
from signals_app.services.removals import record_fragment_removal
from signals_app.services.source_revisions import Revision, StoredSource, hash_turn_text

# A source is written in one transaction, for which every other writer to SQLite waits.
MAX_PASSAGE_COUNT = 25_000

# Each has a `label`, and any of `name`, `role` and `relation`.
Corrections = Sequence[Mapping[str, str]]


@dataclass(frozen=True)
class SourceOptions:
    """An empty option retains the source's stored setting."""

    interviewers: Sequence[str] = ()
    contributor: str = ""
    status: str = ""
    # The source's name, where it is not the file's. It says which source a file corrects.
    title: str = ""
    speakers: Corrections = ()
    # Replace a different source of this name, or a version of this file under another name.
    replace: bool = False
    # Add a new source although one of another name has the same text.
    keep_both: bool = False


class SourceReport(SourceImportResponse):
    added: list[InstanceOf[Fragment]] = Field(exclude=True)
    dry_run: bool = Field(exclude=True)


def query_sources(caller: Caller) -> QuerySet[Source]:
    """Require the `write` scope, because sources contain unmasked names and interviewers' text."""
    caller.require_scope("write")
    return annotate_fragment_counts(Source.objects.filter(account=caller.account))


def annotate_fragment_counts(sources: QuerySet[Source]) -> QuerySet[Source]:
    count = Fragment.objects.filter(source=OuterRef("pk")).values("source").annotate(n=Count("pk"))
    return sources.annotate(fragment_count=Coalesce(Subquery(count.values("n")), 0))


def import_source(
    *,
    caller: Caller,
    name: str,
    document: Document,
    options: SourceOptions = SourceOptions(),
    machine_transcribed: bool = False,
    dry_run: bool = False,
    index_later: bool = True,
) -> SourceReport:
    """Add the file called `name`, or replace its earlier version. A dry run writes nothing.

    Without `index_later`, the caller embeds the fragments itself.
    """
    validate_options(name, options)
    if document.ocr_pages:
        machine_transcribed = True
        options = replace(options, status="private" if options.status == "private" else "pending")
    turns = split_turns(document.passages)
    if not turns:
        raise InvalidRequest("It has headings and no other text.")
    if len(turns) > MAX_PASSAGE_COUNT:
        raise TooLarge(
            f"It has more than {MAX_PASSAGE_COUNT:,} passages. Divide it into smaller files."
        )
    with nullcontext() if dry_run else lock_archive(caller.account):
        previous = find_previous_version(caller.account, name, options.title)
        is_named = previous is not None
        previous = previous or _resolve_duplicate(caller.account, document, turns, options)
        source = previous or Source(account=caller.account, name=options.title or name)
        source.machine_transcribed = machine_transcribed
        stored = StoredSource(source)
        for turn in turns:
            turn.digest = hash_turn_text(source, turn.text)
        speakers = _resolve_speakers(turns, stored, options)
        suggested, notes = _collect_import_hints(document, turns, speakers, options)
        revision = Revision(stored, turns, speakers, options.status or stored.get_default_status())
        if revision.is_unrelated and not options.replace:
            raise Conflict(
                f"The source “{source.name}” would lose most of its text to this file. Give "
                "the file another name, or say that it is to replace that source all the same.",
                code="SOURCE_DIFFERS",
            )
        if revision.is_unrelated and not is_named:
            # An excerpt matches the whole interview, which `replace` alone must not truncate.
            message = (
                f"The source “{source.name}” would lose most of its text to this file. To replace "
                "it, import the file under that name."
            )
            if not dry_run:
                raise Conflict(message, code="SOURCE_DIFFERS")
            notes.append(message)
        if stored.fragments and revision.status != stored.get_default_status():
            notes.append("The fragments that were already there keep their status.")
        deleted = [each for each in revision.dropped if str(each.pk) not in revision.archived_ids]
        linked = (MotifLink.objects.filter(fragment__in=ids) for ids in iter_id_batches(deleted))
        if link_count := sum(links.count() for links in linked):
            notes.append(f"Links that go with the removed fragments: {link_count}.")
        changed = sum(bool(edit.keys() - LOCATION_FIELDS) for edit in revision.edits.values())
        if not dry_run:
            revision.execute(name)
            if index_later:
                refresh_index.schedule(caller.account.pk)
    return SourceReport(
        id=None if dry_run and previous is None else str(source.pk),
        name=source.name,
        replaced=previous is not None,
        dry_run=dry_run,
        status=revision.status,
        added=revision.added,
        fragments_added=len(revision.added),
        fragments_changed=changed,
        fragments_removed=len(revision.dropped),
        speakers=_count_speaker_passages(speakers, turns),
        suggested_interviewers=suggested,
        notes=[*document.notes, *notes, *revision.notes],
    )


def _resolve_duplicate(
    account: User, document: Document, turns: list[Turn], options: SourceOptions
) -> Source | None:
    """Return the source that a file under a new name replaces. Raise if that is unconfirmed."""
    if options.keep_both:
        return None
    answers = [turn for turn in turns if turn.speaker not in document.interviewers]
    duplicate = find_duplicate_source(account, answers)
    if duplicate and not options.replace:
        raise Conflict(
            f"The source “{duplicate.name}” has mostly the same text as this file. Say "
            "whether the file is to replace that source, or to keep both.",
            code="SOURCE_DUPLICATE",
        )
    return duplicate


def validate_options(name: str, options: SourceOptions) -> None:
    names = [options.contributor, *(each.get("name", "") for each in options.speakers)]
    if max(len(name), len(options.title)) > MAX_SOURCE_NAME_LENGTH:
        raise InvalidRequest(f"A source's name holds at most {MAX_SOURCE_NAME_LENGTH} characters.")
    if max(map(len, names)) > MAX_NAME_LENGTH:
        raise InvalidRequest(f"A person's name holds at most {MAX_NAME_LENGTH} characters.")
    if options.status not in ("", *Fragment.Status.values):
        raise InvalidRequest.from_field(
            "status", f"Choose one of: {', '.join(Fragment.Status.values)}."
        )


def find_previous_version(account: User, file_name: str, title: str) -> Source | None:
    sources = Source.objects.filter(account=account)
    named = sources.filter(name=title or file_name).first()
    return named if named or title else sources.filter(transcript__file_name=file_name).first()


def _resolve_speakers(
    turns: list[Turn], stored: StoredSource, options: SourceOptions
) -> list[Speaker]:
    speakers = people.extract_speakers(turns)
    known = {speaker.label: speaker for speaker in stored.speakers}
    known |= _match_relabelled_speakers(turns, speakers, stored)
    # A new label of a known person inherits that person's stored settings.
    person = {s.name: known[s.label] for s in speakers if s.label in known}
    speakers = [
        known.get(s.label) or replace(person.get(s.name, s), label=s.label) for s in speakers
    ]
    interviewers = {s for name in options.interviewers for s in people.find_by_name(speakers, name)}
    speakers = [replace(s, role="interviewer") if s in interviewers else s for s in speakers]
    if options.contributor:
        speakers = people.assign_contributor(speakers, options.contributor)
    return people.apply_corrections(speakers, options.speakers)


def _match_relabelled_speakers(
    turns: list[Turn], speakers: list[Speaker], stored: StoredSource
) -> dict[str, Speaker]:
    """Return the stored settings for each new label that has most of a former label's turns."""
    new, old = ({s.label: s for s in each} for each in (speakers, stored.speakers))
    old_labels = {turn.digest: turn.speaker for turn in stored.turns if turn.speaker not in new}
    turn_counts = Counter(turn.speaker for turn in stored.turns)
    pair_counts = Counter(
        (turn.speaker, old_labels[turn.digest])
        for turn in turns
        if turn.speaker not in old and old_labels.get(turn.digest)
    )
    default_names = {s.label: s.name for s in people.extract_speakers(stored.turns)}
    matches = {}
    for (label, old_label), count in reversed(pair_counts.most_common()):
        if 2 * count >= turn_counts[old_label]:
            is_renamed = old[old_label].name != default_names[old_label]
            name = old[old_label].name if is_renamed else new[label].name
            matches[label] = replace(old[old_label], label=label, name=name)
    return matches


def _collect_import_hints(
    document: Document, turns: list[Turn], speakers: list[Speaker], options: SourceOptions
) -> tuple[list[str], list[str]]:
    """Return the probable interviewers who are not marked as such, and notes for the report."""
    narrators = [speaker for speaker in speakers if speaker.role == "narrator"]
    suggested = list(dict.fromkeys(s.name for s in narrators if s.label in document.interviewers))
    notes = []
    is_interviewer_unmatched = options.interviewers and all(
        s.role != "interviewer" for s in speakers
    )
    if is_interviewer_unmatched and not any(speaker.label for speaker in speakers):
        notes.append(
            "No speakers were found in it, so all of it is taken as recollection. If it is an "
            "interview, begin each turn with a name and a colon."
        )
    elif is_interviewer_unmatched:
        absent = f"Nobody in it is called {' or '.join(options.interviewers)}."
        if suggested:
            raise InvalidRequest(
                f"{absent} {people.describe_speakers(speakers)} "
                f"{suggested[0]} seems to ask the questions."
            )
        notes.append(f"{absent} {people.describe_speakers(speakers)}")
    if options.contributor and all(s.name != options.contributor for s in speakers):
        notes.append(f"It names its own speakers, so “{options.contributor}” was not used.")
    notes += [
        f"“{rare}” may be a typo for “{frequent}”. To merge them, give them one name."
        for rare, frequent in people.find_probable_typos(speakers, turns)
    ]
    return suggested, notes


def _count_speaker_passages(
    speakers: Sequence[Speaker], turns: Sequence[Turn]
) -> list[SpeakerResponse]:
    turn_counts = Counter(turn.speaker for turn in turns)
    return [SpeakerResponse(**asdict(each), passages=turn_counts[each.label]) for each in speakers]


def load_source_detail(caller: Caller, source_id: object) -> SourceDetail:
    """Return the source with its speakers and passages. A withdrawn passage has no text."""
    stored = StoredSource(get_record(query_sources(caller), source_id))
    speakers = {speaker.label: speaker for speaker in stored.speakers}
    passages = []
    for turn in stored.turns + stored.loose:
        speaker = speakers.get(turn.speaker) or Speaker(turn.speaker, turn.speaker)
        if turn.is_prompt:
            speaker = Speaker("", "", "interviewer")
        fragment, withdrawn = stored.fragments.get(turn.fragment), stored.is_withdrawn(turn)
        passages.append(
            SourcePassage(
                speaker=fragment.contributor_name if fragment else speaker.name,
                role=speaker.role,
                text="" if withdrawn else turn.text,
                withdrawn=withdrawn,
                said_at=turn.said_at,
                fragment_id=turn.fragment if fragment else None,
                **get_location(turn),
            )
        )
    return SourceDetail(
        **dict(SourceResponse.model_validate(stored.source)),
        speakers=_count_speaker_passages(stored.speakers, stored.turns),
        passages=passages,
    )


def update_source(
    *, caller: Caller, source_id: object, name: str = "", speakers: Corrections = ()
) -> None:
    """Rename the source or correct its speakers. An interviewer's fragments become prompts."""
    with lock_archive(caller.account):
        source = get_record(query_sources(caller), source_id)
        if name and name != source.name:
            if query_sources(caller).filter(name=name).exists():
                raise InvalidRequest.from_field("name", "Another source has this name.")
            source.name = name
            source.save()
            links = MotifLink.objects.filter(fragment__source=source)
            mark_syntheses_stale(set(links.values_list("signal_id", flat=True)))
        if speakers:
            stored = StoredSource(source)
            corrected = people.apply_corrections(stored.speakers, speakers)
            revision = Revision(stored, stored.turns, corrected, stored.get_default_status())
            revision.execute(stored.transcript.file_name)
            refresh_index.schedule(caller.account.pk)


def delete_source(*, caller: Caller, source_id: object) -> None:
    """Delete the source and its fragments. Only withdrawn ones are barred from a later import."""
    with lock_archive(caller.account):
        stored = StoredSource(get_record(query_sources(caller), source_id))
        fragments = list(stored.fragments.values())
        for fragment in fragments:
            if fragment.withdrawn:
                record_fragment_removal(fragment)
        drop_fragments(caller.account, fragments)
        stored.source.delete()
