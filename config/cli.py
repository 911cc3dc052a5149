"""The `soundings` command, which is also `manage.py`."""

import atexit
import os
import shutil
import sys
import tempfile

from config.command_index import format_command_index

UNSUPPORTED_PLATFORM_MESSAGE = (
    "Soundings supports Linux, and macOS 15 or later on Apple silicon. On Windows, use WSL."
)


def _configure_multiprocess_metrics() -> None:
    # prometheus_client reads this when it is first imported.
    directory = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(
        prefix="soundings-metrics-"
    )
    master_pid = os.getpid()

    @atexit.register
    def remove_directory() -> None:
        if os.getpid() == master_pid:
            shutil.rmtree(directory, ignore_errors=True)


def main() -> None:
    if sys.platform == "win32":
        sys.exit(UNSUPPORTED_PLATFORM_MESSAGE)
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        sys.stdout.write(format_command_index())
        return

    # Imported late, so that the two cases above do not load Django.
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    if sys.argv[1:2] == ["demo"]:
        # Settings choose the database before any command runs, so they must know this early.
        os.environ["SOUNDINGS_DEMO"] = "1"
    if sys.argv[1:2] in (["demo"], ["serve"]):
        _configure_multiprocess_metrics()
    try:
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"Invalid setting: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
