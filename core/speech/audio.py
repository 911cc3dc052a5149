"""Decode recordings incrementally, in constant memory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO, TYPE_CHECKING

from core.errors import InvalidRequest, TooLarge
from core.speech.whisper import check_installed

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

SUFFIXES = frozenset(
    {".wav", ".mp3", ".m4a", ".ogg", ".webm", ".mp4", ".oga", ".opus", ".flac", ".aac", ".mov"}
)
MAX_DURATION_SECONDS = 4 * 3600
# FFmpeg detects formats by content, and playlist formats would open other files and URLs.
_CONTAINER_OPTIONS = {"format_whitelist": "wav,mp3,mov,ogg,matroska,flac,aac"}
# A misplaced tag or truncated last packet is common, and loses only tens of milliseconds.
_MAX_BAD_PACKETS = 3
# An encoder that writes to a pipe cannot seek to the header, and declares at least this size.
_UNKNOWN_SIZE = 0x7FFF_0000


class UnreadableRecording(InvalidRequest):
    code = "UNREADABLE_RECORDING"


def is_recording(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES


@contextmanager
def _open_container(file: IO[bytes], max_seconds: float) -> Iterator[InputContainer]:
    check_installed()
    import av

    _check_not_truncated(file)
    file.seek(0)
    try:
        with av.open(file, "r", options=_CONTAINER_OPTIONS) as container:
            if not container.streams.audio:
                raise UnreadableRecording("The file has no audio stream.")
            # An MP3's declared duration may be estimated from its first seconds.
            tolerance = 2 if container.format.name == "mp3" else 1.01
            _check_duration(max_seconds, (container.duration or 0) / av.time_base / tolerance)
            yield container
    except av.FFmpegError, ValueError, OSError:
        raise UnreadableRecording(
            "The recording is damaged, or is not wav, mp3, m4a, ogg, webm or mp4. Save it again."
        ) from None


def _check_not_truncated(file: IO[bytes]) -> None:
    """Reject a truncated WAV, which FFmpeg accepts because it derives duration from size."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    header = file.read(8)
    declared_size = int.from_bytes(header[4:], "little")
    if header.startswith(b"RIFF") and size / 0.97 < declared_size < _UNKNOWN_SIZE:
        raise UnreadableRecording(
            f"The recording is damaged: only {size / declared_size:.0%} of the file is there. "
            "Save or copy it again."
        )


def _check_duration(max_seconds: float, seconds: float) -> None:
    if seconds > max_seconds:
        limit = (
            f"{max_seconds / 3600:g} hours"
            if max_seconds > 3600
            else f"{max_seconds / 60:g} minutes"
        )
        raise TooLarge(
            f"The recording is longer than the limit of {limit}. Split it into shorter files.",
            code="RECORDING_TOO_LONG",
        )


def read_header_duration(
    file: IO[bytes], max_seconds: float = MAX_DURATION_SECONDS
) -> float | None:
    """Validate the header and return its duration in seconds. Browser recordings have none."""
    with _open_container(file, max_seconds) as container:
        return container.duration and container.duration / 1e6


def iter_frames(
    file: IO[bytes], sample_rate: int, max_seconds: float = MAX_DURATION_SECONDS
) -> Iterator[AudioFrame]:
    """Yield one-second mono frames at `sample_rate`."""
    with _open_container(file, max_seconds) as container:
        import av

        resampler = av.AudioResampler("fltp", "mono", sample_rate, frame_size=sample_rate)
        sample_count = 0
        for decoded in _decode_packets(container):
            for frame in resampler.resample(decoded):
                sample_count += frame.samples
                _check_duration(max_seconds, sample_count / sample_rate - 1)
                yield frame
        if not sample_count:
            raise UnreadableRecording("The recording is empty.")
        # FFmpeg silently skips corrupt data, which would shift every later timestamp.
        if (
            sample_count / sample_rate
            < 0.97 * (duration := _get_declared_duration(container)) - 1.5
        ):
            raise UnreadableRecording(
                f"The recording is damaged: only {sample_count // sample_rate} of its "
                f"{duration:.0f} seconds can be read. Save it again."
            )


def _get_declared_duration(container: InputContainer) -> float:
    stream, format_name = container.streams.audio[0], container.format.name
    # An MP3's duration is exact only with an encoder header, which also sets `start_time`.
    is_estimated = format_name == "aac" or (format_name == "mp3" and not stream.start_time)
    return 0 if is_estimated else float((stream.duration or 0) * (stream.time_base or 0))


def _decode_packets(container: InputContainer) -> Iterator[AudioFrame | None]:
    import av

    error_count = 0
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            if (error_count := error_count + 1) > _MAX_BAD_PACKETS:
                raise
            continue
        for frame in frames:
            frame.pts = None
            yield frame
    yield None
