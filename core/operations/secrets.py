"""Secret storage. Settings import this module, so it must not import Django."""

import os
import tempfile
from pathlib import Path


def read_secret(name: str, home: Path) -> str:
    """Read `SOUNDINGS_<NAME>`, else the file in `SOUNDINGS_<NAME>_FILE`, else `home`/keys."""
    variable = f"SOUNDINGS_{name.upper()}"
    if value := os.environ.get(variable):
        return value
    if mounted_path := os.environ.get(f"{variable}_FILE"):
        return Path(mounted_path).read_text().strip()
    path = home / "keys" / name
    return path.read_text().strip() if path.exists() else ""


def write_secret(name: str, value: str, home: Path) -> None:
    """Write `home`/keys/`name` atomically, with mode 0600."""
    directory = home / "keys"
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=directory, delete=False) as file:
        file.write(value + "\n")
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(directory / name)
