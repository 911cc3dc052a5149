import pytest
from pydantic import BaseModel

from core.llm import Failure, Prompt, get_language_model
from core.llm.drafting import request_verified_draft
from core.models import CachedReply
from core.nlp.verification import Citation, DraftItem, Source, verify_draft
from tests.support.openai_mock import extract_data_block, make_completion_response

SOURCES = [Source("0", "Refund within 48h."), Source("1", "Hold the slot for 10 mins.")]
REFUND, HOLD, WRONG_HOLD = "Refunds take 48 hours.", "Hold it ten minutes.", "Hold it 20 minutes."


class Draft(BaseModel):
    texts: list[str]


def request_draft(caller):
    return request_verified_draft(
        get_language_model(caller),
        Prompt("test", "generation", "Draft.", "Sources.", Draft, "epic:1"),
        lambda draft: [DraftItem(id, t, (Citation(id),)) for id, t in zip("01", draft.texts)],  # noqa: B905
        lambda _, items: verify_draft(items, SOURCES),
    )


def make_repair(text):
    items = [{"path": path, "text": text, "citations": []} for path in "01"]
    return make_completion_response({"items": items})


def test_accepted_draft_is_cached_without_repair(caller, own_model):
    own_model.set_responses(make_completion_response({"texts": [REFUND, HOLD]}))
    assert all(request_draft(caller)[1].is_accepted for _ in range(2))
    assert len(own_model.requests) == 1


@pytest.mark.parametrize(
    ("repair", "expected_text", "cached_count"),
    [
        (make_repair(HOLD), HOLD, 1),
        (make_repair("Hold it an hour."), SOURCES[1].text, 0),
        (make_completion_response("Not JSON."), SOURCES[1].text, 0),
    ],
)
def test_only_failed_items_get_one_repair(caller, own_model, repair, expected_text, cached_count):
    own_model.set_responses(make_completion_response({"texts": [REFUND, WRONG_HOLD]}), repair)
    _, verification = request_draft(caller)

    assert [item.text for item in verification.items] == [REFUND, expected_text]
    _, repair_request = own_model.requests
    [failed] = extract_data_block(repair_request, "failed_items")
    assert failed["issues"] == ["No cited source has this figure: 20 minutes"]
    assert CachedReply.objects.count() == cached_count


def test_failed_first_request_returns_failure(caller, own_model):
    own_model.set_responses(make_completion_response("Not JSON."))
    assert request_draft(caller) == Failure("malformed_reply")
