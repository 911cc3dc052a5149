"""Each feature through each interface. A workload yields the operations to time.

Workers cache model outputs, so no workload that runs a model repeats an input.
"""

import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import batched, count, repeat
from pathlib import Path
from typing import Any

from benchmarks.timing.deployment import Deployment
from benchmarks.timing.inputs import INTERVIEW_QUESTIONS, MANUAL_QUESTIONS, Inputs
from benchmarks.timing.sampling import Operation
from tests.support import workflows

type Operations = Iterator[Operation]
type Workload = Callable[[Deployment, Inputs], Iterable[Operation]]

CONCURRENT_CLIENT_COUNT = 32


def _write_files(directory: Path, texts: dict[str, str]) -> list[Path]:
    directory.mkdir(exist_ok=True)
    for name, text in texts.items():
        (directory / name).write_text(text, "utf-8")
    return [directory / name for name in texts]


def _ingest_manual(deployment: Deployment, inputs: Inputs) -> None:
    paths = _write_files(deployment.directory / "manual", inputs.read_manual())
    deployment.run_command("ingest", *paths)


def _import_interviews(deployment: Deployment, inputs: Inputs) -> None:
    paths = _write_files(deployment.directory / "interviews", inputs.read_interviews())
    interviewers = [f"--interviewer=Mr. {name}" for name in ("Jenner", "Liebeler")]
    deployment.run_command("import_sources", *paths, *interviewers, "--status=published")


def _repeat_with(
    load_input: Callable[[Deployment, Inputs], None],
    questions: Iterable[str],
    operation: Callable[[Deployment, str], object],
) -> Workload:
    """Return a workload that calls `load_input` once, and then `operation` for each question."""

    def iter_operations(deployment: Deployment, inputs: Inputs) -> Operations:
        load_input(deployment, inputs)
        return (partial(operation, deployment, question) for question in questions)

    return iter_operations


_with_manual = partial(_repeat_with, _ingest_manual, MANUAL_QUESTIONS)
_with_interviews = partial(_repeat_with, _import_interviews, INTERVIEW_QUESTIONS)


def _post_concurrently(deployment: Deployment, question: str) -> None:
    post = partial(workflows.post, deployment.client, "/oi/interpret")
    with ThreadPoolExecutor(CONCURRENT_CLIENT_COUNT) as pool:
        list(pool.map(post, [{"text": question}] * CONCURRENT_CLIENT_COUNT))


def _iter_uploads(deployment: Deployment, inputs: Inputs, *, use_mcp: bool) -> Operations:
    for index, text in enumerate(inputs.iter_specifications()):
        body = {"name": f"{index}.md", "content": text}
        if use_mcp:
            yield partial(deployment.call_tool, "ingest_document", **body)
        else:
            yield partial(deployment.post, "/memory/documents", **body)


def _iter_syntheses(deployment: Deployment, inputs: Inputs, *, use_mcp: bool) -> Operations:
    interact = partial(deployment.post, "/api/interact")
    if use_mcp:
        interact = partial(deployment.call_tool, "interact")
    yield partial(interact, signal_id=workflows.add_signal(deployment.client), mode="ask_score")
    for index, passages in enumerate(batched(inputs.list_passages(), 12 * inputs.scale)):
        if len(passages) < 12 * inputs.scale:
            return
        signal_id = deployment.post("/api/signals", label=f"his childhood {index}")["id"]
        links = [{"signal_id": signal_id}]
        for name, text in passages:
            deployment.post("/api/fragments", content=text, contributor_name=name, links=links)
        yield partial(interact, signal_id=signal_id, mode="ask_score")


def _iter_leakage_lints(deployment: Deployment, inputs: Inputs, *, use_mcp: bool) -> Operations:
    for passages in batched((text for _, text in inputs.list_passages()), 4 * inputs.scale):
        body = {"text": " ".join(passages[::2]), "evidence": passages}
        if use_mcp:
            yield partial(deployment.call_tool, "lint_synthesis", **body)
        else:
            yield partial(deployment.post, "/api/interact/lint", **body)


def _start_session(deployment: Deployment, epic: str, **options: object) -> Any:
    epic_id = deployment.post("/api/epics", content=epic)["id"]
    return deployment.post("/api/interrogate", epicId=epic_id, **options)


def _start_mcp_session(deployment: Deployment, epic: str) -> Any:
    epic_id = deployment.call_tool("create_epic", content=epic)["epicId"]
    return deployment.call_tool("interrogate", epicId=epic_id)


def _run_interrogate(deployment: Deployment, epic: str) -> None:
    [path] = _write_files(deployment.directory, {"epic.md": epic})
    deployment.run_command("interrogate", path)


def _with_epics(operation: Callable[[Deployment, str], object]) -> Workload:
    return lambda deployment, inputs: (
        partial(operation, deployment, epic) for epic in inputs.iter_epics()
    )


def _iter_second_rounds(deployment: Deployment, inputs: Inputs) -> Operations:
    for epic in inputs.iter_epics():
        result = _start_session(deployment, epic)
        path = f"/api/sessions/{result['session']['id']}/answers"
        yield partial(deployment.post, path, **workflows.build_answers(result))


