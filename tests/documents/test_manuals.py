"""reStructuredText, MDX and Markdown extensions."""

import pytest

from core.documents import limits, read_document
from core.errors import TooLarge

RST = """\
.. _setup:

=====
Setup
=====

Call :meth:`~pump.Pump.start` or see :ref:`the guide <guide>` for |name|::

    pump start

.. |name| replace:: Pump

Options
-------

- Port ``8080``
- Host

.. code-block:: python
   :caption: Example

   start(port=1)

.. deprecated:: 2.0

   Use *run*.

.. toctree::

   other

===== =====
Plan  Seats
===== =====
Team  5
===== =====

.. warning:: It is loud.

-p PORT, --port=PORT  The port.
"""
MDX = """\
---
title: "Setup"
---
import { Tabs } from "./tabs"

{/* draft */}

<Tabs items={["a", "b"]} onChange={() => 1}>
  <Tab title="Linux">

    Run `<Tab>` with <Badge>care</Badge>.

    ```jsx
    import X from "x"
    ```
  </Tab>
</Tabs>

## Ports {#ports}
"""


def parse_text(name, text):
    return [(p.line, p.kind, p.text) for p in read_document(name, text.encode()).passages]


def test_rst_keeps_structure_and_line_numbers():
    assert parse_text("a.rst", RST) == [
        (4, "heading", "Setup"),
        (7, "paragraph", "Call start or see the guide for Pump:"),
        (9, "code", "pump start"),
        (13, "heading", "Options"),
        (16, "item", "Port 8080"),
        (17, "item", "Host"),
        (19, "code", "start(port=1)"),
        (24, "paragraph", "deprecated: 2.0"),
        (26, "paragraph", "Use run."),
        (35, "row", "Plan: Team | Seats: 5"),
        (38, "paragraph", "It is loud."),
        (40, "paragraph", "-p PORT, --port=PORT"),
        (40, "paragraph", "The port."),
    ]


@pytest.mark.parametrize(
    "directive", ["include:: {}", "raw:: html\n   :file: {}", "csv-table::\n   :file: {}"]
)
def test_rst_does_not_include_files(tmp_path, directive):
    (path := tmp_path / "other.txt").write_text("Included text")
    assert parse_text("a.rst", f"Kept.\n\n.. {directive.format(path)}\n") == [
        (1, "paragraph", "Kept.")
    ]


def test_rst_keeps_source_of_malformed_table():
    passages = parse_text("a.rst", "=== ===\nPlan name Seats\n=== ===\n")
    assert "Plan name Seats" in passages[0][2]


def test_rst_rejects_oversized_block():
    with pytest.raises(TooLarge, match="characters in one block"):
        parse_text("a.rst", "*a* " * limits.MAX_RST_BLOCK_CHARACTERS)


def test_mdx_drops_javascript_and_keeps_component_content():
    assert parse_text("a.mdx", MDX) == [
        (2, "heading", "Setup"),
        (9, "paragraph", "Linux:"),
        (11, "paragraph", "Run <Tab> with care."),
        (13, "code", 'import X from "x"'),
        (19, "heading", "Ports"),
    ]


def test_mdx_parses_list_indented_in_component():
    assert parse_text("a.mdx", "<Note>\n    Sizes:\n    - 4k\n</Note>\n") == [
        (2, "paragraph", "Sizes:"),
        (3, "item", "4k"),
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# Setup {: #setup }", "Setup"),
        ('# Setup { #setup .wide data-toc-label="Set up" }', "Setup"),
        ("(setup)=\n# Setup", "Setup"),
        ("# See {ref}`the guide <guide>`", "See the guide"),
        ("# GET /users/{id}", "GET /users/{id}"),
    ],
)
def test_markdown_strips_heading_markup(source, expected):
    assert [text for *_, text in parse_text("a.md", source)] == [expected]
