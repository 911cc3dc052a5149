"""Retrieval and answering for one query. The caller applies governance: see `memory`."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from core.jobs.models import UNFINISHED_STATES, Job
from core.nlp.language import is_english
from core.search.bm25 import Bm25
from core.search.vectors import embed_texts
from oi_app.bulk_sql import build_in_clause
from oi_app.governance.cif import MASK, mask_secrets
from oi_app.models import Graph, Node
from oi_app.retrieval import coreference, explanation, query_syntax
from oi_app.retrieval.excerpts import Excerpt
from oi_app.retrieval.fields import classify_fields
from oi_app.retrieval.query_syntax import Condition
from oi_app.retrieval.ranking import Candidate, select_top
from oi_app.retrieval.snippets import select_snippet
from oi_app.retrieval.terms import tokenize_query
from oi_app.schemas.requests import InterpretRequest, ListQuery, SearchQuery
from oi_app.services import answers, changed_facts, conversations, reranking
from oi_app.services.answer_extraction import build_standalone_context
from oi_app.services.graph import load_nodes_by_pk
from oi_app.services.node_search import NodeSearch
from oi_app.services.nodes import query_nodes
from oi_app.services.retrieval import (
    CANDIDATE_POOL_SIZE,
    expand_candidates,
)

# How long an answer waits for embedding to catch up.
EMBEDDING_TIMEOUT_SECONDS = 3


@dataclass(frozen=True)
class ParsedQuery:
    """A text as it is searched for: each term as it was written, and how often."""

    text: str
    written: dict[str, str]
    emphasis: dict[str, float]
    condition: Condition | None


@dataclass(frozen=True)
class RetrievalResult:
    """The ranked nodes, and the excerpts of the leading ones by key."""

    ranked: list[Candidate]
    bm25: Bm25
    excerpts: dict[int, Excerpt]


@dataclass(frozen=True)
class Interpretation:
    # The reply, but for its genome.
    body: dict[str, Any]
    question: ParsedQuery
    retrieved: RetrievalResult

    def list_answer_node_ids(self) -> list[str]:
        """The ids of the nodes that answer."""
        versions = [self.body["answer"], *self.body["conflicting"]]
        return [each["node_id"] for each in versions if each]

    def collect_passages(self) -> dict[str, str]:
        """Return the text of the answer nodes and then of the other cited nodes, by ID."""
        ids = [*self.list_answer_node_ids(), *(each["node_id"] for each in self.body["citations"])]
        read = {n.node_id: n for n in self.retrieved.ranked if n.key in self.retrieved.excerpts}
        return {
            id: build_standalone_context(read[id], self.retrieved.excerpts[read[id].key]).full_text
            for id in ids
            if id in read
        }


def build_interpretation(
    graph: Graph, request: InterpretRequest, *, record: bool = True
) -> Interpretation:
    """With `record`, the query's terms are appended to its conversation."""
    conversation_id = request.conversation_id
    earlier = conversations.load_context_terms(graph, conversation_id) if conversation_id else {}
    texts = [request.text]
    if request.answer and request.syntax == "plain":
        # The original text is the fallback, as "it" may refer to nothing: "How long does it take?"
        previous_words = conversations.list_previous_words(earlier)
        texts.insert(0, coreference.resolve_pronoun(request.text, previous_words))
    for text in dict.fromkeys(texts):
        result = _interpret_text(graph, request, parse_query(text, request.syntax), earlier)
        if result.body.get("answer"):
            break
    if text != request.text:
        result.body["resolved_question"] = result.question.text
    if conversation_id and record:
        conversations.append_turn(graph, conversation_id, _list_turn_terms(result))
    return result


def _list_turn_terms(result: Interpretation) -> dict[str, str]:
    """Return the question's terms and, if the answer is a name, those too, for a later pronoun."""
    name = (result.body.get("answer") or {}).get("text", "")
    is_location = result.question.text.casefold().startswith("where")
    is_name = name and not is_location and all(word[0].isupper() for word in name.split())
    return result.question.written | (parse_query(name).written if is_name else {})


