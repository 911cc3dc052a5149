"""Importing a file's signals, fragments and links atomically."""

import io
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from typing import IO, Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Count, Max, Model, Sum
from django.utils import timezone

from core.accounts import Caller
from core.bulk_insert import stage_records
from core.errors import InvalidRequest, TooLarge
from core.limits import MAX_UPLOAD_BYTES, MIB
from signals_app import formats
from signals_app.formats.entries import Entries, Entry, FragmentKey, Identity, SignalKey
from signals_app.formats.rows import ParseState, Row
from signals_app.fuzzy_matching import fold
from signals_app.models import Fragment, FragmentVersion, MotifLink, Removal, Signal, Source
from signals_app.services.invalidation import lock_archive, mark_syntheses_stale
from signals_app.services.prompt_visibility import refresh_prompt_states
from signals_app.services.removals import (
    MIN_DISTINCTIVE_LENGTH,
    RemovalIndex,
    WithheldTextIndex,
    get_identity,
)
from signals_app.services.signals import compute_name_key, query_signals

BATCH_SIZE = 1000
# Compressed text is about a quarter of its size. Far more means one text used again and again.
MAX_EXPANSION_RATIO = 100
BASE_CHARACTER_BUDGET = 30_000_000


@dataclass(frozen=True)
class ImportReport:
    rows: list[Row]
    signals_added: int
    fragments_added: int
    links_added: int
    fragments_present: int
    # Each completes the sentence "Skipped ...".
    skipped: list[str]
    notes: list[str]


def parse_file(
    file: IO[bytes],
    name: str,
    *,
    encoding: str | None = None,
    max_bytes: int = MAX_UPLOAD_BYTES,
    state: ParseState | None = None,
) -> Entries:
    """Parse `file` in the format of the extension of `name`. Raise if any row is invalid."""
    if (size := file.seek(0, io.SEEK_END)) > max_bytes:
        raise TooLarge(f"The file is past the limit of {max_bytes // MIB} MiB. Split it.")
    file.seek(0)
    state = state or ParseState()
    state.character_budget = BASE_CHARACTER_BUDGET + MAX_EXPANSION_RATIO * size
    return Entries(formats.read(file, name, encoding, state))


def create_parse_state(account_name: str, column_mapping: Mapping[str, str]) -> ParseState:
    """Take an account name, because the account is created only after the file has parsed."""
    labels = Signal.objects.filter(account__username=account_name).values_list("label", flat=True)
    return ParseState(column_mapping, known_signals=set(map(fold, labels)))


def import_fragments(
    *, caller: Caller, entries: Entries, dry_run: bool = False, restore: bool = False
) -> ImportReport:
    """Add the `entries` that the archive lacks. With `dry_run`, only report them.

    Existing records are unchanged, so an old file cannot republish a withdrawn fragment. Deleted
    records are skipped unless `restore` is set.
    """
    archive_state = _get_archive_state(caller.account)
    plan = _ImportPlan(caller.account, entries, restore)
    if not dry_run:
        with ExitStack() as staging:
            inserters = {
                model: staging.enter_context(stage_records(model, records))
                for model, records in plan.new_records.items()
            }
            with lock_archive(caller.account):
                if _get_archive_state(caller.account) != archive_state:
                    plan = _ImportPlan(caller.account, entries, restore, previous=plan)
                for model, records in plan.new_records.items():
                    inserters[model](records)
                plan.update_signals()
                refresh_prompt_states(caller.account, (f.source_id for f in plan.new_fragments))
    return ImportReport(
        rows=[
            Row(row.location, row.cells | {"status": "private"})
            if row.location in plan.withheld_locations
            else row
            for row in entries.state.rows
        ],
        signals_added=len(plan.new_signals),
        fragments_added=len(plan.new_fragments),
        links_added=len(plan.new_links),
        fragments_present=plan.fragments_present,
        notes=list(dict.fromkeys(entries.state.notes + plan.notes)),
        skipped=list(dict.fromkeys(entries.state.skipped + plan.skipped)),
    )


def _get_archive_state(account: User) -> list[object]:
    """Return a value that changes with any write that can invalidate a `_ImportPlan`."""
    fragments = Fragment.objects.filter(account=account).values_list("status", "withdrawn")
    totals = Count("pk"), Max("created_at")
    return [
        set(fragments.annotate(*totals, Sum("version"))),
        MotifLink.objects.filter(signal__account=account).aggregate(*totals),
        Removal.objects.filter(account=account).count(),
        set(query_signals(account).values_list("pk", "name_key", "merged_into", "definition")),
        set(Source.objects.filter(account=account).values_list("pk", "name")),
    ]


