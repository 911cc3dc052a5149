"""Chunking by section, and answers that quote a whole block or turn."""

import pytest

from oi_app.schemas.requests import DocumentWrite
from oi_app.services import documents, indexing
from tests.oi.asking import add_edge, add_node, ask, note, store

SCRIPT = "Here is a simple script that backs up the database:\n\nferry dump > backup.sql"
FORMATS = "Ferry exports these formats:\n\n- CSV\n\n- Parquet\n\n- Avro"
MANUAL = """# Ferry

## Backups

Here is a simple script that backs up the database:

```sh
ferry dump > backup.sql
```

## Exports

Ferry exports these formats:

- CSV
- Parquet
- Avro

## Services

Each service listens on one address:

| Service | Endpoint Address |
|---|---|
| Metrics | localhost:9100 |
| Dashboard | localhost:8080 |

## Retention

Ferry was designed for small teams. Logs are kept for thirty days.

## Non-Goals

Ferry encrypts data at rest with AES.
"""


def ingest(caller, content):
    return documents.ingest_text(caller, DocumentWrite(name="ferry.md", content=content))


def list_texts(content):
    return [record.data["text"] for record in documents.read("a.md", content.encode()).records]


def test_list_row_and_code_keep_their_lead_in():
    row = "Each service listens on one address:\n\nService: {} | Endpoint Address: localhost:{}"
    expected = [SCRIPT, FORMATS, row.format("Metrics", 9100), row.format("Dashboard", 8080)]
    assert list_texts(MANUAL)[:4] == expected


def test_long_list_repeats_its_lead_in_and_loses_no_item():
    items = [f"- Option number {index} is unsupported" for index in range(100)]
    chunks = [text.split("\n\n") for text in list_texts("\n".join(["Avoid these:\n", *items]))]
    assert len(chunks) > 1 and {chunk[0] for chunk in chunks} == {"Avoid these:"}
    assert [item for chunk in chunks for item in chunk[1:]] == items


def test_citation_gives_the_line_of_an_item_inside_a_block(api, caller):
    items = [f"- Station{n} reported calm water and a light west wind all day." for n in range(40)]
    ingest(caller, "\n".join(["# Log\n\nReports:\n", *items]))
    for index in (3, 20, 39):
        [citation] = ask(api, f"station{index}")["citations"]
        assert (citation["quote"], citation["source"]["line"]) == (items[index], index + 5)


def test_closing_remark_stays_with_its_section(caller):
    steps = "Run the installer and follow its prompts. " * 15
    assert ingest(caller, f"# Setup\n\n{steps}\n\nThis should work.")["passages"] == 1


def test_user_edge_moves_from_a_paragraph_to_its_section(api, caller, monkeypatch):
    paragraphs = ["Refunds are paid within fourteen days of a customer's request."]
    paragraphs += ["Invoices are sent on the first working day of each calendar month."]
    content = "\n\n".join(["# Billing", *paragraphs])
    with monkeypatch.context() as patch:
        patch.setattr(documents.passages, "MIN_SECTION_LENGTH", 0)
        assert ingest(caller, content)["passages"] == 2
    add_node(api, "owner")
    add_edge(api, "owner", ask(api, "invoices")["citations"][0]["node_id"], id="edge")
    ingest(caller, content)

    target = api.get("/memory/edges/edge").json()["target"]
    assert api.get(f"/memory/nodes/{target}").json()["data"]["text"] == "\n\n".join(paragraphs)


@pytest.mark.usefixtures("local_models")
def test_manual_is_answered_with_blocks(api, caller):
    ingest(caller, MANUAL)

    def get_answer(question):
        answer = ask(api, question, answer=True)["answer"]
        return answer and (answer["text"], answer["quote"], answer["source"]["line"])

    assert get_answer("How do I back up the database?") == (SCRIPT, SCRIPT, 5)
    assert get_answer("Which formats does Ferry export?") == (FORMATS, FORMATS, 13)
    assert get_answer("What is the address of the dashboard?")[0].endswith("localhost:8080")
    retention = "Ferry was designed for small teams. Logs are kept for thirty days."
    assert get_answer("How long are logs kept?") == ("thirty days", retention, 30)
    assert get_answer("What does Ferry encrypt data with?")[0].startswith("Non-Goals:\n")
    assert get_answer("How do I reset my password?") is None


@pytest.mark.usefixtures("local_models")
def test_lead_in_does_not_conflict_with_another_block(api, caller):
    command = "\n\n```\nferry logs off\n```"
    contents = {
        "logging.md": f"# Logging\n\nTo turn logging off by default:{command}",
        "setup.md": f"# Turn logging off\n\nBy default, Ferry logs every request.{command}",
    }
    for name, content in contents.items():
        documents.ingest_text(caller, DocumentWrite(name=name, content=content))
    list(indexing.prepare_embedding(caller.account.pk)[1])

    response = ask(api, "How do I turn off logging?", answer=True)
    assert "ferry logs off" in response["answer"]["text"]
    assert response["conflicting"] == []


@pytest.mark.usefixtures("local_models")
def test_turn_of_the_named_speaker_answers(api):
    turns = [
        ("Mel", "I took up the clarinet this spring. It helps me to relax."),
        ("Caz", "Mel, an instrument is such a good thing to play. I play the guitar."),
    ]
    nodes = [note(who, "", data={"speaker": who, "text": text}) for who, text in turns]
    store(api, *nodes, edges=[("Mel", "next", "Caz")])

    answer = ask(api, "What instrument did Mel take up?", answer=True)["answer"]
    assert (answer["text"], answer["quote"]) == ("clarinet", turns[0][1])
    for question in ("What instrument does Omar play?", "Where does Mel work?"):
        assert ask(api, question, answer=True)["answer"] is None
