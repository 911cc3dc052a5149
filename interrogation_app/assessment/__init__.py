"""Applying the validator to a session: chatter, and conflicts between statements."""
