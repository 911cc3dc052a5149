"""Loading fragments as readers get them: published, masked, and with split answers rejoined."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from itertools import batched, groupby
from typing import Any

from django.db.models import QuerySet

from signals_app.masks import Mask
from signals_app.models import (
    IS_EXCLUDED,
    Fragment,
    FragmentVersion,
    MotifLink,
    Recollection,
    Signal,
    Synthesis,
    Transcript,
)
from signals_app.services.masking import as_published, load_mask
from signals_app.synthesis import constellation as pure

# Chunks have up to 800 characters, so a rejoined passage is within a fragment's own limit.
MAX_CHUNKS_PER_PASSAGE = 12


def to_published_fragment(
    fragment: Fragment,
    mask: Mask,
    links: Iterable[pure.Link] = (),
    version: Recollection | None = None,
) -> pure.Fragment:
    fields = as_published(fragment, mask, version)
    # It belongs to the present year, which an earlier version may not share.
    fields["year_as_written"] = fragment.year_as_written * (fields["year"] == fragment.year)
    return pure.Fragment(str(fragment.pk), **fields, links=tuple(links))


def serialize_origin(fragment: pure.Fragment) -> dict[str, Any]:
    """What the API gives beside every quotation."""
    return {"prompt": fragment.question, "source": fragment.source and asdict(fragment.source)}


def serialize_quotation(fragment: pure.Fragment) -> dict[str, Any]:
    return {
        "fragment_id": fragment.id,
        "contributor_name": fragment.contributor_name,
        "contributor_relation": fragment.contributor_relation,
        "kind": fragment.kind,
        "year": fragment.year,
        "quotation": fragment.content,
        **serialize_origin(fragment),
    }


def load_constellation(signal: Signal) -> tuple[pure.Constellation, dict[str, int]]:
    """Return the signal's usable passages, oldest first, and the version of each fragment."""
    mask, usable_links = load_mask(signal.account_id), signal.links.filter(~IS_EXCLUDED)
    links = _group_links(usable_links.order_by("link_type"))
    published = Fragment.objects.filter(status=Fragment.Status.PUBLISHED).select_related("source")
    linked = published.filter(pk__in=usable_links.values("fragment")).order_by("created_at", "pk")
    records = {str(record.pk): record for record in linked}
    answers = [ids for ids in _iter_split_answers(records) if not records.keys().isdisjoint(ids)]
    adjacent_ids = {id for ids in answers for id in ids} - records.keys()
    adjacent_ids -= set(map(str, signal.exclusions.values_list("fragment_id", flat=True)))
    records |= {str(pk): record for pk, record in published.in_bulk(adjacent_ids).items()}
    fragments = {id: to_published_fragment(each, mask, links[id]) for id, each in records.items()}
    passages = tuple(passage for passage in _rejoin_chunks(fragments, answers) if passage.links)
    label, subject, definition = map(mask, (signal.label, signal.subject, signal.definition))
    versions = {id: record.version for id, record in records.items()}
    return pure.Constellation(str(signal.pk), label, subject, definition, passages), versions


def load_cited_fragments(synthesis: Synthesis) -> list[pure.Fragment]:
    """Return its passages in the versions that it was written from, with their current links."""
    versions, mask = synthesis.fragment_versions, load_mask(synthesis.account_id)
    published = Fragment.objects.filter(status=Fragment.Status.PUBLISHED).select_related("source")
    records = {str(pk): record for pk, record in published.in_bulk(list(versions)).items()}
    edited = [record for id, record in records.items() if record.version != versions[id]]
    earlier = {
        str(each.fragment_id): each
        for each in FragmentVersion.objects.filter(fragment__in=edited)
        if each.version == versions[str(each.fragment_id)]
    }
    links = _group_links(
        MotifLink.objects.filter(signal=synthesis.signal_id, fragment__in=records.values())
    )
    fragments = {
        id: to_published_fragment(records[id], mask, links[id], earlier.get(id))
        for id in [*synthesis.metadata["sources"], *versions]
        if id in records
    }
    return _rejoin_chunks(fragments, _iter_split_answers(records))


def load_rejoined_passages(fragment_ids: list[str], mask: Mask) -> dict[str, pure.Fragment]:
    """Return the whole answer of each id. Of several ids in one answer, only the first is a key."""
    published = Fragment.objects.filter(status=Fragment.Status.PUBLISHED).select_related("source")
    records = {str(pk): record for pk, record in published.in_bulk(fragment_ids).items()}
    answers = [ids for ids in _iter_split_answers(records) if not records.keys().isdisjoint(ids)]
    adjacent = published.in_bulk({id for ids in answers for id in ids} - records.keys())
    fragments = {str(pk): to_published_fragment(each, mask) for pk, each in adjacent.items()}
    fragments |= {id: to_published_fragment(r, mask, [pure.Link()]) for id, r in records.items()}
    return {passage.id: passage for passage in _rejoin_chunks(fragments, answers) if passage.links}


def _group_links(links: QuerySet[MotifLink]) -> Mapping[str, list[pure.Link]]:
    groups = defaultdict(list)
    for pk, link_type, effect in links.values_list("fragment_id", "link_type", "legibility_effect"):
        groups[str(pk)].append(pure.Link(link_type, effect))
    return groups


def _iter_split_answers(records: Mapping[str, Fragment]) -> Iterator[tuple[str, ...]]:
    """Yield the fragment ids of each turn that was split on import, in the sources of `records`."""
    transcripts = Transcript.objects.filter(source__in={r.source_id for r in records.values()})
    for outline in transcripts.values_list("outline", flat=True).iterator(chunk_size=10):
        turns = groupby(outline, lambda chunk: (chunk.get("speaker"), chunk.get("said_at")))
        for (speaker, _), chunks in turns:
            # The paragraphs of a letter have no speaker, and stay separate.
            ids = [chunk.get("fragment", "") for chunk in chunks] if speaker else []
            for batch in batched(ids, MAX_CHUNKS_PER_PASSAGE, strict=False):
                if len(batch) > 1 and all(batch):
                    yield batch


def _rejoin_chunks(
    fragments: Mapping[str, pure.Fragment], answers: Iterable[tuple[str, ...]]
) -> list[pure.Fragment]:
    """Join consecutive chunks by one contributor. A chunk absent from `fragments` ends a run."""
    passages = dict(fragments)
    for ids in answers:
        runs = groupby(map(fragments.get, ids), lambda f: f and (f.contributor, f.kind, f.year))
        for chunks in (list(filter(None, run)) for _, run in runs):
            linked_ids = tuple(chunk.id for chunk in chunks if chunk.links)
            if len(chunks) > 1 and linked_ids:
                for chunk in chunks:
                    if chunk.id != linked_ids[0]:
                        del passages[chunk.id]
                passages[linked_ids[0]] = replace(
                    chunks[0],
                    id=linked_ids[0],
                    content=" ".join(chunk.content for chunk in chunks),
                    links=tuple(link for chunk in chunks for link in chunk.links),
                    chunk_ids=tuple(chunk.id for chunk in chunks),
                    linked_chunk_ids=linked_ids,
                )
    return list(passages.values())
