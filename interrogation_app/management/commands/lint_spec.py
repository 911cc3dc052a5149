import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from core.operations.commands import SoundingsCommand, show_spinner

if TYPE_CHECKING:
    from core.llm.providers import Provider

EXIT_FINDINGS, EXIT_INCOMPLETE = 1, 2


class Command(SoundingsCommand):
    help = (
        "Report vague and conflicting statements in requirements documents, by line. "
        "Exits 1 if there are any, and 2 if the check is incomplete."
    )
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, help="Documents, exported zips or directories.")
        add("--format", choices=["text", "json", "sarif"], default="text", help="Default: text.")
        add("--json", dest="format", action="store_const", const="json", help="--format json.")
        add("--baseline", type=Path, metavar="FILE", help="Omit the findings recorded in FILE.")
        add("--write-baseline", type=Path, metavar="FILE", help="Record all findings in FILE.")
        add("--engine", choices=["claude", "custom"], help="Have it confirm each contradiction.")

    def execute(self, *args: object, **options: object) -> str | None:
        try:
            return super().execute(*args, **options)
        except CommandError as error:
            error.returncode = EXIT_INCOMPLETE
            raise

    def handle(self, *args: object, **options: Any) -> None:
        from interrogation_app.linting import formats
        from interrogation_app.services.documents import lint_documents_with_cache, read_paths
        from interrogation_app.terminal.screen import strip_control_characters
        from interrogation_app.validation.local_models import WITHOUT_MODELS

        provider = _get_provider(options["engine"]) if options["engine"] else None
        baseline = formats.read_baseline(options["baseline"]) if options["baseline"] else set()
        with show_spinner("Linting"):
            documents, notices, errors = read_paths(options["paths"])
            report = lint_documents_with_cache(documents)
            findings = formats.index_by_fingerprint(report.findings)
            if not options["write_baseline"]:
                findings = {key: each for key, each in findings.items() if key not in baseline}
            if provider:
                from interrogation_app.linting.confirmation import confirm_contradictions

                findings, call_errors = confirm_contradictions(provider, findings)
                errors += call_errors
        notices += [*report.notices, *errors]
        lacks_model = any(WITHOUT_MODELS in notice for notice in notices)
        is_complete = not errors and not (lacks_model and settings.LOCAL_MODELS != "off")
        if path := options["write_baseline"]:
            if is_complete:
                formats.write_baseline(path, findings)
                notices.append(f"Findings recorded in {path}: {len(findings)}.")
                findings = {}
            else:
                notices.append(f"{path} was not written, because the check is incomplete.")
        if options["format"] == "text":
            for finding in findings.values():
                self.stdout.write(strip_control_characters(str(finding)))
            self.stdout.write(f"Statements: {report.statements}. Findings: {len(findings)}.")
        elif options["format"] == "json":
            rows = [asdict(each) | {"fingerprint": key} for key, each in findings.items()]
            output = vars(report) | {"findings": rows, "notices": notices}
            self.stdout.write(json.dumps(output, indent=2))
        else:
            sarif = formats.build_sarif(findings, notices, is_complete)
            self.stdout.write(json.dumps(sarif, indent=2))
        for notice in notices:
            self.stderr.write(strip_control_characters(notice))
        if findings or not is_complete:
            sys.exit(EXIT_FINDINGS if is_complete else EXIT_INCOMPLETE)


def _get_provider(engine: str) -> Provider:
    from core.llm.providers import get_configured_provider

    if provider := get_configured_provider(engine):
        return provider
    setting = "ANTHROPIC_API_KEY" if engine == "claude" else "SOUNDINGS_LLM_URL"
    raise CommandError(f"--engine {engine} requires {setting}.")
