import asyncio
import json
import os
import shutil

import pytest
from mcp import Client, StdioServerParameters

from core.errors import Forbidden, InvalidRequest, NotFound
from core.mcp.server import build_server
from oi_app.services import entities
from tests.oi.asking import add_node, ask, store


def build_entity(name, *observations, type="person"):
    return {"name": name, "entityType": type, "observations": list(observations)}


def build_relation(source, target, type="knows"):
    return {"from": source, "to": target, "relationType": type}


CAST = [
    build_entity("Mairi", "Keeps bees on Skye", "Prefers green tea", "今天玩成语接龙游戏"),
    build_entity("mairi", "A different person"),
    build_entity("Ewan Ross", 'Said "ÉCOSSE" in C:\\notes', "Sails a green ketch"),
    build_entity("Talisker/Ltd", type="company"),
]
SCRIPT = [
    ("read_graph", {}),
    ("create_entities", {"entities": CAST}),
    (
        "create_entities",
        {"entities": [build_entity("Mairi", "ignored"), build_entity("Isla", type="")]},
    ),
    (
        "create_relations",
        {"relations": [build_relation("Mairi", "Nobody"), build_relation("Ghost", "Isla")]},
    ),
    (
        "create_relations",
        {"relations": [build_relation("Mairi", "Nobody"), build_relation("Isla", "Mairi")]},
    ),
    ("create_relations", {"relations": [build_relation("Ewan Ross", "Talisker/Ltd", "works_at")]}),
    ("add_observations", {"observations": [{"entityName": "Isla", "contents": ["Is six"]}] * 2}),
    ("add_observations", {"observations": [{"entityName": "Nobody", "contents": ["x"]}]}),
    ("read_graph", {}),
    *(
        ("search_nodes", {"query": q})
        for q in ("BEES", "etc", "成语", "company", '"écosse', "zzz", "")
    ),
    ("open_nodes", {"names": ["Isla", "Mairi", "Nobody", "MAIRI"]}),
    ("create_entities", {"entities": [build_entity("Nobody", "Turned up")]}),
    ("delete_observations", {"deletions": [{"entityName": "Isla", "observations": ["Is six"]}]}),
    ("delete_observations", {"deletions": [{"entityName": "Absent", "observations": ["x"]}]}),
    (
        "delete_relations",
        {"relations": [build_relation("Isla", "Mairi"), build_relation("Isla", "Absent")]},
    ),
    ("read_graph", {}),
    ("delete_entities", {"entityNames": ["Talisker/Ltd", "Ghost", "Absent"]}),
    ("read_graph", {}),
    ("create_entities", {"entities": [{"name": "Incomplete"}]}),
]


def soundings(instance):
    program, *arguments = [*instance.program, "mcp", "--account=family"]
    return StdioServerParameters(command=program, args=arguments, env=instance.env)


def names(body):
    return [each["name"] for each in body["entities"]]


@pytest.mark.django_db
def test_one_script_gets_the_same_replies_from_the_reference_server(instance, tmp_path):
    program = shutil.which("mcp-server-memory")
    if not program and not os.environ.get("CI"):
        pytest.skip("Install @modelcontextprotocol/server-memory from npm.")
    file = tmp_path / "memory.jsonl"
    reference = StdioServerParameters(command=program, env={"MEMORY_FILE_PATH": str(file)})

    async def transcript(server):
        async with Client(server) as client:
            results = [await client.call_tool(name, arguments) for name, arguments in SCRIPT]
        return [
            "error" if each.is_error else (each.structured_content, each.content[0].text)
            for each in results
        ]

    theirs, ours = (asyncio.run(transcript(each)) for each in (reference, soundings(instance)))

    for call, expected, actual in zip(SCRIPT, theirs, ours, strict=True):
        assert actual == expected, call
    assert ours.count("error") == 2
    instance.run("export_memory", tmp_path / "ours.jsonl", "--account=family", "--format=mcp")
    assert (tmp_path / "ours.jsonl").read_bytes() == file.read_bytes()


