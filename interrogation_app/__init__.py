"""Interrogation: rounds of questions that turn an epic into a specification."""
