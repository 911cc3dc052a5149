"""Transcribe recordings in chunks of about `CHUNK_SECONDS`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import IO, TYPE_CHECKING, NamedTuple

from core.documents import Document, Passage
from core.documents.passages import join_passages
from core.errors import InvalidRequest
from core.nlp.sentences import has_sentence_terminator
from core.speech import audio, whisper

if TYPE_CHECKING:
    from numpy import ndarray

SAMPLE_RATE = 16_000
CHUNK_SECONDS = 120
# A chunk ends at the quietest point of its last seconds, so that no word is split.
_SILENCE_SEARCH_SECONDS = 15
_MIN_LANGUAGE_PROBABILITY = 0.8
# The model's times clip a word's first and last sounds.
_MARGIN_SECONDS = 0.3
_PAUSE_SECONDS = 0.8


class Word(NamedTuple):
    text: str
    """Includes the leading space, in languages that use spaces."""
    start: float
    end: float


class TranscribedChunk(NamedTuple):
    words: list[Word]
    end: float
    language: str | None


def transcribe(
    file: IO[bytes],
    *,
    language: str | None = None,
    resume_seconds: float = 0,
    max_seconds: float = audio.MAX_DURATION_SECONDS,
) -> Iterator[TranscribedChunk]:
    """Yield transcribed chunks. To resume, pass the last chunk's `end` as `resume_seconds`."""
    audio.read_header_duration(file, max_seconds)
    model = whisper.get_model()
    from faster_whisper.vad import get_speech_timestamps

    if language and language not in model.supported_languages:
        raise InvalidRequest.from_field("language", f"Unsupported code {language!r}. Example: en.")
    for start, samples in _iter_audio_chunks(file, max_seconds):
        end = start + len(samples) / SAMPLE_RATE
        if end <= resume_seconds:
            continue
        if not get_speech_timestamps(samples):
            yield TranscribedChunk([], end, None)
            continue
        segments, info = model.transcribe(
            samples,
            language=language or None,
            vad_filter=True,
            word_timestamps=True,
            # Otherwise one recognition error can repeat for minutes.
            condition_on_previous_text=False,
        )
        words = [
            Word(word.word, start + float(word.start), min(start + float(word.end), end))
            for segment in segments
            for word in segment.words
            if word.word.strip()
        ]
        if info.language_probability > _MIN_LANGUAGE_PROBABILITY:
            language = info.language
        yield TranscribedChunk(_add_margins(words, start, end), end, info.language)


def _iter_audio_chunks(file: IO[bytes], max_seconds: float) -> Iterator[tuple[float, ndarray]]:
    import numpy as np

    buffer, offset = [], 0
    for frame in audio.iter_frames(file, SAMPLE_RATE, max_seconds):
        buffer.append(frame.to_ndarray()[0])
        if len(buffer) >= CHUNK_SECONDS:
            samples, step = np.concatenate(buffer), SAMPLE_RATE // 4
            tail = samples[-_SILENCE_SEARCH_SECONDS * SAMPLE_RATE :]
            quietest = int(np.abs(tail).reshape(-1, step).sum(axis=1).argmin())
            split_index = len(samples) - len(tail) + quietest * step + step // 2
            yield offset / SAMPLE_RATE, samples[:split_index]
            buffer, offset = [samples[split_index:]], offset + split_index
    yield offset / SAMPLE_RATE, np.concatenate(buffer)


def _add_margins(words: list[Word], start: float, end: float) -> list[Word]:
    """Extend each word by `_MARGIN_SECONDS`, up to the midpoint of the adjacent pause."""
    if not words:
        return []
    midpoints = [start, *((a.end + b.start) / 2 for a, b in pairwise(words)), end]
    return [
        Word(
            word.text,
            round(max(word.start - _MARGIN_SECONDS, lower), 2),
            round(max(min(word.end + _MARGIN_SECONDS, upper), lower), 2),
        )
        for word, (lower, upper) in zip(words, pairwise(midpoints), strict=True)
    ]


def build_document(words: Sequence[Word]) -> Document:
    """Group `words` into paragraphs, split at pauses where the speaker may change."""
    paragraphs: list[list[Passage]] = []
    for word in words:
        passage = Passage(word.text, start_seconds=word.start, end_seconds=word.end)
        last = paragraphs[-1][-1] if paragraphs else None
        pause = word.start - (last.end_seconds or 0) + 2 * _MARGIN_SECONDS if last else 0
        max_pause = _PAUSE_SECONDS * (1 if last and has_sentence_terminator(last.text) else 10)
        if last is None or last.text.endswith("?") or pause > max_pause:
            paragraphs.append([])
        paragraphs[-1].append(passage)
    return Document("", tuple(join_passages(paragraph, "").slice(0) for paragraph in paragraphs))
