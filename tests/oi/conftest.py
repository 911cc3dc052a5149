import io

import pytest
from django.core.management import call_command

from oi_app.services.examples import seed_examples


@pytest.fixture(autouse=True)
def roomy_rate(settings):
    settings.OI_RATE = "1000/m"


@pytest.fixture
def examples(caller):
    seed_examples(caller)


@pytest.fixture
def command(deployed):
    """Runs a command in this process, and gives what it printed."""

    def command(*arguments):
        printed = io.StringIO()
        call_command(*map(str, arguments), stdout=printed)
        return printed.getvalue()

    return command
