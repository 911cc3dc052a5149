"""Detecting corrupt model files."""

import hashlib
from pathlib import Path

SHA256_HEX_LENGTH = 64


def matches_checksum(path: Path, checksum: str) -> bool:
    """`checksum` is a hub ETag: the SHA-256 of a large file, or the Git blob ID of a small one."""
    if not path.is_file():
        return False
    if len(checksum) == SHA256_HEX_LENGTH:
        return _compute_sha256(path) == checksum
    blob = b"blob %d\0" % path.stat().st_size + path.read_bytes()
    return hashlib.sha1(blob, usedforsecurity=False).hexdigest() == checksum


def read_etag(path: Path) -> str | None:
    """Return the ETag that huggingface_hub recorded, in its cache or in a `local_dir`."""
    if path.is_symlink():
        return path.readlink().name
    metadata = path.parent / ".cache/huggingface/download" / f"{path.name}.metadata"
    lines = metadata.read_text(errors="replace").splitlines() if metadata.is_file() else []
    return lines[1] if len(lines) > 1 else None


def get_manifest_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def write_manifest(path: Path) -> None:
    """Record the checksums of the file or directory `path` beside it."""
    get_manifest_path(path).write_bytes(_compute_manifest(path))


def matches_manifest(path: Path) -> bool:
    manifest = get_manifest_path(path)
    return manifest.is_file() and manifest.read_bytes() == _compute_manifest(path)


def _compute_manifest(path: Path) -> bytes:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return "".join(f"{_compute_sha256(file)}  {file.name}\n" for file in files).encode()


def _compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
