"""Parse Oral History Metadata Synchronizer (OHMS) XML."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from core.documents import captions, limits, plain_text
from core.documents.limits import UnreadableDocument
from core.documents.passages import Document, Passage, SourceLocation
from core.documents.safe_xml import parse_xml
from core.documents.turns import split_into_turns

_REFERENCE = re.compile(r"(?: ?\[\[footnote\]\]\s{0,9}\d{1,4}\s{0,9}\[\[/footnote\]\])")
_TAG = re.compile(r"\[\[/?\w{1,12}\]\]")


def parse_document(text: str) -> Document:
    record = parse_xml(text.encode(), "utf-8").find("{*}record")
    if record is None:
        raise UnreadableDocument("The XML has no <record> element. Only OHMS XML is supported.")
    vtt, legacy, title, sync = (
        (record.findtext("{*}" + name) or "").replace("\r\n", "\n")
        for name in ("vtt_transcript", "transcript", "title", "sync")
    )
    limits.enforce_limit(limits.MAX_LINES, vtt.count("\n") + legacy.count("\n"), "lines")
    if "-->" in vtt:
        cues = re.split(r"NOTE\s+ANNOTATIONS BEGIN", vtt)[0]
        passages = list(captions.parse_passages(re.sub(r"<c\.\d{1,4}>", "", cues)))
    else:
        body, _, notes = legacy.partition("[[footnotes]]")
        body = _REFERENCE.sub(lambda match: "\n" * match[0].count("\n"), body)
        turns = split_into_turns(list(plain_text.parse_passages(body)))
        passages = list(_apply_sync_points(turns, sync))
        for note in notes.split("[[note]]"):
            passages.append(Passage(" ".join(_TAG.sub(" ", note).split()), "footnote"))
    if not any(passage.text for passage in passages):
        raise UnreadableDocument("This OHMS record has no transcript.")
    return Document(title.strip(), tuple(passages))


def _apply_sync_points(passages: list[Passage], sync: str) -> Iterator[Passage]:
    """Add timestamps from `sync`: `1:|25(2)|40(7)` maps minute 1 to line 25, minute 2 to 40."""
    lines = sorted(int(line) for line in re.findall(r"\|(\d{1,7})\(", sync))
    interval = re.match(r"\d{1,2}(?:\.\d)?(?=:)", sync.strip())
    step = 60 * float(interval[0]) if interval else 60.0

    def add_timestamps(location: SourceLocation) -> SourceLocation:
        sync_index = bisect_right(lines, location.line or 0)
        end = (sync_index + 1) * step if sync_index < len(lines) else None
        return location._replace(start_seconds=sync_index * step, end_seconds=end)

    for passage in passages:
        if lines and passage.start_seconds is None:
            locations = tuple(map(add_timestamps, passage.get_locations()))
            passage = replace(passage, locations=locations).slice(0)
        yield passage
