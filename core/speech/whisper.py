"""Locate, download, convert and load the Whisper model."""

import os
import shutil
import subprocess
import sys
import threading
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from core.errors import ModelUnavailable, Unavailable
from core.nlp.models import checksums, hub
from core.nlp.models.download import download_files

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

CONVERSION_SCRIPT = Path(__file__).with_name("conversion.py")
_FILE_PATTERNS = [
    "*config.json",
    "tokenizer.json",
    "vocabulary.*",
    "model.bin",
    "model.safetensors",
]
_CONVERSION_CONFIGS = ("config.json", "generation_config.json", "preprocessor_config.json")
_LOCK = threading.Lock()


def get_model_name() -> str:
    return str(settings.SPEECH_MODEL)


def check_installed() -> None:
    if find_spec("faster_whisper") is None:
        raise Unavailable(
            "Recordings need the `speech` extra, which is not installed. "
            'In the Soundings directory, run `pip install ".[speech]"`.',
            code="SPEECH_UNAVAILABLE",
        )


def is_available() -> bool:
    has_model = hub.get_source() != "off" or Path(get_model_name()).expanduser().is_dir()
    return has_model and find_spec("faster_whisper") is not None


def get_model() -> WhisperModel:
    """Return the model, loaded once per process and downloaded on first use."""
    check_installed()
    with _LOCK:
        return _load_cached_model(get_model_name(), hub.get_source())


@lru_cache(maxsize=1)
def _load_cached_model(name: str, source: str) -> WhisperModel:
    return _load_model(resolve_model_directory(allow_download=source == "auto"))


def fetch_model() -> Path:
    """Verify the model's files, and download or convert those that are missing or corrupt."""
    directory = resolve_model_directory(allow_download=True, verify=True)
    _load_model(directory)
    return directory


def _load_model(directory: Path) -> WhisperModel:
    from faster_whisper import WhisperModel

    try:
        return WhisperModel(
            str(directory), "cpu", compute_type="int8", cpu_threads=_get_thread_count()
        )
    except Exception as error:  # CTranslate2 raises various types for a corrupt file.
        raise ModelUnavailable(
            f"{get_model_name()} could not be loaded as a Whisper model ({error}). Run "
            "`soundings fetch_models`, or replace the files if SOUNDINGS_SPEECH_MODEL is a path."
        ) from error


def _get_thread_count() -> int:
    # Threads in excess of the core count would busy-wait.
    configured = os.environ.get("OMP_NUM_THREADS", "")
    return int(configured) if configured.isdecimal() else os.process_cpu_count() or 1


def resolve_model_directory(*, allow_download: bool, verify: bool = False) -> Path:
    """Return the CTranslate2 directory of the model, downloading and converting as needed."""
    name = get_model_name()
    directory = Path(name).expanduser()
    if not directory.is_dir():
        if name.startswith(("/", ".", "~")):
            raise ModelUnavailable(f"SOUNDINGS_SPEECH_MODEL={name} is not a directory.")
        # Accept Whisper's short names, such as "small".
        repository = name if "/" in name else f"openai/whisper-{name}"
        directory = _fetch_from_hub(repository, allow_download, verify)
    if not _has_weights_and_tokenizer(directory):
        raise ModelUnavailable(
            f"{name} is not a Whisper model: it needs tokenizer.json, and model.bin or "
            "model.safetensors. Check SOUNDINGS_SPEECH_MODEL."
        )
    return (
        directory if (directory / "model.bin").is_file() else _ensure_converted(directory, verify)
    )


def _has_weights_and_tokenizer(directory: Path) -> bool:
    weights = any((directory / name).is_file() for name in ("model.bin", "model.safetensors"))
    return weights and (directory / "tokenizer.json").is_file()


def _has_required_files(directory: Path) -> bool:
    is_converted = (directory / "model.bin").is_file()
    patterns = ("config.json", "vocabulary.*") if is_converted else _CONVERSION_CONFIGS
    return _has_weights_and_tokenizer(directory) and all(
        any(path.is_file() for path in directory.glob(pattern)) for pattern in patterns
    )


def _matches_etags(directory: Path, *, allow_unrecorded: bool) -> bool:
    etags = {
        path: checksums.read_etag(path) for name in _FILE_PATTERNS for path in directory.glob(name)
    }
    return all(
        checksums.matches_checksum(path, etag) if etag else allow_unrecorded
        for path, etag in etags.items()
    )


def _fetch_from_hub(name: str, allow_download: bool, verify: bool) -> Path:
    from huggingface_hub import try_to_load_from_cache

    if hub.get_source() == "off":
        raise ModelUnavailable(
            "Local models are off. Set SOUNDINGS_LOCAL_MODELS to auto, or "
            "SOUNDINGS_SPEECH_MODEL to a directory."
        )
    local_directory = (
        None if hub.get_source() == "auto" else Path(hub.get_source()).expanduser() / name
    )
    cached = try_to_load_from_cache(name, "config.json")
    directory = local_directory or (Path(cached).parent if isinstance(cached, str) else None)
    if directory is None or not _has_required_files(directory):
        if not allow_download:
            raise ModelUnavailable(
                f"{name} is missing from SOUNDINGS_LOCAL_MODELS. Run `soundings fetch_models`."
            )
        directory = download_files(name, "main", _FILE_PATTERNS, local_directory)
    if verify and not _matches_etags(directory, allow_unrecorded=False):
        directory = download_files(name, "main", _FILE_PATTERNS, local_directory, force=True)
        if not _matches_etags(directory, allow_unrecorded=True):
            raise ModelUnavailable(
                f"{name} in {directory} does not match its checksums after a new download. "
                "Check HF_ENDPOINT, any proxy, and the disk."
            )
    return directory


def _ensure_converted(directory: Path, verify: bool) -> Path:
    """Convert the safetensors in `directory` once, and return the cached result's directory."""
    from hashlib import sha256

    from filelock import FileLock
    from huggingface_hub import cached_assets_path

    weights = (directory / "model.safetensors").resolve()
    digest = sha256(f"{weights} {weights.stat().st_mtime_ns}".encode()).hexdigest()[:12]
    target = cached_assets_path("soundings") / f"whisper-{digest}"
    with FileLock(f"{target}.lock"):
        if verify and target.is_dir() and not checksums.matches_manifest(target):
            shutil.rmtree(target)
        if not target.is_dir():
            # Use a subprocess, so that its memory is released.
            command = [sys.executable, "-P", str(CONVERSION_SCRIPT), str(directory), str(target)]
            result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
            if result.returncode:
                stderr = result.stderr.decode(errors="replace").strip()
                reason = stderr.rpartition("\n")[2] or "the process was killed"
                raise ModelUnavailable(
                    f"{get_model_name()} could not be converted ({reason}). "
                    "Run `soundings fetch_models`."
                )
            checksums.write_manifest(target)
    return target
