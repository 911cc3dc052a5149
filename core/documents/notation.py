"""Superscripts, subscripts, fractions and equations as linear text: `10^4`, `101_2`, `3 1/2`.

A reader wraps such text in the delimiters below, and calls `resolve_scripts` on each line.
They are control characters, which `strip_unprintable` removes from every input.
"""

import re

from core.documents.decoding import strip_unprintable
from core.documents.safe_xml import Element, get_attribute, get_local_name

SCRIPT_DELIMITERS = {"sup": ("\x03", "\x04"), "sub": ("\x05", "\x06")}
MAX_SCRIPT_DEPTH = 3
MAX_EQUATION_DEPTH = 50

_SCRIPT = re.compile(
    r"\x03([^\x03-\x06]*)\x04(?:[/⁄]\x05([^\x03-\x06]*)\x06)?|\x05([^\x03-\x06]*)\x06"
)
_SIMPLE_OPERAND = re.compile(r"[-−+]?(?:[\d.,]*|[^\W\d]+)|\([^()]*\)")
_NOTE_MARK = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
_YEAR_END = re.compile(r"\b(?:1[5-9]\d|20[0-3])\d$")
# "ft." and "in." can take an exponent.
_CLAUSE_END = re.compile(r"""[.,;:?!”’"](?<!\bft\.)(?<!\d in\.)$""")
_SUPERSCRIPT_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# By OMML or MathML element name. The fields are the element's children, in order.
_TEMPLATES = {
    name: template
    for names, template in {
        "f mfrac": "\x03{0}\x04/\x05{1}\x06",
        "sSup msup limUpp mover": "{0}^{1}",
        "sSub msub limLow munder": "{0}_{1}",
        "sSubSup msubsup munderover": "{0}_{1}^{2}",
        "sPre": " _{0}^{1}{2}",
        "rad": "{1}^(1/{0})",
        "mroot": "{0}^(1/{1})",
    }.items()
    for name in names.split()
}
_SEPARATORS = {"m": "; ", "eqArr": "; ", "mtable": "; ", "mr": ", ", "mtr": ", ", "func": " "}


def mark_script(text: str, position: str | None) -> str:
    """Wrap `text` in the delimiters of `position`, if that is "sup" or "sub"."""
    start, end = SCRIPT_DELIMITERS.get(position or "", ("", ""))
    return start + text + end


def resolve_scripts(text: str, *, keep_whitespace: bool = False) -> str:
    """Replace the delimited text with linear notation."""
    text = text.replace("\x04\x03", "").replace("\x06\x05", "")
    for _ in range(MAX_SCRIPT_DEPTH):
        text = _SCRIPT.sub(_format_script, text)
    # An unclosed superscript must not join its digits to the base.
    text = strip_unprintable(text.replace("\x03", "^"))
    return text if keep_whitespace else " ".join(text.split())


def _format_script(match: re.Match[str]) -> str:
    prefix = match.string[max(match.start() - 8, 0) : match.start()]
    suffix = match.string[match.end() : match.end() + 1]
    if match[2] is not None:
        fraction = f"{_parenthesize(match[1])}/{_parenthesize(match[2])}"
        return " " * prefix[-1:].isalnum() + fraction + " " * suffix.isalnum()
    content = match[1] or match[3] or ""
    script = content.strip()
    separator = " " * (content[-1:].isspace() or suffix.isdecimal())
    if not any(map(str.isalnum, script)):
        return content
    if match[3]:
        # H2O and CO2 stay as people type them in a query.
        is_ambiguous = prefix[-1:].isdecimal()
        return f"_{_parenthesize(script)}{separator}" if is_ambiguous else content
    if not prefix[-1:].strip():
        return content.translate(_SUPERSCRIPT_DIGITS)
    if _NOTE_MARK.fullmatch(script) and _CLAUSE_END.search(prefix):
        # A note mark here would hide the end of the sentence.
        return " " * bool(separator or suffix.isalpha())
    if _NOTE_MARK.fullmatch(script) and _YEAR_END.search(prefix):
        return f" [{script}]{separator}"
    is_suffix = script.isalpha() and (len(script) > 1 or suffix.isalpha())
    return content if is_suffix else f"^{_parenthesize(script)}{separator}"


def _parenthesize(operand: str) -> str:
    operand = resolve_scripts(operand)
    return operand if _SIMPLE_OPERAND.fullmatch(operand) else f"({operand})"


def linearize_equation(element: Element, depth: int = 0) -> str:
    """Convert Word's OMML or MathML to text for `resolve_scripts`."""
    name = get_local_name(element)
    if name.startswith("annotation") or name in ("del", "moveFrom", "mphantom"):
        return ""
    if not len(element) or depth > MAX_EQUATION_DEPTH:
        return strip_unprintable("".join(element.itertext())).strip("\n\t")
    children = [child for child in element if not get_local_name(child).endswith("Pr")]
    parts = [linearize_equation(child, depth + 1) for child in children]

    def get_property(key: str, default: str) -> str:
        setting = element.find(f"{{*}}{name}Pr/{{*}}{key}")
        return default if setting is None else get_attribute(setting, "val")

    if name == "msqrt" or (name == "rad" and not "".join(parts[:-1])):
        return f"√({''.join(parts)})"
    if name in ("d", "mfenced"):
        inner = get_property("sepChr", ",").join(parts)
        return get_property("begChr", "(") + inner + get_property("endChr", ")")
    if name == "nary":
        limits = (sign + _parenthesize(x) for sign, x in zip("_^", parts[:-1], strict=False) if x)
        return f"{get_property('chr', '∫')}{''.join(limits)} {''.join(parts[-1:])}"
    if name in _TEMPLATES:
        linear = _TEMPLATES[name].format(*map(_parenthesize, [*parts, "", "", ""]))
        return linear + " " * (element.getnext() is not None and linear[-1].isalnum())
    return _SEPARATORS.get(name, "").join(parts)
