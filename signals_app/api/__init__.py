"""The REST routes of Interact."""
