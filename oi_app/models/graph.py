"""The memory graph, and the history from which its indexes are derived."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from oi_app.limits import MAX_ID_LENGTH, MAX_TYPE_LENGTH


class Graph(models.Model):
    """One account's memory. Every write locks this row, so revisions commit in order."""

    account = models.OneToOneField(
        User, primary_key=True, on_delete=models.CASCADE, related_name="+"
    )
    revision = models.BigIntegerField(default=0)
    token = models.CharField(max_length=32, default="", help_text="That of the latest revision.")

    def __str__(self) -> str:
        return f"Memory of {self.account}"


class Revision(models.Model):
    """A restored database reuses revision numbers, but never their random tokens."""

    graph = models.ForeignKey(Graph, on_delete=models.CASCADE, related_name="+", db_index=False)
    number = models.BigIntegerField()
    token = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint("graph", "number", name="one_token_per_revision")]

    def __str__(self) -> str:
        return f"Revision {self.number}"


class Document(models.Model):
    """A file that was ingested. What it says is in its passages, which are nodes."""

    graph = models.ForeignKey(Graph, on_delete=models.CASCADE, related_name="+", db_index=False)
    public_id = models.CharField("id", max_length=16, help_text="A hash of its name.")
    name = models.CharField(max_length=MAX_ID_LENGTH)
    path = models.TextField(blank=True, help_text="Where `ingest` found it, for `--prune`.")
    digest = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["graph", "public_id"], name="one_document_per_name")
        ]

    def __str__(self) -> str:
        return f"Document {self.pk}"


class Node(models.Model):
    """Its primary key is never reused. Clients know it only by `public_id`."""

    graph = models.ForeignKey(Graph, on_delete=models.CASCADE, related_name="nodes", db_index=False)
    public_id = models.CharField("id", max_length=MAX_ID_LENGTH)
    type = models.CharField(max_length=MAX_TYPE_LENGTH, blank=True)
    # JSON as text, since jsonb reorders keys, rewrites numbers and refuses NUL.
    data = models.TextField(default="{}")
    metadata = models.TextField(default="{}")
    valid_from = models.DateTimeField(null=True, blank=True)
    valid_to = models.DateTimeField(
        null=True, blank=True, help_text="The stated end, or a successor's start if that is sooner."
    )
    stated_valid_to = models.DateTimeField(null=True, blank=True)
    supersedes = models.ForeignKey(
        "self",
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="successors",
        db_index=False,
    )
    document = models.ForeignKey(
        Document,
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="passages",
        db_index=False,
    )
    placeholder = models.BooleanField(
        default=False, help_text="Only the end of an imported relation: never listed or cited."
    )
    revision = models.BigIntegerField(help_text="The graph's revision at its last change.")
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["graph", "public_id"], name="one_node_per_id")
        ]
        indexes = [
            models.Index(fields=["graph", "revision", "id"], name="node_changes"),
            models.Index(fields=["graph", "id"], name="node_order"),
            models.Index(
                fields=["supersedes"],
                name="node_successors",
                condition=models.Q(supersedes__isnull=False),
            ),
            models.Index(
                fields=["document"],
                name="node_documents",
                condition=models.Q(document__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        # Not its id, which is users' text: the stock admin prints this without asking governance.
        return f"Node {self.pk}"


class Tombstone(models.Model):
    """Records a node's deletion for the indexes. It holds none of the node's content."""

    graph = models.ForeignKey(Graph, on_delete=models.CASCADE, related_name="+", db_index=False)
    node_pk = models.BigIntegerField()
    revision = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["graph", "revision"], name="node_erasures")]

    def __str__(self) -> str:
        return f"Erased at revision {self.revision}"


class Edge(models.Model):
    graph = models.ForeignKey(Graph, on_delete=models.CASCADE, related_name="edges", db_index=False)
    public_id = models.CharField("id", max_length=MAX_ID_LENGTH)
    source = models.ForeignKey(
        Node, on_delete=models.CASCADE, related_name="edges_out", db_index=False
    )
    target = models.ForeignKey(Node, on_delete=models.CASCADE, related_name="edges_in")
    type = models.CharField(max_length=MAX_TYPE_LENGTH, blank=True)
    metadata = models.TextField(default="{}")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["graph", "public_id"], name="one_edge_per_id"),
            models.UniqueConstraint(fields=["source", "target", "type"], name="one_edge_per_type"),
        ]

    def __str__(self) -> str:
        return f"Edge {self.pk}"


class StoredReply(models.Model):
    """The first reply to a write that carried an idempotency key."""

    graph = models.ForeignKey(Graph, on_delete=models.CASCADE, related_name="+", db_index=False)
    key_hash = models.CharField(max_length=64)
    request_hash = models.CharField(max_length=64, blank=True)
    status = models.PositiveSmallIntegerField()
    body = models.TextField(blank=True, help_text="Emptied when a node that it names is erased.")
    nodes = models.ManyToManyField(Node, related_name="+")

    class Meta:
        verbose_name_plural = "stored replies"
        constraints = [
            models.UniqueConstraint(fields=["graph", "key_hash"], name="one_reply_per_key")
        ]

    def __str__(self) -> str:
        return self.key_hash