def iter_keyed_fragments(account: User) -> Iterator[tuple[FragmentKey, Fragment]]:
    """Yield the account's fragments, oldest first, each with its import key."""
    copies: Counter[Identity] = Counter()
    for existing in (
        Fragment.objects.filter(account=account).order_by("created_at", "pk").iterator()
    ):
        identity = get_identity(existing)
        copies[identity] += 1
        yield (identity, copies[identity]), existing


def _select_namesake(namesakes: list[Signal], entry: Entry) -> Signal | None:
    """Return the one signal with the label of an `entry` that has no subject. Raise if several."""
    if len({signal.merged_into_id or signal.pk for signal in namesakes}) > 1:
        subjects = " or ".join(sorted(repr(signal.subject) for signal in namesakes))
        raise InvalidRequest(
            f"In {entry.location}, the signal {entry.fields['label']!r} could be about {subjects}. "
            "Add a `subject` column. Nothing was imported."
        )
    return namesakes[0] if namesakes else None


class _ImportPlan:
    """The records that a file would add to the archive as it stands.

    It reuses the records of a `previous` plan that are still valid, since those are staged.
    """

    def __init__(
        self, account: User, entries: Entries, restore: bool, previous: _ImportPlan | None = None
    ) -> None:
        self._record_cache: dict[Hashable, Any] = previous._record_cache if previous else {}
        self.account, self.entries = account, entries
        self.removals = RemovalIndex(None if restore else account)
        self.sources = {source.name: source for source in Source.objects.filter(account=account)}
        self.new_sources: list[Source] = []
        self.fragments_present = 0
        self.new_signals: list[Signal] = []
        self.newly_defined: list[Signal] = []
        self.new_fragments: list[Fragment] = []
        self.new_links: list[MotifLink] = []
        self.skipped: list[str] = []
        self.stale_signal_ids: set[UUID] = set()
        self.notes: list[str] = []
        self.withheld_locations: set[str] = set()
        self.new_records: dict[type[Model], list[Any]] = {
            Signal: self.new_signals,
            Source: self.new_sources,
            Fragment: self.new_fragments,
            MotifLink: self.new_links,
        }
        self._start_time, self._counter = timezone.now(), count()
        self._plan_links(self._plan_signals(), self._plan_fragments())

    def _allocate_timestamp(self) -> datetime:
        """Return strictly increasing timestamps, which preserve the file's order."""
        return self._start_time + timedelta(microseconds=next(self._counter))

    def _add_record[T: Model](self, model: type[T], key: Hashable, **fields: Any) -> T:
        """Append a new record. `key` must determine every field that can differ between plans."""
        if (model, key) not in self._record_cache:
            now = self._allocate_timestamp()
            timestamps = {"created_at": now} | ({"updated_at": now} if model is Fragment else {})
            self._record_cache[model, key] = model(**fields, **timestamps)
        record: T = self._record_cache[model, key]
        self.new_records[model].append(record)
        return record

    def _plan_signals(self) -> dict[SignalKey, Signal]:
        existing = {signal.name_key: signal for signal in query_signals(self.account)}
        namesakes = defaultdict(list)
        for stored in existing.values():
            # A file that lists a label both with and without a subject means two signals.
            if (fold(stored.subject), fold(stored.label)) not in self.entries.signals:
                namesakes["", fold(stored.label)].append(stored)
        signals = {}
        for key, entry in self.entries.signals.items():
            name_key = compute_name_key(entry.fields.get("subject", ""), entry.fields["label"])
            if signal := existing.get(name_key) or _select_namesake(namesakes[key], entry):
                if not signal.definition and "definition" in entry.fields:
                    signal.definition = entry.fields["definition"]
                    self.newly_defined.append(signal)
                self._report_differences(signal, entry, "definition", "allow_position", "status")
            elif self.removals.contains_signal(name_key):
                self.skipped.append(
                    f"the signal {entry.fields['label']!r} and its links, since it was deleted "
                    "here. To have them, add the signal first"
                )
                continue
            else:
                # A merged signal is modified below, so it is not reused.
                cache_key = object() if key in self.entries.merges else key
                signal = self._add_record(
                    Signal, cache_key, account=self.account, name_key=name_key, **entry.fields
                )
            signals[key] = signal
        for key, target in self.entries.merges.items():
            if key in signals and target in signals and signals[key].name_key not in existing:
                signals[key].merged_into_id = signals[target].merged_into_id or signals[target].pk
        return signals

    def _plan_fragments(self) -> dict[FragmentKey, Fragment]:
        incoming = self.entries.fragments
        fragments = {
            key: existing for key, existing in iter_keyed_fragments(self.account) if key in incoming
        }
        # A file made before an edit must not bring the old words back as a second fragment.
        edits = FragmentVersion.objects.filter(fragment__account=self.account)
        for past in edits.select_related("fragment").order_by("pk").iterator():
            fragments.setdefault((get_identity(past), 1), past.fragment)
        matched_ids = {fragments[key].pk for key in incoming if key in fragments}
        withheld_texts = WithheldTextIndex(self.account, matched_ids)
        for key, entry in incoming.items():
            if key in fragments:
                self.fragments_present += 1
                self._report_differences(fragments[key], entry, "status", "kind", "year")
            elif self.removals.contains_fragment(key[0]):
                self.skipped.append(f"the fragment in {entry.location}, since it was deleted here")
            else:
                fields, text = entry.fields, key[0][0]
                if fields.get("status") != Fragment.Status.PRIVATE and (
                    withheld_texts.has_match(text)
                    or self.removals.matches_deleted_text(text)
                    or (
                        len(text) >= MIN_DISTINCTIVE_LENGTH
                        and self.removals.contains_withdrawal(key[0])
                    )
                ):
                    fields = fields | {"status": Fragment.Status.PRIVATE}
                    self.withheld_locations.add(entry.location)
                    self.notes.append(
                        f"The fragment in {entry.location} is private: it matches text that was "
                        "withdrawn, edited or deleted here."
                    )
                fragments[key] = self._add_fragment(key, **fields)
        return fragments

    def _add_fragment(self, key: FragmentKey, source: str = "", **fields: Any) -> Fragment:
        if source and source not in self.sources:
            self.sources[source] = self._add_record(
                Source, source, account=self.account, name=source
            )
        source_id = self.sources[source].pk if source else None
        withdrawn = fields.get("status") == Fragment.Status.PRIVATE
        return self._add_record(
            Fragment,
            (key, source_id, withdrawn),
            account_id=self.account.pk,
            source_id=source_id,
            withdrawn=withdrawn,
            **fields,
        )

    def _plan_links(
        self, signals: dict[SignalKey, Signal], fragments: dict[FragmentKey, Fragment]
    ) -> None:
        links = MotifLink.objects.filter(signal__account=self.account)
        existing = {(link.fragment_id, link.signal_id, link.link_type): link for link in links}
        for (fragment_key, signal_key, link_type), entry in self.entries.links.items():
            if fragment_key not in fragments or signal_key not in signals:
                continue
            fragment, signal = fragments[fragment_key], signals[signal_key]
            key = fragment.pk, signal.merged_into_id or signal.pk, link_type
            if key in existing:
                self._report_differences(existing[key], entry, "legibility_effect", "rationale")
                continue
            if any(
                self.removals.contains_link(fragment.pk, pk, link_type)
                for pk in {signal.pk, key[1]}
            ):
                self.skipped.append(f"the link in {entry.location}, since it was removed here")
                continue
            existing[key] = self._add_record(
                MotifLink, key, fragment_id=fragment.pk, signal_id=key[1], **entry.fields
            )
            if fragment.status == Fragment.Status.PUBLISHED:
                self.stale_signal_ids.add(key[1])

    def _report_differences(self, record: object, entry: Entry, *names: str) -> None:
        for name in names:
            if entry.fields.get(name, getattr(record, name)) != getattr(record, name):
                self.skipped.append(
                    f"the {name} in {entry.location}: the archive has another, which stands"
                )

    def update_signals(self) -> None:
        Signal.objects.bulk_update(self.newly_defined, ["definition"], BATCH_SIZE)
        changed_ids = self.stale_signal_ids | {signal.pk for signal in self.newly_defined}
        mark_syntheses_stale(changed_ids - {signal.pk for signal in self.new_signals})
