"""Interrogation's admin. Importing a module registers its models."""

from interrogation_app.admin import epics, parts, sessions, specifications

__all__ = ["epics", "parts", "sessions", "specifications"]
