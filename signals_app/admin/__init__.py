"""Interact's admin. Importing a module registers its models."""

from signals_app.admin import fragments, links, pseudonyms, signals, sources, syntheses

__all__ = ["fragments", "links", "pseudonyms", "signals", "sources", "syntheses"]
