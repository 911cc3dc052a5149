import hashlib
import os
import subprocess
import sys
from dataclasses import replace

import onnx
import pytest

from core.errors import ModelUnavailable
from core.nlp.models import catalogue, checksums, download, hub
from tests.nlp.mock_hub import REVISION, serve_hub

FILES = {"tokenizer.json": b"{}", "onnx/weights": b"0123456789"}
MODEL = catalogue.LocalModel(
    "maker/model",
    REVISION,
    "onnx/weights",
    # From `git hash-object`.
    checksums=(
        "9e26dfeeb6e641a33dae4961196235bdb965b21b",
        hashlib.sha256(FILES["onnx/weights"]).hexdigest(),
    ),
)
GRAPH = """<ir_version: 8, opset_import: ["": 17]> g (float[1] x) => (float[1] y) {y = Abs(x)}"""


@pytest.fixture(params=["auto", "directory"])
def server(request, settings, monkeypatch, tmp_path):
    settings.LOCAL_MODELS = "auto" if request.param == "auto" else str(tmp_path / "models")
    with serve_hub(monkeypatch, tmp_path) as server:
        server.files = dict(FILES)
        yield server


def test_unresponsive_hub_times_out_once_for_all_models(server, monkeypatch):
    monkeypatch.setattr(download, "RESPONSE_TIMEOUT_SECONDS", 0.5)
    server.is_unresponsive = True
    for model in catalogue.ALL_MODELS:
        with pytest.raises(ModelUnavailable, match=r"no response within.*SOUNDINGS_LOCAL_MODELS"):
            hub.fetch(model)
    assert server.connection_count <= 1

    server.is_unresponsive = False
    monkeypatch.setattr(download, "RESPONSE_TIMEOUT_SECONDS", 10)
    monkeypatch.setattr(download, "_backoff_deadline", 0)
    assert hub.fetch(MODEL).onnx_file.read_bytes() == FILES["onnx/weights"]


@pytest.mark.slow
@pytest.mark.parametrize("server", ["auto"], indirect=True)
def test_transfer_may_outlast_response_timeout(server, monkeypatch):
    monkeypatch.setattr(download, "RESPONSE_TIMEOUT_SECONDS", 2)
    server.files, server.chunk_delay = {"weights": b"123"}, 0.8
    directory = download.download_files("maker/model", REVISION, ["weights"], None)
    assert (directory / "weights").read_bytes() == b"123"


@pytest.mark.parametrize("content", [b"", b"01234", b"0123456780"])
def test_fetch_repairs_corrupt_downloads(server, content):
    for path, expected in zip(hub.fetch(MODEL), FILES.values(), strict=True):
        path.write_bytes(content)
        hub.fetch(MODEL)
        assert path.read_bytes() == expected


def test_fetch_opens_no_connection_for_intact_files(server):
    files = hub.fetch(MODEL)
    server.connection_count = 0
    assert (hub.fetch(MODEL), server.connection_count) == (files, 0)


def test_fetch_rejects_corrupt_file_from_hub(server):
    server.files["onnx/weights"] = b"01234"
    with pytest.raises(ModelUnavailable, match="does not match its checksums"):
        hub.fetch(MODEL)


@pytest.mark.parametrize("has_manifest", [True, False])
def test_fetch_rebuilds_prepared_file_only_if_corrupt(server, monkeypatch, has_manifest):
    expected, targets = onnx.parser.parse_model(GRAPH).SerializeToString(), []

    def prepare_model(model, weights, target):
        targets.append(target)
        target.write_bytes(expected)

    monkeypatch.setattr(hub, "_prepare", prepare_model)
    model = replace(MODEL, graph=catalogue.RERANKING.graph)
    path = hub.fetch(model).onnx_file
    if not has_manifest:
        checksums.get_manifest_path(path).unlink()
    hub.fetch(model)
    assert targets == [path]
    path.write_bytes(expected[:-9])
    assert hub.fetch(model).onnx_file.read_bytes() == expected


@pytest.mark.slow
@pytest.mark.parametrize("server", ["auto"], indirect=True)
def test_download_accepts_timeout_past_socket_limit(server, tmp_path):
    script = (
        "from core.nlp.models.download import download_files;"
        "download_files('maker/model', 'main', ['*.json'], None)"
    )
    environment = os.environ | {
        "HF_ENDPOINT": server.url,
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_ETAG_TIMEOUT": "1500000000",
        "HF_HUB_DOWNLOAD_TIMEOUT": "1500000000",
    }
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert [path.read_bytes() for path in tmp_path.rglob("tokenizer.json")] == [b"{}"]
