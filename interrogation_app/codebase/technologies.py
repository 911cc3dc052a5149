"""The technologies that we can recognise, from `data/technologies.yaml`."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

TEST_ROLE = "test framework"
UI_ROLE = "UI framework"


@dataclass(frozen=True)
class Technology:
    name: str
    role: str
    # What it is built on, or its own name.
    family: str
    other_names: tuple[str, ...]
    is_plain_word: bool
    packages: tuple[tuple[str, str], ...]


@cache
def load_catalog() -> dict[str, Technology]:
    path = Path(__file__).parents[1] / "data" / "technologies.yaml"
    return {
        name: Technology(
            name=name,
            role=role,
            family=entry.pop("base", name),
            other_names=tuple(entry.pop("also", ())),
            is_plain_word=entry.pop("word", False),
            packages=tuple((system, one) for system, names in entry.items() for one in names),
        )
        for role, entries in yaml.safe_load(path.read_text(encoding="utf-8")).items()
        for name, entry in entries.items()
    }


@cache
def _index_by_package() -> dict[tuple[str, str], Technology]:
    return {package: found for found in load_catalog().values() for package in found.packages}


def find_technologies(ecosystem: str, package: str) -> list[Technology]:
    """What a dependency or an import shows to be in use: it, or a package that it lies under."""
    name = package.lower().replace("_", "-")
    ends = [cut.start() for cut in re.finditer(r"/|$" if ecosystem == "npm" else r"[./:]|$", name)]
    return [found for end in ends if (found := _index_by_package().get((ecosystem, name[:end])))]
