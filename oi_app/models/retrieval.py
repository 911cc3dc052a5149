"""What retrieval keeps in the database."""

from django.db import models

from core.search.collection import StoredVector
from oi_app.models.graph import Graph, Node


class Embedding(models.Model):
    """Marks a graph whose new nodes are embedded. Its first hybrid request or document adds it."""

    graph = models.OneToOneField(
        Graph, primary_key=True, on_delete=models.CASCADE, related_name="+"
    )

    def __str__(self) -> str:
        return f"Embedding of graph {self.pk}"


class Vector(StoredVector):
    node = models.OneToOneField(Node, primary_key=True, on_delete=models.CASCADE, related_name="+")
    graph = models.ForeignKey(Graph, on_delete=models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Vector of node {self.pk}"


class ConversationTerm(models.Model):
    """A term of a recent turn. Neither the turn's text nor its reply is kept."""

    graph = models.ForeignKey(Graph, on_delete=models.CASCADE, related_name="+", db_index=False)
    conversation = models.CharField(max_length=64, help_text="A hash of the client's id for it.")
    turn = models.PositiveIntegerField()
    term = models.CharField(max_length=200)
    written = models.CharField(max_length=200)

    class Meta:
        indexes = [
            models.Index(fields=["graph", "conversation"], name="conversation_terms"),
            models.Index(fields=["graph", "term"], name="term_conversations"),
        ]

    def __str__(self) -> str:
        return f"Term of turn {self.turn}"
