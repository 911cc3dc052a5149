import io
import sys

import numpy as np
import pytest

from core import speech
from core.errors import ModelUnavailable, TooLarge
from core.speech import dictation, mp3_storage, transcription
from core.speech.alignment import align_transcript
from tests.speech.conftest import (
    INTERVIEW,
    SENTENCES,
    TIMES,
    build_upload,
    decode_samples,
    encode_audio,
    is_near_match,
)


def post_transcription(api, content=None):
    return api.post("/api/transcriptions", {"file": build_upload(content)}, format="multipart")


def test_transcription_returns_text_and_timestamps(api, tiny_model):
    response = post_transcription(api).json()
    texts = [passage["text"] for passage in response["passages"]]
    assert list(map(is_near_match, texts, SENTENCES, strict=True)) == [True] * 3
    assert (response["text"], response["language"]) == (" ".join(texts), "en")
    times = [(passage["start_seconds"], passage["end_seconds"]) for passage in response["passages"]]
    assert np.allclose(times, TIMES, atol=0.7)


def test_transcribe_splits_at_pause_and_resumes(tiny_model, monkeypatch):
    monkeypatch.setattr(transcription, "CHUNK_SECONDS", 9)
    monkeypatch.setattr(transcription, "_SILENCE_SEARCH_SECONDS", 3)
    (last,) = speech.transcribe(build_upload(), resume_seconds=8.5)
    assert is_near_match("".join(word.text for word in last.words), SENTENCES[2])
    assert last.words[0].start == pytest.approx(TIMES[2][0], abs=0.7)


@pytest.mark.parametrize("amplitude", [0, 0.05])
def test_silence_and_noise_yield_no_words(api, tiny_model, settings, amplitude):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 1000  # Force a temporary file, as for a large upload.
    noise = amplitude * np.random.default_rng(1).standard_normal(48_000, np.float32)
    response = post_transcription(api, encode_audio(noise)).json()
    assert (response["text"], response["passages"], response["duration_seconds"]) == ("", [], 3)


@pytest.mark.parametrize(
    ("container", "codec"),
    [("wav", "pcm_s16le"), ("mp3", "mp3"), ("ipod", "aac"), ("mp4", "aac"), ("webm", "libopus")],
)
def test_stored_mp3_maps_time_to_byte_offset(container, codec):
    audio_data = np.zeros(48_000, np.float32)
    audio_data[16_000:32_000] = 0.5 * np.sin(np.arange(16_000) / 4)
    stored = b"".join(
        mp3_storage.encode_chunks(io.BytesIO(encode_audio(audio_data, container, codec)))
    )
    silence, tone = (
        stored[: mp3_storage.compute_byte_offset(0.85)],
        stored[mp3_storage.compute_byte_offset(1.1) : mp3_storage.compute_byte_offset(1.9)],
    )
    assert abs(decode_samples(silence)).max() < 0.05
    assert decode_samples(tone).std() > 0.2
    assert (
        len(decode_samples(tone))
        == len(decode_samples(mp3_storage.replace_with_silence(tone)))
        == pytest.approx(12_800, abs=400)
    )
    assert not decode_samples(mp3_storage.replace_with_silence(tone)).any()


@pytest.mark.parametrize("content", [b"RIFF and no more", INTERVIEW.read_bytes()[:60]], ids="ab")
def test_corrupt_file_returns_unreadable_recording(api, content):
    response = post_transcription(api, content)
    assert (response.status_code, response.json()["error"]) == (400, "UNREADABLE_RECORDING")


@pytest.mark.parametrize("container", ["ogg", "mp3"])
def test_recording_with_corrupt_middle_is_rejected(container):
    content = INTERVIEW.read_bytes()
    content = encode_audio(decode_samples(content), "mp3", "mp3") if container == "mp3" else content
    third = len(content) // 3
    with pytest.raises(speech.UnreadableRecording, match="damaged"):
        list(
            mp3_storage.encode_chunks(
                io.BytesIO(content[:third] + bytes(third) + content[2 * third :])
            )
        )


def test_truncated_wav_is_rejected_and_piped_wav_is_accepted():
    content = encode_audio(decode_samples(INTERVIEW.read_bytes()))
    with pytest.raises(speech.UnreadableRecording, match="only 50% of the file"):
        list(mp3_storage.encode_chunks(io.BytesIO(content[: len(content) // 2])))
    piped = content[:4] + (0x7FFF_F024).to_bytes(4, "little") + content[8:]
    assert list(mp3_storage.encode_chunks(io.BytesIO(piped))) == list(
        mp3_storage.encode_chunks(io.BytesIO(content))
    )


def test_playlist_file_is_rejected(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.ogg").write_bytes(INTERVIEW.read_bytes())
    with pytest.raises(speech.UnreadableRecording):
        list(mp3_storage.encode_chunks(io.BytesIO(b"ffconcat version 1.0\nfile private.ogg\n")))


def test_recording_over_duration_limit_is_rejected(api, monkeypatch):
    monkeypatch.setattr(dictation, "MAX_DURATION_SECONDS", 6)
    response = post_transcription(api)
    assert (response.status_code, response.json()["error"]) == (413, "RECORDING_TOO_LONG")
    # An MP3's declared duration is unreliable, so the limit applies during decoding.
    mp3 = io.BytesIO(b"".join(mp3_storage.encode_chunks(build_upload())))
    assert speech.audio.read_header_duration(mp3, 9)
    with pytest.raises(TooLarge):
        list(speech.audio.iter_frames(mp3, 8000, 9))


def test_missing_speech_extra_returns_503(api, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    for path in ("/api/transcriptions", "/api/sources"):
        response = api.post(path, {"file": build_upload()}, format="multipart")
        assert response.status_code == 503
        assert '".[speech]"' in response.json()["message"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("small", "models are off"), ("/nowhere", "not a directory"), (".", "not a Whisper")],
)
def test_unavailable_model_error_names_cause(settings, name, cause):
    settings.SPEECH_MODEL = name
    with pytest.raises(ModelUnavailable, match=cause):
        list(speech.transcribe(build_upload()))


def test_alignment_tolerates_word_errors_but_not_omissions():
    utterance = "um my mother plaid the piano and here is a long part left out of it then she sang"
    recognized = [
        speech.Word(f" {word}", index, index + 1) for index, word in enumerate(utterance.split())
    ]
    assert align_transcript(["My mother played the piano.", "Then she sang."], recognized) == [
        (1, 6),
        (16, 19),
    ]
    assert align_transcript(["My mother played the piano, then she sang."], recognized) == [None]
    assert align_transcript(["Nothing like that was ever said."], recognized) == [None]


@pytest.mark.parametrize(
    ("container", "codec"),
    [("wav", "pcm_s16le"), ("flac", "flac"), ("ipod", "aac"), ("matroska", "flac")],
)
def test_invalid_utf8_metadata_does_not_affect_decoding(container, codec):
    import av

    output = io.BytesIO()
    with av.open(output, "w", container) as recording:
        stream = recording.add_stream(codec, rate=16_000)
        recording.metadata["title"] = stream.metadata["title"] = "MARKER"
        frame = av.AudioFrame.from_ndarray(
            decode_samples(INTERVIEW.read_bytes())[None], "fltp", "mono"
        )
        frame.rate, frame.pts = 16_000, 0
        recording.mux(stream.encode(frame) + stream.encode(None))
    content = output.getvalue()
    assert b"MARKER" in content
    assert np.array_equal(
        decode_samples(content.replace(b"MARKER", b"caf\xe9\xff\xfe")), decode_samples(content)
    )
