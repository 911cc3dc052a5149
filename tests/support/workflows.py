"""REST client workflows of the three apps, for benchmarks and system tests."""

from typing import Any

import httpx

EPIC = "Let customers download their invoices as PDF files from the billing page."
RECOLLECTIONS = [
    ("He was at the harbour before dawn, every day, checking the ropes.", "son", "expresses"),
    ("In winter he stayed in bed and sent me down to the boat.", "daughter", "complicates"),
    ("He coiled every rope twice before he would come home.", "deckhand", "expresses"),
]


def post(client: httpx.Client, path: str, body: object = None) -> Any:
    response = client.post(path, json=body)
    if not response.is_success:
        raise RuntimeError(f"{path} answered {response.status_code}: {response.text}")
    return response.json()


def fetch_all_pages(client: httpx.Client, path: str) -> list[Any]:
    """Return the results of every page of the list at `path`."""
    records, next_url = [], f"{path}?limit=500"
    while next_url:
        page = client.get(next_url).raise_for_status().json()
        records += page["results"]
        next_url = page["next"]
    return records


def add_signal(client: httpx.Client, label: str = "his mornings") -> str:
    signal_id = post(client, "/api/signals", {"label": label})["id"]
    for content, relation, link_type in RECOLLECTIONS:
        links = [{"signal_id": signal_id, "link_type": link_type}]
        body = {"content": content, "contributor_relation": relation, "links": links}
        post(client, "/api/fragments", body)
    return signal_id


def make_node(node_id: str, text: str) -> dict[str, Any]:
    return {"id": node_id, "type": "note", "data": {"text": text}}


def get_cited_node_ids(client: httpx.Client, text: str) -> list[str]:
    return [c["node_id"] for c in post(client, "/oi/interpret", {"text": text})["citations"]]


def start_session(client: httpx.Client, **config: int) -> Any:
    epic_id = post(client, "/api/epics", {"content": EPIC})["id"]
    return post(client, "/api/interrogate", {"epicId": epic_id, "config": config})


def build_answers(result: Any) -> dict[str, Any]:
    """Choose each question's first suggested answer, and skip questions that have none."""
    return {
        "answers": [
            {"questionId": q["id"]} | ({"answer": "A"} if q["suggestedAnswers"] else {"skip": True})
            for q in result["nextQuestions"]
        ]
    }


def write_specification(client: httpx.Client) -> Any:
    result = start_session(client, maxRounds=2)
    session = f"/api/sessions/{result['session']['id']}"
    while not result["readyForSpec"]:
        result = post(client, f"{session}/answers", build_answers(result))
    return post(client, f"{session}/spec")
