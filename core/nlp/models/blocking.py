"""A hook that runs in the calling thread before it waits for a model to load or run."""

from collections.abc import Callable

# Django replaces it with a function that returns the thread's database connection to the pool.
release_resources: Callable[[], None] = lambda: None  # noqa: E731
