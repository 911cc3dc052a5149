import json

import pytest
from django.core.management import CommandError

from oi_app.models import Node
from tests.oi.asking import add_edge, add_node, cited

REFERENCE = (
    '{"type":"entity","name":"Mairi","entityType":"person","observations":["Keeps bees","養蜂"]}\n'
    '{"type":"entity","name":"Hive 2","entityType":"","observations":[]}\n'
    '{"type":"relation","from":"Mairi","to":"Hive 2","relationType":"tends"}\n'
    '{"type":"relation","from":"Mairi","to":"Unknown","relationType":"knows"}'
)


@pytest.fixture
def load(command, tmp_path):
    def load(content, account="family"):
        file = tmp_path / "in.jsonl"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return command("import_memory", file, f"--account={account}")

    return load


@pytest.fixture
def dump(command, tmp_path):
    def dump(*options, account="family"):
        command("export_memory", tmp_path / "out.jsonl", f"--account={account}", *options)
        return (tmp_path / "out.jsonl").read_bytes().decode()

    return dump


def test_export_then_import_loses_nothing(api, stranger, load, dump):
    load(REFERENCE)
    add_node(api, "new", type="entity", data={"z": 1.0, "a": [1e20, "line\u2028break"]})
    add_node(api, "old/1", type="relation", metadata={"by": "me"}, valid_to="2999-01-01")
    api.post("/memory/nodes/new", {"supersedes": "old/1"})
    add_edge(api, "new", "old/1", metadata={"weight": 0.5})

    load(dump(), "stranger")

    assert dump(account="stranger") == dump()
    for address in ("/memory/nodes", "/memory/nodes/Mairi/edges", "/memory/nodes/new/edges"):
        assert stranger.get(address).content == api.get(address).content
    assert "0 nodes and 0 edges; 7 were already there" in load(dump())


def test_the_reference_servers_file_comes_in_and_goes_back_byte_for_byte(api, load, dump):
    assert "Missing nodes that edges point to: 1" in load(REFERENCE)

    assert dump("--format=mcp") == REFERENCE
    assert cited(api, "who keeps bees?") == ["Mairi"]


def test_a_placeholder_is_never_listed_or_cited_until_it_is_filled(api, load):
    load(REFERENCE)

    assert [node["id"] for node in api.get("/memory/nodes").json()["results"]] == [
        "Mairi",
        "Hive 2",
    ]
    assert api.get("/memory/nodes/Unknown").status_code == 404
    assert "Unknown" not in cited(api, "bees unknown", expand=2)

    add_node(api, "Unknown", "a neighbour")
    assert api.get("/memory/nodes/Unknown/edges").json()["count"] == 1
    assert cited(api, "neighbour") == ["Unknown"]


def test_a_name_given_twice_keeps_every_observation(api, load):
    more = '{"type":"entity","name":"Mairi","entityType":"person","observations":["養蜂","Sails"]}'

    assert "gained observations: 1" in load(f"{REFERENCE}\n{more}")

    observations = api.get("/memory/nodes/Mairi").json()["data"]["observations"]
    assert observations == ["Keeps bees", "養蜂", "Sails"]


def test_a_file_saved_on_windows_with_empty_lines_reads_the_same(load, dump):
    load("\ufeff" + REFERENCE.replace("\n", "\r\n \r\n") + "\r\n")

    assert dump("--format=mcp") == REFERENCE


def test_lines_may_come_in_any_order(api, load):
    lines = [
        {"from": "first", "to": "last", "type": "cites"},
        {"id": "first", "type": "note", "supersedes": "last", "valid_from": "2024-01-01"},
        *({"type": "filler"} for _ in range(2000)),
        {"id": "last", "type": "note"},
    ]

    assert "Missing" not in load("\n".join(map(json.dumps, lines)))

    assert api.get("/memory/nodes/last").json()["valid_to"] == "2024-01-01T00:00:00Z"
    assert api.get("/memory/nodes/last/edges").json()["count"] == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"type":"entity","name":"Cut', "not valid JSON"),
        (b'{"type":"entity","name":"Ewan","entityType":"person"}', "observations"),
        (b'{"type":"entity","name":"Mairi","entityType":"boat","observations":[]}', "'person'"),
        (b'{"type":"relation","from":"Mairi","to":"Ewan"}', "relationType"),
        (b'{"type":"note","supersedes":"nothing"}', "supersedes"),
        (b'{"id":"a\\u0000","type":"note"}', "control characters"),
        (b'{"type":"caf\xe9"}', "UTF-8"),
        (b'{"type":"Entity","name":"Ewan","entityType":"person"}', 'exactly "entity"'),
        (b"[]", "one JSON object"),
    ],
)
def test_a_damaged_line_is_named_and_nothing_is_imported(load, line, cause):
    with pytest.raises(CommandError, match=f"^Line 6.*{cause}.*Nothing was imported"):
        load(REFERENCE.encode() + b"\n\n" + line)

    assert not Node.objects.exists()


def test_a_stop_denies_import_but_not_export(api, load, dump):
    load(REFERENCE)
    api.post("/oi/consent", {"signal": "stop"})

    with pytest.raises(CommandError, match="stopped"):
        load(REFERENCE)
    assert dump("--format=mcp") == REFERENCE


def test_skip_damaged_names_the_lines_that_it_left(command, tmp_path):
    good = b'{"type":"entity","name":"%s","entityType":"person","observations":[]}'
    lines = [good % b"Ann", b'{"type":"ent', b"\xff", b'{"type":"entity"}', good % b"Bo"]
    (file := tmp_path / "memory.jsonl").write_bytes(b"\n".join(lines))
    with pytest.raises(CommandError, match="--skip-damaged"):
        command("import_memory", file, "--account=family")

    printed = command("import_memory", file, "--account=family", "--skip-damaged")

    assert [f"Line {n}" in printed for n in range(1, 6)] == [False, True, True, True, False]
    assert "Imported 2 nodes and 0 edges; 0 were already there" in printed
