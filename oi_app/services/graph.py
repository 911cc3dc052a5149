"""The transaction in which a graph changes."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from core.errors import NotFound
from oi_app.bulk_sql import iter_batches, probe
from oi_app.models import Graph, Node, Revision


class GraphTransaction:
    """A transaction on one locked graph. It allocates at most one revision."""

    def __init__(self, account: User, graph: Graph) -> None:
        self.account = account
        self.graph = graph
        self.now = timezone.now()
        # What was accepted, but may not be what its author meant.
        self.warnings: list[str] = []
        self._is_revised = False

    def allocate_revision(self) -> int:
        """Mark the graph as changed, and return this transaction's revision number."""
        graph = self.graph
        if not self._is_revised:
            graph.revision += 1
            graph.token = secrets.token_hex(16)
            graph.save(update_fields=["revision", "token"])
            Revision.objects.create(graph=graph, number=graph.revision, token=graph.token)
            self._is_revised = True
        return graph.revision


@contextmanager
def begin_write(account: User) -> Iterator[GraphTransaction]:
    with transaction.atomic():
        # `no_key` lets others go on inserting rows that merely refer to the graph.
        graph, _ = Graph.objects.select_for_update(no_key=True).get_or_create(account=account)
        yield GraphTransaction(account, graph)


def build_node_not_found_error(field: str = "", location: str = "") -> NotFound:
    # The id is not repeated: it may be that of a node which was erased.
    problem = "This account has no node with that id."
    if not field:
        return NotFound(problem)
    return NotFound(f"{location}{field}: {problem}", fields={field: [problem]})


def load_nodes_by_id(graph: Graph, ids: Iterable[str]) -> dict[str, Node]:
    """Return the nodes that exist, including placeholders."""
    pks = [pk for pk, _ in locate(graph, ids).values()]
    return {node.public_id: node for node in load_nodes_by_pk(pks).values()}


def load_nodes_by_pk(pks: Iterable[int]) -> dict[int, Node]:
    nodes = Node.objects.select_related("supersedes")
    return {node.pk: node for batch in iter_batches(pks) for node in nodes.filter(pk__in=batch)}


def locate(graph: Graph, ids: Iterable[str]) -> dict[str, tuple[int, bool]]:
    """The primary key of each node that exists, and whether it is a placeholder."""
    keys = [(graph.pk, id) for id in dict.fromkeys(ids)]
    rows = probe(Node, ["graph_id", "public_id"], keys, "public_id, id, placeholder")
    return {id: (pk, bool(placeholder)) for id, pk, placeholder in rows}
