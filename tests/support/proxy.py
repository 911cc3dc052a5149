"""nginx on loopback, terminating TLS for an instance with the manual's configuration."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.instance import find_free_port

MANUAL = Path(__file__).parents[2] / "docs" / "operations.md"
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    uwsgi_temp_path temp;
    scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        {location}
    }}
}}
"""
CERTIFICATE_COMMAND = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 "
    "-keyout key.pem -out certificate.pem"
)


@contextlib.contextmanager
def run_tls_proxy(directory, instance):
    """Yield the public URL."""
    program = shutil.which("nginx")
    if not program and not os.environ.get("CI"):
        pytest.skip("nginx is not on the PATH.")
    directory.mkdir()
    subprocess.run(CERTIFICATE_COMMAND.split(), cwd=directory, check=True, capture_output=True)
    port, location = find_free_port(), re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.S)[1]
    location = location.replace("http://127.0.0.1:3000", instance.url)
    (directory / "nginx.conf").write_text(CONFIG.format(port=port, location=location))
    with subprocess.Popen([program, "-p", directory, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            while not _is_listening(port):
                assert nginx.poll() is None, "nginx did not start."
                time.sleep(0.05)
            yield f"https://127.0.0.1:{port}"
        finally:
            nginx.terminate()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
