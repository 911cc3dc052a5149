"""What a codebase is made of, read from a directory or a zip. Nothing in it is run or unpacked."""

import os
from pathlib import Path
from typing import IO

from django.conf import settings

from core.errors import Forbidden, InvalidRequest
from core.files import open_validated_zip
from interrogation_app.codebase.analysis import analyze_codebase
from interrogation_app.codebase.context import Context
from interrogation_app.codebase.trees import open_directory_tree, open_zip_tree

__all__ = ["Context", "analyze_directory", "from_zip", "resolve_allowed_directory"]


def from_zip(source: Path | IO[bytes]) -> Context:
    with open_validated_zip(source) as archive:
        return analyze_codebase(open_zip_tree(archive))


def analyze_directory(directory: Path) -> Context:
    if not directory.is_dir():
        raise InvalidRequest(f"{directory} is not a directory.")
    return analyze_codebase(open_directory_tree(directory))


def resolve_allowed_directory(path: str) -> Path:
    """The directory that a client names, once links are followed, if the operator has opened it."""
    try:
        directory = Path(os.path.realpath(path))
    except ValueError:
        raise InvalidRequest.from_field("path", "This is not a path.") from None
    # Asked first, so that the reply tells nothing of what exists outside the roots.
    if not any(directory.is_relative_to(root.resolve()) for root in settings.CODEBASE_ROOTS):
        raise Forbidden(
            "This path is not under SOUNDINGS_CODEBASE_ROOTS. Upload a zip of the code, or ask "
            "the operator to add its directory.",
            code="PATH_NOT_ALLOWED",
        )
    if not os.path.isdir(directory):  # noqa: PTH112 (Path.is_dir raises on a name too long)
        raise InvalidRequest.from_field("path", "There is no directory at this path.")
    return directory
