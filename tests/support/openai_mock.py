"""OpenAI-compatible responses for `tests.support.claude.MockLlmServer`."""

import json

from tests.support.claude import MockResponse


def get_prompt_text(request):
    return "".join(message["content"] for message in request["messages"])


def make_completion_response(content, finish_reason="stop", reads_at_most=10**6):
    """A completion whose text is `content`, as JSON unless it is a string already."""

    def build_response(request):
        text = content if isinstance(content, str) else json.dumps(content)
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
        prompt_tokens = min(len(get_prompt_text(request)) // 4, reads_at_most)
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20}
        return MockResponse(json.dumps({"choices": [choice], "usage": usage}))

    return build_response


def make_openai_error_response(status, message):
    return MockResponse(json.dumps({"error": {"message": message}}), status)


def extract_data_block(request, tag):
    message = request["messages"][-1]["content"]
    return json.loads(message.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0])


def make_validation_response(request):
    valid_fields = {
        "is_vague": False,
        "vagueness_score": 0,
        "is_complete": True,
        "is_coherent": True,
    }
    validations = [
        valid_fields | {"id": statement["id"], "problem": "", "follow_up": ""}
        for statement in extract_data_block(request, "new")
    ]
    return make_completion_response({"validations": validations, "contradictions": []})(request)
