"""One run of `interrogate`: from its files, through the dialogue, to the specification."""

import contextlib
import getpass
import shlex
import sys
from pathlib import Path
from typing import Any

from core import llm
from core.accounts import Caller, ensure_account
from core.errors import InvalidRequest
from core.files import write_atomically
from core.operations import config_file
from core.operations.commands import show_spinner
from interrogation_app import codebase, exports
from interrogation_app.models import Session
from interrogation_app.services.documents import read_epic_text
from interrogation_app.services.epics import attach_codebase, create_epic
from interrogation_app.services.results import Result
from interrogation_app.services.sessions import advance_session, get_session
from interrogation_app.services.specifications import create_specification, export_specification
from interrogation_app.terminal.dialogue import Dialogue, Paused
from interrogation_app.terminal.screen import Screen

FORMAT_OF_SUFFIX = {".json": "json", ".yaml": "yaml", ".yml": "yaml"}


class CliSession:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen

    def run(self, options: dict[str, Any]) -> None:
        format = _validate_format(options)
        caller = Caller.create_local(ensure_account(options["account"]), "cli")
        is_interactive = sys.stdin.isatty()
        result = self._open(caller, options, is_interactive)
        try:
            Dialogue(self.screen, caller, result, is_interactive).run()
        except BaseException as stop:
            self.screen.print_text()
            self.screen.print_text("Your answers are saved. To go on:")
            self.screen.print_verbatim(_resume_command(result.session, options))
            if isinstance(stop, Paused):
                return
            raise
        self._write_specification(caller, result.session, format, options["out"])

    def _open(self, caller: Caller, options: dict[str, Any], is_interactive: bool) -> Result:
        """Read every input first, so that a bad one leaves nothing behind."""
        path, directory = options["epic_file"], options["codebase"]
        content = self._read_epic(path) if path else ""
        session = get_session(caller.account, options["resume"]) if options["resume"] else None
        with show_spinner("Reading the codebase"):
            context = codebase.analyze_directory(directory) if directory else None
        if is_interactive:
            self._prepare_terminal()
        epic = session.epic if session else create_epic(caller=caller, content=content)
        if path and epic.content.strip() != content.strip():
            self.screen.print_text(
                f"The session keeps its own epic, which differs from {path}.", "yellow"
            )
        if context:
            attach_codebase(caller=caller, epic_id=epic.pk, context=context)
            self._describe(context)
        with show_spinner("Thinking"):
            return advance_session(
                caller=caller,
                epic_id=epic.pk,
                session_id=session and session.pk,
                challenge_mode=options["challenge"] or None,
                use_memory=options["use_memory"] or None,
            )

    def _read_epic(self, path: Path) -> str:
        with path.open("rb") as file:
            content, notes = read_epic_text(str(path), file, use_ocr=True)
        for note in notes:
            self.screen.print_text(note, "yellow")
        return content

    def _prepare_terminal(self) -> None:
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (importing it gives `input` line editing)
        if llm.is_configured() or config_file.load_config().anthropic_api_key is not None:
            return
        self.screen.print_text(
            "With an Anthropic API key, Claude adds questions and judges answers, and your text is "
            "sent to it. Everything works without one. This is asked only once."
        )
        with contextlib.suppress(EOFError):
            config_file.save_api_key(getpass.getpass("Key (Enter to skip): ").strip())

    def _describe(self, context: codebase.Context) -> None:
        in_use = (used["name"] for used in context["technologies"] if not used["dev"])
        names = [*context["languages"], *in_use]
        self.screen.print_text(
            f"Codebase: {context['fileCount']:,} files. {', '.join(names)}", "dim"
        )
        for skipped in context["skipped"][:5]:
            self.screen.print_text(f"Skipped {skipped['file']}: {skipped['reason']}.", "dim")

    def _write_specification(
        self, caller: Caller, session: Session, format: str, out: Path | None
    ) -> None:
        record = create_specification(caller=caller, session_id=session.pk)
        export = export_specification(record, format)
        if reason := record.document.get("fallbackReason"):
            self.screen.print_text(f"The language model did not write this version ({reason}).")
        for issue in record.document["draftIssues"]:
            self.screen.print_text(f"Review {issue['path']}: {issue['message']}", "dim")
        self.screen.print_text()
        if out:
            with write_atomically(out) as temporary_path:
                temporary_path.write_bytes(export.content)
            self.screen.print_verbatim(f"The specification is in {out}.")
        else:
            self.screen.print_verbatim(export.content.decode())
        self.screen.print_verbatim(f"To export it again, use --resume {session.pk} --out FILE.")


def _validate_format(options: dict[str, Any]) -> str:
    """Refuse now what would otherwise fail only after the last answer."""
    path, out, chosen = options["epic_file"], options["out"], options["format"]
    if not path and not options["resume"]:
        raise InvalidRequest("Name the epic's file, or a session to --resume.")
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise InvalidRequest(
            f"--out must name a file in a directory that exists, and {out} does not."
        )
    if out and path and out.resolve() == path.resolve():
        raise InvalidRequest("--out would overwrite the epic. Name another file.")
    suffix = out.suffix.lower() if out else ""
    format = chosen or FORMAT_OF_SUFFIX.get(suffix, "markdown")
    if (format in exports.ZIPPED) != (suffix == ".zip"):
        zipped = ", ".join(exports.ZIPPED)
        raise InvalidRequest(f"--out FILE.zip goes with a --format that is one of: {zipped}.")
    return format


def _resume_command(session: Session, options: dict[str, Any]) -> str:
    words = ["soundings", "interrogate", options["epic_file"], "--resume", session.pk]
    for name in ("out", "format", "account"):
        if options[name]:
            words += [f"--{name}", options[name]]
    return shlex.join(str(word) for word in words if word)
