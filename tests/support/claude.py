"""A mock Anthropic API server on loopback, called through the real SDK."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class MockResponse:
    body: str = ""
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "application/json"})
    delay: float = 0
    trickle: bool = False


def make_message_response(content, stop_reason="end_turn", delay=0):
    """A message whose text is `content`, as JSON unless it is a string already."""
    text = content if isinstance(content, str) else json.dumps(content)
    message = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "stand-in",
        "content": [
            {"type": "thinking", "thinking": "", "signature": ""},
            {"type": "text", "text": text},
        ],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }
    return MockResponse(json.dumps(message), delay=delay)


def make_error_response(status, **headers):
    body = json.dumps({"type": "error", "error": {"type": "api_error", "message": "no"}})
    return MockResponse(body, status, {"Content-Type": "application/json"} | headers)


# Each failure mode, with its response and the expected fallback reason.
FAILURES = {
    "cut off": (make_message_response('{"half": "of a rep', "max_tokens"), "truncated"),
    "broken JSON": (make_message_response('{"half": "of a rep'), "malformed_reply"),
    "refusal": (make_message_response("", "refusal"), "refusal"),
    "HTML": (
        MockResponse("<html>Sign in</html>", headers={"Content-Type": "text/html"}),
        "malformed_reply",
    ),
    "not a message": (MockResponse("{}"), "malformed_reply"),
    "401": (make_error_response(401), "authentication_failed"),
    "429": (make_error_response(429, **{"Retry-After": "3600"}), "provider_rate_limited"),
    "529": (make_error_response(529), "overloaded"),
    "silence": (MockResponse(delay=600), "timeout"),
    "trickle": (MockResponse(" " * 10_000, trickle=True), "timeout"),
}


class MockLlmServer(ThreadingHTTPServer):
    """Return the configured responses in order, then repeat the last.

    A response may be a function of the request's JSON. `requests` records every request.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.get_replies = {}  # By path.
        self.closing = threading.Event()
        self._responses = [make_error_response(500)]
        self._lock = threading.Lock()

    def set_responses(self, *responses):
        self._responses = list(responses)

    def get_response(self, request):
        with self._lock:
            self.requests.append(request)
            response = self._responses.pop(0) if len(self._responses) > 1 else self._responses[0]
        return response(request) if callable(response) else response

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.get_response(
            request | {"authorization": self.headers["Authorization"]}
        )
        self.send_after_delay(response)

    def do_GET(self):
        self.send_after_delay(self.server.get_replies.get(self.path, MockResponse(status=404)))

    def send_after_delay(self, response):
        if not self.server.closing.wait(response.delay):
            with contextlib.suppress(ConnectionError):
                self.send(response)

    def send(self, response):
        body = response.body.encode()
        self.send_response(response.status)
        for name, value in (response.headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if not response.trickle:
            self.wfile.write(body)
        while response.trickle and not self.server.closing.wait(0.05):
            self.wfile.write(b" ")

    def log_message(self, *_):
        pass
