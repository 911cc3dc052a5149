"""Transcribe recordings to words with timestamps."""

from core.speech.audio import MAX_DURATION_SECONDS, SUFFIXES, UnreadableRecording, is_recording
from core.speech.transcription import TranscribedChunk, Word, build_document, transcribe
from core.speech.whisper import check_installed, is_available

__all__ = [
    "MAX_DURATION_SECONDS",
    "SUFFIXES",
    "TranscribedChunk",
    "UnreadableRecording",
    "Word",
    "build_document",
    "check_installed",
    "is_available",
    "is_recording",
    "transcribe",
]
