"""Parse Markdown into passages without markup."""

import re
import textwrap
from collections.abc import Iterator
from itertools import takewhile, zip_longest

from lxml.html import defs
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from core.documents import html
from core.documents.decoding import strip_unprintable
from core.documents.notation import SCRIPT_DELIMITERS, resolve_scripts
from core.documents.passages import Passage, join_passages
from core.documents.tables import Row, parse_table

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:[\w-]+:.*\n)(?:.*\n){0,200}?(?:---|\.\.\.)[ \t]*\n")
# The parser treats U+1680 as a space and, unlike LF, keeps it in code spans and links.
_LINE_END = "\u1680"
# Code is matched first, so that it stays unchanged.
_CODE = r"^[ \t>]*+(?P<fence>```++(?!.*`)|~~~++)(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z) | `++[^`\n]*+`+"
# Obsidian's and MyST's syntax, and inline equations.
_EXTENSIONS = re.compile(
    _CODE
    + r"""
    | (?P<target>^\([\w.:-]++\)=[ \t]*$)
    | \{[a-z:]++\}`(?P<role>[^`\n]++)`
    | (?P<comment>(?<!\d)%%(?s:.*?)%%)
    | (?P<embed>!\[\[[^\[\]\n]++\]\])
    | (?<!\w)\[\[(?=\S)(?P<link>[^\[\]\n]++)\]\](?!\()
    | (?<![\w=])==(?P<highlight>[^\s=][^=\n]*+)(?<!\s)==(?!=)
    | (?P<block_id>(?<![^\s])\^[A-Za-z\d-]++[ \t]*$)
    | (?P<mathml><math\b(?s:.{0,5000}?)</math>)
    | (?<![\w\\])\$(?P<tex>[^\s$\d][^$\n]*+)(?<!\s)\$(?!\w)""",
    re.MULTILINE | re.VERBOSE,
)
_CALLOUT = re.compile(r"\[![\w-]+\][+-]? ?")
# An attribute list after a heading: `{: #anchor }`, `{#anchor .class}` or `{ data-toc-label="A" }`.
_HEADING_ATTRIBUTES = re.compile(
    r"""\{:? *+(?:(?:[#.][\w:.-]++|[\w-]++=(?:"[^"]*+"|'[^']*+')) *+)++\}$"""
)
_JSX = re.compile(
    _CODE
    + r"""
    | (?P<markup>^(?:import\ (?=[^\n]*["'{])|export\ (?:const|default|function|\{)).*+(?:\n.++)*+
      | \{/\*(?s:.{0,5000}?)\*/\}
      | ^[ \t]*+:::++\w*+
      | </?[A-Z][\w.]*+(?:"[^"]{0,999}+"|\{(?:[^{}]|\{[^{}]*+\})*+\}|[^<>"{])*+>)""",
    re.MULTILINE | re.VERBOSE,
)
_MAX_JSX_DEPTH = 4
_JSX_BODY = re.compile(r"(?m)^(<[A-Z].*+\n)((?:[ \t].*+\n|\n)++)")
_JSX_LABEL = re.compile(r"""\s(?:title|label|name|path|body|query|caption)=["']([^"'\n]*)""")


def parse_mdx(text: str) -> Iterator[Passage]:
    """Parse MDX without its JavaScript. Components keep their content and label."""
    front_matter = _FRONT_MATTER.match(text)
    if front_matter and (title := re.search(r"(?m)^title: *(.+)", front_matter[0])):
        line = text.count("\n", 0, title.start()) + 1
        yield Passage(title[1].strip("\"' "), "heading", line=line, level=1)
    # A list that is indented inside a component would otherwise continue the paragraph above it.
    for _ in range(_MAX_JSX_DEPTH):
        text = _JSX_BODY.sub(lambda match: match[1] + textwrap.dedent(match[2]), text)
    yield from parse_passages(_JSX.sub(_convert_jsx, text), has_indented_code=False)


def _convert_jsx(match: re.Match[str]) -> str:
    if not match["markup"]:
        return match[0]
    labels = _JSX_LABEL.findall(match[0]) if match[0].startswith("<") else []
    return "".join(f"{label}: " for label in labels) + "\n" * match[0].count("\n")