@pytest.mark.django_db
def test_simultaneous_writes_over_stdio_all_survive_and_are_receipted(instance):
    async def session():
        async with Client(soundings(instance)) as client:
            call = client.call_tool
            await asyncio.gather(
                *(call("create_entities", {"entities": [build_entity(f"P{n}")]}) for n in range(20))
            )
            additions = [{"entityName": "P0", "contents": [f"Owns boat {n}"]} for n in range(20)]
            await asyncio.gather(
                *(call("add_observations", {"observations": [a]}) for a in additions)
            )
            graph = (await call("read_graph", {})).structured_content
            answer = await call("interpret", {"text": "Who owns a boat?"})
            return graph, answer, await call("interpret", {"text": " "})

    graph, answer, refused = asyncio.run(session())

    assert sorted(names(graph)) == sorted(f"P{n}" for n in range(20))
    assert sum(len(each["observations"]) for each in graph["entities"]) == 20
    assert [each["node_id"] for each in answer.structured_content["citations"]] == ["P0"]
    assert refused.is_error
    assert "Missing required field: text" in refused.content[0].text
    assert instance.run("verify_receipts").stdout == "family: 41 receipts verified.\n"


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("who prefers to drink green tea?", ["Mairi", "Ewan Ross"]),
        ("sailing a green boat", ["Ewan Ross", "Mairi"]),
        ("which company?", ["Talisker/Ltd"]),
        ("kye", ["Mairi"]),
    ],
)
def test_search_ranks_by_words_and_still_finds_substrings(caller, query, found):
    entities.create_entities(caller, {"entities": CAST})

    assert names(entities.search_entities(caller, {"query": query}).body) == found


def read_pages(operation, caller, **request):
    read = [operation(caller, request).body]
    while cursor := read[-1].get("nextCursor"):
        assert cursor in read[-1]["note"]
        read.append(operation(caller, request | {"cursor": cursor}).body)
    return read


def test_a_large_read_is_paged_says_so_and_misses_nothing(caller):
    many = [build_entity(f"P{n}", "rows") for n in range(450)]
    relations = [build_relation(f"P{n}", f"P{449 - n}") for n in range(450)] + [
        build_relation("Ghost", "P0")
    ]
    entities.create_entities(caller, {"entities": many})
    entities.create_relations(caller, {"relations": relations})

    read = read_pages(entities.read_graph, caller)
    found = read_pages(entities.search_entities, caller, query="rows")

    assert [len(page["entities"]) for page in read] == [200, 200, 50]
    assert read[0]["totalEntities"] == 450
    assert [each for page in read for each in page["entities"]] == many
    assert [each for page in read for each in page["relations"]] == relations
    assert sorted(name for page in found for name in names(page)) == sorted(
        names({"entities": many})
    )
    with pytest.raises(InvalidRequest, match="nextCursor"):
        entities.read_graph(caller, {"cursor": "next"})


def test_one_huge_entity_with_many_relations_is_still_read_in_bounded_pages(caller):
    observations = [f"{n} {'x' * 100}" for n in range(2000)]
    entities.create_entities(caller, {"entities": [build_entity("Hub", *observations)]})
    entities.create_relations(
        caller, {"relations": [build_relation("Hub", str(n)) for n in range(4000)]}
    )

    read = read_pages(entities.open_entities, caller, names=["Hub"])

    assert max(len(json.dumps(page, indent=2)) for page in read) < 50_000
    pieces = [each["observations"] for page in read for each in page["entities"]]
    assert [each for piece in pieces for each in piece] == observations
    assert sum(len(page["relations"]) for page in read) == 4000


def test_nodes_from_the_rest_api_are_entities_too_unless_superseded(api, caller):
    add_node(api, "old", "lives in Leith")
    add_node(api, "new", data={"text": "lives in Oban", "floor": 2}, supersedes="old")

    entities.add_observations(
        caller, {"observations": [{"entityName": "new", "contents": ["Rents"]}]}
    )
    entities.delete_observations(
        caller, {"deletions": [{"entityName": "new", "observations": ["floor: 2"]}]}
    )

    assert entities.read_graph(caller).body["entities"] == [
        build_entity("new", "text: lives in Oban", "Rents", type="note")
        | {"supersedes": "old", "valid_from": api.get("/memory/nodes/new").json()["valid_from"]}
    ]


