"""Candidate answers from ranked nodes: blocks of documents, turns, and other text."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from core.nlp import question_answering as qa
from core.nlp.dates import extract_time_expressions
from core.nlp.question_answering import MIN_SUPPORT, Answer, Context, PassageSet
from core.nlp.reranking import reranker
from core.nlp.sentences import has_sentence_terminator, split_sentences
from core.nlp.span_extraction import span_extractor
from core.nlp.words import extract_stems
from oi_app.graph import passages
from oi_app.retrieval.excerpts import Excerpt
from oi_app.retrieval.ranking import Candidate
from oi_app.services.reranking import ANSWER_CHARACTER_BUDGET, select_within_budget

CANDIDATE_COUNT = 12
READ_COUNT = 5
# Below this log-odds against "no answer", a block or turn is returned in place of its span.
MIN_SPAN_MARGIN = 3
# Blocks of other documents within this gap of the best score are checked for conflicts.
MAX_BLOCK_GAP = 1
# A decisive difference between two turns' scores, in the reranker's logits.
TURN_GAP = 5
# The measured accuracy of block answers does not rise above this.
MAX_BLOCK_SUPPORT = 0.85
# A shorter reply, such as "Biscuit.", is read with its question.
_MAX_REPLY_LENGTH = 80

_WHO_QUESTION = re.compile(r"\W*(?:who|whom|whose)\b", re.IGNORECASE)
_WHEN_QUESTION = re.compile(
    r"\W*(?:when\b|(?:on |in )?(?:what|which) (?:date|day|month|year)\b)", re.I
)
_RELATIVE_TIME = re.compile(
    r"\b(?:yesterday|tomorrow|(?:a few |a couple of |\w+ )\w+ ago"
    r"|(?:last|next) (?:\w+day|night|week|weekend|month|year))\b",
    re.IGNORECASE,
)
# The text under such a heading describes what is not the case.
_EXCLUSION_HEADING = re.compile(r"[^>]*\b(?:non.?goals?|out.of.scope|not|rejected)\b[^>]*", re.I)

type Excerpts = Mapping[int, Excerpt]


@dataclass(frozen=True)
class AnswerCandidate:
    node: Candidate
    text: str
    quote: str
    # The sentence that answers, with its heading or speaker, for the NLI model.
    statement: Context
    support: float
    # The fraction of the question's content words that occur in the node.
    coverage: float
    # Whether `text` is a short span of `quote`.
    is_phrase: bool
    from_date: bool = False
    # Below 1 where other turns answer almost as well. See `discount_support`.
    certainty: float = 1

    def to_fields(self) -> dict[str, object]:
        """Return the fields of `MemoryAnswer`."""
        fields = self.node.to_citation_fields(self.quote)
        fields |= {"text": self.text, "quote": self.quote, "node_id": self.node.node_id}
        support = discount_support(self.support, self.certainty)
        return fields | {"support": support, "date": self.date, "from_date": self.from_date}

    @property
    def date(self) -> str | None:
        return _get_date(self.node)


def discount_support(support: float, certainty: float) -> float:
    """Move `support` down to `MIN_SUPPORT` as `certainty` falls from 1 to 0."""
    return round(support - max(0, support - MIN_SUPPORT) * (1 - certainty), 3)


def extract_answers(
    question: str, ranked: Sequence[Candidate], excerpts: Excerpts, read_count: int = READ_COUNT
) -> list[AnswerCandidate]:
    """Extract answers from the most relevant nodes, in descending support."""
    ranked = [node for node in ranked if node.key in excerpts and excerpts[node.key].body]
    nodes = select_within_budget(ranked[:CANDIDATE_COUNT], excerpts, ANSWER_CHARACTER_BUDGET)
    others = [node for node in nodes if not excerpts[node.key].speaker]
    blocks = [node for node in others if node.type == passages.NODE_TYPE]
    notes = [node for node in others if node not in blocks]
    answers = _extract_from_notes(question, notes, excerpts, read_count) if notes else []
    if blocks:
        answers += _extract_from_blocks(question, blocks, excerpts)
    if len(others) < len(nodes):
        turns = [node for node in ranked[: 2 * CANDIDATE_COUNT] if excerpts[node.key].speaker]
        answers += _extract_from_turns(question, turns, excerpts, read_count)
    return sorted(answers, key=lambda each: -each.support)


def build_standalone_context(node: Candidate, excerpt: Excerpt) -> Context:
    """Return the node's text with its heading and date, without adjacent nodes."""
    return Context(_format_date_prefix(node) + excerpt.context.text, excerpt.heading)


