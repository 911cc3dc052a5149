"""`syntax: query`: phrases, AND, OR, NOT, `type:` and `data.field:`.

NOT binds tightest, then AND, then OR. Of the parts that merely stand side by side, every filter
(a field or a NOT) must hold, and any one of the rest, as in a plain query.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from core.errors import InvalidRequest
from oi_app.retrieval.terms import Word, analyze_text, tokenize_query

MAX_DEPTH = 32
MAX_PARTS = 256

_GRAMMAR = r"""
    ?sequence: any+
    ?any: all (_OR all)*
    ?all: unary (_AND unary)*
    ?unary: _NOT unary -> negation | FIELD atom -> field | atom
    ?atom: WORD | PHRASE | "(" sequence ")"

    _OR.3: /OR(?![^\s("])/
    _AND.3: /AND(?![^\s("])/
    _NOT.3: /NOT(?![^\s("])|-(?=[^\s\d)-])/
    FIELD.2: /(type|data\.[^\s():"]+):/
    PHRASE: /"[^"]*"/
    WORD: /[^\s()"]+/
    %ignore /\s+/
"""


@dataclass(frozen=True)
class Phrase:
    """Words in a row, within one value: anywhere in `data`, or at the dotted `path`."""

    text: str
    path: str | None = None


@dataclass(frozen=True)
class TypeIs:
    type: str


@dataclass(frozen=True)
class Not:
    part: Condition


@dataclass(frozen=True)
class All:
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Condition, ...]


Condition = Phrase | TypeIs | Not | All | AnyOf


def parse(text: str) -> Condition:
    """What a node must satisfy. A query of stopwords alone is satisfied by none."""
    try:
        tree = _build_parser().parse(text)
    except UnexpectedInput as error:
        raise _build_query_error(_describe_syntax_error(text, error)) from None
    if isinstance(tree, Tree) and sum(len(t.children) for t in tree.iter_subtrees()) > MAX_PARTS:
        raise _build_query_error(f"The query is past the limit of {MAX_PARTS} parts.")
    return _build_condition(tree, None, 0) or AnyOf(())


def iter_positive_words(condition: Condition, negated: bool = False) -> Iterator[Word]:
    """The words that rank the results: all but those that the query excludes."""
    match condition:
        case Phrase(text) if not negated:
            yield from tokenize_query(text)
        case Not(part):
            yield from iter_positive_words(part, not negated)
        case All(parts) | AnyOf(parts):
            for part in parts:
                yield from iter_positive_words(part, negated)


@cache
def _build_parser() -> Lark:
    return Lark(_GRAMMAR, start="sequence", parser="lalr", lexer="basic")


def _build_condition(tree: Tree | Token, field: str | None, depth: int) -> Condition | None:
    """None represents an operand with no terms, such as a stopword, which is skipped."""
    if depth > MAX_DEPTH:
        raise _build_query_error(f"The query is nested past the limit of {MAX_DEPTH} levels.")
    if isinstance(tree, Token):
        return _build_leaf(tree, field)
    if tree.data == "field":
        return _build_condition(tree.children[1], str(tree.children[0])[:-1], depth + 1)
    parts = [part for child in tree.children if (part := _build_condition(child, field, depth + 1))]
    if not parts:
        return None
    if tree.data == "negation":
        return Not(parts[0])
    if tree.data == "sequence":
        return _combine_adjacent(parts, field)
    return All(tuple(parts)) if tree.data == "all" else AnyOf(tuple(parts))


def _build_leaf(token: Token, field: str | None) -> Condition | None:
    text = token.strip('"')
    if field == "type":
        return TypeIs(text)
    if field:
        return Phrase(text, field.removeprefix("data."))
    if token.type == "PHRASE":
        return Phrase(text) if analyze_text(text).tokens else None
    name, colon, rest = text.partition(":")
    if colon and name.replace(".", "").isidentifier() and not rest.startswith("//"):
        raise _build_query_error(
            f"There is no field {name[:50]!r}. Use type: or data.NAME:, or put the words in quotes."
        )
    return Phrase(text) if any(tokenize_query(text)) else None


def _combine_adjacent(parts: Sequence[Condition], field: str | None) -> Condition:
    required: list[Condition] = []
    # A node has one type, so several can only be meant as alternatives.
    types: list[Condition] = []
    others: list[Condition] = []
    for part in parts:
        # Within a field's brackets, as in data.tags:(red blue), its words are alternatives.
        is_required = isinstance(part, Not) if field else _is_filter(part)
        (types if isinstance(part, TypeIs) else required if is_required else others).append(part)
    return All((*required, *(AnyOf(tuple(group)) for group in (types, others) if group)))


def _is_filter(condition: Condition) -> bool:
    match condition:
        case Phrase(path=path):
            return path is not None
        case All(parts) | AnyOf(parts):
            return all(map(_is_filter, parts))
    return True


def _describe_syntax_error(text: str, error: UnexpectedInput) -> str:
    if text.count('"') % 2:
        return "A quotation mark is not closed."
    token = getattr(error, "token", None)
    if token:
        return f"{token[:50]!r} is out of place at character {token.start_pos + 1}."
    return "The query ends too soon: a word or a closing bracket is missing."


def _build_query_error(problem: str) -> InvalidRequest:
    return InvalidRequest.from_field(
        "text", f'{problem} With "syntax": "plain", no character is special.'
    )
