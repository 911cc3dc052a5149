"""`verify_draft`: the checks of each item, its replacement on failure, and source coverage."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from core.nlp.nli import nli_classifier
from core.nlp.quantities import Quantity
from core.nlp.quotations import Quotation, QuotationIndex, mask_quotations, normalize_quotation
from core.nlp.sentences import split_sentences
from core.nlp.verification import names
from core.nlp.verification.drafts import (
    Citation,
    DraftItem,
    Issue,
    Source,
    Verification,
    VerificationPolicy,
    VerifiedItem,
)
from core.nlp.verification.entailment import classify_claim
from core.nlp.verification.figures import Figures
from core.nlp.words import extract_content_stems, extract_stems

DEFAULT_POLICY = VerificationPolicy()
# Of a quote of several sentences, one is covered if its items have this fraction of its stems.
MIN_COVERED_FRACTION = 0.3
MESSAGES = {
    "empty_text": "The text is empty.",
    "no_citation": "The item must cite at least one source.",
    "unknown_source": "Source {!r} does not exist.",
    "source_not_current": "Source {!r} was superseded or overruled.",
    "quote_not_found": "No cited source has these exact words: {}",
    "wrong_speaker": "This quotation is attributed to the wrong speaker: {}",
    "unsupported_figure": "No cited source has this figure: {}",
    "unsupported_name": "No cited source has this name: {}",
    "contradicted": "The cited sources contradict this sentence: {}",
    "not_entailed": "The cited sources may not support this sentence: {}",
    "unverified_count": "This figure matches only the number of cited sources: {}",
    "omitted": "No item covers this sentence: {}",
}
# An item with only these issues is kept and flagged.
REVIEW_CODES = frozenset({"not_entailed", "unverified_count"})

# An issue code, and the value for its message.
type Finding = tuple[str, str]


def verify_draft(
    items: Iterable[DraftItem],
    sources: Iterable[Source],
    policy: VerificationPolicy = DEFAULT_POLICY,
) -> Verification:
    """Check each of `items` against the `sources` that it cites, and then their coverage.

    A failed item is replaced by the whole text of its current sources; the others stand. This runs
    the local NLI model, so call it outside any transaction. It calls no language model.
    """
    items = list(items)
    verifier = _Verifier(sources, policy, [item.text for item in items if item.is_heading])
    results = [verifier.verify_item(item) for item in items]
    omitted = _iter_omitted_sentences(results, verifier.sources.values())
    return Verification((*results, *omitted), verifier.classifier is not None)


class _Verifier:
    def __init__(
        self, sources: Iterable[Source], policy: VerificationPolicy, headings: list[str]
    ) -> None:
        self.policy = policy
        self.sources = {source.id: source for source in sources}
        self.classifier = nli_classifier.get_or_none() if policy.use_nli else None
        self.index = QuotationIndex({id: source.text for id, source in self.sources.items()})
        self.labels = set(map(normalize_quotation, [*policy.labels, *headings]))
        self.label_stems = set(extract_stems(" ".join(policy.labels)))
        self.speakers = {source.speaker for source in self.sources.values()}
        self.speaker_stems = set(extract_content_stems(" ".join(self.speakers)))

    def verify_item(self, item: DraftItem) -> VerifiedItem:
        cited = {
            id: source
            for id, _ in item.citations
            if (source := self.sources.get(id)) and source.is_current
        }
        findings = list(self._check_citations(item))
        source_counts: list[str] = []
        if cited:
            quotations = list(self.index.iter_quotations(item.text, cited))
            masked_text = mask_quotations(item.text, quotations)
            findings += self._check_quotations(quotations, masked_text, cited)
            known_stems = self.label_stems.union(*(source.stems for source in cited.values()))
            unknown_names = names.iter_unknown_names(
                masked_text, known_stems, self.speaker_stems, item.is_heading
            )
            findings += (("unsupported_name", name) for name in unknown_names)
            figures = list(self._classify_figures(masked_text, cited.values()))
            source_counts = [text for code, text in figures if code != "unsupported_figure"]
            findings += (finding for finding in figures if finding[0] != "source_count")
        issues = list(self.policy.check_item(item))
        if not issues and not item.is_heading and REVIEW_CODES.issuperset(dict(findings)):
            findings += self._check_entailment(item, source_counts)
        issues += (_build_issue(item.path, *finding) for finding in dict.fromkeys(findings))
        if not issues:
            return VerifiedItem(item.path, item.text, item.citations, "verified")
        if not self.policy.is_strict and all(issue.code in REVIEW_CODES for issue in issues):
            texts = tuple(text for _, text in findings)
            return VerifiedItem(item.path, item.text, item.citations, "flagged", (*issues,), texts)
        return VerifiedItem(
            item.path,
            " ".join(source.text for source in cited.values()),
            tuple(Citation(id, source.text) for id, source in cited.items()),
            "replaced" if cited else "removed",
            tuple(issues),
        )

    def _check_citations(self, item: DraftItem) -> Iterator[Finding]:
        if not item.text.strip():
            yield "empty_text", ""
        if not item.citations:
            yield "no_citation", ""
        for id, quote in item.citations:
            if id not in self.sources:
                yield "unknown_source", id
            elif not self.sources[id].is_current:
                yield "source_not_current", id
            elif quote is not None and not self.index.find_sources(quote, [id]):
                yield "quote_not_found", quote

    def _check_quotations(
        self, quotations: list[Quotation], masked_text: str, cited: dict[str, Source]
    ) -> Iterator[Finding]:
        contexts = names.iter_attribution_contexts(masked_text, quotations)
        for quotation, context in zip(quotations, contexts, strict=True):
            actual = {cited[id].speaker for id in quotation.source_ids}
            if not actual and normalize_quotation(quotation.text) not in self.labels:
                yield "quote_not_found", quotation.text
            elif actual and names.is_misattributed(context, actual, self.speakers):
                yield "wrong_speaker", quotation.text

    def _classify_figures(self, text: str, cited: Collection[Source]) -> Iterator[Finding]:
        """Yield each figure that `cited` lacks. The code is "source_count" if it counts them."""
        if (claimed := Figures([text])).is_empty:
            return
        texts = [each for source in cited for each in (source.text, source.context, source.speaker)]
        speakers = {source.speaker for source in cited} - {""}
        nouns = set(extract_content_stems(" ".join([*speakers, *self.policy.source_nouns])))
        for figure in Figures([*texts, *self.policy.labels]).iter_missing(claimed):
            if not isinstance(figure, Quantity):
                yield "unsupported_figure", figure.text
                continue
            written, code = figure.span.text, "unsupported_figure"
            if (
                figure.dimension == "count"
                and not figure.period_seconds
                and figure.high <= len(cited)
            ):
                # As in "one reason" and "the two differ".
                is_pronoun = written.isalpha() and (figure.high == 1 or not figure.noun_stems)
                if is_pronoun or figure.noun_stems & nouns:
                    code = "source_count"
                elif figure.high > 1 and figure.high in (len(cited), len(speakers)):
                    code = "unverified_count"
            yield code, written

    def _check_entailment(self, item: DraftItem, source_counts: list[str]) -> Iterator[Finding]:
        evidence = [(self.sources[id], quote) for id, quote in item.citations]
        for _, _, sentence in split_sentences(item.text):
            if self.policy.is_claim(item, sentence):
                # No single premise states how many sources agree.
                claim = " ".join("some" if w in source_counts else w for w in sentence.split())
                if code := classify_claim(claim, evidence, self.classifier):
                    yield code, sentence


def _build_issue(path: str, code: str, value: str) -> Issue:
    return Issue(path, code, MESSAGES[code].format(value))


def _iter_omitted_sentences(
    items: Sequence[VerifiedItem], sources: Iterable[Source]
) -> Iterator[VerifiedItem]:
    """Yield an added item, at the path "sources.ID", for each required sentence not covered."""
    citing = defaultdict(list)
    for item in items:
        for id, quote in item.citations:
            citing[id].append((quote, item.text))
    for source in (source for source in sources if source.is_required and source.is_current):
        covered = set()
        item_stems = set(extract_content_stems(" ".join(text for _, text in citing[source.id])))
        for quote, _ in citing[source.id]:
            indexes = source.locate_quote(quote)
            for sentence in (source.sentences[index] for index in indexes):
                stems = set(extract_content_stems(sentence))
                is_stated = len(stems & item_stems) >= MIN_COVERED_FRACTION * len(stems)
                if is_stated or len(indexes) == 1:
                    covered.add(sentence)
        for sentence in dict.fromkeys(source.sentences):
            if sentence not in covered:
                path = f"sources.{source.id}"
                issues = (_build_issue(path, "omitted", sentence),)
                yield VerifiedItem(
                    path, sentence, (Citation(source.id, sentence),), "added", issues
                )
