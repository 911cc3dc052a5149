"""The entry point: the command index, the platform check and the default account."""

import io
import re
import runpy
import sys

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command, get_commands, load_command_class

from config import cli
from core.accounts import ensure_account, list_account_names

PACKAGES = ("core", "signals_app", "oi_app", "interrogation_app")


def list_project_commands():
    return sorted(name for name, app in get_commands().items() if app.split(".")[0] in PACKAGES)


def run_command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


@pytest.fixture
def document(deployed, tmp_path):
    path = tmp_path / "refunds.md"
    path.write_text("A refund is paid within 14 days.\n")
    return path


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["-h"]])
def test_help_lists_exactly_the_project_commands(arguments, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["soundings", *arguments])
    cli.main()
    listed_names = re.findall(r"^  (\w+)  +\S", capsys.readouterr().out, re.MULTILINE)
    assert sorted(listed_names) == list_project_commands()


def test_windows_exits_with_the_supported_platforms(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["manage.py", "serve"])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        with pytest.raises(SystemExit, match=r"Linux.*macOS 15.*WSL"):
            runpy.run_module("manage", run_name="__main__")


def test_no_command_requires_the_account_flag():
    for name in list_project_commands():
        parser = load_command_class(get_commands()[name], name).create_parser("soundings", name)
        assert not any("--account" in a.option_strings and a.required for a in parser._actions)


def test_first_run_uses_local_and_ignores_an_admin_login(document):
    run_command("ingest", document)
    run_command("createsuperuser", "--noinput", "--username=admin", "--email=a@example.com")
    assert "14 days" in run_command("ask", "When is a refund paid?")
    assert list_account_names() == ["local"]


def test_admin_login_without_records_is_not_the_default(document):
    User.objects.create_superuser("admin")
    run_command("ingest", document)
    assert list_account_names() == ["local"]


@pytest.mark.parametrize("is_staff", [False, True])
def test_only_account_with_records_is_the_default(document, is_staff):
    User.objects.create_user("ann", is_staff=is_staff)
    run_command("ingest", document, "--account=ann")
    assert "14 days" in run_command("ask", "When is a refund paid?")


def test_several_accounts_are_listed_in_the_error(deployed):
    for name in ("work", "local"):
        ensure_account(name)
    with pytest.raises(CommandError, match=r"--account is required .*: local, work\."):
        run_command("erase_account", "--yes")
    assert User.objects.count() == 2


def test_empty_account_name_does_not_select_the_default(account):
    with pytest.raises(CommandError, match="no account named ''"):
        run_command("erase_account", "--yes", "--account=")


def test_read_command_creates_no_account(deployed):
    with pytest.raises(CommandError, match="No account exists yet"):
        run_command("ask", "When is a refund paid?")
    assert not User.objects.exists()
