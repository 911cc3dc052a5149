import pytest

from interrogation_app.codebase.technologies import load_catalog
from interrogation_app.epics import stack


def code_using(*names, dev=False):
    return {
        "technologies": [
            {
                "name": name,
                "role": load_catalog()[name].role,
                "dev": dev,
                "file": "a.json",
                "line": 7,
            }
            for name in names
        ]
    }


CODE = code_using("MongoDB", "Fastify", "Vue", "Redis")


def test_a_rival_has_the_epics_words_and_the_codes_line():
    assert stack.find_stack_conflicts("Add orders. Keep them in Postgres 16.", CODE) == [
        stack.StackConflict(
            "database", "PostgreSQL", "MongoDB", "a.json", 7, "Keep them in Postgres 16."
        )
    ]


@pytest.mark.parametrize(
    ("epic", "requested"),
    [
        ("Use PostgreSQL, not MongoDB.", "PostgreSQL"),
        ("Read the orders from our existing MySQL database.", "MySQL"),
        ("Migrate from MySQL to PostgreSQL.", "PostgreSQL"),
        ("Replace MySQL with postgres.", "PostgreSQL"),
        ("We would like PostgreSQL.", "PostgreSQL"),
        ("No order may be lost once it is in PostgreSQL.", "PostgreSQL"),
        ("Add a route to the Express server.", "Express"),
        ("The API is built with express.", "Express"),
        ("Build the dashboard in React.", "React"),
        ("React is used for the frontend.", "React"),
        ("## Stack\n- React 18", "React"),
        ("Build an Express REST API for orders.", "Express"),
        ("A React-based dashboard.", "React"),
        ("A Flask app serves the reports.", "Flask"),
    ],
)
def test_requested_technology_conflicts_with_codebase(epic, requested):
    assert [conflict.requested for conflict in stack.find_stack_conflicts(epic, CODE)] == [
        requested
    ]


@pytest.mark.parametrize(
    "epic",
    [
        "Migrate from PostgreSQL to MongoDB.",
        "Migrate the orders from MongoDB to PostgreSQL.",
        "Import the old customers from MySQL.",
        "We will not use PostgreSQL or MySQL.",
        "Don't add a PostgreSQL server. No MySQL either.",
        "PostgreSQL was ruled out.",
        "Use MongoDB or PostgreSQL.",
        "We must not use:\n- PostgreSQL",
        "## Non-goals\n- Support for PostgreSQL",
        "Users can use express delivery, and react to posts with an emoji.",
        "React to failures in the backend. Express the total in euros.",
        "The API accepts Visa and American Express.",
        "Build Express Checkout, to launch in Spring.",
        "Ask Cassandra for the database password.",
        "Cache the totals in Memcached.",
        "Build the pages with Nuxt.",
    ],
)
def test_other_mentions_are_not(epic):
    assert stack.find_stack_conflicts(epic, CODE) == []


@pytest.mark.parametrize(
    "code",
    [code_using("MongoDB", "PostgreSQL"), code_using("SQLite", dev=True), code_using("Redis")],
)
def test_code_that_uses_both_or_neither_has_no_rival(code):
    assert stack.find_stack_conflicts("Use PostgreSQL.", code) == []
