"""Parse chat logs in JSON or JSON Lines."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime

from core.documents import limits
from core.documents.decoding import strip_unprintable
from core.documents.limits import UnreadableDocument
from core.documents.passages import Document, Passage
from core.documents.timestamps import parse_timestamp

_SPEAKER_KEYS = ("speaker", "speaker_name", "sender_name", "author", "sender", "from", "user_name")
_ROLE_KEYS = ("name", "user", "role")
_TEXT_KEYS = ("content", "text", "message", "body", "value", "parts")
_TIMESTAMP_KEYS = (
    "time",
    "timestamp",
    "created_at",
    "create_time",
    "createdAt",
    "datetime",
    "date",
    "ts",
)
_START_KEYS = ("start", "start_seconds", "start_time", "startTime")
_END_KEYS = ("end", "end_seconds", "end_time", "endTime")
_MAX_DEPTH = 32


def parse_document(text: str) -> Document:
    limits.enforce_limit(limits.MAX_TAGS, text.count("{") + text.count("["), "objects and lists")
    parser = _ChatParser()
    passages = [p for line, value in _parse_json_values(text) for p in parser.walk(value, line)]
    if not any(passage.kind != "heading" for passage in passages):
        raise UnreadableDocument(
            "The JSON is not a chat log: expected `role` or `speaker`, with `content` or `text`."
        )
    notes = [f"Invalid timestamp {text!r}: use ISO 8601." for text in parser.invalid_times]
    return Document("", tuple(passages), tuple(notes[:1]))


def _parse_json_values(text: str) -> Iterator[tuple[int | None, object]]:
    """Yield (line number, value) for each top-level value. Only JSON Lines have numbers."""
    decoder, offset, line = json.JSONDecoder(strict=False), 0, 1
    while offset < len(text):
        if text[offset].isspace():
            offset, line = offset + 1, line + (text[offset] == "\n")
            continue
        try:
            value, end = decoder.raw_decode(text, offset)
        except json.JSONDecodeError as error:
            raise UnreadableDocument(
                f"Line {error.lineno} is not valid JSON: {error.msg}."
            ) from None
        except RecursionError, ValueError:
            raise UnreadableDocument(
                f"Line {line} is nested too deeply or has an oversized number."
            ) from None
        newline_count = text.count("\n", offset, end)
        yield (None if newline_count or isinstance(value, list) else line), value
        offset, line = end, line + newline_count


def _get_first_value(record: dict[str, object], keys: tuple[str, ...]) -> object:
    return next((record[key] for key in keys if record.get(key) not in (None, "", [])), None)


def _extract_text(content: object, depth: int = 0) -> str:
    """Return the text of `content`, skipping image and tool-call blocks."""
    if isinstance(content, list) and depth < 4:
        return "\n".join(filter(None, (_extract_text(block, depth + 1) for block in content)))
    if isinstance(content, dict) and depth < 4:
        return _extract_text(_get_first_value(content, ("text", "parts")), depth + 1)
    return strip_unprintable(content).strip() if isinstance(content, str) else ""


def _extract_speaker(record: dict[str, object]) -> str | None:
    # Without `role`, a `name` key does not identify a message.
    role_keys = _ROLE_KEYS if "role" in record else _ROLE_KEYS[1:]
    speaker = _get_first_value(record, _SPEAKER_KEYS + role_keys)
    if isinstance(speaker, dict):
        speaker = _get_first_value(speaker, _ROLE_KEYS)
    return (
        " ".join(strip_unprintable(str(speaker)).split())
        if isinstance(speaker, str | int)
        else None
    )


class _ChatParser:
    def __init__(self) -> None:
        self.invalid_times: list[str] = []
        self.previous = Passage("")

    def walk(self, value: object, line: int | None, depth: int = 0) -> Iterator[Passage]:
        if depth > _MAX_DEPTH or not isinstance(value, dict | list):
            return
        if isinstance(value, dict) and (message := self._parse_message(value, line)):
            yield message
            return
        children = value.values() if isinstance(value, dict) else value
        passages = [passage for child in children for passage in self.walk(child, line, depth + 1)]
        title = _get_first_value(value, ("title", "name")) if isinstance(value, dict) else None
        if passages and isinstance(title, str):
            heading = " ".join(strip_unprintable(title).split())
            yield Passage(heading, "heading", line=line, level=depth + 1)
        yield from passages

    def _parse_message(self, record: dict[str, object], line: int | None) -> Passage | None:
        text = next(filter(None, (_extract_text(record.get(key)) for key in _TEXT_KEYS)), "")
        if not text:
            return None
        speaker, timestamp = _extract_speaker(record), _get_first_value(record, _TIMESTAMP_KEYS)
        start, end = (
            parse_timestamp(str(_get_first_value(record, keys)))
            for keys in (_START_KEYS, _END_KEYS)
        )
        if speaker is None and start is None and timestamp is None:
            return None
        if start is None:
            start = parse_timestamp(str(timestamp))
        said_at = (
            None if timestamp is None or start is not None else self._parse_timestamp(timestamp)
        )
        previous_start = self.previous.start_seconds
        if start is not None and previous_start is not None and start >= previous_start:
            # Diarization leaves some segments of a recording without a speaker.
            speaker = speaker or self.previous.speaker
        self.previous = Passage(text, "turn", (), line, None, speaker, start, end, said_at)
        return self.previous

    def _parse_timestamp(self, timestamp: object) -> datetime | None:
        text = str(timestamp).strip()
        try:
            if len(text) > 8 and text.replace(".", "", 1).isdigit():
                number = float(text)
                return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
            parsed = datetime.fromisoformat(text.removesuffix(" UTC"))
            return parsed.replace(tzinfo=parsed.tzinfo or UTC).astimezone(UTC)
        except ValueError, OverflowError, OSError:
            self.invalid_times.append(text[:40])
            return None
