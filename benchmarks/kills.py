"""Send SIGKILL during writes, imports and jobs, then check the stored data for faults.

python -m benchmarks.kills [--kills 1000]

python -m tests.support.postgres python -m benchmarks.kills

Each child is forked from a parent that has imported every module, which avoids startup time.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import Any

import django

from tests.support.instance import Instance, create_temporary_database


def run_until_killed(
    workload: Any, key: str, iteration: int, rng: random.Random
) -> list[list[str]]:
    """Fork a child that runs `workload`, kill it, and return the events that it reported."""
    read_fd, write_fd = os.pipe()
    if not (child_pid := os.fork()):
        try:
            workload.run(key, iteration, write_fd)
        finally:
            os._exit(1)
    os.close(write_fd)
    with os.fdopen(read_fd) as reports:
        # Count events, not seconds, so that progress does not depend on the machine's speed.
        events = [reports.readline() for _ in range(rng.randint(4, 16))]
        time.sleep(rng.uniform(0, 0.02))
        os.kill(child_pid, signal.SIGKILL)
        if os.waitstatus_to_exitcode(os.waitpid(child_pid, 0)[1]) != -signal.SIGKILL:
            raise RuntimeError("The child process exited before SIGKILL.")
        return [line.split(maxsplit=2) for line in [*events, *reports]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    kills = options.kills
    with (
        tempfile.TemporaryDirectory() as directory,
        create_temporary_database(os.environ.get("DATABASE_URL")) as url,
        Instance(Path(directory) / "home", DATABASE_URL=url) as instance,
    ):
        instance.env |= {f"SOUNDINGS_{name}_RATE": "1000000/m" for name in ("API", "OI")}
        instance.env["SOUNDINGS_LOG_LEVEL"] = "error"
        key = instance.create_key("family")
        os.environ.clear()
        os.environ.update(instance.env, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        workload = import_module("benchmarks.kills_workload")
        workload.warm_up(key)

        rng, reports, interrupted = random.Random(options.seed), [], Counter[str]()
        for iteration in range(kills):
            events = run_until_killed(workload, key, iteration, rng)
            last_steps = {kind: step for step, kind, _ in events}
            interrupted.update(kind for kind, step in last_steps.items() if step == "began")
            reports += events
        faults = workload.count_faults(key, reports)
        faults["broken chains"] = instance.run("verify_receipts", check=False).returncode

    acknowledged = Counter(kind for step, kind, _ in reports if step == "ended")
    print(f"{kills:,} kills on {'PostgreSQL' if url else 'SQLite'}")
    for kind in sorted(interrupted | acknowledged):
        print(f"  {kind:14} {acknowledged[kind]:6,} finished {interrupted[kind]:6,} interrupted")
    for fault, count in faults.items():
        print(f"  {fault}: {count}")
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
