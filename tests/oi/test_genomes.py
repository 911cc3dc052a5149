import base64
import hashlib
import json
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from django.core.management import CommandError
from django.db import connection, transaction

from oi_app.governance.genome import sign_genome
from oi_app.governance.signatures import SigningKey, parse_public_keys
from oi_app.models import Genome
from oi_app.services import genomes, keys
from tests.oi.asking import attempt, refusal


@pytest.fixture
def draft(tmp_path):
    return tmp_path / "genome.json"


def edit(file, change):
    document = json.loads(file.read_text())
    change(document)
    file.write_text(json.dumps(document))


def put_in_force(command, draft):
    command("genome", "sign", draft)
    return command("genome", "activate", draft)


def test_anyone_can_check_the_id_and_signature_of_the_described_genome(api):
    genome = api.get("/genome").json()
    added = ("id", "verified", "allowed_actions", "signatures")
    content = {key: value for key, value in genome.items() if key not in added}
    message = json.dumps(content, sort_keys=True, separators=(",", ":")).encode()

    assert genome["id"] == hashlib.sha256(message).hexdigest()
    signer = base64.b64decode(genome["authority"]["signers"][0]["public_key"])
    signature = base64.b64decode(genome["signatures"][0]["sig_base64"])
    Ed25519PublicKey.from_public_bytes(signer).verify(signature, message)


def test_a_new_genome_denies_what_it_says_and_deny_beats_allow(api, command, draft):
    parent = api.get("/genome").json()["id"]
    command("genome", "new", draft, "--deny=oi_interpret")

    assert "denies: oi_interpret\n" in put_in_force(command, draft)

    active = api.get("/genome").json()
    assert (active["version"], active["parents"]) == ("1.0.1", [parent])
    assert "oi_interpret" in active["capabilities"][0]["allow_actions"]
    assert attempt(api, "tide").json()["reason"] == "CAPABILITY_DENIED"
    assert api.get("/memory/nodes").status_code == 200
    assert Genome.objects.count() == 2

    draft.write_text(command("genome", "new", "--allow=oi_interpret"))
    put_in_force(command, draft)
    assert attempt(api, "tide").json()["genome"]["version"] == "1.0.2"


def test_an_unlisted_action_is_denied(api, command, draft):
    command("genome", "new", draft)
    edit(draft, lambda genome: genome.update(capabilities=genome["capabilities"][:1]))
    put_in_force(command, draft)

    assert attempt(api, "tide").status_code == 200
    assert api.get("/memory/nodes").json()["reason"] == "CAPABILITY_DENIED"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda genome: genome.update(signatures=[]), "0 of 1"),
        (lambda genome: genome["capabilities"][0].update(risk_class="Z"), "changed after signing"),
        (lambda genome: genome["authority"].update(threshold=0), "authority.threshold"),
        (lambda genome: genome.pop("capabilities"), "capabilities"),
    ],
)
def test_an_unsound_genome_is_not_activated(api, command, draft, change, cause):
    command("genome", "new", draft)
    command("genome", "sign", draft)
    edit(draft, change)

    with pytest.raises(CommandError, match=cause):
        command("genome", "activate", draft)
    assert api.get("/genome").json()["version"] == "1.0.0"


def test_a_genome_cannot_vouch_for_itself(api, command, draft, tmp_path, settings):
    outsider = command("genome", "key", tmp_path / "key", "--generate").strip()
    command("genome", "new", draft, f"--signer={outsider}")
    command("genome", "sign", draft, f"--key={tmp_path / 'key'}")
    with pytest.raises(CommandError, match="SOUNDINGS_TRUSTED_SIGNERS"):
        command("genome", "activate", draft)

    settings.TRUSTED_SIGNERS = outsider
    command("genome", "activate", draft)
    assert attempt(api, "tide").status_code == 200

    settings.TRUSTED_SIGNERS = ""
    assert refusal(attempt(api, "tide")) == (503, "GENOME_MISSING")


def test_a_threshold_needs_different_keys(command, draft, tmp_path, settings):
    second = command("genome", "key", tmp_path / "key", "--generate").strip()
    first = command("genome", "key").strip()
    settings.TRUSTED_SIGNERS = f"{first}, {second}"
    command("genome", "new", draft, f"--signer={first}", f"--signer={second}", "--threshold=2")
    command("genome", "sign", draft)
    edit(draft, lambda genome: genome.update(signatures=genome["signatures"] * 2))
    with pytest.raises(CommandError, match="1 of 2"):
        command("genome", "activate", draft)

    command("genome", "sign", draft, f"--key={tmp_path / 'key'}")

    assert "is active" in command("genome", "activate", draft)


def test_init_replaces_no_lost_genome_but_an_operator_can(api, command, draft):
    Genome.objects.all().delete()

    command("init")
    assert refusal(attempt(api, "tide")) == (503, "GENOME_MISSING")

    command("genome", "new", draft)
    put_in_force(command, draft)
    assert attempt(api, "tide").status_code == 200


def test_init_replaces_no_lost_key_and_the_setting_alone_is_enough(api, command, settings):
    kept = settings.HOME / "keys" / "signing_key"
    secret = kept.read_text()
    assert kept.stat().st_mode & 0o077 == 0
    kept.unlink()
    settings.SIGNING_KEY = ""

    command("init")
    assert not kept.exists()
    assert refusal(attempt(api, "tide")) == (503, "GOVERNANCE_INIT_FAILED")
    assert "SOUNDINGS_SIGNING_KEY" in api.get("/health").json()["message"]

    kept.with_name("trusted_signers").unlink()
    settings.SIGNING_KEY, settings.TRUSTED_SIGNERS = secret, ""
    assert attempt(api, "tide").status_code == 200


def test_keys_are_read_in_their_common_encodings():
    key = Ed25519PrivateKey.from_private_bytes(b"\xfb\xff" * 16)
    seed, public = key.private_bytes_raw(), key.public_key()
    plain, spki = forms.NoEncryption(), forms.PublicFormat.SubjectPublicKeyInfo
    secrets = [
        seed.hex().encode(),
        base64.b64encode(seed),
        base64.urlsafe_b64encode(seed + public.public_bytes_raw()).rstrip(b"="),
        key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, plain),
        key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, plain),
    ]
    listed = [
        public.public_bytes_raw().hex().encode(),
        base64.b64encode(public.public_bytes(forms.Encoding.DER, spki)),
        public.public_bytes(forms.Encoding.PEM, spki),
        public.public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH) + b" me@laptop",
    ]

    found = {SigningKey.parse(secret.decode()).public for secret in secrets}

    assert found == parse_public_keys(b",".join(listed).decode())
    assert [each.raw for each in found] == [public.public_bytes_raw()]
    with pytest.raises(ValueError, match="Ed25519"):
        SigningKey.parse("correct horse battery staple")


@pytest.mark.django_db(transaction=True)
def test_two_activations_at_once_take_turns(deployed):
    first, second = (
        sign_genome(genomes.draft_genome(version=version), keys.get_signing_key())
        for version in "23"
    )

    def activate_second():
        try:
            return genomes.activate_genome(document=second)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        genomes.activate_genome(document=first)
        waiting = pool.submit(activate_second)
        wait([waiting], timeout=0.5)

    assert Genome.objects.get(active=True).id == waiting.result().id
