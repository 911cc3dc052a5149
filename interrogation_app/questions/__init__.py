"""What to ask next, and how clear the epic has become."""
