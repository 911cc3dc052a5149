"""A real deployment in a temporary directory, for benchmarks and multi-process tests."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import httpx
import psycopg

MANAGE_COMMAND = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def create_temporary_database(server_url: str | None, template: str = "") -> Iterator[str]:
    """Yield the URL of a new database on `server_url`, or "" (SQLite) if that is None."""
    if not server_url:
        yield ""
        return
    name = f"scratch_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template or 'template1'}")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server_url, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Instance:
    """One data directory and its settings. `env` may be changed between runs."""

    def __init__(self, home: Path, **env: str) -> None:
        # Without stored bytecode, each command would compile the whole project again.
        excluded_prefixes = (
            "SOUNDINGS_",
            "ANTHROPIC_",
            "DATABASE_URL",
            "DJANGO_",
            "PYTHONDONTWRITEBYTECODE",
        )
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(excluded_prefixes)
        }
        self.env = inherited | {"SOUNDINGS_HOME": str(home), "SOUNDINGS_LOCAL_MODELS": "off"} | env
        self.home = home
        self.log = home.with_suffix(".log")
        # `.ci/installed` points the same tests at an installed copy.
        installed = os.environ.get("INSTALLED_SOUNDINGS")
        self.program = [installed] if installed else MANAGE_COMMAND
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process: subprocess.Popen[bytes] | None = None
        self._clients = contextlib.ExitStack()

    def run(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        command = [*self.program, *map(str, arguments)]
        result = subprocess.run(
            command, env=self.env, cwd=self.home.parent, input="", capture_output=True, text=True
        )
        if check and result.returncode:
            raise RuntimeError(f"{arguments[0]} failed: {result.stderr}")
        return result

    def create_key(self, account: str) -> str:
        return self.run("create_key", account).stdout.strip()

    def create_client(self, key: str = "") -> httpx.Client:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # `verify=False` skips loading CA certificates; the URL is plain HTTP.
        client = httpx.Client(
            base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False
        )
        return self._clients.enter_context(client)

    def serve(self, workers: int = 2) -> Self:
        return self.start("serve", f"--workers={workers}")

    def start(self, *arguments: str) -> Self:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.program, *arguments, f"--port={self.port}"],
                env=self.env,
                cwd=self.home.parent,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        probe, deadline = self.create_client(), time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(httpx.TransportError):
                probe.get("/health")
                return self
            time.sleep(0.05)
        raise RuntimeError(f"The server did not start: {self.log.read_text()}")

    def kill(self) -> None:
        """Send SIGKILL to the server's process group."""
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None
            self._wait_for_port()

    def _wait_for_port(self) -> None:
        # Workers exit shortly after the master process, and keep its socket open until then.
        for _ in range(500):
            with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._clients.close()
        self.kill()
