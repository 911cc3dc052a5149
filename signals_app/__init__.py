"""Interact: syntheses of what people remember about someone."""
