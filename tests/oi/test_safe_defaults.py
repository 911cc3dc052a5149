"""Ingestion, citations and reads under default settings, through HTTP and commands."""

import asyncio
import io
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from mcp import Client

from core.documents import markdown
from core.jobs.worker import run_ready_jobs
from core.mcp.server import build_server
from oi_app.governance.cif import MASK, mask_content, mask_secrets
from tests.oi.asking import add_edge, add_node, ask
from tests.oi.staff import confirm_document, preview_document

TOKEN = "ghp_" + "a1B2" * 9
REFUNDS = "A refund is paid within fourteen days of the customer's request."
INVOICES = "Invoices are sent on the first working day of each calendar month."
DUNNING = "An account that stays unpaid for sixty days is suspended by finance."
GUIDE = f"{REFUNDS}\n\n{INVOICES}\n\n{DUNNING}\n"
RECIPE = "Whisk three eggs with sugar, then fold in sifted flour and bake until golden."


@pytest.fixture
def write_files(tmp_path):
    def write_files(contents):
        for name, content in contents.items():
            path = tmp_path / "project" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
        return tmp_path / "project"

    return write_files


def run_command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), "--account=family", stdout=output, stderr=output)
    return output.getvalue()


def list_documents(api):
    return sorted(each["name"] for each in api.get("/memory/documents").json()["results"])


def post_document(api, body, **options):
    response = api.post("/memory/documents", body, **options)
    run_ready_jobs()
    return api.get(response["Location"]).json()


def get_citation(api, text):
    return ask(api, text)["citations"][0]


PROJECT = {
    ".gitignore": "secrets/\n*.private.md\n/docs/draft.md\n",
    ".git/info/exclude": "local.md\n",
    "docs/.gitignore": "!shared.private.md\n",
    **dict.fromkeys(["secrets/prod.txt", "docs/secrets/test.txt", "docs/draft.md"], RECIPE),
    **dict.fromkeys(["docs/a.private.md", "docs/local.md"], RECIPE),
    "docs/guide.md": GUIDE,
    "docs/shared.private.md": "The pager rota changes on Mondays.",
}


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        (".", ["docs/guide.md", "docs/shared.private.md"]),
        ("docs", ["guide.md", "shared.private.md"]),
        ("secrets", ["prod.txt"]),
        ("docs/draft.md", ["draft.md"]),
    ],
)
def test_ingest_applies_gitignore_below_its_arguments(api, write_files, argument, expected):
    run_command("ingest", write_files(PROJECT) / argument)
    assert list_documents(api) == expected


def test_import_sources_applies_gitignore_and_reports_extensions(api, write_files):
    output = run_command("import_sources", write_files(PROJECT | {"a.png": "x"}), "--contributor=A")
    assert "guide.md: added" in output and "1 .png" in output
    assert "Whisk" not in api.get("/api/fragments").text


def test_prune_erases_documents_that_are_now_ignored(api, write_files):
    run_command("ingest", write_files({"guide.md": GUIDE, "secrets/prod.txt": RECIPE}))
    project = write_files({".gitignore": "secrets"})
    assert "still stored (--prune erases them): secrets/prod.txt" in run_command("ingest", project)
    run_command("ingest", project, "--prune")
    assert list_documents(api) == ["guide.md"]


def test_ingest_reports_skipped_files_by_extension(api, write_files):
    names = ["guide.md", "a.png", "b/c.PNG", "d.zip", "Makefile"]
    output = run_command("ingest", write_files(dict.fromkeys(names, GUIDE)))
    assert "1 (no extension), 2 .png, 1 .zip." in output


def test_parser_crash_and_broken_link_keep_no_other_file_out(api, write_files, monkeypatch):
    project = write_files({"a.md": GUIDE, "z.txt": GUIDE})
    (project / "b.txt").symlink_to("missing")
    monkeypatch.setattr(markdown, "parse_passages", lambda text: 1 / 0)
    with pytest.raises(CommandError, match=r"2 files could not be read: .*b\.txt; a\.md"):
        run_command("ingest", project)
    assert list_documents(api) == ["z.txt"]


def test_read_key_gets_masked_nodes_and_edges(api, client_for):
    data = {"text": f"deploy with {TOKEN}", "api_key": "x9" * 12, "card": 4111111111111111}
    api.post("/memory/nodes", {"id": "n", "type": "t", "data": data, "metadata": {TOKEN: TOKEN}})
    add_edge(api, "n", "n", id="e", metadata={"note": TOKEN})
    reader = client_for("family", scopes=["read"])
    for path in (
        "search?q=deploy",
        "nodes",
        "nodes/n",
        "nodes/n/history",
        "nodes/n/edges",
        "edges/e",
    ):
        text = reader.get(f"/memory/{path}").text
        assert "[REDACTED]" in text
        assert not any(secret in text for secret in (TOKEN, "x9" * 12, "4111111111111111"))
        assert TOKEN in api.get(f"/memory/{path}").text


