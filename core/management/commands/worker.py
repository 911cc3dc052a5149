from django.core.management.base import CommandParser

from core.jobs import process, worker
from core.operations.commands import SoundingsCommand


class Command(SoundingsCommand):
    help = "Run jobs until stopped. `serve` has a worker already; this adds one, on any machine."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--once", action="store_true", help="Run queued jobs, then exit.")

    def handle(self, once: bool, **options: object) -> None:
        if once:
            worker.run_ready_jobs()
        else:
            self.stdout.write("Waiting for jobs. Press Ctrl+C to stop.")
            self.stdout.flush()
            process.run_worker()
