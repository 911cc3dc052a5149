"""Time each feature through each interface, beside another installation and beside peers.

python -m benchmarks.speed --data DIR [--baseline PATH_TO_SOUNDINGS] [--only 'answer/*' ...]
"""

import argparse
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatch
from pathlib import Path

import httpx

from benchmarks.timing.deployment import Deployment
from benchmarks.timing.inputs import Inputs
from benchmarks.timing.retrieval import measure_retrieval, print_worker_memory
from benchmarks.timing.sampling import Series, measure_interleaved, print_comparison
from benchmarks.timing.workloads import WORKLOADS
from tests.support.instance import MANAGE_COMMAND

ROW_NAMES = [*WORKLOADS, "retrieval"]


@contextmanager
def create_deployments(programs: Mapping[str, list[str]]) -> Iterator[dict[str, Deployment]]:
    with ExitStack() as stack:
        yield {name: stack.enter_context(Deployment(each)) for name, each in programs.items()}


def measure_workload(
    row_name: str, programs: Mapping[str, list[str]], inputs: Inputs, sample_count: int
) -> None:
    """Use new deployments, so that no row finds the data or the cached scores of another."""
    with create_deployments(programs) as deployments:
        series = {
            name: Series(WORKLOADS[row_name](deployment, inputs), deployment.read_cpu_seconds)
            for name, deployment in deployments.items()
        }
        # A server's first operation loads the models. A command loads them every time.
        warm_up_count = 0 if row_name.endswith("/command") else 1
        measure_interleaved(series.values(), sample_count, warm_up_count)
        print_comparison(f"{row_name} x{inputs.scale}", series)
        print_worker_memory(deployments)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {', '.join(ROW_NAMES)}.")
    add = parser.add_argument
    add("--data", type=Path, required=True, help="The directory of public data.")
    add("--baseline", type=Path, help="The `soundings` executable of another installation.")
    add("--only", nargs="+", default=["*"], metavar="GLOB", help="The rows to run.")
    add("--scales", type=int, nargs="+", default=[1, 10], help="Multiples of the small inputs.")
    add("--samples", type=int, default=5, help="The maximum number of timed operations per row.")
    add("--nodes", type=int, nargs="+", default=[20_000, 100_000, 1_000_000], help="For retrieval.")
    options = parser.parse_args()
    for pattern in options.only:
        if not any(fnmatch(name, pattern) for name in ROW_NAMES):
            parser.error(f"--only {pattern!r} matches no row. Rows: {', '.join(ROW_NAMES)}.")
    return options


def main() -> None:
    options = parse_arguments()
    data_directory = options.data.resolve()
    programs = {"current": MANAGE_COMMAND}
    if options.baseline:
        programs["baseline"] = [str(options.baseline.absolute())]
    row_names = [name for name in ROW_NAMES if any(fnmatch(name, each) for each in options.only)]
    failures = []
    for row_name in filter(WORKLOADS.__contains__, row_names):
        for scale in options.scales:
            try:
                measure_workload(row_name, programs, Inputs(data_directory, scale), options.samples)
            except (RuntimeError, httpx.HTTPError) as error:
                failures.append(f"{row_name} x{scale}")
                print(f"{failures[-1]} failed: {error}", flush=True)
    if "retrieval" in row_names:
        with create_deployments(programs) as deployments:
            measure_retrieval(deployments, data_directory, options.nodes)
    if failures:
        sys.exit(f"Failed rows: {', '.join(failures)}.")


if __name__ == "__main__":
    main()
