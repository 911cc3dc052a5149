"""A temporary PostgreSQL server. `python -m tests.support.postgres COMMAND` runs COMMAND on it.

COMMAND receives the server's URL in DATABASE_URL.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.instance import find_free_port

# PostgreSQL refuses to run as root.
OWNER = "postgres" if os.geteuid() == 0 else None


def find_bin_directory():
    """Return the directory of the server binaries, which is not on Debian's PATH."""
    initdb_path = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    return Path(initdb_path).resolve().parent if initdb_path else None


class Cluster:
    def __init__(self, directory, fsync):
        self.fsync = "on" if fsync else "off"
        self.directory = directory
        self.port = find_free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        if OWNER:
            shutil.chown(directory, OWNER)
        self._run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync")

    def _run(self, program, *arguments, check=True):
        command = [find_bin_directory() / program, f"--pgdata={self.directory}/data", *arguments]
        subprocess.run(
            command, user=OWNER, cwd=self.directory, check=check, stdout=subprocess.DEVNULL
        )

    def start(self):
        options = f"-p {self.port} -k {self.directory} -h 127.0.0.1 -c fsync={self.fsync}"
        self._run("pg_ctl", "start", f"--options={options}", f"--log={self.directory}/log")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate", check=False)


@contextlib.contextmanager
def run_cluster(parent=None, fsync=False):
    with tempfile.TemporaryDirectory(prefix="soundings-pg-", dir=parent) as directory:
        cluster = Cluster(directory, fsync)
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()


if __name__ == "__main__":
    # Benchmarks must include the cost of fsync. Tests create many databases, and skip it.
    skip_fsync = sys.argv[1] == "--no-fsync"
    with run_cluster(fsync=not skip_fsync) as cluster:
        status = subprocess.call(
            sys.argv[1 + skip_fsync :], env=os.environ | {"DATABASE_URL": cluster.url}
        )
    sys.exit(status)