def _iter_specifications(deployment: Deployment, inputs: Inputs) -> Operations:
    for epic in inputs.iter_epics():
        result = _start_session(deployment, epic, config={"maxRounds": 2})
        session_id = result["session"]["id"]
        while not result["readyForSpec"]:
            answers = workflows.build_answers(result)
            result = deployment.post(f"/api/sessions/{session_id}/answers", **answers)
        yield partial(deployment.post, f"/api/sessions/{session_id}/spec")


def _iter_session_pages(deployment: Deployment, inputs: Inputs) -> Operations:
    for epic in inputs.iter_epics():
        session_id = _start_session(deployment, epic)["session"]["id"]
        yield partial(deployment.get_admin_page, f"interrogation_app/session/{session_id}/change/")


def _iter_validations(deployment: Deployment, inputs: Inputs) -> Operations:
    for text in inputs.iter_specifications():
        lines = [line for line in text.splitlines() if "MUST" in line][: 10 * inputs.scale]
        yield partial(deployment.post, "/api/validate", statements=[{"answer": a} for a in lines])


def _iter_codebase_uploads(deployment: Deployment, inputs: Inputs) -> Operations:
    source = "".join(f"def get_total_{n}(items):\n    return sum(items)\n" for n in range(25))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for index in range(500 * inputs.scale):
            archive.writestr(f"package_{index // 50}/module_{index}.py", source)
    files = {"file": ("code.zip", buffer.getvalue())}
    path = f"/api/epics/{deployment.post('/api/epics', content=workflows.EPIC)['id']}/codebase"
    return repeat(lambda: deployment.client.post(path, files=files).raise_for_status())


def _run_lint_spec(deployment: Deployment, path: Path) -> object:
    # The exit status is nonzero if there are findings. A failure prints no JSON.
    return json.loads(deployment.instance.run("lint_spec", path, "--json", check=False).stdout)


def _iter_lint_commands(deployment: Deployment, inputs: Inputs, *, is_rerun: bool) -> Operations:
    for text in inputs.iter_specifications():
        [path] = _write_files(deployment.directory, {"spec.md": text})
        if is_rerun:
            _run_lint_spec(deployment, path)
        yield partial(_run_lint_spec, deployment, path)


# By "feature/interface". `d` is the deployment, and `q` a question.
WORKLOADS: dict[str, Workload] = {
    "startup/command": lambda d, _: (partial(d.instance.create_key, f"a{n}") for n in count()),
    "backup/command": _with_manual(lambda d, q: d.instance.run("backup", "backup.zip")),
    "answer/rest": _with_manual(lambda d, q: d.post("/oi/interpret", text=q, answer=True)),
    "answer/mcp": _with_manual(lambda d, q: d.call_tool("interpret", text=q, answer=True)),
    "answer/command": _with_manual(lambda d, q: d.run_command("ask", q)),
    "search_nodes/rest": _with_manual(lambda d, q: d.get("/memory/search", q=q)),
    "search_nodes/mcp": _with_manual(lambda d, q: d.call_tool("search_nodes", query=q)),
    "search_nodes/admin": _with_manual(lambda d, q: d.get_admin_page("oi_app/node/", q=q)),
    "concurrent_interpret/rest": _with_manual(_post_concurrently),
    "ingest/command": lambda d, inputs: [partial(_ingest_manual, d, inputs)],
    "ingest/rest": partial(_iter_uploads, use_mcp=False),
    "ingest/mcp": partial(_iter_uploads, use_mcp=True),
    "export_memory/command": _with_manual(lambda d, _: d.run_command("export_memory", "m.jsonl")),
    "verify_receipts/command": _with_manual(lambda d, _: d.instance.run("verify_receipts")),
    "synthesis/rest": partial(_iter_syntheses, use_mcp=False),
    "synthesis/mcp": partial(_iter_syntheses, use_mcp=True),
    "ask_archive/rest": _with_interviews(lambda d, q: d.post("/api/ask", question=q)),
    "ask_archive/mcp": _with_interviews(lambda d, q: d.call_tool("ask_archive", question=q)),
    "search_fragments/rest": _with_interviews(lambda d, q: d.get("/api/fragments", q=q)),
    "search_fragments/mcp": _with_interviews(lambda d, q: d.call_tool("search_fragments", query=q)),
    "search_fragments/admin": _with_interviews(
        lambda d, q: d.get_admin_page("signals_app/fragment/", q=q)
    ),
    "import_sources/command": lambda d, inputs: [partial(_import_interviews, d, inputs)],
    "export_fragments/command": _with_interviews(
        lambda d, _: d.run_command("export_fragments", "fragments.csv")
    ),
    "lint_synthesis/rest": partial(_iter_leakage_lints, use_mcp=False),
    "lint_synthesis/mcp": partial(_iter_leakage_lints, use_mcp=True),
    "first_round/rest": _with_epics(_start_session),
    "first_round/mcp": _with_epics(_start_mcp_session),
    "first_round/command": _with_epics(_run_interrogate),
    "second_round/rest": _iter_second_rounds,
    "session/admin": _iter_session_pages,
    "specification/rest": _iter_specifications,
    "validate/rest": _iter_validations,
    "codebase/rest": _iter_codebase_uploads,
    "lint_spec/command": partial(_iter_lint_commands, is_rerun=False),
    "lint_spec_rerun/command": partial(_iter_lint_commands, is_rerun=True),
    "lint_spec/mcp": lambda d, inputs: (
        partial(d.call_tool, "lint_spec", content=text) for text in inputs.iter_specifications()
    ),
}
