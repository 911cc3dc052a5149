"""`interview.ogg` is Piper's public-domain LJ Speech voice, reading `SENTENCES`."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from core import speech
from core.errors import ModelUnavailable
from core.speech import whisper
from tests.interact.conftest import archive, run  # noqa: F401

INTERVIEW = Path(__file__).with_name("interview.ogg")
SENTENCES = [
    "What do you remember about your mother?",
    "My mother played the piano in the kitchen every morning.",
    "Her brother Robert kept a garden full of yellow roses.",
]
# The time range of each sentence, accurate to a few tenths of a second.
TIMES = [(0.5, 2.3), (3.8, 7.0), (8.4, 11.8)]


@pytest.fixture(autouse=True)
def require_speech_extra():
    if not os.environ.get("CI"):
        pytest.importorskip("faster_whisper")


@pytest.fixture
def tiny_model(settings):
    """Configure whisper-tiny by directory, so that the other local models stay disabled."""
    settings.LOCAL_MODELS, settings.SPEECH_MODEL = "auto", "openai/whisper-tiny"
    try:
        settings.SPEECH_MODEL = str(whisper.resolve_model_directory(allow_download=True))
    except ModelUnavailable:
        if os.environ.get("CI"):
            raise
        pytest.skip("The speech model could not be downloaded.")
    settings.LOCAL_MODELS, settings.SPEECH_LANGUAGE = "off", "en"
    return settings.SPEECH_MODEL


@pytest.fixture
def fake_model(monkeypatch):
    """Replace the model with a fake, and return the `resume_seconds` of each call."""
    resume_times = []

    def fake_transcribe(file, *, resume_seconds=0, **_):
        resume_times.append(resume_seconds)
        for text, (start, end) in zip(SENTENCES, TIMES, strict=True):
            step = (end - start) / len(text.split())
            words = [
                speech.Word(f" {word}", start + index * step, start + (index + 1) * step)
                for index, word in enumerate(text.split())
            ]
            yield from [speech.TranscribedChunk(words, end, "en")] if end > resume_seconds else []

    monkeypatch.setattr(speech, "transcribe", fake_transcribe)
    monkeypatch.setattr(whisper, "get_model", lambda: None)
    return resume_times


def is_near_match(text, expected):
    """Allow one word error, which whisper-tiny can make."""
    return Levenshtein.distance(text.split(), expected.split()) <= 1


def build_upload(content=None, name="interview.ogg"):
    file = io.BytesIO(INTERVIEW.read_bytes() if content is None else content)
    file.name = name
    return file


def decode_samples(content, rate=16_000):
    frames = speech.audio.iter_frames(io.BytesIO(content), rate)
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def encode_audio(audio_data, container="wav", codec="pcm_s16le", rate=16_000):
    import av

    buffer = io.BytesIO()
    with av.open(buffer, "w", container) as output:
        stream = output.add_stream(codec, rate=48_000 if codec == "libopus" else rate)
        frame = av.AudioFrame.from_ndarray(audio_data[None], "fltp", "mono")
        frame.rate = rate
        output.mux(stream.encode(frame) + stream.encode(None))
    return buffer.getvalue()
