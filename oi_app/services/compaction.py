"""Clearing erased text out of files, and whole accounts out of tables."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import connection

from core.errors import Unavailable
from core.hooks import list_search_collections
from core.search import storage
from oi_app.models import Document, Edge, Node, Receipt, Revision, StoredReply, Tombstone
from oi_app.models.retrieval import ConversationTerm, Vector
from oi_app.services.graph import begin_write


def compact(accounts: Collection[User]) -> None:
    for collection in list_search_collections():
        for account in accounts:
            if storage.get_directory(collection, account.pk).exists():
                storage.rebuild_index(collection, account.pk)
        storage.purge_indexes(collection)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            tables = map(connection.ops.quote_name, connection.introspection.table_names())
            cursor.execute(f"VACUUM (ANALYZE) {', '.join(tables)}")
            return
        cursor.execute("VACUUM")
        # Old pages live on in the write-ahead log until it is emptied.
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if cursor.fetchall()[0][0]:
            raise Unavailable(
                "A long read kept SQLite's log from being emptied, so erased text may still be in "
                "it. Run `soundings compact` again."
            )


def erase_graph(account: User) -> None:
    """Empty the large tables in SQL. Deleting the user would first load each of their rows."""
    with begin_write(account), connection.cursor() as cursor:
        StoredReply.nodes.through.objects.filter(storedreply__graph_id=account.pk).delete()
        for model in (
            Vector,
            ConversationTerm,
            StoredReply,
            Edge,
            Node,
            Document,
            Tombstone,
            Revision,
        ):
            cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE graph_id = %s", [account.pk])
        Receipt.objects.filter(account=account).delete()
