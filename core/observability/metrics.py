"""Prometheus metrics. Under `serve`, every worker's figures are added together."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

REQUESTS = Counter("soundings_requests", "Requests answered.", ["method", "route", "status"])
REQUEST_SECONDS = Histogram("soundings_request_seconds", "Time to answer a request.", ["route"])
CLAUDE_CALLS = Counter("soundings_claude_calls", "Calls to a model.", ["purpose", "outcome"])
CLAUDE_TOKENS = Counter("soundings_claude_tokens", "Tokens used by models.", ["direction"])


def render_metrics() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    return generate_latest(registry)
