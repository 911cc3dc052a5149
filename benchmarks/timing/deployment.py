"""One installation with an empty data directory, and a client for each of its interfaces."""

import json
import resource
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import httpx
import psutil

from benchmarks.collection import NO_LIMIT
from tests.support.instance import Instance
from tests.support.workflows import post

ACCOUNT = "benchmark"
PASSWORD = "a password for the benchmark"


class Deployment(ExitStack):
    """The server and the MCP process start on first use, and stop when the context exits."""

    def __init__(self, program: list[str]) -> None:
        super().__init__()
        self.directory = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.instance = self.enter_context(
            Instance(
                self.directory / "home",
                SOUNDINGS_LOCAL_MODELS="auto",
                SOUNDINGS_API_RATE=NO_LIMIT,
                SOUNDINGS_OI_RATE=NO_LIMIT,
                DJANGO_SUPERUSER_PASSWORD=PASSWORD,
                # An inherited value could make the baseline import this checkout.
                PYTHONPATH="",
            )
        )
        self.instance.program = program
        self._pids: list[int] = []

    def __enter__(self) -> Self:
        self._key = self.instance.create_key(ACCOUNT)
        return self

    @cached_property
    def client(self) -> httpx.Client:
        process = self.instance.serve(workers=1).process
        assert process
        self._pids.append(process.pid)
        return self.instance.create_client(self._key)

    def post(self, path: str, **body: object) -> Any:
        return post(self.client, path, body)

    def get(self, path: str, **query: str) -> bytes:
        return self.client.get(path, params=query).raise_for_status().content

    def run_command(self, *arguments: object) -> str:
        return self.instance.run(*arguments, f"--account={ACCOUNT}").stdout

    @cached_property
    def admin_client(self) -> httpx.Client:
        self.get("/health")
        self.instance.run("createsuperuser", "--noinput", "--username=admin", "--email=a@b.example")
        client = self.instance.create_client()
        token = client.get("/admin/login/").cookies["csrftoken"]
        form = {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": token}
        client.post("/admin/login/", data=form)
        return client

    def get_admin_page(self, path: str, **query: str) -> bytes:
        return self.admin_client.get(f"/admin/{path}", params=query).raise_for_status().content

    @cached_property
    def _mcp_process(self) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [*self.instance.program, "mcp", f"--account={ACCOUNT}"],
            env=self.instance.env,
            cwd=self.directory,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.enter_context((self.directory / "mcp.log").open("w")),
            text=True,
        )
        self.enter_context(process)
        self.callback(process.kill)
        self._pids.append(process.pid)
        client_info = {"name": "benchmark", "version": "1"}
        handshake = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client_info}
        _call_json_rpc(process, "initialize", handshake)
        notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
        print(json.dumps(notification), file=process.stdin, flush=True)
        return process

    def call_tool(self, tool_name: str, **arguments: object) -> Any:
        parameters = {"name": tool_name, "arguments": arguments}
        result = _call_json_rpc(self._mcp_process, "tools/call", parameters)
        if result.get("isError"):
            raise RuntimeError(f"Tool {tool_name} failed: {result['content']}")
        return result.get("structuredContent")

    def read_cpu_seconds(self) -> float:
        """Return a counter of the CPU time of finished commands, the server and the MCP process."""
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = usage.ru_utime + usage.ru_stime
        for root in map(psutil.Process, self._pids):
            for process in (root, *root.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    seconds += sum(process.cpu_times()[:4])
        return seconds

    def read_worker_megabytes(self) -> float:
        """Return the worker's resident set size, or 0 if the server was not started."""
        server = self.instance.process
        workers = psutil.Process(server.pid).children() if server else []
        return max((worker.memory_info().rss for worker in workers), default=0) / 1e6


def _call_json_rpc(process: subprocess.Popen[str], method: str, parameters: object) -> Any:
    assert process.stdout
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
    print(json.dumps(request), file=process.stdin, flush=True)
    response = json.loads(process.stdout.readline())
    if "result" not in response:
        raise RuntimeError(f"{method} failed: {response}")
    return response["result"]
