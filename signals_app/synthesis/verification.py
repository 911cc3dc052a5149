"""Interact's items, sources and policy for `verify_draft`."""

from collections.abc import Iterator, Sequence
from functools import partial

from core.nlp.quotations import QuotationIndex, mask_quotations, normalize_quotation
from core.nlp.verification import (
    Citation,
    DraftItem,
    Issue,
    Source,
    Verification,
    VerificationPolicy,
    verify_draft,
)
from core.nlp.words import extract_content_stems, fold_word, is_negation, iter_words
from signals_app.lint import lint
from signals_app.synthesis.analysis import Analysis
from signals_app.synthesis.constellation import Constellation, Fragment, Mode
from signals_app.synthesis.prompts.responses import Reply
from signals_app.synthesis.sections import get_cited_ids, index_sources, iter_text_fields
from signals_app.synthesis.word_sets import parse_word_set

# Nouns with which a synthesis refers to its own sources.
METADISCOURSE_WORDS = parse_word_set("""
    account recollection fragment memory memories contributor register reading voice witness
    witnesses version picture observation quotation description view side hypothesis note
""")
# Not "would", which usually reports a habit.
MODAL_VERBS = parse_word_set("may might could")
# After one of these, "she decided" is a topic and not an assertion.
INTERROGATIVES = parse_word_set("how what why when where whether if who")
UNASSERTIVE_FIELDS = (".condition", "non_resolution_clause", "boundary_clause")
# Content words around a quotation, besides the speaker's name, that count as mere attribution.
MAX_ATTRIBUTION_WORDS = 2


def extract_items(response: Reply, fragments: list[Fragment]) -> Iterator[DraftItem]:
    """Yield an item per field and per difference. A top-level field cites every fragment."""
    draft = response.to_draft(fragments)
    for field, text in iter_text_fields(draft.sections):
        ids = get_cited_ids(draft.sections, field)
        citations = [
            Citation(s.fragment_id, s.quotation) for s in draft.support if s.field == field
        ]
        citations += map(Citation, [f.id for f in fragments] if ids is None else ids)
        # A negated name, such as "Never at church", asserts something, so it is checked as a claim.
        is_heading = field.endswith(".name") and not _has_negation(text)
        yield DraftItem(field, text, tuple(citations), is_heading=is_heading)
    for index, difference in enumerate(response.differences):
        sides = (
            Citation(s.fragment_id, s.quotation) for s in (difference.first, difference.second)
        )
        yield DraftItem(f"differences.{index}", difference.matter, tuple(sides), is_heading=True)


def verify_items(
    items: Sequence[DraftItem], fragments: list[Fragment], analysis: Analysis, mode: Mode
) -> Verification:
    sources = [build_source(fragment, analysis.constellation) for fragment in fragments]
    return verify_draft(items, sources, build_policy(fragments, analysis, mode))


def build_policy(fragments: list[Fragment], analysis: Analysis, mode: Mode) -> VerificationPolicy:
    constellation = analysis.constellation
    return VerificationPolicy(
        labels=(constellation.label, constellation.subject, constellation.definition),
        source_nouns=METADISCOURSE_WORDS | {"report", "way", "thing", "moment", "people"},
        use_nli=analysis.inference.can_infer,
        is_claim=partial(_is_claim, constellation, mode, index_sources(fragments)),
        check_item=_check_difference,
    )


def build_source(fragment: Fragment, constellation: Constellation) -> Source:
    subject = constellation.subject and f"This is about {constellation.subject}."
    context = filter(None, [subject, fragment.when and f"In {fragment.when}.", fragment.question])
    speaker = filter(None, [fragment.contributor_name, fragment.contributor_relation])
    return Source(fragment.id, fragment.content, " ".join(context), ", ".join(speaker))


def _has_negation(text: str) -> bool:
    return any(is_negation(word.text) for word in iter_words(text))


def _check_difference(item: DraftItem) -> Iterator[Issue]:
    if item.path.startswith("differences."):
        if len(item.citations) != 2 or len(dict(item.citations)) != 2:
            message = "A difference needs one quotation from each of two fragments."
            yield Issue(item.path, "one_sided", message)
        if lint(item.text) or _has_negation(item.text.replace(" or not", "")):
            message = "Name the matter without explaining or negating it."
            yield Issue(item.path, "not_neutral", message)


def _is_claim(
    constellation: Constellation, mode: Mode, index: QuotationIndex, item: DraftItem, sentence: str
) -> bool:
    """Return False for a quotation's attribution, a supposition, or a remark on the sources."""
    quotations = list(index.iter_quotations(sentence))
    masked_text = mask_quotations(sentence, quotations)
    words = [fold_word(word.text) for word in iter_words(masked_text)]
    if mode == "ask_position" and not MODAL_VERBS.isdisjoint(words):
        return False
    speakers = {text for fragment in constellation.fragments for text in fragment.contributor}
    speaker_stems = set(extract_content_stems(" ".join(speakers)))
    stems = set(extract_content_stems(masked_text))
    is_attribution = len(stems - speaker_stems) <= MAX_ATTRIBUTION_WORDS
    if quotations and is_attribution and not _has_negation(masked_text):
        return False
    is_remark = any(word.removesuffix("s") in METADISCOURSE_WORDS for word in words)
    reports_speaker = bool(quotations and stems & speaker_stems)
    if not is_remark and (reports_speaker or not item.path.endswith(UNASSERTIVE_FIELDS)):
        return bool(words)
    subject_terms = {"he", "she", *normalize_quotation(constellation.subject).split()[:1]}
    for word, previous in zip(words, ["", *words], strict=False):
        if word in INTERROGATIVES or is_negation(word):
            return False
        if word in subject_terms and previous not in ("of", "about"):
            return True
    return False
