import json
import logging

import pytest

from core.limits import MAX_BODY_BYTES, MAX_JSON_DEPTH
from core.observability import logs


def post_signal(api, body):
    return api.post("/api/signals", body, content_type="application/json")


def build_nested_json(depth):
    return '{"label": "x", "more": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        ("{", "not valid JSON"),
        (b"\xff\xfe\xfa", "not valid JSON"),
        ("[]", "body"),
        ("null", "body"),
        ("", "label"),
        ('{"label": 5}', "label"),
        ('{"label": "a\\u0000"}', "label"),
        ('{"label": "\\ud800"}', "surrogate"),
        ('{"label": "x", "n": NaN}', "NaN"),
        ('{"label": "x", "n": 1e999}', "too large"),
        ('{"label": "x", "n": ' + "9" * 5000 + "}", "not valid JSON"),
        (build_nested_json(MAX_JSON_DEPTH + 1), "32"),
        (build_nested_json(100_000), "32"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_invalid_body_returns_400_with_cause(api, body, expected_text):
    response = post_signal(api, body)
    assert (response.status_code, response.json()["error"]) == (400, "INVALID_REQUEST")
    assert expected_text in response.json()["message"]


def test_nesting_at_limit_is_accepted(api):
    assert post_signal(api, build_nested_json(MAX_JSON_DEPTH)).status_code == 201


def test_oversized_body_returns_413_with_limit(api):
    response = post_signal(api, json.dumps({"label": "x" * MAX_BODY_BYTES}))
    assert response.status_code == 413
    assert "1 MiB" in response.json()["message"]


def test_all_errors_share_one_schema(api, monkeypatch):
    monkeypatch.setattr("core.observability.metrics.render_metrics", lambda: 1 / 0)
    responses = {
        400: api.post("/api/signals", "label=x", content_type="application/x-www-form-urlencoded"),
        404: api.get("/no/such/route"),
        405: api.delete("/metrics"),
        500: api.get("/metrics"),
    }
    for status, response in responses.items():
        assert response.status_code == status
        assert set(response.json()) == {"error", "reason_code", "message"}


@pytest.mark.parametrize("cursor", ["nonsense", "cD1ub3QtYS1kYXRl", "cD0lMDA="])
def test_invalid_cursor_returns_400(api, cursor):
    assert list(api.get("/api/fragments", {"cursor": cursor}).json()["fields"]) == ["cursor"]


def test_logged_exception_has_traceback_but_no_message():
    try:
        int("private words")
    except ValueError as error:
        record = logging.makeLogRecord({"exc_info": (ValueError, error, error.__traceback__)})
    line = logs.Formatter().format(record)
    assert "ValueError" in line
    assert "test_errors.py" in line
    assert "private words" not in line


@pytest.mark.parametrize(
    ("url", "content_type"), [("/read/token/", "text/html"), ("/api/nothing", "application/json")]
)
def test_html_404_is_served_only_outside_api(client, url, content_type):
    response = client.get(url, headers={"Accept": "text/html"})
    assert (response.status_code, response["Content-Type"].split(";")[0]) == (404, content_type)