def _answer_question(
    graph: Graph, request: InterpretRequest, question: str, retrieved: RetrievalResult
) -> tuple[dict[str, Any], list[Candidate]]:
    """Return the response's answer fields, and the ranking with the answer's node first."""
    ranked = retrieved.ranked
    question = coreference.resolve_user_name(question, ranked)
    fields = answers.answer(
        question, coreference.filter_speakers(question, ranked), retrieved.excerpts
    )
    if (answer := fields["answer"]) is None:
        reason = _explain_abstention(graph, question, ranked)
        return fields | {"abstained": reason or fields["abstained"]}, ranked
    node = next(each for each in ranked if each.node_id == answer["node_id"])
    if changed_facts.can_change(question, answer, node):
        options = request.model_copy(update={"rerank": False, "distinct": False})
        query = parse_query(f"{question} {answer['text']}")
        related = retrieve(graph, query, options, wait_for_embeddings=True)
        updates = changed_facts.find_updates(
            question, answer, node, related.ranked, related.excerpts
        )
        latest = next((update.fields for update in updates if update.has_value), answer)
        versions = [latest, *(each.fields for each in updates), answer, *fields["conflicting"]]
        answer, *conflicting = {(v["node_id"], v["text"]): v for v in versions}.values()
        fields |= {"answer": answer, "conflicting": conflicting}
        known_keys = {each.key for each in ranked}
        new_nodes = {u.node.key: u.node for u in updates if u.node.key not in known_keys}
        ranked = ranked + [replace(each, term_scores={}) for each in new_nodes.values()]
    return fields, answers.promote_answer_node(answer, ranked)


def _explain_abstention(graph: Graph, question: str, ranked: list[Candidate]) -> str:
    """Return a cause other than the memory's content, or an empty string."""
    uploads = Job.objects.filter(account=graph.pk, kind="ingest", state__in=UNFINISHED_STATES)
    if count := uploads.count():
        return f"Uploads still being read: {count}. Ask again when their jobs are done."
    if not is_english(question):
        return "The question is not in English, and only English is analysed."
    fields = classify_fields(json.loads(ranked[0].data)) if ranked else None
    if fields and not is_english(" ".join(value.text for value in fields.body)):
        return "The closest passage is not in English, and only English is analysed."
    return ""


def _interpret_text(
    graph: Graph,
    request: InterpretRequest,
    question: ParsedQuery,
    earlier: Mapping[str, conversations.ContextTerm],
) -> Interpretation:
    carried = {term: each for term, each in earlier.items() if term not in question.written}
    emphasis = question.emphasis | {term: each.emphasis for term, each in carried.items()}
    written = question.written | {term: each.written for term, each in carried.items()}
    retrieved = retrieve(
        graph, replace(question, emphasis=emphasis), request, wait_for_embeddings=request.answer
    )

    ranked, answered = retrieved.ranked, dict[str, Any]()
    if request.answer:
        answered, ranked = _answer_question(graph, request, question.text, retrieved)
    # After the answer, to which it matters which wording is the latest.
    if request.distinct:
        ranked = reranking.drop_paraphrases(ranked, request.limit)
    cited = ranked[: request.limit]
    matched = {term for each in cited for term in each.term_scores}
    terms = question.written or written
    weights = {term: retrieved.bm25.weights[term] for term in terms}
    body = {
        "interpretation": explanation.format_interpretation(request.text, cited),
        "confidence": explanation.compute_confidence(
            len(cited), len(matched & terms.keys()), len(terms)
        ),
        "grounding": explanation.compute_grounding(ranked, weights),
        "citations": [_build_citation(each, retrieved.bm25, written) for each in cited],
        "unmatched_terms": [word for term, word in question.written.items() if term not in matched],
    } | answered
    if request.conversation_id:
        body["carried_terms"] = [each.written for each in carried.values()]
    return Interpretation(body, question, retrieved)


