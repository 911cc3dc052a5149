"""The only entry point to a memory: CIF ingress, genome, CDI, the handler, CIF egress, the receipt.

REST, the admin, commands and MCP all call an `Operation`, which is a handler that can only be run
through these steps. A failure in any of them denies the request.
"""

import inspect
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, get_args

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from pydantic import BaseModel

from core.accounts import Caller
from core.errors import (
    InvalidRequest,
    MalformedBody,
    RateLimited,
    SoundingsError,
    TooLarge,
    Unavailable,
)
from core.http import rate_limits
from core.schemas import dump_response, validate_request
from oi_app.governance import cdi, cif
from oi_app.governance.actions import Action
from oi_app.governance.genome import Policy
from oi_app.json_encoding import encode_canonical
from oi_app.models import Graph
from oi_app.services import genomes, idempotency, indexing, receipts
from oi_app.services.graph import GraphTransaction, begin_write

log = logging.getLogger("soundings.governance")

INGRESS_BLOCKED = "CIF_INGRESS_BLOCKED"
DENIAL_CODES = {INGRESS_BLOCKED, "GENOME_MISSING", "CDI_ACTION_DENIED", "RATE_LIMITED"}
MAX_WARNING_COUNT = 50

_STATE_SQL = """
    SELECT genome.id, genome.document, consent.state, graph.revision, graph.token
    FROM (SELECT 1) AS one
    LEFT JOIN oi_app_genome AS genome ON genome.active
    LEFT JOIN oi_app_consent AS consent ON consent.account_id = %s
    LEFT JOIN oi_app_graph AS graph ON graph.account_id = %s
"""


@dataclass
class Call:
    """What a handler is given. Only the handler of a write has a `change`."""

    caller: Caller
    request: dict[str, Any]
    graph: Graph
    genome: Policy
    consent: str
    # What the receipt names.
    action: Action
    change: GraphTransaction = field(init=False)

    @property
    def account(self) -> User:
        return self.caller.account

    def require_action(self, action: Action) -> None:
        """Deny the request unless this further action is allowed too."""
        scopes, named, self.action = self.caller.scopes, self.action, action
        cdi.authorize_action(
            action, allowed=self.genome.allowed, scopes=scopes, consent=self.consent
        )
        self.action = named


@dataclass
class Reply[T = Any]:
    # A response model, or a dict from an internal operation.
    response: T
    status: int = 200
    # The ids of the nodes whose text the body holds, so that erasure can find a stored copy.
    names: Sequence[str] = ()
    receipt_id: str | None = None
    # The language model that was given some of the memory, for the receipt.
    model: str = ""
    # Set by a writer that goes on to embed what it wrote, which a job would only do over again.
    embeds_itself: bool = False
    # `response` as JSON, which the later steps mask, hash and extend.
    body: dict[str, Any] = field(init=False)

    def __post_init__(self) -> None:
        response: Any = self.response
        self.body = dump_response(response) if isinstance(response, BaseModel) else response


Handler = Callable[..., Reply]


@dataclass(frozen=True)
class Operation:
    """Runs `handler(call[, request][, http_request])`, whose annotations name the models."""

    action: Action
    handler: Handler

    @property
    def request_model(self) -> type[BaseModel] | None:
        return inspect.get_annotations(self.handler).get("request")

    @property
    def response_model(self) -> type[BaseModel]:
        return get_args(inspect.get_annotations(self.handler)["return"])[0]

    def _call_handler(self, coerce: bool, http_request: object, call: Call) -> Reply:
        arguments = {}
        if "http_request" in inspect.get_annotations(self.handler):
            arguments["http_request"] = http_request
        if model := self.request_model:
            arguments["request"] = validate_request(model, call.request, coerce=coerce)
        return self.handler(call, **arguments)

    def __call__(
        self,
        caller: Caller,
        request: Any = None,
        *,
        coerce: bool = False,
        http_request: object = None,
    ) -> Reply:
        """`request` is a JSON object, or a function that reads one and may fail to."""
        passage = _PipelineRun(caller, self.action)
        handler = partial(self._call_handler, coerce, http_request)
        try:
            return passage.run(handler, {} if request is None else request)
        except SoundingsError as failure:
            error = failure
            if isinstance(error, MalformedBody | TooLarge):
                error = InvalidRequest(error.message, code=INGRESS_BLOCKED, fields=error.fields)
            if error.code in DENIAL_CODES:
                passage.record_denial(error)
            raise error from None


def enforce_governance(action: Action) -> Callable[[Handler], Operation]:
    return lambda handler: Operation(action, handler)


