"""Synchronization of a memory with local files and directories."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.accounts import Caller
from core.documents import MAX_BYTES, UnreadableDocument
from core.documents.discovery import DiscoveredFile
from core.errors import Conflict, TooLarge
from oi_app.bulk_sql import iter_batches
from oi_app.governance import actions
from oi_app.governance.cif import strip_control_characters
from oi_app.graph import passages
from oi_app.limits import MAX_ID_LENGTH
from oi_app.models import Document
from oi_app.services import authorization, corrections, documents, indexing

# Files are stored some at a time: each commit has a receipt, and counts against a rate.
PASSAGE_BATCH_SIZE = 500
# In a folder, a file of these kinds is more often a program's data than a conversation.
_DATA_EXTENSIONS = frozenset({".json", ".jsonl", ".ndjson", ".xml", ".csv", ".tsv"})


def _resolve_path(file: DiscoveredFile) -> Path:
    """Resolve the argument's symbolic links. A link found in a directory keeps its own path."""
    return file.path.resolve() if file.is_explicit else file.path.parent.resolve() / file.path.name


def _as_text(path: object) -> str:
    """A file's name need not be UTF-8."""
    return strip_control_characters(os.fsencode(str(path)).decode(errors="backslashreplace"))


@dataclass
class Ingestion:
    """One run. `advance` is called with each completed fraction of a file."""

    caller: Caller
    advance: Callable[[float], None]
    encoding: str | None = None
    overwrite: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    unreadable: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def run(self, files: Sequence[DiscoveredFile]) -> None:
        files = [replace(file, path=_resolve_path(file)) for file in files]
        # Asked first, so that a run with nothing to store is denied like any other.
        authorization.authorize(self.caller, replace(actions.IMPORT, receipted=False))
        stored = Document.objects.filter(graph_id=self.caller.account.pk)
        self._known = {row[0]: row[1:] for row in stored.values_list("name", "path", "digest")}
        self._names = {path: name for name, (path, _) in self._known.items()}
        self._seen = {_as_text(each.path) for each in files}
        waiting: list[documents.ParsedDocument] = []
        size = 0
        for each in files:
            if file := self._read(each):
                waiting.append(file)
                size += len(file.records)
            else:
                self.advance(1)
            if size >= PASSAGE_BATCH_SIZE:
                self._store(waiting)
                waiting, size = [], 0
        self._store(waiting)
        if self.counts["added"] or self.counts["changed"]:
            indexing.update_index(self.caller.account.pk)

    def _read(self, discovered: DiscoveredFile) -> documents.ParsedDocument | None:
        path = _as_text(discovered.path)
        try:
            with discovered.path.open("rb") as opened:
                content = opened.read(MAX_BYTES + 1)
            digest = passages.hash_content(content)
            name = self._choose_name(discovered, digest)
            if self._known.get(name) == (path, digest) and not self.encoding:
                self.counts["unchanged"] += 1
                return None
            file = documents.read(name, content, path=path, encoding=self.encoding, use_ocr=True)
            # The same path is the same document. One that was uploaded has no path to compare.
            if name in self._known and not self._known[name][0] and not self.overwrite:
                stored = Document.objects.filter(graph_id=self.caller.account.pk, name=name)
                for document in stored:
                    corrections.require_correction(document, file.records)
        except Conflict as error:
            self.unreadable.append(error.message.replace("set `replace`", "pass --replace"))
            return None
        except OSError as error:
            self.unreadable.append(f"{_as_text(discovered.name)}: {error.strerror}.")
            return None
        except (UnreadableDocument, TooLarge) as error:
            is_data = (
                not discovered.is_explicit and discovered.path.suffix.lower() in _DATA_EXTENSIONS
            )
            (self.notes if is_data else self.unreadable).append(error.message)
            self.counts["skipped"] += is_data
            return None
        self.counts["changed" if name in self._known else "added"] += 1
        self._known[name] = path, digest
        return replace(file, overwrite=True)

    def _choose_name(self, discovered: DiscoveredFile, digest: str) -> str:
        """The name that it had before, or the shortest that no other file has."""
        if name := self._names.get(_as_text(discovered.path)):
            return name
        parts = discovered.path.parts
        longer = ("/".join(parts[-n:]) for n in range(discovered.name.count("/") + 2, len(parts)))
        for name in (_as_text(each)[-MAX_ID_LENGTH:] for each in (discovered.name, *longer)):
            path, known = self._known.get(name, ("", ""))
            has_moved = known == digest and not Path(path).exists()
            if not path or has_moved:
                return name
        return _as_text(discovered.path)[-MAX_ID_LENGTH:]

    def _store(self, files: list[documents.ParsedDocument]) -> None:
        total = sum(len(each.records) for each in files)
        for outcome in documents.store_documents(self.caller, files) if files else ():
            self.counts.update(new_passages=outcome["added"], old_passages=outcome["removed"])
            self.notes += [f"{outcome['name']}: {note}" for note in outcome["notes"]]
        left = float(len(files))

        def report_progress(count: int) -> None:
            nonlocal left
            share = min(left, len(files) * count / max(total, 1))
            left -= share
            self.advance(share)

        # With no files too: a run that was cut short may have left passages unembedded.
        note = documents.embed(self.caller.account.pk, report_progress)
        if note and note not in self.notes:
            self.notes.append(note)
        self.advance(left)

    def list_ignored(self, ignored_paths: Sequence[Path]) -> list[str]:
        """Return the names of the stored documents whose files a `.gitignore` now excludes."""
        ignored = {Path(_as_text(path.parent.resolve() / path.name)) for path in ignored_paths}
        return [
            name
            for name, (path, _) in self._known.items()
            if path not in self._seen and not ignored.isdisjoint([Path(path), *Path(path).parents])
        ]

    def prune(self, paths: Sequence[Path], ignored_names: Sequence[str]) -> None:
        """Erase `ignored_names`, and the documents from `paths` whose files no longer exist."""
        roots = [_as_text(path.resolve()) for path in paths]
        missing_names = [
            name
            for name, (path, _) in self._known.items()
            if path and any(Path(path).is_relative_to(root) for root in roots)
            if path not in self._seen and not Path(path).exists()
        ]
        gone = [passages.derive_document_id(name) for name in {*missing_names, *ignored_names}]
        for ids in iter_batches(gone, 200):
            erased = documents.erase_documents(self.caller, {"ids": ids})
            self.counts.update(pruned=len(ids), old_passages=erased.body["passages"])