def retrieve(
    graph: Graph,
    question: ParsedQuery,
    request: InterpretRequest,
    skip_origin: str = "",
    *,
    wait_for_embeddings: bool,
) -> RetrievalResult:
    hybrid = request.retrieval == "hybrid"
    query_vector = embed_texts([question.text])[0] if hybrid else None
    at = request.as_of or timezone.now()
    lookup = NodeSearch(graph, question.emphasis, at, request.filter, question.condition)
    if skip_origin:
        lookup.exclude_metadata({"origin": skip_origin})
    is_deep = request.expand or request.rerank or request.distinct or request.answer
    # Grounding looks at the runner-up, even when only one node is cited.
    limit = CANDIDATE_POOL_SIZE if is_deep else max(request.limit, 2)

    def find() -> list[Candidate]:
        if query_vector is not None:
            timeout = EMBEDDING_TIMEOUT_SECONDS * wait_for_embeddings
            # Expansion can promote any node of either pool.
            fused_limit = 2 * CANDIDATE_POOL_SIZE if request.expand else limit
            candidates = lookup.rank_hybrid(query_vector, CANDIDATE_POOL_SIZE, fused_limit, timeout)
        else:
            candidates = lookup.rank_lexical(limit)
        if request.expand:
            candidates = expand_candidates(lookup, candidates, request.expand, by_words=not hybrid)
        return select_top(candidates, CANDIDATE_POOL_SIZE)

    ranked = reranking.search_distinct(lookup, find) if request.distinct else find()
    # Smoothing raises recall, but blurs the best match, which an answer needs.
    if request.rerank and hybrid and not request.answer:
        ranked = select_top(lookup.smooth_scores(ranked), CANDIDATE_POOL_SIZE)
    excerpts = {}
    if request.rerank or request.answer:
        excerpts = reranking.build_excerpts(ranked[: reranking.RERANK_DEPTH], lookup.bm25.weights)
    if request.rerank:
        ranked = reranking.rerank_candidates(
            question.text, ranked, excerpts, for_answer=request.answer
        )
    return RetrievalResult(ranked, lookup.bm25, excerpts)


def search(graph: Graph, request: SearchQuery) -> list[Node]:
    """The valid nodes that best match the text's words."""
    emphasis = Counter(word.term for word in tokenize_query(request.q))
    at = request.as_of or timezone.now()
    lookup = NodeSearch(graph, emphasis, at, request.filter)
    ranked = lookup.rank_lexical(request.limit)
    nodes = load_nodes_by_pk(each.key for each in ranked)
    return [nodes[each.key] for each in ranked if each.key in nodes]


def filter_nodes(graph: Graph, request: ListQuery) -> QuerySet[Node]:
    """The nodes that pass the filter and, given a time, were valid then."""
    if not (request.filter or request.as_of):
        return query_nodes(graph)
    lookup = NodeSearch(graph, {}, request.as_of, request.filter)
    return query_nodes(graph).filter(pk__in=build_in_clause(lookup.list_keys()))


def parse_query(text: str, syntax: str = "plain") -> ParsedQuery:
    # A secret's pieces would otherwise come back as terms, past recognising.
    text = mask_secrets(text).replace(MASK, " ")
    condition = query_syntax.parse(text) if syntax == "query" else None
    words = list(query_syntax.iter_positive_words(condition) if condition else tokenize_query(text))
    written: dict[str, str] = {}
    for word in words:
        written.setdefault(word.term, word.written)
    if condition:
        text = " ".join(written.values())
    return ParsedQuery(text, written, dict(Counter(word.term for word in words)), condition)


def _build_citation(candidate: Candidate, bm25: Bm25, written: Mapping[str, str]) -> dict[str, Any]:
    quotation = select_snippet(classify_fields(json.loads(candidate.data)), bm25.weights)
    return {
        "node_id": candidate.node_id,
        "why": explanation.describe_match(candidate, written),
        "quote": quotation,
        "score": candidate.score,
    } | candidate.to_citation_fields(quotation)
