"""The README's examples print the output that it shows."""

import re
import shlex
import shutil
from pathlib import Path

import pypdfium2
import pytest

ROOT = Path(__file__).parents[2]


def extract_commands():
    """Return the arguments and expected output of each command in a block that uses `examples/`."""
    readme = (ROOT / "README.md").read_text()
    blocks = re.findall(r"^```console\n(.*?)^```", readme, re.DOTALL | re.MULTILINE)
    transcript = "".join(block for block in blocks if "examples/" in block)
    entries = [entry.partition("\n") for entry in transcript.split("$ soundings ")[1:]]
    return [(shlex.split(command), output) for command, _, output in entries]


def normalize_output(output):
    """Collapse whitespace, and mask `support`, which differs between processors."""
    return " ".join(re.sub(r"support 0\.\d+", "support", output).split())


@pytest.mark.slow
def test_readme_examples_print_the_documented_output(instance, tmp_path):
    instance.env["SOUNDINGS_LOCAL_MODELS"] = "auto"
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    commands = extract_commands()
    assert {"ask", "lint_spec", "export_book"} <= {arguments[0] for arguments, _ in commands}

    for arguments, expected_output in commands:
        result = instance.run(*arguments, check=False)
        assert result.returncode == (1 if arguments[0] == "lint_spec" else 0), result.stderr
        assert normalize_output(result.stdout) == normalize_output(expected_output)

    with pypdfium2.PdfDocument(tmp_path / "family.pdf") as book:
        book_text = " ".join(page.get_textpage().get_text_range() for page in book)
    assert "Above my father's bakery in Hull." in book_text
    assert "I mended nets on the fish dock" in book_text
