import os

import pytest
from django.db import connection


@pytest.fixture
def instance(instance):
    """Raise the rate limits. A test of rate limiting sets its own."""
    for name in ("API", "OI", "LLM"):
        instance.env[f"SOUNDINGS_{name}_RATE"] = "1000000/m"
    return instance


@pytest.fixture
def on_postgresql():
    if connection.vendor != "postgresql":
        pytest.skip("Only for PostgreSQL: set DATABASE_URL.")
    return os.environ["DATABASE_URL"]
