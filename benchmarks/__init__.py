"""Quality and speed measurements. Run one with `python -m benchmarks.NAME`."""

import core  # noqa: F401  Disables telemetry before any module here imports a library.
