import io
import json
import re
import shlex
import zipfile

import pytest
from django.core.management import CommandError, call_command

from core.accounts import ensure_account
from core.operations import config_file
from interrogation_app.models import Answer, Contradiction, Epic, Session

EPIC = "# [red]Uploads[/oops]\x1b[2J\n\nLet customers upload files. Files must be at most 10 MB."
SKIP_EVERYTHING = [""] * 200


@pytest.fixture
def run(deployed, tmp_path, monkeypatch):
    """Runs the command on what is typed: lines, or an exception such as Ctrl+C raises."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "400")
    (tmp_path / "epic.md").write_text(EPIC)

    def run(typed, *arguments, live=False):
        waiting = list(typed)

        def type_in(prompt):
            line = waiting.pop(0) if waiting else EOFError()
            if isinstance(line, BaseException):
                raise line
            return line

        monkeypatch.setattr("builtins.input", type_in)
        monkeypatch.setattr("sys.stdin.isatty", lambda: live)
        run.out = io.StringIO()
        call_command("interrogate", *(arguments or ["epic.md"]), stdout=run.out)
        return run.out.getvalue()

    return run


def test_end_of_input_keeps_the_answers_and_the_printed_command_resumes(run, tmp_path):
    out = run(["Invoices as PDF files.", "skip"], "epic.md", "--out=my spec.json", "--account=ann")
    assert [(a.text, a.skipped) for a in Answer.objects.all()] == [
        ("Invoices as PDF files.", False),
        ("", True),
    ]
    assert "Clarity" in out
    run(SKIP_EVERYTHING, *shlex.split(out.splitlines()[-1])[2:])
    spec = json.loads((tmp_path / "my spec.json").read_text())
    assert spec["sessionId"] == str(Session.objects.get().pk)
    assert spec["knownAmbiguities"]


def test_ctrl_c_is_safe(run):
    with pytest.raises(KeyboardInterrupt):
        run(["Invoices as PDF files.", KeyboardInterrupt()])
    assert f"--resume {Answer.objects.get().session_id}" in run.out.getvalue()


def test_a_letter_picks_a_suggested_answer(run):
    run(["b"] * 7)
    picked = [a for a in Answer.objects.all() if len(a.question.suggested_answers) > 1]
    assert picked
    assert all(answer.text == answer.question.suggested_answers[1] for answer in picked)


def test_faults_are_told_and_an_answer_can_be_changed(run):
    out = run(["x" * 10_001, "stuff", "/done", "/back", "Invoices as PDF files.", "/quit", "more"])
    for told in ("Not saved", "Vague", "Not ready yet: clarity is"):
        assert told in out
    assert [a.text for a in Answer.objects.filter(superseded=False)] == ["Invoices as PDF files."]


def test_users_text_is_neither_markup_nor_escapes(run):
    out = run(["[/bold] :smile:"])
    assert "[red]Uploads[/oops]" in out
    assert "[/bold] :smile:" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(("live", "resolution"), [(True, "keep_second"), (False, "")])
def test_a_contradiction_is_shown_and_only_a_person_is_asked_to_rule(run, live, resolution):
    config_file.save_api_key("")
    out = run(["Files must be at least 50 MB.", "b"], live=live)
    assert re.search(r"Contradiction.*10 MB.*50 MB", out, re.S)
    assert Contradiction.objects.get().resolution == resolution


def test_the_key_is_asked_for_once_and_only_at_a_terminal(run, monkeypatch):
    prompts = []
    monkeypatch.setattr("getpass.getpass", lambda prompt: prompts.append(prompt) or "")
    run([])
    assert not prompts
    run([], live=True)
    run([], live=True)
    assert (len(prompts), config_file.load_config().anthropic_api_key) == (1, "")


def test_codebase_and_challenge_add_their_questions(run, tmp_path):
    (tmp_path / "epic.md").write_text("Let customers upload files, and keep them in PostgreSQL.")
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "db.py").write_text("\nimport pymongo")
    run([], "epic.md", "--codebase=code", "--challenge")
    questions = Session.objects.get().questions.all()
    assert any("MongoDB" in q.text and "db.py" in q.text + q.context for q in questions)
    assert any(q.source == "challenge" for q in questions)


def test_an_exported_zip_comes_back_as_an_epic(run):
    run(SKIP_EVERYTHING, "epic.md", "--format=kiro", "--out=spec.zip")
    assert zipfile.is_zipfile("spec.zip")
    run([], "spec.zip")
    assert "10 MB" in " ".join(Epic.objects.latest("created_at").extracted_constraints)


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.md"],
        ["--challenge"],
        ["--resume=nonsense"],
        ["epic.md", "--codebase=missing"],
        ["epic.md", "--out=missing/spec.md"],
        ["epic.md", "--out=epic.md"],
        ["epic.md", "--format=kiro"],
    ],
)
def test_bad_arguments_are_refused_before_anything_is_stored(run, arguments):
    with pytest.raises(CommandError):
        run([], *arguments)
    assert not Epic.objects.exists()


def test_statements_questions_and_corrections_can_be_typed_at_any_question(run):
    typed = ["/add constraint: It must run on ARM.", "/ask Is it zipped?", "/fix nothing => x"]
    shown = run([*typed, "/fix at most 10 MB => Files must be at most 25 MB."])
    assert "No current statement matches" in shown
    filed = [(each.question.frame["filed_as"], each.text) for each in Answer.objects.all()]
    assert filed[0] == ("constraint", "It must run on ARM.")
    assert filed[1][1] == "Files must be at most 25 MB." and not Contradiction.objects.exists()
    assert Session.objects.get().questions.get(source="added").text == "Is it zipped?"


def test_statements_are_listed_with_their_statuses(run):
    config_file.save_api_key("")
    output = run(
        ["/add Files must be at most 25 MB. Each is scanned.", "A", "/statements"], live=True
    )
    assert output.count("[overruled] Files must be at most 25 MB.") == 2
    assert "[current] Each is scanned." in output


def test_account_defaults_to_local_when_several_exist(run):
    for name in ("family", "work"):
        ensure_account(name)
    run([])
    assert Session.objects.get().account.username == "local"
