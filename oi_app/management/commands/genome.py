import json
import os
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from core.files import write_atomically
from core.http import strict_json
from core.operations import deployment
from core.operations.commands import SoundingsCommand
from oi_app.governance import genome as rules
from oi_app.governance.actions import ACTIONS
from oi_app.governance.signatures import PublicKey, SigningKey
from oi_app.services import genomes, keys


class Command(SoundingsCommand):
    help = "Draft, sign and activate genomes, and make the keys that sign them."
    # Signing needs no database, so that a signer's key never has to be on the server.
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        steps = parser.add_subparsers(dest="step", required=True)
        new = steps.add_parser("new", help="Draft a child of the active genome.")
        new.add_argument("file", type=Path, nargs="?", help="Standard output by default.")
        new.add_argument("--name")
        new.add_argument("--version", dest="genome_version", metavar="VERSION")
        several: dict[str, Any] = {"action": "append", "default": []}
        new.add_argument("--allow", metavar="ACTION", **several)
        new.add_argument("--deny", metavar="ACTION", **several)
        new.add_argument("--signer", metavar="PUBLIC_KEY", type=PublicKey.parse, **several)
        new.add_argument("--threshold", type=int, help="How many of the signers must sign.")
        sign = steps.add_parser("sign", help="Add a signature to a genome's file.")
        sign.add_argument("file", type=Path)
        sign.add_argument("--key", type=Path, help="A key's file; this deployment's by default.")
        activate = steps.add_parser("activate", help="Verify a genome and put it in force.")
        activate.add_argument("file", type=Path)
        key = steps.add_parser("key", help="Print the public half of a signing key.")
        key.add_argument("file", type=Path, nargs="?", help="This deployment's by default.")
        key.add_argument("--generate", action="store_true", help="First make the key in FILE.")

    def handle(self, *args: object, step: str, **options: Any) -> None:
        steps = {
            "new": self._draft,
            "sign": self._sign,
            "activate": self._activate,
            "key": self._show_key,
        }
        self.stdout.write(steps[step](options["file"], options))

    def _draft(self, file: Path, options: dict[str, Any]) -> str:
        deployment.require_ready()
        document = genomes.draft_genome(
            name=options["name"],
            version=options["genome_version"],
            allow=options["allow"],
            deny=options["deny"],
            signers=options["signer"],
            threshold=options["threshold"],
        )
        if not file:
            return _format_json(document)
        with file.open("x", encoding="utf-8") as opened:
            opened.write(_format_json(document))
        return f"Drafted version {document['version']}. Edit {file}, then sign and activate it."

    def _sign(self, file: Path, options: dict[str, Any]) -> str:
        document = rules.sign_genome(
            strict_json.loads(file.read_bytes()), _load_key(options["key"])
        )
        with write_atomically(file) as draft:
            draft.write_text(_format_json(document), encoding="utf-8")
        return f"Signed genome {rules.compute_genome_id(document)}"

    def _activate(self, file: Path, options: dict[str, Any]) -> str:
        deployment.require_ready()
        policy = genomes.activate_genome(document=strict_json.loads(file.read_bytes()))
        denied = ", ".join(each.name for each in ACTIONS if each.name not in policy.allowed)
        return f"Version {policy.version} is active: {policy.id}\nIt denies: {denied or 'nothing'}"

    def _show_key(self, file: Path, options: dict[str, Any]) -> str:
        if options["generate"]:
            if not file:
                raise CommandError("Name the file to keep the new key in.")
            with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as kept:
                kept.write(SigningKey().export_secret() + "\n")
        return str(_load_key(file).public)


def _format_json(document: rules.Document) -> str:
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def _load_key(file: Path | None) -> SigningKey:
    try:
        return SigningKey.parse(file.read_text()) if file else keys.get_signing_key()
    except ValueError as error:
        raise CommandError(f"{file} cannot be read: {error}.") from None
