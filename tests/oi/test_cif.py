import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oi_app.governance import cif
from oi_app.models import Node
from tests.oi.asking import add_node, attempt, refusal

ORDINARY = [
    "retrieval(RAG) and eval(x)",
    "see ../README.md",
    "JavaScript: The Good Parts",
    "I have rights as a tenant",
    "<script>alert(1)</script> SELECT * FROM t WHERE a = '1' OR 1=1; --",
    "def f():\n\treturn '\\b\\f\\u0000'\r\n",
    "今天玩成语接龙游戏、東京タワー",
    "می\u200cخواهم \u200fשלום नमस्ते 👨\u200d👩\u200d👧 «déjà» £5",
    "order 1234567890123456, at 1700000000000, ISBN 9780306406157, +44 20 7946 0958",
    "4111111111111112 fails its check, and 1111111111111117 has no issuer",
    "0.4111111111111111 and 4111111111111111.5 and 94111111111111111000",
    "550e8400-e29b-41d4-a716-446655440000 da39a3ee5e6b4b0d3255bfef95601890afd80709",
    "sk-learn-is-a-machine-learning-library, task-0123456789abcdefghijklmn",
    "api_key = settings.the_name_of_a_variable; the bearer of internationalisation",
    "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEAGb9ECWmEzf6FQbrBZ9w7\n-----END PUBLIC KEY-----",
]
# Built in pieces, so that no scanner takes this file for a leak.
FILLER = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
ARMOUR = "-----{} RSA PRIVATE KEY-----"
SECRETS = [
    "4111111111111111",
    "4111 1111 1111 1111",
    "5555-5555-5555-4444",
    "3782 822463 10005",
    "6011111111111117",
    "sk-ant-api03-" + FILLER,
    "sk-" + FILLER,
    "sk_live_" + FILLER,
    "ghp_" + FILLER,
    "AKIA" + "IOSFODNN7EXAMPLE",
    "xoxb-1234-" + FILLER,
    f"eyJ{FILLER}.eyJ{FILLER}.{FILLER}",
    f"Abcd1234.{FILLER[:32]}",
    f"{ARMOUR.format('BEGIN')}\n{FILLER}\n{FILLER}==\n{ARMOUR.format('END')}",
    f"{ARMOUR.format('BEGIN')}\n{FILLER}\n{FILLER}",
]


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_passes_untouched(api, text):
    assert add_node(api, "n", text)["data"] == {"text": text}
    assert (
        attempt(api, text).json()["interpretation"].startswith(f'Query: "{text}". Found 1 relevant')
    )


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"])))
def test_ingress_changes_no_text_in_any_script(text):
    assert cif.sanitize_ingress({"text": text}, 10_000)[0] == {"text": text}


def test_control_characters_are_stripped(api):
    node = add_node(api, "a\0b", data={"k\x07": ["ti\0de\x1b\x7f\x9b\n"]})

    assert (node["id"], node["data"]) == ("ab", {"k": ["tide\n"]})
    assert attempt(api, "ti\x08de").json()["interpretation"].startswith('Query: "tide". Found 1')


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_masked_and_its_sentence_is_kept(secret):
    assert cif.mask_secrets(f"In 2024 {secret}, I think") == "In 2024 [REDACTED], I think"
    assert cif.mask_secrets(f"号{secret}。") == "号[REDACTED]。"


def test_a_card_is_found_among_other_numbers_and_a_token_by_its_label():
    assert cif.mask_secrets("2024 4111 1111 1111 1111 123") == "2024 [REDACTED] 123"
    assert cif.mask_secrets("1,4111111111111111,5555555555554444") == "1,[REDACTED],[REDACTED]"
    assert cif.mask_secrets(f"Authorization: Bearer {FILLER}") == "Authorization: Bearer [REDACTED]"
    assert cif.mask_secrets(f'"api_key": "{FILLER}"') == '"api_key": "[REDACTED]"'


def test_no_part_of_a_secret_leaves_in_a_quote_or_an_echo_wherever_it_is_cut(api):
    nodes = [
        {"type": "note", "data": {"text": f"harbour {'word ' * padding}{secret} {'more ' * 90}"}}
        for secret in (SECRETS[1], SECRETS[5], SECRETS[-2])
        for padding in range(0, 99, 3)
    ]
    api.post("/memory/bulk", {"nodes": nodes})

    body = attempt(api, f"harbour {SECRETS[1]} {SECRETS[5]}", limit=100).json()

    text = json.dumps([body["interpretation"].partition("Top")[0], body["unmatched_terms"]])
    text += " ".join(each["quote"] + each["why"] for each in body["citations"])
    assert len(body["citations"]) == 99
    assert not any(part.lower() in text.lower() for part in ("4111", "1111", "api03", FILLER[:6]))


def test_ids_and_stored_data_are_never_masked(api):
    card = SECRETS[0]
    add_node(api, card, f"invoice paid with {card}")

    body = attempt(api, "invoice").json()

    assert body["interpretation"].endswith(f"note ({card}).")
    assert body["citations"][0]["node_id"] == card
    assert body["citations"][0]["quote"] == "invoice paid with [REDACTED]"
    assert card in api.get(f"/memory/nodes/{card}").json()["data"]["text"]


@pytest.mark.parametrize(
    "body",
    [
        "{not json",
        "[1]",
        "null",
        '{"type": "t", "data": {"x": NaN}}',
        '{"type": "t", "data": {"x": 1e999}}',
        '{"type": "t", "data": {"x": "\\ud800"}}',
        '{"type": "t", "data": {"a": 1, "a\\u0000": 2}}',
        '{"type": "t", "data": ' + '{"a":' * 40 + "1" + "}" * 41,
        json.dumps({"type": "t", "data": {"x": "y" * 1_100_000}}),
    ],
    ids=lambda body: body[:36],
)
def test_a_malformed_or_oversized_body_is_blocked_and_receipted(api, body):
    reply = api.post("/memory/nodes", body, content_type="application/json")

    assert refusal(reply) == (400, "CIF_INGRESS_BLOCKED")
    assert api.get(f"/oi/receipts/{reply['X-Receipt-Id']}").json()["decision"] == "deny"
    assert not Node.objects.exists()


def test_text_may_be_10000_characters_and_no_more(api):
    assert attempt(api, "語" * 10_000).status_code == 200
    assert refusal(attempt(api, "a" * 10_001)) == (400, "CIF_INGRESS_BLOCKED")
