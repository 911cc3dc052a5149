"""The prompt matrix. Each synthesis records its prompt's version."""
