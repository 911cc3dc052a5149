import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.nlp.dates import extract_time_expressions
from core.nlp.quantities import DAY, HOUR, YEAR, extract_quantities


def get_single(matches):
    (match,) = matches
    return match


@pytest.mark.parametrize(
    ("text", "span_text", "dimension", "low", "high", "bound"),
    [
        ("We stayed seven years.", "seven years", "duration", 7 * YEAR, 7 * YEAR, "exactly"),
        ("A 30-day trial", "30-day", "duration", 30 * DAY, 30 * DAY, "exactly"),
        ("Reply within half an hour", "half an hour", "duration", 1800, 1800, "at most"),
        ("An hour and a half", "An hour and a half", "duration", 5400, 5400, "exactly"),
        ("It MUST NOT exceed 10MB.", "10MB", "size", 1e7, 1e7, "at most"),
        ("The maximum file size is 2 GB", "2 GB", "size", 2e9, 2e9, "at most"),
        ("A discount is 0-100%", "0-100%", "percent", 0, 100, "exactly"),
        (
            "between two and five days",
            "between two and five days",
            "duration",
            2 * DAY,
            5 * DAY,
            "exactly",
        ),
        ("about two hundred and fifty men", "two hundred and fifty", "count", 250, 250, "about"),
        ("twenty-one guests or more", "twenty-one", "count", 21, 21, "at least"),
        ("It costs $1.5k", "$1.5k", "$", 1500, 1500, "exactly"),
        ("Serve 2000 users", "2000", "count", 2000, 2000, "exactly"),
        ("p95 <200ms", "200ms", "duration", 0.2, 0.2, "at most"),
        ("It runs twice a day", "twice a day", "interval", 12 * HOUR, 12 * HOUR, "exactly"),
        ("Kept forever", "forever", "duration", math.inf, math.inf, "exactly"),
    ],
)
def test_extract_quantities_returns_dimension_range_and_bound(
    text, span_text, dimension, low, high, bound
):
    match = get_single(extract_quantities(text))
    assert (match.span.text, match.dimension, match.bound) == (span_text, dimension, bound)
    assert (match.low, match.high) == pytest.approx((low, high))


@pytest.mark.parametrize(
    "text",
    [
        "R-110 makes FR-001a and #285 hold",
        "Use UTF-8, v2, 1.2.3 and PostgreSQL 16.",
        "No one asked for a second opinion in step 3.",
        "Issue 12 must be fixed. Ticket 4512 covers the login page. Step 1 validates files.",
        "First one wins, and the other one waits.",
        "We left in 1952, on 3 May at 10:30, the 21st time.",
    ],
)
def test_ids_versions_and_dates_are_not_quantities(text):
    assert extract_quantities(text) == []


@pytest.mark.parametrize("text", ["Allow 5 attempts.", "Only 5 can join.", "Maximum 5 is enough."])
def test_number_after_first_word_is_quantity(text):
    assert [quantity.high for quantity in extract_quantities(text)] == [5]


@pytest.mark.parametrize(
    ("first_text", "second_text", "is_incompatible"),
    [
        ("an hour", "60 minutes", False),
        ("30 days", "a month", False),
        ("99.9%", "99.5%", True),
        ("100 days", "101 days", True),
        ("0-100%", "15%", False),
        ("1-5 stars", "7 stars", True),
        ("up to 1 GB", "4 MB", False),
        ("up to 1 GB", "at most 4 MB", True),
        ("at most 10 MB", "at least 50 MB", True),
        ("at least 8 characters", "at most 64 characters", False),
        ("at most $100 a month", "$9,000 a year", True),
        ("$100 a month", "$1,200 per year", False),
        ("about 100 men", "110 men", False),
        ("3 sons", "5 daughters", False),
        ("10 minutes", "every 5 minutes", False),
    ],
)
def test_quantity_incompatibility(first_text, second_text, is_incompatible):
    first, second = (
        get_single(extract_quantities(first_text)),
        get_single(extract_quantities(second_text)),
    )
    assert (
        first.is_incompatible_with(second) is second.is_incompatible_with(first) is is_incompatible
    )


@pytest.mark.parametrize(
    ("first_text", "second_text", "is_incompatible"),
    [
        ("We came in 1952.", "It was 1954 when we came.", True),
        ("in 1952", "in the 1950s", False),
        ("in 1952-54", "in March 1953", False),
        ("3 February", "Q4", True),
        ("by 30 June", "in May", False),
        ("by 30 June", "on July 4th", True),
        ("2027-03-31", "31 March 2027", False),
        ("at 2 pm", "14:00", False),
        ("on Mondays", "on Friday", True),
    ],
)
def test_time_expression_incompatibility(first_text, second_text, is_incompatible):
    first, second = (
        get_single(extract_time_expressions(first_text)),
        get_single(extract_time_expressions(second_text)),
    )
    assert (
        first.is_incompatible_with(second) is second.is_incompatible_with(first) is is_incompatible
    )


def test_date_lookalikes_are_not_time_expressions():
    assert (
        extract_time_expressions(
            "Jan may march for 1500 miles with 1952 rows, a limit of 2000 and R-1999."
        )
        == []
    )


TOKENS = "one a half hour ſix İ 1952 1,000 . - – to % $ k every may 31 q4 : per between and no over"


@given(
    st.lists(st.sampled_from([*TOKENS.split(), " ", " ", " "]) | st.text(max_size=3)).map("".join)
)
def test_spans_match_source_text(text):
    for match in (*extract_quantities(text), *extract_time_expressions(text)):
        assert text[match.span.start : match.span.end] == match.span.text != ""
