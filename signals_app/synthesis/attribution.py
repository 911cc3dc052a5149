"""Formatting a passage with its contributor and its interviewer's question."""

import re
from collections.abc import Iterable

from core.nlp.sentences import has_sentence_terminator
from core.nlp.words import iter_words
from signals_app.synthesis.constellation import Fragment


def strip_quotation_marks(text: str) -> str:
    """Return `text` on one line, without marks that could be parsed as a quotation."""
    return " ".join(re.sub(r"""[“”„"«»‹›「」『』]|(?<!\w)['‘]+""", " ", text).split())


def format_sentence(text: str) -> str:
    return text[0].upper() + text[1:] + ("" if has_sentence_terminator(text) else ".")


def format_contributor(fragment: Fragment) -> str:
    """Return the name and relation as recorded. A placeholder such as "?" counts as absent."""
    name, relation = (
        strip_quotation_marks(text) if any(iter_words(text)) else ""
        for text in (fragment.contributor_name, fragment.contributor_relation)
    )
    if relation and relation.casefold() != name.casefold():
        return f"{name or 'a contributor'} ({relation})"
    return name or "an unnamed contributor"


def format_contributors(fragments: Iterable[Fragment]) -> str:
    *others, last = dict.fromkeys(map(format_contributor, fragments))
    return f"{', '.join(others)} and {last}" if others else last


def format_account(fragment: Fragment, excerpt: str = "") -> str:
    """Return the question, the attribution, and `excerpt` (by default the whole content)."""
    text = excerpt or fragment.content.strip()
    # The text is never altered, so the outer marks must differ from any inside it.
    opening, closing = "‘’" if re.search('[“”"]', text) else "“”"
    question = strip_quotation_marks(fragment.question)
    period = f", speaking of {strip_quotation_marks(fragment.when)}," if fragment.when else ""
    verb = "answered" if question else "said"
    verb += " at second hand" * (fragment.kind == "secondhand")
    sentences = [f"The interviewer asked: {question}"] if question else []
    sentences.append(f"{format_contributor(fragment)}{period} {verb}: {opening}{text}{closing}")
    return " ".join(map(format_sentence, sentences))


def format_accounts(fragments: Iterable[Fragment]) -> str:
    return " ".join(map(format_account, fragments))
