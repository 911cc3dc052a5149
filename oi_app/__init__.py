"""Open Interpretation: governed, cited answers from a memory graph."""
