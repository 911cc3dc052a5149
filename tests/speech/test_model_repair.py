from pathlib import Path

import pytest

from core.errors import ModelUnavailable
from core.speech import whisper
from tests.nlp.mock_hub import serve_hub

FILES = dict.fromkeys(["config.json", "tokenizer.json", "vocabulary.txt", "model.bin"], b"content")


@pytest.mark.parametrize("mode", ["auto", "directory"])
def test_corrupt_or_missing_files_are_downloaded_again(settings, monkeypatch, tmp_path, mode):
    settings.LOCAL_MODELS = "auto" if mode == "auto" else str(tmp_path / "models")
    settings.SPEECH_MODEL = "maker/model"
    with serve_hub(monkeypatch, tmp_path) as server:
        server.files = FILES
        directory = whisper.resolve_model_directory(allow_download=True, verify=True)
        for name, expected in FILES.items():
            for corrupt_file in (lambda path: path.write_bytes(b"con"), Path.unlink):
                corrupt_file(directory / name)
                whisper.resolve_model_directory(allow_download=True, verify=True)
                assert (directory / name).read_bytes() == expected
        server.connection_count = 0
        whisper.resolve_model_directory(allow_download=True, verify=True)
        assert server.connection_count == 0


@pytest.mark.slow
def test_fetch_model_repairs_converted_files(tiny_model, settings, monkeypatch, tmp_path):
    settings.LOCAL_MODELS, settings.SPEECH_MODEL = "auto", "openai/whisper-tiny"
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path)
    weights = whisper.resolve_model_directory(allow_download=False) / "model.bin"
    assert weights.is_relative_to(tmp_path)
    expected_size = weights.stat().st_size
    weights.write_bytes(weights.read_bytes()[:1000])
    assert (whisper.fetch_model() / "model.bin").stat().st_size == expected_size


def test_fetch_model_rejects_corrupt_user_directory(settings, tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content[:1])
    settings.SPEECH_MODEL = str(tmp_path)
    with pytest.raises(ModelUnavailable, match="could not be loaded"):
        whisper.fetch_model()
