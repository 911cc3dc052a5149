"""Parse reStructuredText with docutils, tolerating Sphinx's roles and directives."""

import re
from collections import defaultdict

from docutils import nodes, utils
from docutils.core import publish_doctree
from docutils.parsers.rst import Directive, directives, roles
from lxml import etree

from core.documents import html, limits
from core.documents.decoding import strip_unprintable
from core.documents.limits import UnreadableDocument
from core.documents.passages import Document
from core.documents.safe_xml import Element

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "halt_level": 5,
    "warning_stream": False,
    "line_length_limit": limits.MAX_RST_BLOCK_CHARACTERS,
}
_HTML_TAGS = {
    "list_item": "li",
    "literal_block": "pre",
    "doctest_block": "pre",
    "table": "table",
    "thead": "thead",
    "row": "tr",
    "entry": "td",
    "subscript": "sub",
    "superscript": "sup",
    "option_group": "span",
    "option": "span",
    "option_string": "span",
    "option_argument": "span",
}
_IGNORED_NODES = (nodes.comment, nodes.substitution_definition, nodes.image, nodes.decoration)
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode", "doctest", "testcode", "testoutput")
_IGNORED_DIRECTIVES = ("contents", "toctree", "index", "highlight", "module", "currentmodule")
_find_standard_directive, _find_standard_role = directives.directive, roles.role


class _GenericDirective(Directive):
    """Keep a directive's name, argument and content, and accept any option."""

    has_content = final_argument_whitespace = True
    optional_arguments = 1
    option_spec = defaultdict(lambda: str, name=str)

    def run(self) -> list[nodes.Node]:
        if self.name in _IGNORED_DIRECTIVES:
            return []
        if self.name in _CODE_DIRECTIVES:
            block: nodes.Element = nodes.literal_block(text="\n".join(self.content))
        else:
            label, _ = self.state.inline_text(": ".join([self.name, *self.arguments]), self.lineno)
            block = nodes.container("", nodes.inline("", "", *label))
            self.state.nested_parse(self.content, self.content_offset, block)
        block.line = self.lineno
        return [block]


def _convert_role(name: str, source: str, text: str, *_: object) -> tuple[list, list]:
    """Return the text that Sphinx shows for `label <target>` or `~package.name`."""
    text = re.sub(r"(?s)(?<=\S)\s+<[^<>]+>$", "", utils.unescape(text)).lstrip("!")
    return [nodes.Text(text[1:].rpartition(".")[2] if re.match(r"~\w", text) else text)], []


def _find_directive(name: str, *context: object) -> tuple[type[Directive], list]:
    # `role` would change every later document, and `include` and `raw` must never run.
    is_generic = name in (*_CODE_DIRECTIVES, *_IGNORED_DIRECTIVES, "class", "role", "default-role")
    standard = None if is_generic else _find_standard_directive(name, *context)[0]  # type: ignore[arg-type]
    return standard or _GenericDirective, []


# docutils has no hook for unknown names. Sphinx replaces the same two functions.
directives.directive = _find_directive  # type: ignore[assignment]
roles.role = lambda *arguments: (_find_standard_role(*arguments)[0] or _convert_role, [])


def parse_document(text: str) -> Document:
    limits.enforce_limit(limits.MAX_TREE_LINES, text.count("\n"), "lines")
    # Parsing inline markup takes time quadratic in the length of a block.
    block_length = max(map(len, re.split(r"\n\s*\n", text)))
    limits.enforce_limit(limits.MAX_RST_BLOCK_CHARACTERS, block_length, "characters in one block")
    root = etree.Element("div")
    try:
        _append_node(
            root, publish_doctree(strip_unprintable(text), settings_overrides=_SETTINGS), 0
        )
    except RecursionError:
        raise UnreadableDocument("The blocks are nested too deeply. Save it as text.") from None
    return Document("", html.parse_element(root))


def _append_node(parent: Element, node: nodes.Node, depth: int) -> None:
    """Append `node` to `parent` as HTML. `depth` is the number of enclosing sections."""
    if isinstance(node, nodes.Text):
        etree.SubElement(parent, "span").text = node.astext()
    elif isinstance(node, nodes.system_message):
        # The source of a block that docutils rejects, such as a misaligned table, is kept.
        for block in node.findall(nodes.literal_block) if node["level"] > 2 else ():
            block.line = node.get("line")
            _append_node(parent, block, depth)
    elif isinstance(node, nodes.Element) and not isinstance(node, _IGNORED_NODES):
        tag = _HTML_TAGS.get(node.tagname, "span" if isinstance(node, nodes.Inline) else "div")
        line = node.line or 0
        if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            # docutils records the line of the underline.
            tag, line = f"h{min(depth, 6)}", line - 1
        elif isinstance(node, nodes.title) and parent.tag == "table":
            tag = "caption"
        elif isinstance(node, nodes.row):
            line = next((child.line for child in node.findall(nodes.paragraph)), None) or line
        element = etree.SubElement(parent, tag)
        element.sourceline = line if tag != "span" else 0
        element.set("colspan", str(node.get("morecols", 0) + 1))
        element.set("rowspan", str(node.get("morerows", 0) + 1))
        element.text = node.get(
            "delimiter", ", " if node.tagname == "option" and len(parent) > 1 else ""
        )
        for child in node.children:
            _append_node(element, child, depth + isinstance(node, nodes.section))