def _extract_from_blocks(
    question: str, nodes: list[Candidate], excerpts: Excerpts
) -> Iterator[AnswerCandidate]:
    # Lexical retrieval computes no similarity, so a typical value stands in for it.
    is_lexical = not any(node.similarity for node in nodes)
    logits, scores, top_score = {}, {}, nodes[0].score or 1
    for index, relevance in enumerate(_score_nodes(question, nodes, excerpts)):
        node, weight = nodes[index], excerpts[nodes[index].key].matched_weight
        similarity = 0.45 if is_lexical else node.similarity
        logits[index] = 0.3 * relevance + 3 * weight + 10 * similarity - 4.4
        scores[index] = relevance + 3 * weight + 20 * similarity + 6 * node.score / top_score
    order = sorted(scores, key=lambda index: -scores[index])
    prose = [i for i in order[:3] if _is_prose(excerpts[nodes[i].key])]
    is_factoid = not qa.needs_sentence_answer(question)
    if order[0] in prose and is_factoid:
        for node, answer in _extract_spans(question, [nodes[i] for i in prose], excerpts, 3):
            yield _quote_whole(question, node, excerpts[node.key], answer)
        return
    documents, names = set(), qa.extract_name_stems(question)
    for index in (i for i in order if scores[i] >= scores[order[0]] - MAX_BLOCK_GAP):
        node, excerpt = nodes[index], excerpts[nodes[index].key]
        if (document := node.node_id.partition("-")[0]) in documents:
            continue
        documents.add(document)
        support = MAX_BLOCK_SUPPORT * qa.compute_sigmoid(min(logits[index], logits[order[0]]))
        if names - {*extract_stems(excerpt.context.full_text)}:
            support *= qa.compute_sigmoid(logits[index] - 3)
        # A block that lacks a term of the question may be on topic and not state the fact.
        if is_factoid and support >= MIN_SUPPORT and excerpt.matched_weight < 1:
            [span] = span_extractor.get().extract_spans(question, [excerpt.context.full_text])
            support *= qa.compute_sigmoid(0.4 * (span.margin if span else 0) + 2.5)
        text = quote = excerpt.body[0].text
        if heading := _EXCLUSION_HEADING.search(excerpt.heading):
            text = f"{heading[0].strip()}:\n\n{quote}"
        sentences = (each.text for each in split_sentences(quote, qa.MAX_SENTENCE_LENGTH))
        sentence = max(sentences, key=lambda each: qa.compute_coverage(question, each))
        statement = Context(sentence, excerpt.heading)
        yield AnswerCandidate(node, text, quote, statement, support, excerpt.matched_weight, False)


def _is_prose(excerpt: Excerpt) -> bool:
    """Whether a span can stand for the block: it has no list, row, code or exclusion heading."""
    return not _EXCLUSION_HEADING.search(excerpt.heading) and all(
        has_sentence_terminator(part) and not part.lstrip().startswith("- ") and " | " not in part
        for part in excerpt.body[0].text.split("\n\n")
    )


def _extract_from_turns(
    question: str, nodes: list[Candidate], excerpts: Excerpts, read_count: int
) -> Iterator[AnswerCandidate]:
    stems, is_when = set(extract_stems(question)), bool(_WHEN_QUESTION.match(question))
    named = [node for node in nodes if stems & {*extract_stems(excerpts[node.key].speaker)}]
    others = [node for node in nodes if named and node not in named]
    # People mostly speak about themselves, so a named speaker's turns rank first.
    nodes = sorted(nodes, key=lambda node: -node.score / (1 + (node in others)))[:CANDIDATE_COUNT]
    standalone = {node.key: excerpts[node.key].without_previous_turn for node in nodes}
    all_stems = {*extract_stems(" ".join(excerpts[node.key].context.full_text for node in nodes))}
    names = qa.extract_name_stems(question)
    lacks_names = bool(names) and not names & all_stems
    scores = {
        node.key: (in_context + alone) / 2
        + 2 * node.score / (nodes[0].score or 1)
        - TURN_GAP * (node in others)
        + TURN_GAP * (is_when and bool(_RELATIVE_TIME.search(standalone[node.key].context.text)))
        for node, in_context, alone in zip(
            nodes,
            _score_nodes(question, nodes, excerpts),
            _score_nodes(question, nodes, standalone),
            strict=True,
        )
    }
    first, second, *_ = *sorted(scores.values(), reverse=True), -math.inf
    for node in sorted(nodes, key=lambda node: -scores[node.key])[:read_count]:
        score, excerpt = scores[node.key], excerpts[node.key]
        if score < first - TURN_GAP:
            break
        if not excerpt.is_reply or len(excerpt.context.text) > _MAX_REPLY_LENGTH:
            excerpt = excerpt.without_previous_turn
        for _, answer in _extract_spans(question, [node], {node.key: excerpt}, 1, -12):
            evidence = 0.1 * answer.features.margin + 2 * answer.features.coverage
            logit = score / 4 + evidence - 0.5 - 4 * lacks_names
            candidate = replace(
                _quote_whole(question, node, excerpt, answer),
                support=qa.compute_sigmoid(logit),
                certainty=min(1, max(0, score - second) / TURN_GAP),
            )
            is_undated_span = is_when and candidate.date and not candidate.is_phrase
            yield _answer_with_time(candidate) if is_undated_span else candidate