class _PipelineRun:
    """The state of one request in the pipeline."""

    def __init__(self, caller: Caller, action: Action) -> None:
        self.caller, self.action = caller, action
        self.call: Call | None = None
        self.encoded = b""
        self.genome_id = ""
        self.graph = Graph(account_id=caller.account.pk)
        interprets = action.kind == "interpret"
        self.meter = "oi" if interprets else "api"
        self.rate = settings.OI_RATE if interprets else settings.API_RATE

    def run(self, handler: Handler, request: Any) -> Reply:
        caller, action = self.caller, self.action
        request, self.encoded = cif.sanitize_ingress(
            request() if callable(request) else request, action.byte_limit
        )
        genome, consent = self._authorize()
        if not caller.is_local_process:
            rate_limits.enforce_rate_limit(self.meter, caller.actor, self.rate)
        call = self.call = Call(caller, dict(request), self.graph, genome, consent, action)
        if action.writes:
            return self._write(handler, call)
        reply = handler(call)
        if action.kind == "interpret":
            reply.body = cif.sanitize_egress(reply.body)
        elif action.kind == "read" and "write" not in caller.scopes:
            reply.body = cif.mask_records(reply.body)
        if action.receipted:
            reply.receipt_id = self._append_receipt(reply.body, model=reply.model)["id"]
        return reply

    def _authorize(self) -> tuple[Policy, str]:
        genome, consent = self._read_state()
        scopes = self.caller.scopes
        cdi.authorize_action(self.action, allowed=genome.allowed, scopes=scopes, consent=consent)
        return genome, consent

    def _read_state(self) -> tuple[Policy, str]:
        # One query and no cache: a stop, or a tampered genome, holds from the very next request.
        with connection.cursor() as cursor:
            cursor.execute(_STATE_SQL, [self.graph.pk] * 2)
            [(genome_id, document, consent, revision, token)] = cursor.fetchall()
        self.graph.revision, self.graph.token = revision or 0, token or ""
        genome = genomes.load_policy(genome_id, document)
        self.genome_id = genome.id
        return genome, consent or "active"

    def _write(self, handler: Handler, call: Call) -> Reply:
        """The change, its receipt and its stored reply commit together or not at all."""
        key = idempotency.extract_key_hash(call.request)
        # This still holds the key, which salts the stored hash of the request.
        request_bytes = self.action.name.encode() + self.encoded
        with begin_write(call.account) as call.change:
            # Again, under the lock: a stop may have been acknowledged while this waited for it.
            call.genome, call.consent = self._authorize()
            graph = self.graph = call.graph = call.change.graph
            if key and (first := idempotency.load_response(graph, key, request_bytes)):
                return Reply(*first, receipt_id=first[0]["receipt"]["id"])
            reply = handler(call)
            if not reply.embeds_itself:
                transaction.on_commit(
                    lambda: indexing.schedule_embedding(call.account.pk), robust=True
                )
            if call.change.warnings:
                reply.body["warnings"] = call.change.warnings[:MAX_WARNING_COUNT]
            receipt = self._append_receipt(reply.body)
            reply.body["receipt"], reply.receipt_id = receipt, receipt["id"]
            if key:
                idempotency.store_response(
                    graph,
                    key,
                    request_bytes,
                    body=reply.body,
                    status=reply.status,
                    names=reply.names,
                )
        return reply

    def _append_receipt(
        self, body: dict[str, Any], reason: str = "", model: str = ""
    ) -> dict[str, Any]:
        return receipts.append_receipt(
            self.caller,
            action=(self.call or self).action.name,
            reason=reason,
            model=model,
            genome_id=self.genome_id,
            graph_revision=self.graph.revision,
            request=self.encoded,
            reply=encode_canonical(body),
        )

    def record_denial(self, error: SoundingsError) -> None:
        """The denial stands whether or not it can be recorded."""
        try:
            if self._is_flood(error):
                receipts.count_suppressed_denial(self.caller.account)
                return
            if not self.genome_id:
                # Ingress refused before the state was read, or there is no genome to name.
                with suppress(Unavailable):
                    self._read_state()
            receipt = self._append_receipt(error.to_dict(), error.details.get("reason", error.code))
            error.details["receipt_id"] = receipt["id"]
        except Exception as failure:
            log.error("denial not recorded", exc_info=failure, extra={"code": error.code})

    def _is_flood(self, error: SoundingsError) -> bool:
        """A client's first 429 in a window is receipted, as are other denials up to its rate."""
        meter, rate = f"{self.meter}-denied", self.rate
        if isinstance(error, RateLimited):
            meter, rate = f"{self.meter}-limited", "1/" + rate.partition("/")[2]
        return rate_limits.get_rate_usage(meter, self.caller.actor, rate, increment=True)[
            "should_limit"
        ]
