"""Imports, exports and function signatures of Python, JavaScript, TypeScript and Go."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import tree_sitter_go
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from interrogation_app.codebase.trees import UnreadableFileError

MAX_SIGNATURE_LENGTH = 200
MAX_UNPARSED_RUN = 1000

# Each query captures @import, @export and @function, which is a node with a name.
_PYTHON = """
(import_statement name: [(dotted_name) @import (aliased_import name: (_) @import)])
(import_from_statement module_name: (_) @import)
(pair key: (string (string_content) @_key) value: (string (string_content) @import)
  (#eq? @_key "ENGINE") (#match? @import "^django[.]"))
(module [(function_definition name: (_) @export) (class_definition name: (_) @export)])
(module (decorated_definition definition: (_ name: (_) @export)))
(assignment left: (identifier) @_all right: (_ (string (string_content) @listed))
  (#eq? @_all "__all__"))
(function_definition) @function
"""
_SCRIPT = """
(import_statement source: (string (string_fragment) @import))
(export_statement source: (string (string_fragment) @import))
(call_expression function: [(identifier) (import)] @_loader
  arguments: (arguments . (string (string_fragment) @import))
  (#any-of? @_loader "require" "import"))
(export_statement declaration: (_ name: (_) @export))
(export_statement declaration: (_ (variable_declarator name: (identifier) @export)))
(export_statement value: (identifier) @export)
(export_specifier name: (identifier) @export !alias)
(export_specifier alias: (identifier) @export)
(assignment_expression left: (member_expression object: (_) @_owner property: (_) @export)
  (#any-of? @_owner "exports" "module.exports"))
(assignment_expression left: (member_expression) @_target
  right: [(identifier) @export
          (object [(shorthand_property_identifier) @export
                   (pair key: (property_identifier) @export)])]
  (#eq? @_target "module.exports"))
[(function_declaration) (generator_function_declaration) (method_definition)] @function
(variable_declarator name: (identifier) value: [(arrow_function) (function_expression)]) @function
(assignment_expression left: (member_expression)
  right: [(arrow_function) (function_expression)]) @function
"""
_TYPESCRIPT = f"""{_SCRIPT}
(import_require_clause source: (string (string_fragment) @import))
(export_statement (ambient_declaration (_ name: (_) @export)))
(function_signature) @function
"""
_GO = """
(import_spec path: (_ (_) @import))
(function_declaration name: (_) @export (#match? @export "^[A-Z]"))
(source_file (_ [(type_spec name: (_) @export) (const_spec name: (_) @export)
                 (var_spec name: (_) @export)]) (#match? @export "^[A-Z]"))
[(function_declaration) (method_declaration)] @function
"""


@dataclass(frozen=True)
class Grammar:
    ecosystem: str
    load: Callable[[], object]
    query: str


PYTHON = Grammar("python", tree_sitter_python.language, _PYTHON)
_JS = Grammar("npm", tree_sitter_javascript.language, _SCRIPT)
_TS = Grammar("npm", tree_sitter_typescript.language_typescript, _TYPESCRIPT)
GRAMMARS = {
    "py": PYTHON,
    **dict.fromkeys(["js", "jsx", "mjs", "cjs"], _JS),
    **dict.fromkeys(["ts", "mts", "cts"], _TS),
    "tsx": Grammar("npm", tree_sitter_typescript.language_tsx, _TYPESCRIPT),
    "go": Grammar("go", tree_sitter_go.language, _GO),
}

# What a package, a path or a name looks like. A URL, which may hold a password, does not.
_NAME = re.compile(r"(?:node:|@)?[\w$.~/#+-]{1,120}")
_LITERALS = {"string", "template_string", "interpreted_string_literal", "raw_string_literal"}


@cache
def _compile_query(grammar: Grammar, query: str) -> tuple[Language, Query]:
    language = Language(grammar.load())
    return language, Query(language, query)


def find_captures(grammar: Grammar, query: str, text: str) -> dict[str, list[Node]]:
    """The nodes of each capture, in the order of the source."""
    language, compiled = _compile_query(grammar, query)
    cursor = QueryCursor(compiled)
    # The cost of a query grows with the square of the nesting, and nothing we want lies deeper.
    cursor.set_max_start_depth(16)
    root = Parser(language).parse(text.encode()).root_node
    _reject_unparsed_source(root)
    found = cursor.captures(root)
    return {name: sorted(nodes, key=lambda n: n.start_byte) for name, nodes in found.items()}


def _reject_unparsed_source(root: Node) -> None:
    """Querying a long run of tokens that did not parse takes time that grows with its square."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.is_error and node.child_count > MAX_UNPARSED_RUN:
            raise UnreadableFileError("source that cannot be parsed")
        waiting += [child for child in node.children if child.has_error]


def get_node_text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def get_node_line(node: Node) -> int:
    return node.start_point[0] + 1


class Source:
    def __init__(self, grammar: Grammar, text: str) -> None:
        self._captures = find_captures(grammar, grammar.query, text)

    def _find_names(self, capture: str) -> dict[str, int]:
        lines: dict[str, int] = {}
        for node in self._captures.get(capture, []):
            if _NAME.fullmatch(name := get_node_text(node)):
                lines.setdefault(name, get_node_line(node))
        return lines

    def list_imports(self) -> dict[str, int]:
        """What is imported, with the line that first does so."""
        return self._find_names("import")

    def list_exports(self) -> list[str]:
        return list(self._find_names("listed")) or [
            n for n in self._find_names("export") if n[0] != "_"
        ]

    def iter_signatures(self) -> Iterator[str]:
        for node in self._captures.get("function", []):
            name = get_node_text(
                node.child_by_field_name("name") or node.child_by_field_name("left")
            )
            is_private = name.startswith(("_", "#")) and name != "__init__"
            if _NAME.fullmatch(name) and not is_private and not node.has_error:
                yield _format_signature(name, node)


def _format_signature(name: str, node: Node) -> str:
    function = node.child_by_field_name("value") or node.child_by_field_name("right") or node
    part = {
        field: _redact_values(function.child_by_field_name(field))
        for field in ("receiver", "parameters", "parameter", "return_type", "result")
    }
    parameters = part["parameters"] or f"({part['parameter']})"
    result = (part["return_type"] or part["result"]).lstrip(": ")
    signature = f"{part['receiver']} {_get_class_prefix(node)}{name}{parameters}"
    signature = " ".join(f"{signature} -> {result}".split() if result else signature.split())
    return re.sub(r"(?<=\() |,? (?=\))", "", signature)[:MAX_SIGNATURE_LENGTH]


def _get_class_prefix(node: Node) -> str:
    """The class of a method, and a dot."""
    body = node.parent
    if body and body.type == "decorated_definition":
        body = body.parent
    owner = body.parent if body else None
    if owner and "class" in owner.type and (name := owner.child_by_field_name("name")):
        return f"{get_node_text(name)}."
    return ""


def _redact_values(root: Node | None) -> str:
    """The text with every default, string and comment left out: any of them may be a secret."""
    if root is None:
        return ""
    source, start = root.text or b"", root.start_byte
    pieces, position, waiting = [], 0, [root]
    while waiting:
        node = waiting.pop()
        if node.type == "comment" or node.type in _LITERALS or _is_default(node):
            stand_in = "" if node.type == "comment" else "…"
            pieces += [source[position : node.start_byte - start], stand_in.encode()]
            position = node.end_byte - start
        elif node.start_byte - start > 10 * MAX_SIGNATURE_LENGTH:
            source = source[: node.start_byte - start]
            break
        else:
            waiting += reversed(node.named_children)
    return b"".join([*pieces, source[position:]]).decode(errors="replace")


def _is_default(node: Node) -> bool:
    before = node.prev_sibling
    while before and before.type == "comment":
        before = before.prev_sibling
    return before is not None and before.type == "="