@pytest.mark.parametrize(
    ("name", "layout"), [("a.txt", "{}"), ("a.md", "{}"), ("a.md", "```\n{}\n```")]
)
def test_read_key_gets_no_part_of_a_long_private_key(api, client_for, name, layout):
    key = "\n".join(
        ["-----BEGIN RSA PRIVATE KEY-----", *["Qk9" * 21] * 50, "-----END RSA PRIVATE KEY-----"]
    )
    post_document(api, {"name": name, "content": f"{GUIDE}\n{layout.format(key)}\n"})
    text = client_for("family", scopes=["read"]).get("/memory/nodes").text
    assert "[REDACTED]" in text and "Qk9" not in text


def call_tool(caller, name, /, **arguments):
    async def call():
        async with Client(build_server(caller)) as client:
            return (await client.call_tool(name, arguments)).content[0].text

    return asyncio.run(call())


@pytest.mark.django_db(transaction=True)
def test_mcp_masks_secrets_for_a_reader_and_guards_replacement(api, caller):
    data = {"text": f"deploy with {TOKEN}", "config": {"api_key": "x9" * 12}}
    api.post("/memory/nodes", {"id": "n", "type": "note", "data": data})
    reader = replace(caller, scopes=frozenset({"read"}))
    for text in (
        call_tool(reader, "read_graph"),
        call_tool(reader, "open_nodes", names=["n"]),
        call_tool(reader, "search_nodes", query="deploy"),
    ):
        assert "deploy with [REDACTED]" in text and "x9x9" not in text
    assert "deploy" in call_tool(caller, "search_nodes", query=TOKEN[5:12])
    assert "deploy" not in call_tool(reader, "search_nodes", query=TOKEN[5:12])

    call_tool(caller, "ingest_document", name="a.md", content=GUIDE)
    assert "DOCUMENT_DIFFERS" in call_tool(caller, "ingest_document", name="a.md", content=RECIPE)
    call_tool(caller, "ingest_document", name="a.md", content=RECIPE, replace=True)
    assert get_citation(api, "refund eggs")["quote"] == RECIPE


@pytest.mark.parametrize("correction", [INVOICES.replace("first", "last"), RECIPE])
def test_user_edges_survive_a_corrected_passage(api, correction):
    post_document(api, {"name": "guide.md", "content": GUIDE})
    old_id = get_citation(api, "invoices")["node_id"]
    add_node(api, "owner")
    add_edge(api, "owner", old_id, id="in", type="owns", metadata={"since": 2020})
    add_edge(api, old_id, "owner", id="out", type="next")

    job = post_document(api, {"name": "guide.md", "content": GUIDE.replace(INVOICES, correction)})

    new_id = get_citation(api, correction)["node_id"]
    assert new_id != old_id and job["result"]["removed"] == 1
    incoming = api.get("/memory/edges/in").json()
    assert (incoming["target"], incoming["metadata"]) == (new_id, {"since": 2020})
    assert api.get("/memory/edges/out").json()["source"] == new_id
    assert api.get(f"/memory/nodes/{new_id}/edges").json()["count"] == 4


def test_superseded_passage_stays_superseded_after_a_correction(api):
    post_document(api, {"name": "guide.md", "content": GUIDE})
    add_node(api, "newer", supersedes=get_citation(api, "invoices")["node_id"])
    post_document(api, {"name": "guide.md", "content": GUIDE.replace("first", "last")})
    assert ask(api, "invoices")["citations"] == []


def test_edges_of_a_deleted_passage_are_reported(api):
    post_document(api, {"name": "guide.md", "content": GUIDE})
    add_node(api, "owner")
    add_edge(api, "owner", get_citation(api, "invoices")["node_id"])
    job = post_document(api, {"name": "guide.md", "content": GUIDE.replace(INVOICES, "")})
    assert "no longer in the file: 1." in job["result"]["notes"][0]


@pytest.mark.parametrize("interface", ["json", "multipart", "admin", "command"])
def test_unrelated_file_of_the_same_name_needs_replace(api, root, account, write_files, interface):
    def upload(**options):
        file = SimpleUploadedFile("guide.md", RECIPE.encode())
        if interface == "json":
            api.post("/memory/documents", {"name": "guide.md", "content": RECIPE} | options)
        elif interface == "multipart":
            api.post("/memory/documents", {"file": file} | options, format="multipart")
        elif interface == "admin":
            confirm_document(root, preview_document(root, account, "guide.md", RECIPE), **options)
        else:
            run_command("ingest", write_files({"guide.md": RECIPE}), *(f"--{o}" for o in options))
        run_ready_jobs()

    post_document(api, {"name": "guide.md", "content": GUIDE})
    if interface == "command":
        with pytest.raises(CommandError, match=r"guide\.md"):
            upload()
    else:
        upload()
        assert "DOCUMENT_DIFFERS" in api.get("/api/jobs").text
    assert get_citation(api, "refund eggs")["quote"] == REFUNDS

    upload(replace=True)
    assert [each["quote"] for each in ask(api, "refund eggs")["citations"]] == [RECIPE]


