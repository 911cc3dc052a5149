"""Query parsing, ranking, score fusion and snippet selection."""
