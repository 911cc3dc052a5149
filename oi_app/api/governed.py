"""The view of every /oi and /memory route. It runs only governed operations."""

import inspect
from collections.abc import Mapping, Sequence
from typing import cast

from django.urls import register_converter
from django.urls.converters import PathConverter
from pydantic import BaseModel
from rest_framework.permissions import SAFE_METHODS
from rest_framework.response import Response

from core.errors import InvalidRequest, Unavailable
from core.http.api import ApiView, Endpoint, Router, build_response, get_body_models
from core.http.error_responses import translate_and_log
from core.limits import MAX_UPLOAD_BYTES, MIB
from oi_app.services.pipeline import Operation

RECEIPT_HEADER = "X-Receipt-Id"


class AnyTextConverter(PathConverter):
    """An id is client text, which may contain slashes and line breaks."""

    regex = r"[\s\S]+"


register_converter(AnyTextConverter, "text")


class GovernedView(ApiView):
    # CDI enforces scopes and rate limits, so that each denial has a receipt.
    permission_classes = throttle_classes = ()
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        handlers = [getattr(cls, name) for name in cls.http_method_names if hasattr(cls, name)]
        if any(handler is not ApiView.run_endpoint for handler in handlers) or not all(
            isinstance(endpoint.handler, Operation) for endpoint in cls.endpoints.values()
        ):
            raise TypeError(f"{cls.__name__} would skip governance. Use `add_operation`.")

    def call_handler(self, path_parameters: Mapping[str, str]) -> Response:
        operation = cast(Operation, self.endpoint.handler)
        coerce = self.request.method in SAFE_METHODS
        reply = operation(
            self.caller, self._collect_parameters, coerce=coerce, http_request=self.request
        )
        response = build_response(reply.body, reply.status)
        if reply.receipt_id:
            response[RECEIPT_HEADER] = reply.receipt_id
        return response

    def _collect_parameters(self) -> object:
        """Merge the query or body, the idempotency key and the path's id into one object."""
        request = self.request
        is_read = request.method in SAFE_METHODS
        data = request.query_params.dict() if is_read else self.read_payload()
        if not isinstance(data, dict):
            return data
        if is_read and len(types := request.GET.getlist("type")) > 1:
            data = data | {"type": types}
        # Many clients cannot send a body with DELETE.
        query_key = request.query_params.get("idempotency_key")
        key = request.META.get("HTTP_IDEMPOTENCY_KEY", query_key)
        if key is not None and data.get("idempotency_key") is None:
            data["idempotency_key"] = key
        if "id" in self.kwargs and data.setdefault("id", self.kwargs["id"]) != self.kwargs["id"]:
            raise InvalidRequest.from_field("id", "It differs from the id in the path.")
        return data

    def handle_exception(self, exc: Exception) -> Response:
        error = translate_and_log(exc)
        if error.code in ("DATABASE_UNAVAILABLE", "STORAGE_UNAVAILABLE"):
            error = Unavailable(
                "Memory backend unavailable",
                code="GOVERNANCE_INIT_FAILED",
                retry_after=error.retry_after,
                detail=error.message,
            )
        receipt_id = error.details.pop("receipt_id", None)
        response = super().handle_exception(error)
        if receipt_id:
            response[RECEIPT_HEADER] = receipt_id
        return response


class GovernedRouter(Router):
    def __init__(self, view_class: type[GovernedView] = GovernedView) -> None:
        super().__init__(view_class)

    def add_operation(
        self,
        method: str,
        route: str,
        operation: Operation,
        statuses: Sequence[int] = (200,),
        body_models: Mapping[str, type[BaseModel]] | None = None,
    ) -> None:
        model, is_read = operation.request_model, method == "GET"
        endpoint = Endpoint(
            operation,
            description=inspect.getdoc(operation.handler),
            responses=dict.fromkeys(statuses, operation.response_model),
            body_models=body_models or get_body_models(None if is_read else model),
            query_model=model if is_read else None,
            response_headers=[RECEIPT_HEADER] if operation.action.receipted else [],
            max_json_bytes=operation.action.byte_limit,
            # With a margin for the multipart encoding.
            max_upload_bytes=MAX_UPLOAD_BYTES + MIB // 2,
        )
        self.add_endpoint(method, route, endpoint)
