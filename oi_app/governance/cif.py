"""CIF: what may enter, and what is masked on the way out."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from core.errors import MalformedBody, TooLarge
from core.limits import MIB
from oi_app.json_encoding import encode_canonical
from oi_app.limits import CONTROL_CHARACTERS, MAX_BULK_RECORDS, MAX_TEXT_LENGTH

MASK = "[REDACTED]"
_CONTENT_FIELDS = frozenset({"data", "metadata", "observations"})

_CONTROL = re.compile(f"[{CONTROL_CHARACTERS}]")
_CONTROL_IN_JSON = (b"\\u00", b"\\b", b"\\f", b"\x7f", b"\xc2")

_PRIVATE_KEY = r"""
    -----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
    (?: (?:[^-]|-(?!----))*+ -----END[ A-Z0-9]{0,50}-----
      | (?:\s*+[A-Za-z0-9+/=]{16,}+)*+ )                # its end was cut off
"""
_TOKEN = r"""
    (?<![\w-])
    (?: sk-(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16,} | sk-[A-Za-z0-9]{20}[\w-]*
      | [sr]k_(?:live|test)_\w{16,} | whsec_\w{24,}
      | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,}
      | xox[abeprs]-\d[\w-]{9,} | xapp-\d[\w-]{9,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35,} | ya29\.[\w-]{20,}
      | (?:hf|npm|gsk)_[A-Za-z0-9]{30,} | pypi-AgE[\w-]{20,} | SG\.[\w-]{20,}+\.[\w-]{20,}
      | eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]*            # a JSON web token
      | [A-Za-z0-9]{8}\.(?=\w{0,31}\d)(?=\w{0,31}[A-Z])(?=\w{0,31}[a-z])[A-Za-z0-9]{32}\b  # ours
    )
