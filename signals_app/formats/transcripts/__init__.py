"""Turns, speakers, timing and revisions of a transcript. This package does not use the database."""
