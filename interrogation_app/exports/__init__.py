"""A specification as a file: for people, for programs, or in another tool's layout."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

import yaml

from core.errors import NotFound
from interrogation_app.exports import kiro, markdown, openspec, speckit
from interrogation_app.exports.formatting import build_slug
from interrogation_app.specification.document import Specification


@dataclass(frozen=True)
class Export:
    file_name: str
    content_type: str
    content: bytes


def _render_json(spec: Specification) -> dict[str, str]:
    return {f"{build_slug(spec)}.json": spec.model_dump_json(indent=2) + "\n"}


def _render_yaml(spec: Specification) -> dict[str, str]:
    text = yaml.safe_dump(spec.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
    return {f"{build_slug(spec)}.yaml": text}


ZIP = "application/zip"
_RENDERERS: dict[str, tuple[Callable[[Specification], dict[str, str]], str]] = {
    "markdown": (markdown.render_files, "text/markdown; charset=utf-8"),
    "json": (_render_json, "application/json"),
    "yaml": (_render_yaml, "application/yaml"),
    "speckit": (speckit.render_files, ZIP),
    "openspec": (openspec.render_files, ZIP),
    "kiro": (kiro.render_files, ZIP),
}
FORMATS = tuple(_RENDERERS)
ZIPPED = tuple(format for format, (_, content_type) in _RENDERERS.items() if content_type == ZIP)


def render_files(spec: Specification, format: str) -> dict[str, str]:
    """Return the text of each file, by path."""
    if format not in _RENDERERS:
        raise NotFound(f"Unknown format {format!r}. Choose one of {', '.join(FORMATS)}.")
    return _RENDERERS[format][0](spec)


def package_files(spec: Specification, format: str, files: dict[str, str]) -> Export:
    """Return `files` as one download: a zip archive if `format` is a directory layout."""
    content_type = _RENDERERS[format][1]
    if content_type != ZIP:
        ((name, text),) = files.items()
        return Export(name, content_type, text.encode())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in files.items():
            # The specification's timestamp makes the archive reproducible.
            member = zipfile.ZipInfo(path, spec.created_at.timetuple()[:6])
            member.external_attr = 0o100644 << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    return Export(f"{build_slug(spec)}-{format}.zip", ZIP, buffer.getvalue())
