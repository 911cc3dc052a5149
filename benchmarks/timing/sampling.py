"""Timing the same operations on several systems in turn, so that all see the same machine load."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

type Operation = Callable[[], object]


@dataclass
class Series:
    """One system's operations. Code that runs between two of them is set-up, and is not timed."""

    operations: Iterable[Operation]
    read_cpu_seconds: Callable[[], float]
    wall_seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)

    def measure_operation(self, operation: Operation) -> None:
        cpu_start, wall_start = self.read_cpu_seconds(), time.perf_counter()
        operation()
        self.wall_seconds.append(time.perf_counter() - wall_start)
        self.cpu_seconds.append(self.read_cpu_seconds() - cpu_start)

    def summarize_samples(self) -> tuple[float, float, float]:
        """Return p50 and p95 of wall time, and mean CPU time, whose clock ticks every 10 ms."""
        median, p95 = np.percentile(self.wall_seconds, [50, 95])
        return median, p95, float(np.mean(self.cpu_seconds))


def measure_interleaved(series: Iterable[Series], sample_count: int, warm_up_count: int) -> None:
    """Run one operation of each series per turn, and reverse their order after each turn."""
    pending: list[tuple[Series, Iterator[Operation]]] = [
        (each, islice(each.operations, warm_up_count + sample_count)) for each in series
    ]
    for turn in range(warm_up_count + sample_count):
        for each, operations in pending:
            if (operation := next(operations, None)) is None:
                continue
            if turn < warm_up_count:
                operation()
            else:
                each.measure_operation(operation)
        pending.reverse()


def print_comparison(label: str, series: Mapping[str, Series]) -> None:
    """Print each series in milliseconds, with the ratios of the first one's figures to its own."""
    first_figures = None
    for name, each in series.items():
        figures = each.summarize_samples()
        median, p95, cpu = (1000 * seconds for seconds in figures)
        line = f"{label:34}{name:9} n={len(each.wall_seconds):<4}"
        line += f"p50 {median:8.1f}  p95 {p95:8.1f}  CPU {cpu:8.1f} ms"
        if first_figures:
            pairs = zip(first_figures, figures, strict=True)
            line += "  ratios " + " ".join(f"{a / b:.2f}" if b else "-" for a, b in pairs)
        first_figures = first_figures or figures
        print(line, flush=True)
