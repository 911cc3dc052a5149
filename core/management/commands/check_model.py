from math import ceil

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from core.hooks import iter_app_hooks
from core.llm import providers
from core.llm.probes import ProbeResult, probe_provider
from core.operations.commands import SoundingsCommand, show_spinner

# Wait longer than LLM_TIMEOUT, to measure the timeout that a slow model needs.
TIMEOUT_MULTIPLIER = 4


class Command(SoundingsCommand):
    help = "Make one real call to the language model for each of its jobs, on built-in examples."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--engine", choices=["custom", "claude"], help="If both are set up.")

    def handle(self, engine: str | None, **options: object) -> None:
        provider = providers.get_configured_provider(engine)
        if provider is None:
            raise CommandError(
                "No language model is set up. Set SOUNDINGS_LLM_URL and SOUNDINGS_LLM_MODEL for "
                "your own, or ANTHROPIC_API_KEY for Claude. Everything works without one."
            )
        if provider.engine == "custom":
            self.stdout.write(f"{settings.LLM_URL}, with a context of {provider.context:,} tokens")
        prompts = {
            job: p for app in iter_app_hooks() for job, p in app.get_sample_prompts().items()
        }
        failure_count = 0
        for job, prompt in prompts.items():
            with show_spinner(job):
                result = probe_provider(provider, prompt, settings.LLM_TIMEOUT * TIMEOUT_MULTIPLIER)
            problems = _list_problems(result)
            failure_count += bool(problems)
            verdict = "works, but too slowly" if problems else "works"
            verdict = verdict if result.outcome == "passed" else "does not work"
            self.stdout.write(
                f"{job} ({provider.get_model_name(prompt)}): {verdict}. {_format_usage(result)}"
            )
            for problem in problems:
                self.stdout.write(f"  {problem}")
        if failure_count:
            raise CommandError(
                f"{failure_count} of {len(prompts)} jobs failed. They fall back to local engines."
            )
        self.stdout.write(f"All {len(prompts)} jobs work.")


def _format_usage(result: ProbeResult) -> str:
    tokens = ", {:,} tokens in and {:,} out".format(*result.tokens) if any(result.tokens) else ""
    return f"{result.seconds:.1f} s{tokens}."


def _list_problems(result: ProbeResult) -> list[str]:
    problems = [] if result.outcome == "passed" else [f"{result.outcome}: {result.advice}"]
    if result.server_said:
        printable = "".join(filter(str.isprintable, result.server_said))
        problems.append(f"From the server: {printable}")
    if result.seconds > settings.LLM_TIMEOUT:
        problems.append(
            f"The timeout is {settings.LLM_TIMEOUT:g} s. Set SOUNDINGS_LLM_TIMEOUT to "
            f"{ceil(result.seconds * 2)} or more."
        )
    return problems
