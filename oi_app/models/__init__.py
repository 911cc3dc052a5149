from oi_app.models import retrieval
from oi_app.models.governance import Chain, Consent, FormerStaff, Genome, Receipt
from oi_app.models.graph import Document, Edge, Graph, Node, Revision, StoredReply, Tombstone

__all__ = [
    "Chain",
    "Consent",
    "Document",
    "Edge",
    "FormerStaff",
    "Genome",
    "Graph",
    "Node",
    "Receipt",
    "Revision",
    "StoredReply",
    "Tombstone",
    "retrieval",
]
