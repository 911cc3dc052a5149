"""Input above each documented limit is rejected by a server with memory and CPU limits."""

import contextlib
import http.client
import io
import json
import resource
import socket
import sys
import zipfile

import psutil
import pytest

from core import limits
from tests.support import workflows

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs prlimit.")

# Allowed usage above idle. Processing any rejected request would need far more.
HEADROOM_BYTES = 400 * limits.MIB
HEADROOM_CPU_SECONDS = 30


def set_resource_limits(worker):
    memory = worker.memory_info().data + HEADROOM_BYTES
    seconds = int(sum(worker.cpu_times()[:2])) + HEADROOM_CPU_SECONDS
    worker.rlimit(resource.RLIMIT_DATA, (memory, memory))
    worker.rlimit(resource.RLIMIT_CPU, (seconds, seconds))


def build_zip_upload(file_count, mebibytes_each):
    with zipfile.ZipFile(
        buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for number in range(file_count):
            with archive.open(f"f{number}.py", "w") as member:
                for _ in range(mebibytes_each):
                    member.write(bytes(limits.MIB))
    return {"files": {"file": ("code.zip", buffer.getvalue())}}


def get_oversize_error(instance, key, path, content_type):
    """Send Content-Length: 8 GiB with no body, and return the error message."""
    with socket.create_connection(("127.0.0.1", instance.port), timeout=60) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n"
            f"Content-Type: {content_type}\r\nContent-Length: {2**33}\r\n\r\n".encode()
        )
        response = http.client.HTTPResponse(connection)
        with contextlib.closing(response):
            response.begin()
            return json.load(response)["message"]


def test_oversized_input_is_rejected_with_its_limit(instance):
    key = instance.create_key("family")
    client = instance.serve(workers=1).create_client(key)
    epic = workflows.post(client, "/api/epics", {"content": workflows.EPIC})
    codebase = f"/api/epics/{epic['id']}/codebase"
    # The server's other child process supervises the job worker.
    (worker,) = (p for p in psutil.Process(instance.process.pid).children() if not p.children())
    set_resource_limits(worker)

    for path, content_type, limit in [
        ("/api/fragments", "application/json", "1 MiB"),
        ("/oi/interpret", "application/json", "1 MiB"),
        ("/memory/bulk", "application/json", "16 MiB"),
        (codebase, "multipart/form-data; boundary=x", "50 MiB"),
    ]:
        assert limit in get_oversize_error(instance, key, path, content_type), path

    nested_request = {"content": "[" * 500_000, "headers": {"Content-Type": "application/json"}}
    for path, request, limit in [
        ("/api/fragments", {"json": {"content": "x " * 5_001}}, "10000"),
        ("/api/fragments", {"json": {"content": "x" * 8 * limits.MIB}}, "1 MiB"),
        ("/api/fragments", nested_request, "32"),
        ("/oi/interpret", {"json": {"text": "x" * 10_001}}, "10000"),
        ("/memory/bulk", {"json": {"nodes": [{"type": "t"}] * 1_000_000}}, "10000"),
        ("/api/epics", {"json": {"content": "x" * 100_001}}, "100000"),
        ("/api/validate", {"json": {"statements": [{"answer": "No."}] * 50_000}}, "200"),
        (codebase, build_zip_upload(file_count=1, mebibytes_each=501), "500 MiB"),
        (codebase, build_zip_upload(file_count=50_001, mebibytes_each=0), "50000"),
    ]:
        response = client.post(path, **request)
        assert response.status_code in {400, 413}, path
        assert limit in response.json()["message"].replace(",", ""), path

    assert worker.is_running()
    assert client.get("/health").status_code == 200
