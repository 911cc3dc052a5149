"""The audio storage format: constant-bitrate MP3 with independent frames.

A time maps to a byte offset, so a passage is extracted or silenced losslessly, without a decoder,
and every browser can play the result.
"""

import math
from collections.abc import Iterator
from itertools import batched
from typing import IO

from core.speech import audio

CONTENT_TYPE = "audio/mpeg"
_SAMPLE_RATE, _BIT_RATE, _FRAME_SAMPLES = 24_000, 48_000, 576
_FRAME_BYTES = 144
_HEADER_BYTES = 4
# The combined encoder and decoder delay, rounded to frames.
_DELAY_FRAMES = 2
CHUNK_BYTES = 2500 * _FRAME_BYTES


def encode_chunks(file: IO[bytes]) -> Iterator[bytes]:
    """Encode `file` as MP3 in one-minute chunks, without its metadata or images."""
    # The encoder returns one frame per packet.
    return map(b"".join, batched(_encode_packets(file), CHUNK_BYTES // _FRAME_BYTES))


def _encode_packets(file: IO[bytes]) -> Iterator[bytes]:
    audio.read_header_duration(file)
    import av

    encoder = av.CodecContext.create("libmp3lame", "w")
    encoder.sample_rate, encoder.bit_rate = _SAMPLE_RATE, _BIT_RATE
    encoder.layout, encoder.format = "mono", "fltp"
    encoder.options = {"reservoir": "0"}
    for frame in audio.iter_frames(file, _SAMPLE_RATE):
        yield from map(bytes, encoder.encode(frame))
    yield from map(bytes, encoder.encode(None))


def compute_duration(byte_count: int) -> float:
    return byte_count * 8 / _BIT_RATE


def compute_byte_offset(seconds: float) -> int:
    return (math.floor(seconds * _SAMPLE_RATE / _FRAME_SAMPLES) + _DELAY_FRAMES) * _FRAME_BYTES


def replace_with_silence(data: bytes) -> bytes:
    """Return silence as long as `data`. A frame with only a header decodes to silence."""
    frame = data[:_HEADER_BYTES].ljust(_FRAME_BYTES, b"\0")
    return frame * (len(data) // _FRAME_BYTES)
