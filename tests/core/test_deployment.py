import json
import stat
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.db import connection, transaction

from core.errors import Unavailable
from core.operations import deployment


def read_key_files(instance):
    return {file.name: file.read_text() for file in (instance.home / "keys").iterdir()}


def test_init_is_idempotent_and_key_files_are_private(bare_instance):
    instance = bare_instance
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: instance.run("init"), range(2)))
    keys = read_key_files(instance)
    instance.run("init")

    assert read_key_files(instance) == keys
    assert "secret_key" in keys
    for name in keys:
        assert stat.S_IMODE((instance.home / "keys" / name).stat().st_mode) == 0o600


@pytest.mark.template("migrated")
def test_init_does_not_regenerate_missing_key(instance):
    instance.run("init")
    (instance.home / "keys" / "secret_key").unlink()
    result = instance.run("init", check=False)
    assert result.returncode == 1
    assert "SOUNDINGS_SECRET_KEY" in result.stderr
    assert "secret_key" not in read_key_files(instance)


def drop_database(instance):
    if url := instance.env["DATABASE_URL"]:
        with psycopg.connect(url, autocommit=True) as database:
            database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    else:
        (instance.home / "soundings.sqlite3").unlink()


@pytest.mark.template("migrated")
def test_missing_database_requires_restore_or_fresh(instance, tmp_path):
    instance.create_key("family")
    instance.run("backup", backup := tmp_path / "backup.zip")
    original_bytes = backup.read_bytes()
    drop_database(instance)

    for command in (["init"], ["serve", "--port=0"], ["create_key", "a"], ["backup", backup]):
        result = instance.run(*command, check=False)
        assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
        assert "soundings restore" in result.stderr
    assert backup.read_bytes() == original_bytes
    assert not (instance.home / "soundings.sqlite3").exists()

    instance.run("restore", backup)
    assert "kept" in instance.run("init", "--fresh").stdout
    instance.run("export_account", tmp_path / "family.zip", "--account=family")

    drop_database(instance)
    instance.run("init", "--fresh")
    result = instance.run("export_account", tmp_path / "none.zip", "--account=family", check=False)
    assert "no account named" in result.stderr


def test_missing_database_check_applies_only_to_known_databases(deployed, settings, monkeypatch):
    monkeypatch.setattr(deployment, "is_initialized", lambda: False)
    with pytest.raises(Unavailable, match="init --fresh"):
        deployment.check_database_not_lost()
    monkeypatch.setitem(connection.settings_dict, "NAME", "another")
    deployment.check_database_not_lost()


@pytest.mark.template("migrated")
def test_first_release_directory_detects_missing_sqlite_file(instance):
    instance.env["DATABASE_URL"] = ""
    instance.run("init")
    (instance.home / "databases").unlink()
    drop_database(instance)
    assert "soundings restore" in instance.run("init", check=False).stderr


@pytest.mark.parametrize(
    ("name", "value", "expected_text"),
    [
        ("SOUNDINGS_OI_RATE", "ten", "SOUNDINGS_OI_RATE"),
        ("SOUNDINGS_SECRET_KEY_FILE", "/no/such/file", "/no/such/file"),
        ("DATABASE_URL", "mysql://127.0.0.1/x", "postgres://"),
    ],
)
def test_invalid_setting_prints_one_line_error(instance, name, value, expected_text):
    instance.env[name] = value
    result = instance.run("init", check=False)
    assert result.returncode == 1
    assert expected_text in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_deploy_checks_pass_behind_tls_proxy(instance):
    instance.env["SOUNDINGS_PUBLIC_URL"] = "https://soundings.example"
    assert "no issues" in instance.run("check", "--deploy", "--fail-level=WARNING").stdout

    client = instance.serve(workers=1).create_client()
    proxy_headers = {"Host": "soundings.example", "X-Forwarded-Proto": "https"}
    login = client.get("/admin/login/", headers=proxy_headers)
    assert "Secure" in login.headers["Set-Cookie"]
    assert client.get("/admin/login/").headers["Location"].startswith("https://")
    assert client.get("/health").status_code == 200


def test_demo_needs_no_key_and_rejects_foreign_origins(bare_instance):
    instance = bare_instance
    instance.env["DATABASE_URL"] = "postgres://127.0.0.1:1/ignored"
    client = instance.start("demo").create_client()

    assert client.get("/metrics").status_code == 200
    assert client.get("/metrics", headers={"Origin": instance.url}).status_code == 200
    assert client.get("/metrics", headers={"Origin": "https://other.example"}).status_code == 403
    assert client.get("/metrics", headers={"Host": "other.example"}).status_code == 400
    assert [file.name for file in instance.home.iterdir()] == ["demo"]
    assert "password: " in instance.log.read_text()


def test_demo_forks_with_no_live_threads(bare_instance, local_models):
    bare_instance.env |= {"SOUNDINGS_LOCAL_MODELS": "auto", "PYTHONWARNINGS": "always"}
    assert bare_instance.start("demo").create_client().get("/health").status_code == 200
    assert "multi-threaded" not in bare_instance.log.read_text()


def test_admin_forbids_inline_and_external_scripts(root):
    assert "script-src 'self';" in root.get("/admin/").headers["Content-Security-Policy"]


def test_log_lines_are_json_with_the_request_id_and_no_key_or_text(shared_server):
    key = shared_server.create_key("family")
    client = shared_server.create_client(key)
    response = client.get("/metrics?q=private-words")
    client.get("/private-words")
    client.post("/oi/interpret", json={"text": "private-words"})

    log = shared_server.log.read_text()
    lines = [json.loads(line) for line in log.splitlines()[1:]]
    (line,) = [line for line in lines if line["request_id"] == response.headers["X-Request-Id"]]
    assert (line["route"], line["status"]) == ("/metrics", 200)
    assert "private-words" not in log
    assert key.partition(".")[2] not in log


def test_metrics_aggregate_all_workers(instance):
    client = instance.serve(workers=3).create_client(instance.create_key("family"))
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda _: client.get("/api/signals"), range(30)))
    assert 'route="/api/signals",status="200"} 30.0' in client.get("/metrics").text


def test_port_in_use_prints_one_line_error(shared_server):
    result = shared_server.run("serve", f"--port={shared_server.port}", check=False)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert f"port {shared_server.port}" in result.stderr


def test_health_fails_when_data_directory_is_unwritable(api, settings):
    assert api.get("/health").status_code == 200
    settings.HOME /= "unmounted"
    response = api.get("/health")
    assert (response.status_code, response.json()["error"]) == (503, "STORAGE_UNAVAILABLE")


def test_health_fails_when_database_is_read_only(api):
    is_sqlite = connection.vendor == "sqlite"
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("PRAGMA query_only=ON" if is_sqlite else "SET TRANSACTION READ ONLY")
        response = api.get("/health")
        if is_sqlite:
            cursor.execute("PRAGMA query_only=OFF")
        transaction.set_rollback(True)
    assert (response.status_code, response.json()["error"]) == (503, "DATABASE_UNAVAILABLE")
