"""Downloading from the model hub, after checking that it responds."""

import logging
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from fnmatch import fnmatch
from pathlib import Path

from core.errors import ModelUnavailable

log = logging.getLogger("soundings.models")

RESPONSE_TIMEOUT_SECONDS = 10
# After a timeout, downloads fail immediately for this long, so timeouts do not add up per model.
BACKOFF_SECONDS = 30

_lock = threading.Lock()
_backoff_deadline = 0.0


def download_files(
    repository: str,
    revision: str,
    patterns: Sequence[str],
    output_directory: Path | None,
    *,
    force: bool = False,
) -> Path:
    """Download files matching `patterns`, by default to the hub cache; return their directory."""
    from huggingface_hub import hf_hub_download

    report_progress(f"Downloading {repository}")
    try:
        directory = None
        for name in _list_files(repository, revision):
            if any(fnmatch(name, pattern) for pattern in patterns):
                path = hf_hub_download(
                    repository,
                    name,
                    revision=revision,
                    local_dir=output_directory,
                    force_download=force,
                )
                directory = Path(path.removesuffix(name))
        if directory is None:
            raise FileNotFoundError(f"no file matches {', '.join(patterns)}")
    except Exception as error:  # huggingface_hub raises its own, HTTP and OS errors.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        log.warning("model download failed: %s", cause, extra={"model": repository})
        raise ModelUnavailable(
            f"{repository} could not be downloaded from the model hub: {cause}. To work offline, "
            "set SOUNDINGS_LOCAL_MODELS to a directory filled by `soundings fetch_models`, "
            "or to off."
        ) from error
    return directory


def _list_files(repository: str, revision: str) -> list[str]:
    """Return the repository's file names, or raise TimeoutError. Transfers have no deadline."""
    from huggingface_hub import model_info

    global _backoff_deadline
    response: Future[list[str]] = Future()

    def send_request() -> None:
        try:
            info = model_info(repository, revision=revision, timeout=2 * RESPONSE_TIMEOUT_SECONDS)
            response.set_result([file.rfilename for file in info.siblings or ()])
        except Exception as error:
            response.set_exception(error)

    with _lock:
        if time.monotonic() >= _backoff_deadline:
            # A socket timeout excludes DNS resolution, and restarts for each address of the host.
            threading.Thread(target=send_request, daemon=True).start()
            try:
                return response.result(RESPONSE_TIMEOUT_SECONDS)
            except TimeoutError:
                _backoff_deadline = time.monotonic() + BACKOFF_SECONDS
    raise TimeoutError(f"no response within {RESPONSE_TIMEOUT_SECONDS} seconds")


def report_progress(step: str) -> None:
    if sys.stderr.isatty():
        print(f"{step}…", file=sys.stderr)
    else:
        log.info(step)
