"""Model-written, model-labelled pairs of statements, a file to a domain.

In a file, a line that starts `=` is paired with each line below it: `x` conflicts with it, `o` is
compatible, `>` follows from it, and `?` looks as if it followed but does not.
"""

from pathlib import Path
from typing import Literal, NamedTuple

Label = Literal["conflict", "compatible", "entailed", "unsupported", "unrelated"]

CASES = Path(__file__).parent / "cases" / "pairs"
LABEL_BY_PREFIX: dict[str, Label] = {
    "x": "conflict",
    "o": "compatible",
    ">": "entailed",
    "?": "unsupported",
}
# Whole domains and whole people, on which nothing is trained or tuned.
HELD_OUT = {
    "answers": {"parking", "newsroom", "insurance-claims", "fitness-app", "council-permits"},
    "specifications": {"billing-api"},
    "recollections": {"farm-aunt", "office-boss", "jazz-musician"},
    "notes": {"team-wiki"},
}


class Case(NamedTuple):
    first: str
    second: str
    label: Label
    domain: str = ""


def load_pair_cases(kind: str, *, held_out: bool) -> list[Case]:
    """The cases of one of the kinds in `HELD_OUT`."""
    cases, first = [], ""
    for file in sorted((CASES / kind).glob("*.txt")):
        if (file.stem in HELD_OUT[kind]) != held_out:
            continue
        for line in filter(None, file.read_text("utf-8").splitlines()):
            if line[0] == "=":
                first = line[2:]
            else:
                cases.append(Case(first, line[2:], LABEL_BY_PREFIX[line[0]], file.stem))
    return cases
