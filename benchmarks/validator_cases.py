"""Datasets for the validator benchmark, and its models."""

import argparse
import atexit
import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import django

from benchmarks import pair_cases
from interrogation_app.epics import document
from interrogation_app.validation import Models, Statement
from interrogation_app.validation.local_models import load_available_models, open_cached_models

CASES = Path(__file__).parent / "cases" / "validator"
# Nothing is trained or tuned on these projects' specifications.
HELD_OUT_PROJECTS = ("finfocus", "maverick", "remo")


@dataclass(frozen=True)
class Case:
    label: str
    statements: list[Statement]
    # The heading that it stands under.
    section: str


def parse_statement(text: str, id: str = "0") -> Statement:
    """From "question => answer", "question? answer", or an answer alone."""
    normalized = text if " => " in text else text.replace("? ", "? => ", 1)
    question, _, answer = normalized.rpartition(" => ")
    return Statement(id, answer, question)


def load_cases(split: str, kind: str) -> list[Case]:
    """The lines "label | statement | statement" of a split's file."""
    return [
        Case(label, [parse_statement(text, str(n)) for n, text in enumerate(texts)], section)
        for section, lines in _read_sections(CASES / split / f"{kind}.txt")
        for label, *texts in (line.split(" | ") for line in lines)
    ]


def load_interviews(split: str) -> list[list[Statement]]:
    directory = CASES / split if split == "held_out" else pair_cases.CASES
    return [
        [parse_statement(line, str(n)) for n, line in enumerate(lines)]
        for _, lines in _read_sections(directory / "interviews.txt")
    ]


def load_specifications(data: Path, split: str) -> dict[str, str]:
    return {
        path.stem: path.read_text("utf-8")
        for path in sorted((data / "specs").glob("*.md"))
        if path.name.startswith(HELD_OUT_PROJECTS) == (split == "held_out")
    }


def extract_recorded_answers(specification: str) -> list[Statement]:
    answered = [item for item in document.read_statements(specification) if item.question]
    return [Statement(str(n), item.text, item.question) for n, item in enumerate(answered)]


def add_cache_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=Path, help="a file in which to keep the models' outputs")


def load_models(cache: Path | None) -> Models:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    if cache:
        stack = ExitStack()
        atexit.register(stack.close)
        return stack.enter_context(open_cached_models(cache))
    models, notices = load_available_models()
    if notices:
        raise SystemExit(notices[0])
    return models


def _read_sections(path: Path) -> list[tuple[str, list[str]]]:
    parts = (part.strip().splitlines() for part in f"\n{path.read_text('utf-8')}".split("\n# ")[1:])
    return [(heading, lines) for heading, *lines in parts]
