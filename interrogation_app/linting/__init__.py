"""`lint_spec`: vague and conflicting statements in requirements documents."""