"""
# A token of no known shape, given away by its label. The digit tells it from a variable's name.
_LABELLED = r"""
    (?i: bearer\ | (?:api[ _-]?(?:key|token)|(?:access|auth)[ _-]?token|secret(?:[ _-]access)?
                      (?:[ _-]key)?) ["']?\ ?[:=]\ ?["']? )
    (?P<value> (?=[\w+/-]{0,40}\d)(?=[\w+/-]{0,40}[A-Za-z]) [\w+/-]{20,}+(?:\.[\w+/-]++)*+=* )
"""
_SECRET = re.compile(f"{_PRIVATE_KEY}|{_TOKEN}|{_LABELLED}", re.VERBOSE | re.ASCII)
# Every secret has a long unbroken stretch, which most prose lacks, and this is far quicker to seek.
_LONG_RUN = re.compile(r"[\w+/.-]{15}|-----", re.ASCII)

# After a colon, an unquoted alphabetic word counts only if no prose follows it, which spares
# "Password: must be changed".
_PASSWORD = re.compile(
    r"""(?:pass(?:word|wd|phrase)|pwd) ["']? [ \t]*+
        (?: (?:=>|:=|[:=]) [ \t]*+ (?: "([^"\n]++)" | '([^'\n]++)' )
          | =(?!=) [ \t]*+ ([^\s"']\S*+)
          | : [ \t]*+ (?=[a-z]*+(?:[^a-z\s.,]|[.,]\S|[.,]?[ \t]*+(?:[\r\n|]|\Z))) ([^\s"']\S*+) )
      | :// [^\s:/]*+ : ([^\s/]+) @
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A password that is shorter than this can occur inside an ID by chance.
_MIN_ID_SECRET_LENGTH = 13

# It looks ahead, so that a number just before a card cannot hide it by taking its first group.
_CARD = re.compile(
    r"""(?=[2-6]\d{3}) (?<!\w)(?<!\d\.) (?=(
        (?: \d{13,19} | \d{4}([ -]) (?:\d{4}\2\d{4}\2\d{4} | \d{6}\2\d{4,5}) ) (?!\w|\.\d)
    )(\2\d{3}\b)?)""",
    re.VERBOSE | re.ASCII,
)
_CARD_ISSUER_PATTERN = re.compile(
    r"""4\d{12}(?:\d{3}){0,2}                                                   # Visa
      | (?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}        # Mastercard
      | 3[47]\d{13}                                                             # American Express
      | (?:30[0-5]|3[689]\d)\d{11}(?:\d\d)?                                     # Diners Club
      | (?:352[89]|35[3-8]\d|6011|64[4-9]\d|6[25]\d\d)\d{12}(?:\d{3})?   # JCB, Discover, UnionPay
    """,
    re.VERBOSE,
)


def sanitize_ingress(request: Any, byte_limit: int) -> tuple[dict[str, Any], bytes]:
    """The request without control characters, and its canonical JSON."""
    if not isinstance(request, dict):
        raise MalformedBody("The body must be a JSON object.")
    _check_sizes(request)
    try:
        encoded = encode_canonical(request)
    except UnicodeEncodeError:
        raise MalformedBody("The request holds a lone surrogate, which is not text.") from None
    if len(encoded) > byte_limit:
        raise TooLarge(f"The request is past the limit of {byte_limit // MIB} MiB.")
    if any(sign in encoded for sign in _CONTROL_IN_JSON):
        request = strip_control_characters(request)
        encoded = encode_canonical(request)
    return request, encoded


def _check_sizes(request: dict[str, Any]) -> None:
    for field in ("text", "q", "query"):
        if isinstance(text := request.get(field), str) and len(text) > MAX_TEXT_LENGTH:
            problem = f"It is past the limit of {MAX_TEXT_LENGTH:,} characters."
            raise TooLarge(f"{field}: {problem}", fields={field: [problem]})
    if sum(len(value) for value in request.values() if isinstance(value, list)) > MAX_BULK_RECORDS:
        raise TooLarge(f"The request is past the limit of {MAX_BULK_RECORDS:,} records. Split it.")


def strip_control_characters(value: Any) -> Any:
    if isinstance(value, str):
        return _CONTROL.sub("", value)
    if isinstance(value, list):
        return [strip_control_characters(item) for item in value]
    if isinstance(value, dict):
        bare = {
            strip_control_characters(key): strip_control_characters(item)
            for key, item in value.items()
        }
        if len(bare) < len(value):
            raise MalformedBody("Two keys of an object differ only by control characters.")
        return bare
    return value


def _is_card(number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    luhn = sum(
        sum(divmod(int(digit) * (1 + index % 2), 10)) for index, digit in enumerate(digits[::-1])
    )
    return luhn % 10 == 0 and _CARD_ISSUER_PATTERN.fullmatch(digits) is not None


def _find_secret_spans(text: str) -> Iterator[tuple[int, int]]:
    if _LONG_RUN.search(text):
        for found in _SECRET.finditer(text):
            yield found.span("value" if found["value"] else 0)
    if ":" in text or "=" in text:
        yield from (match.span(match.lastindex or 0) for match in _PASSWORD.finditer(text))
    for found in _CARD.finditer(text):
        # Three more digits are either the end of a long card number or something else.
        for number in (found[1] + (found[3] or ""), found[1]):
            if _is_card(number):
                yield found.start(), found.start() + len(number)
                break


def has_private_key(text: str) -> bool:
    return re.search(_PRIVATE_KEY, text, re.VERBOSE) is not None


def mask_secrets(text: str, ids: Collection[str] = ()) -> str:
    """Mask private keys, tokens, passwords and card numbers, unless part of one of `ids`."""
    pieces, done = [], 0
    for start, end in sorted(_find_secret_spans(text)):
        if end - start >= _MIN_ID_SECRET_LENGTH and any(text[start:end] in id for id in ids):
            continue
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def mask_content(value: Any, key: str = "") -> Any:
    """Mask the secrets in a JSON value. A `key` such as "api_key" marks its value as a secret."""
    if isinstance(value, dict):
        return {mask_secrets(name): mask_content(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [mask_content(item, key) for item in value]
    if isinstance(value, int):
        return MASK if mask_secrets(str(value)) == MASK else value
    if not isinstance(value, str):
        return value
    label = f"{mask_secrets(key[-40:])}: "
    return mask_secrets(label + value).removeprefix(label)


def mask_records(body: Any) -> Any:
    """Mask the content of each node, edge and entity in a response. Ids stay usable."""
    if isinstance(body, list):
        return [mask_records(item) for item in body]
    if not isinstance(body, dict):
        return body
    return {
        key: mask_content(value) if key in _CONTENT_FIELDS else mask_records(value)
        for key, value in body.items()
    }


def sanitize_egress(interpreted: dict[str, Any]) -> dict[str, Any]:
    """An interpretation with the secrets in its text masked.

    Half a secret cannot be recognised, so the interpreter also masks a text before it cuts a quote
    or a term from it.
    """
    ids = [citation["node_id"] for citation in interpreted["citations"]]

    def mask_quoted_term(why: str) -> str:
        # The rest of a `why` can be a path, which is made of ids.
        return re.sub(r'(?<=term: ")[^"]*', lambda term: mask_secrets(term[0]), why)

    masked: dict[str, Any] = {
        "interpretation": mask_secrets(interpreted["interpretation"], ids),
        "citations": [
            each | {"why": mask_quoted_term(each["why"]), "quote": mask_secrets(each["quote"])}
            for each in interpreted["citations"]
        ],
    }
    for field in interpreted.keys() & {"unmatched_terms", "carried_terms"}:
        masked[field] = [mask_secrets(term) for term in interpreted[field]]
    return interpreted | masked
