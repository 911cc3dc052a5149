"""Each subprocess has an empty home directory, and a mock as its hub and HTTP proxy."""

import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_ASSETS_CACHE, HF_HUB_CACHE

from tests.nlp.mock_hub import serve_hub

pytestmark = pytest.mark.slow

# The audit hook covers Python's sockets; the proxy variables cover native HTTP clients.
SCRIPT = """
import sys

def reject_connection(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print(event)
        raise OSError("network access is blocked")

sys.addaudithook(reject_connection)
import {package}
import onnxruntime
from huggingface_hub import constants
assert constants.HF_HUB_DISABLE_TELEMETRY

from core.nlp.models import catalogue, hub, onnx_session
model = onnx_session.OnnxSession(hub.locate(catalogue.EMBEDDING), 64)
print(model.run(model.encode("The tide is out.")).shape[-1])
"""


@pytest.fixture
def run_model(monkeypatch, tmp_path):
    def run(package, hub_cache):
        home = tmp_path / "home"
        home.mkdir()
        with serve_hub(monkeypatch, tmp_path) as server:
            environment = dict.fromkeys(["HF_ENDPOINT", "http_proxy", "https_proxy"], server.url)
            environment |= {
                "HOME": str(home),
                "HF_HUB_CACHE": str(hub_cache),
                "HF_ASSETS_CACHE": str(HF_ASSETS_CACHE),
            }
            command = [sys.executable, "-c", SCRIPT.format(package=package)]
            result = subprocess.run(command, env=environment, capture_output=True, text=True)
        return result, list(home.rglob("*")), server.connection_count

    return run


@pytest.mark.parametrize("package", ["core", "benchmarks", "training"])
def test_cached_model_creates_no_files_or_connections(local_models, run_model, package):
    result, created_paths, connection_count = run_model(package, HF_HUB_CACHE)
    assert (result.stdout, created_paths, connection_count) == ("384\n", [], 0), result.stderr


def test_audit_hook_detects_download_of_uncached_model(run_model, tmp_path):
    result, _, _ = run_model("core", tmp_path / "empty")
    assert "socket." in result.stdout, result.stderr
