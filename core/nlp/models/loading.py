"""Lazy model loading."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from core.errors import ModelUnavailable
from core.nlp.models import blocking, checksums, heap, hub
from core.nlp.models.catalogue import LocalModel

log = logging.getLogger("soundings.models")


# The interval between the start of a failed load and the next attempt.
RETRY_SECONDS = 30
# After this timeout, a request continues without the model.
LOAD_TIMEOUT_SECONDS = 20


class LazyModel[T]:
    """Loads a model once per process, in a thread, so that a slow hub cannot hang a request."""

    def __init__(self, model: LocalModel, load: Callable[[hub.ModelFiles], T]) -> None:
        self.model = model
        self._load = load
        self._lock = threading.Lock()
        self._attempt: _LoaderThread[T] | None = None

    def get(self) -> T:
        """Return the loaded model, or raise ModelUnavailable with the cause."""
        with self._lock:
            if self._attempt is None or self._attempt.is_stale():
                self._attempt = _LoaderThread(self.model, self._load)
                self._attempt.start()
            attempt = self._attempt
        # Commands run in the main thread and have no timeout, so their results are deterministic.
        in_request = threading.current_thread() is not threading.main_thread()
        timeout = max(0, attempt.start_time + LOAD_TIMEOUT_SECONDS - time.monotonic())
        if attempt.is_alive():
            blocking.release_resources()
        attempt.join(timeout if in_request else None)
        if attempt.loaded is None:
            raise ModelUnavailable(attempt.error_message)
        return attempt.loaded

    def get_or_none(self) -> T | None:
        try:
            return self.get()
        except ModelUnavailable:
            return None


class _LoaderThread[T](threading.Thread):
    def __init__(self, model: LocalModel, load: Callable[[hub.ModelFiles], T]) -> None:
        super().__init__(daemon=True)
        self.model, self.load = model, load
        self.source = hub.get_source()
        self.start_time = time.monotonic()
        self.loaded: T | None = None
        self.error_message = (
            f"{model.repository} is still downloading or loading. Try again shortly."
        )

    def run(self) -> None:
        try:
            files = hub.locate(self.model)
            _verify_weights(self.model, files.onnx_file)
            self.loaded = self.load(files)
            heap.trim_heap()
        except ModelUnavailable as error:
            self.error_message = error.message
        except Exception:  # Each runtime has its own errors for a damaged file.
            log.exception("model failed to load", extra={"model": self.model.repository})
            self.error_message = (
                f"{self.model.repository} is corrupt. Run `soundings fetch_models`."
            )

    def is_stale(self) -> bool:
        has_failed = self.loaded is None and not self.is_alive()
        is_retry_due = time.monotonic() - self.start_time > RETRY_SECONDS
        return self.source != hub.get_source() or (has_failed and is_retry_due)


def _verify_weights(model: LocalModel, path: Path) -> None:
    """Raise ValueError if `path` is corrupt. Corrupt weights can load, and give wrong scores."""
    if model.graph is None:
        is_valid = not model.checksums or checksums.matches_checksum(path, model.checksums[1])
    else:
        # Releases before 0.3.0 wrote no manifest for a prepared file.
        has_manifest = checksums.get_manifest_path(path).is_file()
        is_valid = not has_manifest or checksums.matches_manifest(path)
    if not is_valid:
        raise ValueError(f"{path} does not match its checksum.")
