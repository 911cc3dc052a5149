"""The pages that a signal's shared links open: one for readers and one for contributors."""
