"""A node that supersedes another ends that one's validity where its own begins."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from graphlib import CycleError, TopologicalSorter

from django.db import connection
from django.db.models import F
from django.db.models.expressions import RawSQL

from core.errors import InvalidRequest
from oi_app.bulk_sql import iter_batches, to_database_time
from oi_app.graph import lineage
from oi_app.graph.lineage import Version
from oi_app.models import Node
from oi_app.records import LocationFormatter, NodeRecord
from oi_app.services.graph import GraphTransaction, build_node_not_found_error, locate

CYCLE_MESSAGE = "These nodes would supersede one another in a circle."
# These name no node, as a stored reply would keep the name past its erasure.
BACKDATED_WARNING = (
    "It supersedes a node that begins after it does. That is taken as a correction: the other "
    "node is now valid at no time."
)
SECOND_SUCCESSOR_WARNING = (
    "The node that it supersedes has another successor. Of the two, the one that begins later "
    "ends the other."
)

_LINEAGE_SQL = """
    WITH RECURSIVE up (id, supersedes_id) AS (
        SELECT id, supersedes_id FROM oi_app_node WHERE id IN ({})
        UNION SELECT n.id, n.supersedes_id FROM up JOIN oi_app_node n ON n.id = up.supersedes_id
    ), down (id) AS (
        SELECT id FROM up WHERE supersedes_id IS NULL
        UNION SELECT n.id FROM down JOIN oi_app_node n ON n.supersedes_id = down.id
    ) SELECT id FROM down
"""


def get_start_time(record: NodeRecord, now: datetime) -> datetime | None:
    """A successor that states no start begins now, so that the two are never valid together."""
    if record.valid_from or not record.supersedes:
        return record.valid_from
    return min(now, record.valid_to or now)


def collect_successions(
    records: Iterable[NodeRecord], where: LocationFormatter
) -> dict[str, tuple[str, str]]:
    """{a successor's id: (its location in the input, the id that it supersedes)}"""
    return {
        record.id: (where(position), record.supersedes)
        for position, record in enumerate(records)
        if record.id and record.supersedes
    }


def link_successors(change: GraphTransaction, successions: dict[str, tuple[str, str]]) -> None:
    try:
        TopologicalSorter({id: [older] for id, (_, older) in successions.items()}).prepare()
    except CycleError:
        raise InvalidRequest.from_field("supersedes", CYCLE_MESSAGE) from None
    located = locate(change.graph, [*successions, *(older for _, older in successions.values())])
    links = []
    for id, (location, older) in successions.items():
        pk, placeholder = located.get(older, (None, True))
        if placeholder:
            raise build_node_not_found_error("supersedes", location)
        links.append((pk, located[id][0]))
    if links:
        with connection.cursor() as cursor:
            cursor.executemany("UPDATE oi_app_node SET supersedes_id = %s WHERE id = %s", links)
        locations = {located[id][0]: location for id, (location, _) in successions.items()}
        update_validity(change, locations, warn=locations)


def resolve_predecessor(change: GraphTransaction, node: Node, id: str | None) -> Node | None:
    """The node that a stored one is to supersede."""
    if id is None:
        return None
    older = Node.objects.filter(graph=change.graph, public_id=id, placeholder=False).first()
    if older is None:
        raise build_node_not_found_error("supersedes")
    if older.pk != node.supersedes_id:
        with connection.cursor() as cursor:
            cursor.execute(
                "WITH RECURSIVE line (id) AS (SELECT CAST(%s AS bigint) UNION SELECT supersedes_id "
                "FROM oi_app_node JOIN line USING (id)) SELECT 1 FROM line WHERE id = %s",
                [older.pk, node.pk],
            )
            if cursor.fetchall():
                raise InvalidRequest.from_field("supersedes", CYCLE_MESSAGE)
    return older


def load_lineages(pks: Iterable[int | None]) -> list[list[Version]]:
    """Every node that is joined to one of these by supersession."""
    versions: dict[int, Version] = {}
    for batch in iter_batches(filter(None, pks), 400):
        if unseen := [pk for pk in batch if pk not in versions]:
            relatives = RawSQL(_LINEAGE_SQL.format(", ".join(["%s"] * len(unseen))), unseen)
            rows = Node.objects.filter(pk__in=relatives).values_list(
                "pk", "supersedes", "valid_from", "stated_valid_to", "valid_to"
            )
            versions |= {row[0]: Version(*row) for row in rows}
    return lineage.group_lineages(versions.values())


def update_validity(
    change: GraphTransaction, pks: Iterable[int | None], warn: Mapping[int, str] | None = None
) -> None:
    """Update the end times of these nodes' lineages. `warn` has new successors' locations."""
    changed = []
    for family in load_lineages(pks):
        ends = lineage.compute_validity_ends(family)
        changed += [
            (ends[each.key], each.key) for each in family if ends[each.key] != each.valid_to
        ]
        change.warnings += _iter_warnings(family, warn or {})
    if changed:
        rows = [(to_database_time(end), change.allocate_revision(), pk) for end, pk in changed]
        with connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE oi_app_node SET valid_to = %s, revision = %s WHERE id = %s", rows
            )


def _iter_warnings(family: list[Version], locations: Mapping[int, str]) -> Iterator[str]:
    starts = {each.key: each.start for each in family}
    successors = Counter(each.supersedes for each in family)
    for each in family:
        if each.supersedes and each.key in locations:
            if starts[each.supersedes] > each.start:
                yield locations[each.key] + BACKDATED_WARNING
            if successors[each.supersedes] > 1:
                yield locations[each.key] + SECOND_SUCCESSOR_WARNING


def persist_validity_ends(pks: Iterable[int]) -> None:
    """Keep end times after an erasure, so that a superseded node does not become valid."""
    for family in load_lineages(pks):
        ends = lineage.compute_validity_ends(family)
        for batch in iter_batches(each.key for each in family if ends[each.key] != each.valid_to):
            Node.objects.filter(pk__in=batch).update(stated_valid_to=F("valid_to"))
