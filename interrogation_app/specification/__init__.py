"""Drafting the specification from what was said."""
