import zipfile

from django.apps import apps

from core.operations.account_data import get_owned_models
from tests.support import workflows

SHARED_MODELS = {"core.Deployment", "core.RateCounter", "core.Submission", "oi_app.Genome"}


def test_every_model_is_account_owned_or_listed_as_shared():
    app_labels = ["core", "signals_app", "oi_app", "interrogation_app"]
    models = {model for label in app_labels for model in apps.get_app_config(label).get_models()}
    assert {model._meta.label for model in models - set(get_owned_models())} == SHARED_MODELS


def export_account(instance, account):
    instance.run("export_account", file := instance.home.parent / "out.zip", f"--account={account}")
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_export_and_erasure_cover_exactly_one_account(instance):
    instance.serve()
    clients = {
        name: instance.create_client(instance.create_key(name)) for name in ("ours", "theirs")
    }
    for name, client in clients.items():
        secret = f"zq{name}secret"
        workflows.post(client, "/memory/nodes", workflows.make_node("n", secret))
        workflows.post(client, "/oi/interpret", {"text": secret, "conversation_id": "c"})
        request = {"signal_id": workflows.add_signal(client, secret), "mode": "ask_score"}
        workflows.post(client, "/api/interact", request)
        workflows.post(client, "/api/epics", {"content": secret})
        workflows.write_specification(client)

    own_export, other_export = export_account(instance, "ours"), export_account(instance, "theirs")
    matching_files = {name for name, text in own_export.items() if "zqourssecret" in text}
    for model in ("signals_app.signal", "oi_app.node", "interrogation_app.epic"):
        assert f"records/{model}.jsonl" in matching_files
    assert "zqtheirssecret" not in str(own_export)
    assert "sha512" not in str(own_export)

    assert "--yes" in instance.run("erase_account", "--account=ours", check=False).stderr
    instance.run("erase_account", "--account=ours", "--yes")
    instance.run("compact")

    assert clients["ours"].get("/api/signals").status_code == 401
    files = [file for file in instance.home.rglob("*") if file.is_file()]
    assert [file for file in files if b"zqourssecret" in file.read_bytes()] == []
    later_export = export_account(instance, "theirs")
    # Each export adds its own receipt, which moves the chain's head.
    receipts, head = "records/oi_app.receipt.jsonl", "records/oi_app.chain.jsonl"
    assert set(other_export[receipts].splitlines()) < set(later_export[receipts].splitlines())
    records = {name for name in other_export if name.startswith("records/")} - {receipts, head}
    assert [name for name in records if other_export[name] != later_export[name]] == []
    assert workflows.get_cited_node_ids(clients["theirs"], "zqtheirssecret") == ["n"]
    assert instance.run("verify_receipts", check=False).returncode == 0
