"""Finding a model's files, downloading and preparing those that are missing."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from core.errors import ModelUnavailable
from core.nlp.models import checksums
from core.nlp.models.catalogue import LocalModel
from core.nlp.models.download import download_files, report_progress

QUANTIZATION_SCRIPT = Path(__file__).with_name("quantization.py")
# Increment when `quantization` produces a different file from the same inputs.
QUANTIZATION_VERSION = 2


def _get_source_from_environment() -> str:
    return os.environ.get("SOUNDINGS_LOCAL_MODELS", "").strip() or "auto"


# Returns "auto", "off" or a directory. Django replaces it with a function that reads the setting.
get_source: Callable[[], str] = _get_source_from_environment


class ModelFiles(NamedTuple):
    tokenizer: Path
    onnx_file: Path


def locate(model: LocalModel) -> ModelFiles:
    """Return the files to load. In `auto` mode, download those that are missing."""
    if get_source() == "off":
        raise ModelUnavailable("Local models are off. Set SOUNDINGS_LOCAL_MODELS to auto.")
    if get_source() == "auto":
        return _ensure_prepared(model, _find_cached_directory(model) or _download(model))
    directory = _get_configured_directory(model)
    if not _has_required_files(model, directory):
        raise ModelUnavailable(
            f"{model.repository} is not in the SOUNDINGS_LOCAL_MODELS directory. "
            "Run `soundings fetch_models`."
        )
    return _ensure_prepared(model, directory)


def fetch(model: LocalModel) -> ModelFiles:
    """Verify the model's files, and download or prepare those that are missing or corrupt."""
    directory = (
        _find_cached_directory(model)
        if get_source() == "auto"
        else _get_configured_directory(model)
    )
    if directory and _matches_checksums(model, directory):
        return _ensure_prepared(model, directory, is_valid=_is_valid_prepared_file)
    # Without `force`, huggingface_hub keeps existing files, and copies from its cache unverified.
    for force in (False, True):
        directory = _download(model, force=force)
        if _matches_checksums(model, directory):
            # An existing prepared file may have been made from corrupt weights.
            return _ensure_prepared(model, directory, is_valid=lambda path: False)
    raise ModelUnavailable(
        f"{model.repository} in {directory} does not match its checksums after a new download. "
        "Check HF_ENDPOINT, any proxy, and the disk."
    )


def _matches_checksums(model: LocalModel, directory: Path) -> bool:
    return all(
        checksums.matches_checksum(directory / name, checksum)
        for name, checksum in zip(model.files, model.checksums, strict=True)
    )


def _is_valid_prepared_file(path: Path) -> bool:
    if checksums.get_manifest_path(path).is_file():
        return path.is_file() and checksums.matches_manifest(path)
    # Earlier releases wrote no manifest.
    import onnxruntime

    try:
        onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    except Exception:  # onnxruntime's errors have no common base class.
        return False
    return True


def _get_configured_directory(model: LocalModel) -> Path:
    return Path(get_source()).expanduser() / model.repository


def _has_required_files(model: LocalModel, directory: Path) -> bool:
    return all((directory / name).is_file() for name in model.files)


def _find_cached_directory(model: LocalModel) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(model.repository, model.files[0], revision=model.revision)
    directory = Path(path).parent if isinstance(path, str) else None
    return directory if directory and _has_required_files(model, directory) else None


def _download(model: LocalModel, *, force: bool = False) -> Path:
    directory = None if get_source() == "auto" else _get_configured_directory(model)
    return download_files(model.repository, model.revision, model.files, directory, force=force)


def _ensure_prepared(
    model: LocalModel, directory: Path, is_valid: Callable[[Path], bool] = Path.is_file
) -> ModelFiles:
    tokenizer, weights = (directory / name for name in model.files)
    if model.graph is None:
        return ModelFiles(tokenizer, weights)
    target = _get_prepared_path(model, directory)
    if not is_valid(target):
        from filelock import FileLock

        # Serialized, because quantization uses about 4 GB of memory.
        with FileLock(target.with_name("preparing.lock")):
            if not is_valid(target):
                _prepare(model, weights, target)
                checksums.write_manifest(target)
    return ModelFiles(tokenizer, target)


def compute_model_digest(model: LocalModel) -> str:
    """Return a digest of all that determines the prepared model's weights."""
    digest = hashlib.sha256(f"{QUANTIZATION_VERSION} {model.name}".encode())
    for part in filter(None, (model.graph, model.adapter)):
        digest.update(part.read_bytes())
    return digest.hexdigest()


def _get_prepared_path(model: LocalModel, directory: Path) -> Path:
    """Return a path in the configured directory if usable, otherwise in the hub's asset cache."""
    from huggingface_hub import cached_assets_path

    name = f"{model.repository.rpartition('/')[2]}-{compute_model_digest(model)[:12]}.onnx"
    if get_source() != "auto" and ((directory / name).is_file() or os.access(directory, os.W_OK)):
        return directory / name
    return cached_assets_path("soundings") / name


def _prepare(model: LocalModel, weights: Path, target: Path) -> None:
    report_progress(f"Preparing {model.repository}, which is done once")
    command = [sys.executable, "-P", QUANTIZATION_SCRIPT, model.graph, weights, target]
    command += ["--adapter", model.adapter] if model.adapter else []
    process = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True)
    if process.returncode:
        cause = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ModelUnavailable(
            f"{model.repository} could not be prepared ({cause or 'the process was killed'}). "
            "It needs 4 GB of memory and 2 GB of disk for a minute. Run `soundings fetch_models`."
        )