def _extract_from_notes(
    question: str, nodes: list[Candidate], excerpts: Excerpts, read_count: int
) -> list[AnswerCandidate]:
    def extract(nodes: list[Candidate], excerpts: Excerpts) -> list[AnswerCandidate]:
        spans = _extract_spans(question, nodes, excerpts, read_count)
        return [_build_answer(question, node, excerpts[node.key], each) for node, each in spans]

    # The previous node lowers accuracy on average, so it is included only on the second attempt.
    answers = extract(nodes, {node.key: excerpts[node.key].without_previous_turn for node in nodes})
    if not _is_answered(answers):
        answers += extract([node for node in nodes if excerpts[node.key].is_reply], excerpts)
    if _WHEN_QUESTION.match(question) and not _is_answered(answers):
        dated = list(_extract_date_answers(question, nodes, excerpts, read_count))
        # A node is dated after the event that it mentions, so prefer a time in the text.
        explicit = [each for each in dated if not each.from_date]
        answers += explicit if _is_answered(explicit) else dated
    return answers


def _score_nodes(question: str, nodes: list[Candidate], excerpts: Excerpts) -> list[float]:
    texts = [excerpts[node.key].context.full_text for node in nodes]
    return reranker.get().score_passages(question, texts)


def _get_date(node: Candidate) -> str | None:
    """Return `valid_from`. The creation time is not evidence of when a fact held."""
    return node.to_citation_fields()["valid_from"]


def _format_date_prefix(node: Candidate) -> str:
    return f"On {node.start.day} {node.start:%B %Y}, " if _get_date(node) else ""


def _is_answered(answers: list[AnswerCandidate]) -> bool:
    return any(each.support >= MIN_SUPPORT for each in answers)


def _extract_spans(
    question: str,
    nodes: list[Candidate],
    excerpts: Excerpts,
    read_count: int,
    min_relevance: float = qa.MIN_RELEVANCE,
) -> Iterator[tuple[Candidate, Answer[int]]]:
    contexts = {index: excerpts[node.key].context for index, node in enumerate(nodes)}
    passage_set = PassageSet(contexts, read_count, min_relevance)
    for answer in qa.answer_question(question, passage_set, min_support=0):
        if not answer.quote.text.endswith("?"):
            yield nodes[answer.source], answer


def _build_answer(
    question: str, node: Candidate, excerpt: Excerpt, answer: Answer[int]
) -> AnswerCandidate:
    text, quote = excerpt.clip_to_value(answer.span, answer.quote)
    # A label, such as "FR-015:", only points to the sentence that answers.
    text = quote if quote.startswith(f"{text}:") and not _WHO_QUESTION.match(question) else text
    statement, features = Context(answer.quote.text, excerpt.context.prefix), answer.features
    return AnswerCandidate(
        node, text, quote, statement, answer.support, features.coverage, not features.is_explanatory
    )


def _quote_whole(
    question: str, node: Candidate, excerpt: Excerpt, answer: Answer[int]
) -> AnswerCandidate:
    """Quote the whole block or turn, which also replaces an unreliable span."""
    candidate = _build_answer(question, node, excerpt, answer)
    quote = next((v.text for v in excerpt.body if candidate.quote in v.text), candidate.quote)
    if candidate.is_phrase and answer.features.margin >= MIN_SPAN_MARGIN:
        return replace(candidate, quote=quote)
    return replace(candidate, text=quote, quote=quote, is_phrase=False)


def _extract_date_answers(
    question: str, nodes: list[Candidate], excerpts: Excerpts, read_count: int
) -> Iterator[AnswerCandidate]:
    """Extract from each dated node, prefixed with its date and without adjacent nodes."""
    dated = [node for node in nodes if _get_date(node)]
    prefixed = {
        n.key: replace(excerpts[n.key], context=build_standalone_context(n, excerpts[n.key]))
        for n in dated
    }
    for node, answer in _extract_spans(question, dated, prefixed, read_count):
        is_date = answer.span.start < len(_format_date_prefix(node))
        if is_date or _RELATIVE_TIME.search(answer.span.text):
            quote = qa.select_best_sentence(question, excerpts[node.key].context.text)
            answer = replace(answer, span=quote, quote=quote)
            yield _answer_with_time(_build_answer(question, node, excerpts[node.key], answer))


def _answer_with_time(answer: AnswerCandidate) -> AnswerCandidate:
    """A time expression in the sentence takes precedence over the node's date."""
    if relative := _RELATIVE_TIME.search(answer.statement.text):
        return replace(answer, text=relative[0])
    if extract_time_expressions(answer.statement.text):
        return answer
    return replace(answer, text=str(answer.date)[:10], from_date=True, is_phrase=False)