@pytest.mark.parametrize(
    ("content", "expected_state"),
    [("Invoices are sent.", "failed"), (GUIDE.upper() + RECIPE * 3, "done")],
)
def test_excerpt_needs_replace_and_extended_version_does_not(api, content, expected_state):
    post_document(api, {"name": "guide.md", "content": GUIDE})
    assert post_document(api, {"name": "guide.md", "content": content})["state"] == expected_state


@pytest.mark.parametrize("name", ["Price list", "Prices v1.2", "prices.md"])
def test_upload_is_parsed_by_the_extension_of_its_file(api, name):
    file = SimpleUploadedFile("prices.csv", b"item,stock,euros\nkettle,3,79\ntoaster,3,19\n")
    post_document(api, {"file": file, "name": name}, format="multipart")
    citation = get_citation(api, "kettle")
    assert "euros: 79" in citation["quote"] and "toaster" not in citation["quote"]
    assert citation["source"]["document"] == name


def test_edited_passage_is_not_cited_as_a_line_of_its_file(api):
    post_document(api, {"name": "guide.md", "content": GUIDE})
    node_id = get_citation(api, "invoices")["node_id"]
    api.post(f"/memory/nodes/{node_id}", {"data": {"text": "Invoices are never sent."}})
    post_document(api, {"name": "guide.md", "content": "\n" + GUIDE})

    source = get_citation(api, "invoices")["source"]
    assert source["edited"] is True and "line" not in source
    assert "edited" not in get_citation(api, "refund")["source"]
    assert "guide.md (edited since it was ingested)" in run_command("ask", "invoices")


@pytest.mark.parametrize(
    ("name", "layout"),
    [("a.txt", "\n\n{}"), ("a.md", "# Title\n\n{}"), ("a.md", "\n```text\n{}\n```")],
)
def test_quotation_cites_its_own_line(api, name, layout):
    lines = [
        f"Station{n} reported calm water and a light wind from the west all day." for n in range(30)
    ]
    lines[1] = f"The harbour office signs its weather reports with the token {TOKEN}."
    post_document(api, {"name": name, "content": layout.format("\n".join(lines))})
    for index in (0, 4, 17, 29):
        citation = get_citation(api, f"station{index}")
        assert (citation["quote"], citation["source"]["line"]) == (lines[index], index + 3)


@pytest.mark.parametrize("is_repository", [True, False])
@pytest.mark.parametrize("pattern", ["[!.]*", "[!.]*/*.*"])
def test_ingest_skips_ignored_paths_from_shell_glob(api, write_files, pattern, is_repository):
    excluded_names = {"docs/local.md", ".git/info/exclude"} if not is_repository else set()
    project = write_files({name: PROJECT[name] for name in PROJECT.keys() - excluded_names})
    paths = [path for path in sorted(project.glob(pattern)) if path.name != ".gitignore"]
    output = run_command("ingest", *paths)
    assert list_documents(api) == ["guide.md", "shared.private.md"]
    assert "excluded by .gitignore" in output and "draft.md" in output


def test_ingest_reads_glob_inside_ignored_directory(api, write_files):
    project = write_files(PROJECT | {"secrets/staging.txt": GUIDE})
    run_command("ingest", *project.glob("secrets/*"))
    assert list_documents(api) == ["prod.txt", "staging.txt"]


@pytest.mark.parametrize(
    "template",
    [
        "password = {}",
        "export DB_PASSWORD={} && run",
        "User: bob | Password: {} | Host: db",
        "Password: {} until Friday",
        '{{"passphrase": "{}"}}',
        "postgres://bob:{}@db.example.org:5432/shop",
        "redis://:{}@cache",
    ],
)
def test_password_is_masked(template):
    expected = template.format(MASK)
    assert mask_secrets(template.format("hunter2x"), ids=["node-hunter2x"]) == expected
    assert mask_secrets(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Password: must be changed every year.",
        "if password == expected:",
        "See http://localhost:3000/users/@ann or write to ann@example.org.",
    ],
)
def test_text_without_password_is_unchanged(text):
    assert mask_secrets(text) == text


def test_password_field_is_masked():
    assert mask_content({"user": "bob", "password": "swordfish"}) == {
        "user": "bob",
        "password": MASK,
    }


def test_answer_omits_labelled_password(api, write_files):
    run_command("ingest", write_files({"db.txt": "Staging database password = hunter2x"}))
    assert get_citation(api, "staging database")["quote"] == f"Staging database password = {MASK}"
