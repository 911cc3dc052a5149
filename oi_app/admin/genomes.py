"""The active genome in plain words, and those before it. Only a signed file can change one."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from core.admin.base import READ_ONLY, Context
from core.admin.display import render_badge
from core.admin.routes import record_route
from core.errors import SoundingsError
from oi_app.admin.base import OIAdmin
from oi_app.admin.labels import ACTION_LABELS
from oi_app.admin.node_display import render_json
from oi_app.governance.signatures import PublicKey
from oi_app.models import Genome
from oi_app.services import genomes, keys


@dataclass(frozen=True)
class GenomeSummary:
    """A genome that fails verification has only a `fault`, since its content may be forged."""

    stored: Genome
    fault: str = ""
    document: dict[str, Any] = field(default_factory=dict)
    allowed: frozenset[str] = frozenset()

    @classmethod
    def from_genome(cls, stored: Genome) -> GenomeSummary:
        try:
            allowed = genomes.verify_genome(stored).allowed
        except SoundingsError as error:
            return cls(stored, error.message)
        return cls(stored, "", json.loads(stored.document), allowed)

    def list_allowed_actions(self) -> list[str]:
        return [label for name, label in ACTION_LABELS.items() if name in self.allowed]

    def list_denied_actions(self) -> list[str]:
        return [label for name, label in ACTION_LABELS.items() if name not in self.allowed]

    def list_invariants(self) -> list[str]:
        return [
            render_json(item.get("testable_claim", item) if isinstance(item, dict) else item)
            for item in self.document["invariants"]
        ]

    def list_signers(self) -> list[tuple[str, bool]]:
        """Return each signer's public key, and whether this deployment trusts it."""
        public_keys = (item["public_key"] for item in self.document["authority"]["signers"])
        return [(key, PublicKey.parse(key) in keys.get_trusted_signers()) for key in public_keys]

    def query_parents(self) -> QuerySet[Genome]:
        return Genome.objects.filter(pk__in=self.document["parents"])


@admin.register(Genome)
class GenomeAdmin(OIAdmin[Genome]):
    disabled_permissions = READ_ONLY
    # A genome is the whole deployment's, not an account's.
    account_field = ""
    list_display = ["genome", "state", "verification", "stored"]
    ordering = ["-active", "-created_at"]
    change_list_template = "admin/oi/genome_list.html"

    def genome(self, genome: Genome) -> str:
        document = GenomeSummary.from_genome(genome).document
        return f"{document['name']} {document['version']}" if document else str(genome)

    def state(self, genome: Genome) -> str:
        return render_badge("Active", "good") if genome.active else render_badge("Earlier")

    def verification(self, genome: Genome) -> str:
        is_invalid = GenomeSummary.from_genome(genome).fault
        return render_badge("Fails", "bad") if is_invalid else render_badge("Verified", "good")

    @admin.display(description="first activated")
    def stored(self, genome: Genome) -> datetime:
        return genome.created_at

    def get_list_context(self, request: HttpRequest) -> Context:
        active = Genome.objects.filter(active=True).first()
        return {"genome": active and GenomeSummary.from_genome(active)}

    @record_route("change", "view")
    def show_genome(self, request: HttpRequest, genome: Genome) -> HttpResponse:
        title = "The active genome" if genome.active else "An earlier genome"
        return self.render_page(
            request, "admin/oi/genome.html", title, genome=GenomeSummary.from_genome(genome)
        )
