"""A model hub on loopback that serves one repository from memory."""

import hashlib
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REVISION = "a" * 40


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if hub.is_unresponsive:
            hub.stopped.wait()
            return
        if self.path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in hub.files]
            body = json.dumps({"id": "maker/model", "sha": REVISION, "siblings": siblings}).encode()
            chunks, delay = [body], 0
        else:
            body = hub.files[self.path.split("/", 5)[5]]
            chunks, delay = [body[:1], body[1:2], body[2:]], hub.chunk_delay
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        for chunk in chunks if self.command == "GET" else ():
            time.sleep(delay)
            self.wfile.write(chunk)

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.connection_count = self.chunk_delay = 0
        self.is_unresponsive = False
        self.stopped = threading.Event()

    def verify_request(self, request, client_address):
        self.connection_count += 1
        return True


@contextmanager
def serve_hub(monkeypatch, directory):
    """Point huggingface_hub at a MockHub, with an empty cache in `directory`."""
    from huggingface_hub import constants, hf_api

    with MockHub() as hub:
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(hf_api.api, "endpoint", hub.url)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(directory / "hub"))
        monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", directory)
        monkeypatch.setattr("core.nlp.models.download._backoff_deadline", 0)
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield hub
        finally:
            hub.stopped.set()
            hub.shutdown()
