import secrets
import subprocess
import sys

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import CommandError, CommandParser

from core.accounts import DEMO_ACCOUNT
from core.operations import deployment, server
from core.operations.commands import SoundingsCommand


class Command(SoundingsCommand):
    help = "Serve the examples on loopback, from a separate data directory, with no API key."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=3000)

    def handle(self, port: int, **options: object) -> None:
        if not settings.DEMO:
            raise CommandError("Start the demo with `soundings demo`, which gives it its own data.")
        deployment.initialize()
        # Seeding starts model and job threads, and this process must have none when it forks.
        seed_arguments = ["seed_fixtures", f"--account={DEMO_ACCOUNT}", "--verbosity=0"]
        if exit_code := subprocess.call([sys.executable, sys.argv[0], *seed_arguments]):
            raise CommandError("The examples could not be loaded.", returncode=exit_code)
        listener = server.bind_socket("127.0.0.1", port)
        url = server.get_socket_url(listener)
        self.stdout.write(
            f"Soundings demo, with its data in {settings.HOME}\n"
            f"  API    {url}  (no key needed)\n"
            f"  Docs   {url}/docs\n"
            f"  Admin  {url}/admin/  username: admin  password: {_reset_admin_password()}\n"
            "Press Ctrl+C to stop."
        )
        self.stdout.flush()
        server.serve(listener, workers=1)


def _reset_admin_password() -> str:
    password = secrets.token_hex(8)
    admin, _ = User.objects.update_or_create(
        username="admin", defaults={"is_staff": True, "is_superuser": True}
    )
    admin.set_password(password)
    admin.save()
    return password
