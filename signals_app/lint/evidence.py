"""The fragments behind a text, indexed on first use and parsed only where a cue leads to them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from core.nlp.quotations import ELISION, QuotationIndex
from signals_app.lint.causes import Claim, extract_claims
from signals_app.lint.lexicon import lookup_concept
from signals_app.lint.sentences import parse_sentences
from signals_app.lint.tokens import WORD, split_words

# Each bound caps the work of one look-up, whatever the size of the evidence.
PASSAGE_WORDS = 80
MAX_QUERY_TERMS = 8
PASSAGES_PER_WORD = 60
NEAREST_PASSAGES = 6


class Passage:
    """A fragment, or a stretch of a long one."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.content = {key for word in set(split_words(text)) if (key := lookup_concept(word))}

    @cached_property
    def claims(self) -> list[Claim]:
        return [
            claim for sentence in parse_sentences(self._text) for claim in extract_claims(sentence)
        ]

    @cached_property
    def categories(self) -> set[str]:
        """The kinds of remark that the contributor makes: a guess, a change, some praise."""
        sentences = list(parse_sentences(self._text))
        formal = {cue.category for sentence in sentences for cue in sentence.cues}
        return formal | {frame.kind for sentence in sentences for frame in sentence.frames}


def _split_passages(fragment: str) -> Iterator[Passage]:
    """Long fragments are cut into overlapping halves, so that no claim is lost at a cut."""
    cuts = [word.start() for word in WORD.finditer(fragment)][:: PASSAGE_WORDS // 2]
    cuts += [len(fragment)] * 2
    for index in range(max(1, len(cuts) - 3)):
        yield Passage(fragment[cuts[index] : cuts[min(index + 2, len(cuts) - 1)]])


class Evidence:
    def __init__(self, fragments: Iterable[str] = ()) -> None:
        self._fragments = list(dict.fromkeys(fragments))
        self._sources = QuotationIndex({text: text for text in self._fragments}, elisions=True)

    @cached_property
    def _holders(self) -> dict[str, list[Passage]]:
        index: dict[str, list[Passage]] = defaultdict(list)
        for fragment in self._fragments:
            for passage in _split_passages(fragment):
                for key in passage.content:
                    index[key].append(passage)
        return index

    def contains_text(self, text: str) -> bool:
        return bool(self._sources.find_sources(text))

    def find_quoted_offsets(self, text: str) -> set[int]:
        """Of the characters that stand in quotation marks and occur in a fragment."""
        offsets: set[int] = set()
        for quotation in self._sources.iter_verified_quotations(text):
            offsets.update(range(quotation.start, quotation.end))
            for insertion in ELISION.finditer(text, quotation.start, quotation.end):
                if insertion[0] not in quotation.source_ids[0]:
                    offsets.difference_update(range(*insertion.span()))
        return offsets

    def filter_known(self, content: set[str]) -> set[str]:
        return {key for key in content if key in self._holders}

    def find_nearest_passages(self, content: set[str]) -> list[Passage]:
        """The passages that share most of these meanings."""
        keys = sorted(self.filter_known(content), key=lambda key: (len(self._holders[key]), key))
        shared = Counter(
            passage
            for key in keys[:MAX_QUERY_TERMS]
            for passage in self._holders[key][:PASSAGES_PER_WORD]
        )
        return [passage for passage, _ in shared.most_common(NEAREST_PASSAGES)]
