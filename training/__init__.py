"""Build the model files in `core/nlp/models/graphs/`. Requires the `train` extra."""

import core  # noqa: F401  Disables telemetry before any module here imports a library.