def test_an_unknown_entity_undoes_the_whole_addition(caller):
    entities.create_entities(caller, {"entities": CAST})
    additions = [{"entityName": name, "contents": ["new"]} for name in ("mairi", "Absent")]

    with pytest.raises(NotFound, match="Entity with name Absent not found"):
        entities.add_observations(caller, {"observations": additions})
    assert entities.read_graph(caller).body["entities"] == CAST


def test_a_stop_denies_every_tool_but_erasure(api, caller):
    operations = [each for each in vars(entities).values() if hasattr(each, "handler")]
    api.post("/oi/consent", {"signal": "stop"})

    assert len(operations) == 9
    assert entities.delete_entities(caller, {"entityNames": ["x"]}).body["success"]
    for operation in set(operations) - {entities.delete_entities}:
        with pytest.raises(Forbidden, match="stopped"):
            operation(caller)


@pytest.mark.parametrize("data", ["Keeps bees", ["Keeps bees"]])
def test_data_that_is_a_string_or_a_list_reads_as_observations(api, caller, data):
    add_node(api, "Mairi", data=data)

    entities.delete_observations(
        caller, {"deletions": [{"entityName": "Mairi", "observations": []}]}
    )
    assert api.get("/memory/nodes/Mairi").json()["data"] == data
    entities.add_observations(
        caller, {"observations": [{"entityName": "Mairi", "contents": ["x"]}]}
    )
    found = entities.search_entities(caller, {"query": "eps be"}).body["entities"]
    assert found == [build_entity("Mairi", "Keeps bees", "x", type="note")]


@pytest.mark.django_db(transaction=True)
def test_an_agent_dates_sources_and_supersedes_a_fact_and_sees_it_on_reading(api, caller):
    old = build_entity("Home 2019", "Eli lives in Leeds") | {"valid_from": "2019-01-01"}
    new = build_entity("Home 2023", "Eli lives in York") | {"valid_from": "2023-01-01"}
    new |= {"supersedes": "Home 2019", "source": "chat.json", "metadata": {"sure": True}}

    async def converse():
        async with Client(build_server(caller)) as client:
            await client.call_tool("create_entities", {"entities": [old, new]})
            again = await client.call_tool("create_entities", {"entities": [new]})
            opened = await client.call_tool("open_nodes", {"names": ["Home 2019", "Home 2023"]})
            await client.call_tool("ingest_document", {"name": "notes", "content": "# Eli\nA cat"})
            return again.structured_content, opened.structured_content["entities"]

    again, (first, second) = asyncio.run(converse())

    assert "was not stored" in again["warnings"][0]
    assert (first["current"], first["superseded_by"]) == (False, ["Home 2023"])
    assert first["valid_to"] == second["valid_from"] == "2023-01-01T00:00:00Z"
    assert second["metadata"] == {"sure": True, "source": "chat.json"}
    assert ask(api, "York")["citations"][0]["source"]["document"] == "chat.json"
    assert ask(api, "cat")["citations"][0]["source"]["heading"] == "Eli"


def test_a_search_reads_only_the_nodes_that_may_match(api, caller, monkeypatch):
    store(api, long="x" * 40_000 + "needle", **{f"n{n}": f"Haystack {n}" for n in range(50)})
    store(api, found="A (needle.*) in Łódź")
    read, mentions = [], entities.rules.contains_substring
    monkeypatch.setattr(
        entities.rules, "contains_substring", lambda e, q: read.append(e) or mentions(e, q)
    )

    def search(query):
        return [
            e["name"] for e in entities.search_entities(caller, {"query": query}).body["entities"]
        ]

    assert (search("eedl"), len(read)) == (["long", "found"], 2)
    assert search("dle.*) in łó") == ["found"]
