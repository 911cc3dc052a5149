"""Applying pseudonyms to the data that readers and language models receive.

Derived data (syntheses, answers, the search index, the book) is computed from `as_published`, so
names are replaced before any rewording. Other responses are masked on output.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F

from core.accounts import Caller
from core.nlp.dictionary import is_dictionary_word
from core.nlp.words import extract_stems, fold_word, get_stem, is_stopword, iter_words
from signals_app.masks import MIN_SUBSTRING_LENGTH, Mask, Person
from signals_app.models import Fragment, FragmentVersion, Pseudonym, Recollection


def to_person(record: Pseudonym) -> Person:
    other_names, exceptions = map(_split_lines, (record.other_names, record.exceptions))
    return Person(record.name, record.pseudonym, other_names, exceptions, record.titles.split())


def _split_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def load_mask(account: User | int) -> Mask:
    people = map(to_person, Pseudonym.objects.filter(account=account))
    return Mask(people, partial(find_hidden_sources, account))


def find_hidden_sources(account: User | int, mask: Mask) -> set[str]:
    """Return the IDs of sources with a masked narrator, or named after a renamed contributor."""
    source_ids = set()
    if mask:
        fragments = Fragment.objects.filter(account=account).exclude(source=None).order_by()
        narrators = fragments.values_list("source", "contributor_name").distinct()
        source_ids = {str(pk) for pk, name in narrators if mask.label(name) != name}
    renames = (
        FragmentVersion.objects.filter(fragment__source__account=account)
        .exclude(contributor_name=F("fragment__contributor_name"))
        .values_list(
            "fragment__source",
            "fragment__source__name",
            "contributor_name",
            "fragment__contributor_name",
        )
    )
    for pk, source_name, old_name, new_name in renames.distinct():
        removed = _fold_words(old_name) - _fold_words(new_name)
        folded_name = " ".join(_fold_words(source_name))
        if any(len(word) >= MIN_SUBSTRING_LENGTH and word in folded_name for word in removed):
            source_ids.add(str(pk))
    return source_ids


def _fold_words(text: str) -> set[str]:
    return {fold_word(word.text) for word in iter_words(text)}


def can_see_names(caller: Caller) -> bool:
    """Return true for staff and `write` keys. Links and MCP agents have every scope, but cannot."""
    return "write" in caller.scopes and not caller.actor.startswith(("link", "mcp"))


def load_caller_mask(caller: Caller) -> Mask:
    return Mask() if can_see_names(caller) else load_mask(caller.account)


def mask_query(caller: Caller, query: str, published_texts: Iterable[str]) -> str:
    """Return `query` as it may be stored or sent to a language model.

    For a reader, every possible name that is absent from `published_texts` is replaced. The result
    does not depend on which names are masked, so no response or cache entry can confirm a guess.
    """
    mask = load_mask(caller.account)
    if not mask or not query or can_see_names(caller):
        return mask(query)
    vocabulary = {term for text in published_texts for term in extract_stems(text)}
    for word in reversed(list(iter_words(query))):
        is_ordinary = (word.text.islower() or word.start == 0) and is_dictionary_word(
            fold_word(word.text)
        )
        is_public = get_stem(word.text) in vocabulary or word.text.isdecimal()
        if not (is_ordinary or is_public or is_stopword(word.text)):
            query = f"{query[: word.start]}someone{query[word.end :]}"
    return query


def as_published(
    fragment: Fragment, mask: Mask, version: Recollection | None = None
) -> dict[str, Any]:
    """Return the masked fields of `fragment`, or of its past `version`."""
    version, citation = version or fragment, fragment.citation
    return {
        "content": mask(version.content),
        "contributor_name": mask.label(version.contributor_name),
        "contributor_relation": mask(version.contributor_relation),
        "kind": version.kind,
        "year": version.year,
        "prompt": mask(fragment.published_prompt),
        "source": citation
        and replace(citation, name=mask.label_source(citation.id, citation.name)),
    }
