"""Interrogation's MCP tools. Arguments and results are camelCase, as on the REST routes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import batched

from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult

from core import llm
from core.accounts import Caller
from core.llm import host
from core.mcp import READ_ONLY_HINTS, WRITE_HINTS, Toolset, truncate_result
from core.mcp.toolsets import OVERWRITE_HINTS
from core.operations import config_file
from core.schemas import JsonObject
from interrogation_app import agent_prompt, codebase, statements
from interrogation_app.epics import stack
from interrogation_app.models import Session
from interrogation_app.schemas import requests, responses
from interrogation_app.schemas.responses import ExportedFile, ExportResult, StepResult
from interrogation_app.services import (
    answers,
    contradictions,
    contributions,
    documents,
    epics,
    memory,
    sessions,
    specifications,
)
from interrogation_app.services.interviews import load_interview
from interrogation_app.services.results import Result
from interrogation_app.services.turns import ModelChoice

MAX_ITEMS = 25
MAX_TEXT = 800
STATEMENTS_PER_PAGE = 50
PAGE_LENGTH = 20_000

toolset = Toolset(
    "interrogation",
    "Socratic interrogation that turns a rough epic into a specification",
    prompts={"interrogate": agent_prompt.interrogate},
)


def _truncate(caller: Caller, result: JsonObject) -> JsonObject:
    return truncate_result(
        result,
        max_items=MAX_ITEMS,
        max_characters=MAX_TEXT,
        describe_truncation=lambda name, length: {f"{name}LeftOff": length - MAX_ITEMS},
    )


@toolset.register_tool(WRITE_HINTS, _truncate)
def create_epic(
    caller: Caller, request: requests.CreateEpicArguments
) -> responses.CreateEpicResult:
    """First step in turning a rough feature idea (an epic) into a specification.

    `content` is text or Markdown, to 100,000 characters. `codebasePath` is the absolute path
    of the code that it will be built in, under SOUNDINGS_CODEBASE_ROOTS; questions then take
    its stack into account. Next, call `interrogate` with the `epicId` that this returns.
    """
    path = request.codebase_path
    context = codebase.analyze_directory(codebase.resolve_allowed_directory(path)) if path else None
    epic = epics.create_epic(caller=caller, content=request.content, title=request.title)
    result = responses.CreateEpicResult.model_validate(epic)
    if context:
        epics.attach_codebase(caller=caller, epic_id=epic.pk, context=context)
        result.codebase, result.skipped = stack.summarize_codebase(context), context["skipped"]
    return result


@toolset.register_tool(WRITE_HINTS, _truncate)
def interrogate(
    caller: Caller, request: requests.InterrogateArguments, context: Context
) -> StepResult | InputRequiredResult:
    """Start questioning an epic (`epicId`), or resume a session (`sessionId`).

    Returns `nextQuestions`. Put them to the person and pass their replies to
    `answer_questions`, round after round, until `readyForSpec` is true; then call
    `generate_spec`. `forceReady` ends early, but only once `clarityScore` has reached
    `escapeThreshold`. `forceNewRound` adds a round now. `challengeMode` adds devil's-advocate
    questions. `useMemory` checks the session against remembered decisions and ingested
    documents. If the call fails because sampling was refused, make it again.
    """
    config_fields = {"max_rounds", "escape_threshold"}
    fields = request.model_dump(exclude=config_fields)
    fields["config"] = request.model_dump(include=config_fields, exclude_none=True)

    def run(*, caller: Caller, model: ModelChoice) -> Result:
        if isinstance(model, llm.LanguageModel):
            # Sample before any write, or a repeated call would start a second session.
            prompts = sessions.build_session_prompts(caller=caller, model=model, **fields)
            model.ask_all(prompts)
        return sessions.advance_session(caller=caller, model=model, **fields)

    return _run_step(caller, context, run)


@toolset.register_tool(OVERWRITE_HINTS, _truncate)
def answer_questions(
    caller: Caller, request: requests.AnswersArguments, context: Context
) -> StepResult | InputRequiredResult:
    """Save answers to some or all of the open questions, and have them checked.

    Give what the person said or what you verified, and skip what nobody knows: answers become
    requirements, so never guess. Vague answers earn no clarity and come back as follow-ups.
    Answering a question again replaces its answer, and `displaced` says whose; `keepBoth` raises
    the two as a conflict instead. The reply has the answers' faults, open contradictions, and the
    next questions. Repeating a call is safe, so if it fails because sampling was refused, make it
    again.
    """
    fields = request.model_dump()
    fields["answers"] = [answers.AnswerInput(**answer) for answer in fields["answers"]]
    return _run_step(caller, context, partial(answers.submit_answers, **fields))


@toolset.register_tool(OVERWRITE_HINTS, _truncate)
def add_statement(
    caller: Caller, request: requests.StatementArguments, context: Context
) -> StepResult | InputRequiredResult:
    """Record something that the person requires and no question asked, or correct a statement.

    To correct one, name it in `replaces` (a requirement's id such as REQ-003, an answer's id, or
    its words) and give the new `text`, the right `kind`, or both. It is checked like an answer.
    """
    return _run_step(caller, context, partial(contributions.add_statement, **request.model_dump()))


@toolset.register_tool(READ_ONLY_HINTS)
def list_statements(
    caller: Caller, request: requests.StatementListArguments
) -> responses.StatementListResult:
    """List a session's statements: each sentence of the epic and the answers, and each option.

    A specification may cite only those whose `status` is `current`, and must cover those of them
    with `isAccepted`. While `page` is less than `pages`, get the next page.
    """
    interview = load_interview(sessions.get_session(caller.account, request.session_id))
    pages = list(batched(statements.list_statements(interview), STATEMENTS_PER_PAGE, strict=False))
    items = pages[request.page - 1] if request.page <= len(pages) else ()
    page = {"statements": list(items), "page": request.page, "pages": len(pages)}
    return responses.StatementListResult.model_validate(page)


@toolset.register_tool(WRITE_HINTS, _truncate)
def add_question(caller: Caller, request: requests.QuestionArguments) -> StepResult:
    """Add a question of your own to a session's round, such as one that the code raises.

    The session waits for its answer, which is checked and enters the specification like any other.
    """
    return _summarize_step(contributions.add_question(caller=caller, **request.model_dump()))


@toolset.register_tool(OVERWRITE_HINTS, _truncate)
def resolve_contradiction(
    caller: Caller, request: requests.ResolutionArguments, context: Context
) -> StepResult | InputRequiredResult:
    """Record the person's ruling on two statements that conflict. It is not raised again.

    First and second are in the order of the contradiction's description. The sentence that
    is not kept leaves the specification, and the rest of its answer stays.
    """
    step = partial(contradictions.resolve_contradiction, **request.model_dump())
    return _run_step(caller, context, step)


@toolset.register_tool(WRITE_HINTS)
def generate_spec(
    caller: Caller, request: requests.GenerateArguments, context: Context
) -> ExportResult | InputRequiredResult:
    """Write a new version of the specification, once a session's `readyForSpec` is true.

    Pass your own wording as `draft`, each item citing statements from `list_statements`. An item
    that they do not support is replaced by their own words, an omitted statement is added, and
    `draftIssues` reports both. The reply is that of `export_spec`, which gives further pages and
    other formats.
    """
    use_host = not llm.is_configured() and config_file.load_config().mcp_fallback
    use_host = use_host and host.can_sample(context)
    model = llm.LanguageModel(caller, host.HostProvider(context)) if use_host else None
    try:
        record = specifications.create_specification(
            caller=caller, session_id=request.session_id, draft=request.draft, model=model
        )
    except host.SamplingRequiredError as pending:
        return pending.result
    arguments = {"specId": str(record.pk), "format": request.format}
    return export_spec(caller, requests.ExportArguments.model_validate(arguments))


@toolset.register_tool(OVERWRITE_HINTS, _truncate)
def remember_spec(
    caller: Caller, request: requests.SpecificationArguments
) -> responses.RememberResponse:
    """Store a specification's decisions in the memory, in place of an earlier version's.

    Later sessions that set `useMemory` are checked against them. Do it once the person agrees.
    """
    result = memory.store_decisions(caller=caller, specification_id=request.spec_id)
    return responses.RememberResponse.model_validate(result)


@toolset.register_tool(READ_ONLY_HINTS)
def export_spec(caller: Caller, request: requests.ExportArguments) -> ExportResult:
    """Get a specification as `files`, each with the `path` to save it at and its `text`.

    `speckit`, `openspec` and `kiro` are those tools' layouts, from the project's root. While
    `page` is less than `pages`, get the next and append its text to the file of the same path.
    """
    record = specifications.get_specification(caller.account, request.spec_id)
    spec = specifications.load_document(record)
    files = specifications.render_specification(record, request.format, request.since)
    pages = _paginate_files(files)
    return ExportResult(
        spec_id=str(record.pk),
        version=record.version,
        out_of_date=record.is_out_of_date,
        engine=spec.engine,
        fallback_reason=spec.fallback_reason,
        draft_issues=spec.draft_issues if request.page == 1 else [],
        page=request.page,
        pages=len(pages),
        files=pages[request.page - 1] if request.page <= len(pages) else [],
    )


@toolset.register_tool(READ_ONLY_HINTS)
def list_sessions(caller: Caller) -> responses.SessionListResult:
    """List the 25 interrogation sessions last worked on, to resume one with `interrogate`."""
    queryset = Session.objects.filter(account=caller.account).order_by("-updated_at")
    rows = queryset.values("id", "epic__title", "status", "clarity_score")[:MAX_ITEMS]
    return responses.SessionListResult.model_validate({"sessions": list(rows)})


@toolset.register_tool(READ_ONLY_HINTS, _truncate)
def lint_spec(caller: Caller, request: requests.LintArguments) -> responses.LintResult:
    """Find vague statements, contradictions and open points, by line, in the text of any
    requirements document. It stores nothing."""
    document = documents.parse_document("content", request.content.encode())
    return responses.LintResult.model_validate(documents.lint_documents({"content": document}))


def _run_step(
    caller: Caller, context: Context, step: Callable[..., Result]
) -> StepResult | InputRequiredResult:
    """Run `step` with the configured model, or else the client's, with which it may run twice."""
    if llm.is_configured() or not config_file.load_config().mcp_fallback:
        result = step(caller=caller, model=None)
    elif not host.can_sample(context):
        result = replace(step(caller=caller, model="off"), fallback_reason="sampling_unsupported")
    else:
        try:
            result = step(
                caller=caller, model=llm.LanguageModel(caller, host.HostProvider(context))
            )
        except host.SamplingRequiredError as pending:
            return pending.result
    return _summarize_step(result)


def _summarize_step(result: Result) -> StepResult:
    """Omit the transcript, the answers without issues, and the resolved contradictions."""
    session = result.session
    question_ids = {str(answer.pk): answer.question_id for answer in session.answers.all()}
    overrides = {
        "session_id": session.pk,
        "validation_results": [
            validation | {"question_id": question_ids[validation["answer_id"]]}
            for validation in result.validation_results
            if validation["issues"]
        ],
        "contradictions": [each for each in result.contradictions if not each.resolution],
    }
    state = dict(responses.SessionState.model_validate(session))
    return StepResult.model_validate(state | vars(result) | overrides)


def _paginate_files(files: dict[str, str]) -> list[list[ExportedFile]]:
    pages: list[list[ExportedFile]] = [[]]
    remaining_length = PAGE_LENGTH
    for path, text in files.items():
        for start in range(0, len(text), PAGE_LENGTH):
            chunk = text[start : start + PAGE_LENGTH]
            if len(chunk) > remaining_length:
                pages.append([])
                remaining_length = PAGE_LENGTH
            pages[-1].append(ExportedFile(path=path, text=chunk))
            remaining_length -= len(chunk)
    return pages
