"""One query against one snapshot of an account's nodes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import reduce

import numpy as np

from core.search import fusion, vectors
from core.search.bm25 import Bm25
from core.search.snapshot import RowMask, Scores, quantize_score, quantize_scores
from core.search.storage import open_index
from oi_app.models import Graph
from oi_app.retrieval.collection import (
    NODES,
    format_path_prefix,
    format_version,
    list_metadata_tags,
    to_microseconds,
)
from oi_app.retrieval.query_syntax import All, AnyOf, Condition, Not, Phrase, TypeIs
from oi_app.retrieval.ranking import Candidate
from oi_app.retrieval.terms import analyze_text
from oi_app.schemas.requests import Filter
from oi_app.services.indexing import require_vectors


class NodeSearch:
    """It returns only the nodes in `allowed`, which callers may narrow."""

    def __init__(
        self,
        graph: Graph,
        query: Mapping[str, float],
        valid_at: datetime | None,
        node_filter: Filter | None = None,
        condition: Condition | None = None,
    ) -> None:
        self.index = index = open_index(NODES, graph.pk, format_version(graph))
        self.bm25 = Bm25(index, query, index.is_live)
        self._account_id, self._has_condition = graph.pk, condition is not None
        self.allowed = index.is_live.copy()
        if valid_at:
            self.allowed &= index.get_numbers("valid_from") <= to_microseconds(valid_at)
            self.allowed &= index.get_numbers("valid_to") > to_microseconds(valid_at)
        if node_filter:
            self._apply_filter(node_filter)
        if condition:
            self.allowed &= self._match_condition(condition)

    def rank_lexical(self, limit: int) -> list[Candidate]:
        rows = self._select_lexical(limit)
        return self._build_candidates(rows, self.bm25.scores[rows])

    def rank_hybrid(
        self, query: vectors.Codes, pool_size: int, limit: int, timeout: float
    ) -> list[Candidate]:
        """Return the best `limit` of the top `pool_size` nodes by BM25 and those by similarity."""
        require_vectors(self._account_id, self.index, timeout)
        similar = fusion.select_similar(self.index, query, self.allowed, pool_size)
        if not (rows := sorted({*self._select_lexical(pool_size), *similar})):
            return []
        lexical_scores = quantize_scores(self.bm25.scores[rows])
        scores, similarities = fusion.fuse_scores(self.index, np.array(rows), lexical_scores, query)
        top_rows = self.index.select_top(np.array(rows), scores, limit)
        indexes = np.searchsorted(rows, top_rows)
        return self._build_candidates(top_rows, scores[indexes], similarities[indexes])

    def select_by_priority(self, priorities: Mapping[int, float], limit: int) -> list[Candidate]:
        """Return the `limit` nodes of highest priority, by key, each with its BM25 score."""
        rows = np.flatnonzero(self.allowed & np.isin(self.index.keys, list(priorities)))
        values = np.array([priorities[key] for key in self.index.keys[rows].tolist()])
        top_rows = self.index.select_top(rows, values, limit)
        return self._build_candidates(top_rows, self.bm25.scores[top_rows])

    def smooth_scores(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        rows = self.index.find_rows([each.key for each in candidates])
        codes = vectors.get_vectors(self.index, [rows[each.key] for each in candidates])
        scores = fusion.smooth_scores(np.array([each.score for each in candidates]), codes)
        return [
            replace(c, score=quantize_score(s)) for c, s in zip(candidates, scores, strict=True)
        ]

    def list_keys(self, mask: RowMask | bool = True) -> list[int]:
        return sorted(self.index.keys[self.allowed & mask].tolist())

    def match_types(self, names: Iterable[str]) -> RowMask:
        return self.index.match_any(tags=[f"type:{name.casefold()}" for name in names])

    def match_entity_text(self, folded_text: str) -> RowMask:
        """Match the nodes whose ID, type or observations contain the case-folded substring."""
        return self.index.match_pattern("entity", re.escape(folded_text), self.allowed)

    def exclude_metadata(self, metadata: Mapping[str, object]) -> None:
        self.allowed &= ~self.index.match_any(tags=list_metadata_tags(metadata))

    def exclude_duplicates(self, fingerprint: str, kept_key: int) -> None:
        duplicates = self.index.match_any(tags=[f"fingerprint:{fingerprint}"])
        self.allowed &= ~duplicates | (self.index.keys == kept_key)

    def _select_lexical(self, limit: int) -> list[int]:
        # A node can satisfy a condition without containing any term.
        scores = self.bm25.scores
        rows = np.flatnonzero(self.allowed if self._has_condition else self.allowed & (scores > 0))
        return self.index.select_top(rows, scores[rows], limit)

    def _build_candidates(
        self, rows: Sequence[int], scores: Scores, similarities: Scores | None = None
    ) -> list[Candidate]:
        term_scores, read_text = self.bm25.explain_rows(rows), self.index.read_text
        return [
            Candidate(
                key=int(self.index.keys[row]),
                node_id=read_text("id", row),
                type=read_text("type", row),
                data=read_text("data", row),
                term_scores=term_scores[rank],
                score=quantize_score(scores[rank]),
                about=read_text("about", row),
                similarity=0.0 if similarities is None else float(similarities[rank]),
            )
            for rank, row in enumerate(rows)
        ]

    def _apply_filter(self, node_filter: Filter) -> None:
        for tag in list_metadata_tags(node_filter.metadata):
            self.allowed &= self.index.match_any(tags=[tag])
        if node_filter.type:
            self.allowed &= self.match_types(node_filter.type)
        if node_filter.since:
            self.allowed &= self.index.get_numbers("date") >= to_microseconds(node_filter.since)
        if node_filter.until:
            self.allowed &= self.index.get_numbers("date") <= to_microseconds(node_filter.until)

    def _match_condition(self, condition: Condition) -> RowMask:
        match condition:
            case Phrase():
                return self._match_phrase(condition)
            case TypeIs(name):
                return self.match_types([name])
            case Not(part):
                return ~self._match_condition(part)
            case All(parts):
                return reduce(np.logical_and, map(self._match_condition, parts), self.index.is_live)
            case AnyOf(parts):
                return reduce(
                    np.logical_or, map(self._match_condition, parts), self.index.match_any()
                )

    def _match_phrase(self, phrase: Phrase) -> RowMask:
        terms, tokens = analyze_text(phrase.text)
        if not tokens or (phrase.path is None and len(terms) == len(tokens) == 1):
            return self.index.match_any(terms=terms)
        masks = (self.index.match_any(terms=[each], tags=[f"stopword:{each}"]) for each in tokens)
        prefix = "" if phrase.path is None else f"{format_path_prefix([phrase.path])}.*"
        pattern = prefix + re.escape(f" {' '.join(tokens)} ")
        return self.index.match_pattern(
            "tokens", pattern, reduce(np.logical_and, masks, self.allowed)
        )
