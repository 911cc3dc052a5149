"""Writing notes and asking about them, with Django's test client or a real one."""

import httpx


def post(client, path, body):
    if isinstance(client, httpx.Client):
        return client.post(path, json=body)
    return client.post(path, body)


def note(id, text, **fields):
    return {"id": id, "type": "note", "data": {"text": text}} | fields


def add_node(client, id, text="", **fields):
    response = post(client, "/memory/nodes", note(id, text, **fields))
    assert response.status_code == 201, response.content
    return response.json()["node"]


def add_edge(client, source, target, **fields):
    body = {"from": source, "to": target, "type": "cites"} | fields
    response = post(client, "/memory/edges", body)
    assert response.status_code == 201, response.content
    return response.json()["edge"]


def store(client, *nodes, edges=(), **texts):
    body = {
        "nodes": [*nodes, *(note(id, text) for id, text in texts.items())],
        "edges": [{"from": source, "type": kind, "to": target} for source, kind, target in edges],
    }
    response = post(client, "/memory/bulk", body)
    assert response.status_code == 201, response.content


def attempt(client, text, **fields):
    return post(client, "/oi/interpret", {"text": text} | fields)


def ask(client, text, **fields):
    response = attempt(client, text, **fields)
    assert response.status_code == 200, response.content
    return response.json()


def cited(client, text, **fields):
    return [citation["node_id"] for citation in ask(client, text, **fields)["citations"]]


def refusal(response):
    return response.status_code, response.json()["reason_code"]