def parse_passages(text: str, *, has_indented_code: bool = True) -> Iterator[Passage]:
    if front_matter := _FRONT_MATTER.match(text):
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    text = _EXTENSIONS.sub(_convert_extension, strip_unprintable(text))
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.disable([] if has_indented_code else ["code"])
    parser.core.ruler.before("inline", "keep_lines", _mark_line_breaks)
    # The parser does not recognize `-` or `#` before a no-break space.
    tokens = iter(parser.parse(text.replace("\xa0", " ")))
    depth = 0
    for token in tokens:
        line = token.map[0] + 1 if token.map else 0
        match token.type:
            case "list_item_open" | "list_item_close":
                depth += token.nesting
            case "heading_open":
                content = _HEADING_ATTRIBUTES.sub(
                    "", " ".join(_extract_lines(next(tokens)))
                ).strip()
                yield Passage(content, "heading", line=line, level=int(token.tag[1]))
            case "inline":
                lines = [
                    Passage(
                        content, "item" if depth else "paragraph", line=line + index, level=depth
                    )
                    for index, content in enumerate(_extract_lines(token))
                    if content
                ]
                if lines and (callout := _CALLOUT.match(lines[0].text)):
                    title = lines.pop(0).slice(callout.end())
                    yield from [title] if title.text else []
                yield from [join_passages(lines)] if lines else []
            case "fence" | "code_block":
                yield Passage(token.content.strip("\n"), "code", line=line)
            case "table_open":
                yield from parse_table(list(_parse_rows(tokens)), has_header=True)
            case "html_block":
                yield from html.parse_passages(token.content, first_line=line)


def _convert_extension(match: re.Match[str]) -> str:
    """Return CommonMark for a match of `_EXTENSIONS`, with as many line breaks."""
    line_breaks = "\n" * match[0].count("\n")
    match match.lastgroup:
        case "comment" | "embed" | "block_id" | "target":
            return line_breaks
        case "role":
            return f"`{match['role'].partition(' <')[0]}`"
        case "link":
            target, _, label = match["link"].partition("|")
            note, _, section = target.partition("#")
            names = note.rpartition("/")[2], "" if section.startswith("^") else section
            return label or " > ".join(filter(None, names))
        case "highlight":
            return _EXTENSIONS.sub(_convert_extension, match["highlight"])
        case "mathml":
            equation = " ".join(passage.text for passage in html.parse_passages(match[0], 1))
            is_adjacent = match.string[match.start() - 1 : match.start()].isdecimal()
            return " " * is_adjacent + equation.replace("*", "\\*") + line_breaks
        case "tex":
            return re.sub(r"(?<=\w)\*(?=\w)", r"\\*", match[0])
    return match[0]


def _parse_rows(tokens: Iterator[Token]) -> Iterator[Row]:
    cells: list[str] = []
    line = None
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            cells, line = [], token.map[0] + 1 if token.map else None
        elif token.type == "inline":
            cells.append(" ".join(_extract_lines(token)))
        elif token.type == "tr_close":
            yield Row(cells, line)


def _mark_line_breaks(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline":
            token.content = re.sub(r"\\?\n", _LINE_END, token.content.replace(_LINE_END, " "))


def _extract_lines(inline: Token) -> list[str]:
    parts, strike_depth = [], 0
    tokens = inline.children or []
    for token, next_token in zip_longest(tokens, tokens[1:]):
        strike_depth += token.nesting if token.tag == "s" else 0
        tag = re.match(r"</?(\w+)", token.content.lower()) if token.type == "html_inline" else None
        # Remove only HTML tags: `List<String>` and `<query terms>` are text.
        is_text = token.type in ("text", "code_inline") or (tag and tag[1] not in defs.tags)
        if is_text and not strike_depth:
            parts.append(token.content)
        elif tag and tag[1] in SCRIPT_DELIMITERS:
            parts.append(SCRIPT_DELIMITERS[tag[1]][token.content.startswith("</")])
        elif token.markup == "*" and next_token and parts and not strike_depth:
            # `5*3*2` is multiplication, not emphasis.
            parts.append("*" * (parts[-1][-1:].isdigit() and next_token.content[:1].isdigit()))
        else:
            parts.append(
                " " * bool(tag and tag[1] == "br") + _LINE_END * token.content.count(_LINE_END)
            )
    return [resolve_scripts(line) for line in "".join(parts).split(_LINE_END)]
