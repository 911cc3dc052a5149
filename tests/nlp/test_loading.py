import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from core.errors import ModelUnavailable
from core.nlp.models import loading as models
from core.nlp.models.catalogue import LocalModel

MODEL = LocalModel("maker/model", "abc123", "weights")


def build_lazy_model(load=lambda files: files.onnx_file.read_text()):
    return models.LazyModel(MODEL, load)


def install_model(directory):
    (directory / "maker/model").mkdir(parents=True)
    (directory / "maker/model/weights").write_text("loaded")
    (directory / "maker/model/tokenizer.json").touch()


def test_get_raises_when_models_are_off():
    with pytest.raises(ModelUnavailable, match="off"):
        build_lazy_model().get()


def test_get_retries_missing_model_after_retry_interval(settings, tmp_path, monkeypatch):
    settings.LOCAL_MODELS = str(tmp_path)
    model = build_lazy_model()
    with pytest.raises(ModelUnavailable, match="fetch_models"):
        model.get()

    install_model(tmp_path)
    assert model.get_or_none() is None
    monkeypatch.setattr(models, "RETRY_SECONDS", 0)
    assert model.get() == "loaded"


def test_load_timeout_applies_only_outside_main_thread(settings, tmp_path, monkeypatch):
    settings.LOCAL_MODELS = str(tmp_path)
    install_model(tmp_path)
    loaded = threading.Event()
    model = build_lazy_model(lambda files: loaded.wait(30))

    monkeypatch.setattr(models, "LOAD_TIMEOUT_SECONDS", 0)
    with ThreadPoolExecutor() as pool, pytest.raises(ModelUnavailable, match="still downloading"):
        pool.submit(model.get).result()
    threading.Timer(0.05, loaded.set).start()
    assert model.get() is True


def test_embeddings_are_semantic_and_batch_independent(local_models):
    dog, puppy, tax = local_models.embed(["A dog barks.", "The puppy is yapping.", "Tax is due."])
    assert dog @ puppy > dog @ tax + 0.2
    local_models._session.run.cache_clear()
    assert np.array_equal(local_models.embed(["A dog barks."])[0], dog)
