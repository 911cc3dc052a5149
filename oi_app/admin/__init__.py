"""OI's admin. Importing a module registers its models."""

from oi_app.admin import consent, documents, edges, genomes, internal_records, nodes, receipts

__all__ = ["consent", "documents", "edges", "genomes", "internal_records", "nodes", "receipts"]
