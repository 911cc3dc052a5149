"""Reading a signal's fragments, and arranging their words as a synthesis."""
