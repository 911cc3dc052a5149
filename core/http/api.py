"""REST routes, declared as annotated functions and served by DRF.

    @router.post("api/epics/<str:id>/notes", status=201)
    def create_note(caller: Caller, id: str, body: NoteCreate) -> Note: ...

A handler receives the parameters that it names: `caller`, `request`, `body`, `query` and the path
parameters. The annotations of `body`, `query` and the return value define validation and OpenAPI.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, partialmethod
from typing import ClassVar, cast, get_args

from django.http import HttpResponseBase, QueryDict
from django.urls import URLPattern, path
from pydantic import BaseModel
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.html import parse_html_list
from rest_framework.views import APIView

from core.accounts import Caller
from core.errors import InvalidRequest, MalformedBody, TooLarge
from core.http.transaction_retry import retry_on_conflict
from core.limits import MAX_BODY_BYTES, MAX_UPLOAD_BYTES, MIB
from core.schemas import JsonObject, dump_response, validate_request

JSON = "application/json"
MULTIPART = "multipart/form-data"


@dataclass(frozen=True)
class Endpoint:
    """One HTTP method of one path."""

    handler: Callable[..., object]
    # By status: the response type (None for no body), or a dict of types by media type.
    responses: Mapping[int, object]
    description: str | None = None
    # By media type.
    body_models: Mapping[str, type[BaseModel]] = field(default_factory=dict)
    query_model: type[BaseModel] | None = None
    response_headers: Sequence[str] = ()
    # By default `read` for a safe method, and `write` for any other.
    scope: str | None = None
    max_json_bytes: int = MAX_BODY_BYTES
    max_upload_bytes: int = MAX_UPLOAD_BYTES


class ApiView(APIView):
    """Serves the endpoints of one path. `Router` creates the subclasses."""

    endpoints: ClassVar[Mapping[str, Endpoint]] = {}

    @property
    def caller(self) -> Caller:
        return cast(Caller, self.request.auth)

    @property
    def endpoint(self) -> Endpoint:
        method = "GET" if self.request.method == "HEAD" else str(self.request.method)
        return self.endpoints.get(method) or Endpoint(self.http_method_not_allowed, {})

    @property
    def is_upload(self) -> bool:
        is_multipart = self.request.META.get("CONTENT_TYPE", "").startswith("multipart/")
        return is_multipart and MULTIPART in self.endpoint.body_models

    def get_parsers(self) -> list[BaseParser]:
        # Schema generation creates views without a request.
        return [MultiPartParser()] if self.request and self.is_upload else super().get_parsers()

    def get_required_scope(self) -> str:
        return self.endpoint.scope or ("read" if self.request.method in SAFE_METHODS else "write")

    def read_payload(self) -> object:
        """Parse the body. One whose Content-Length exceeds the limit is rejected unread."""
        length = self.request.META.get("CONTENT_LENGTH") or "0"
        limit = self.endpoint.max_upload_bytes if self.is_upload else self.endpoint.max_json_bytes
        if length == "0" and "HTTP_TRANSFER_ENCODING" in self.request.META:
            # Django would read a chunked body as empty.
            raise MalformedBody("Send the body with a Content-Length header, not in chunks.")
        if length.isdecimal() and int(length) > limit:
            raise TooLarge(f"The body exceeds the limit of {limit // MIB} MiB.")
        # DRF would parse an absent body as an empty form.
        return self.request.data if self.request.stream else {}

    def run_endpoint(self, request: Request, **path_parameters: str) -> HttpResponseBase:
        call = partial(self.call_handler, path_parameters)
        return retry_on_conflict(call) if request.method == "DELETE" else call()

    def call_handler(self, path_parameters: Mapping[str, str]) -> HttpResponseBase:
        endpoint = self.endpoint
        arguments = {"caller": self.caller, "request": self.request, **path_parameters}
        if endpoint.query_model:
            query = self.request.query_params.dict()
            arguments["query"] = validate_request(endpoint.query_model, query, coerce=True)
        if endpoint.body_models:
            arguments["body"] = self._validate_body()
        names = arguments.keys() & inspect.get_annotations(endpoint.handler)
        result = endpoint.handler(**{name: arguments[name] for name in names})
        if isinstance(result, HttpResponseBase):
            return result
        return build_response(cast(BaseModel | None, result), next(iter(endpoint.responses)))

    def _validate_body(self) -> BaseModel:
        model = self.endpoint.body_models.get(MULTIPART if self.is_upload else JSON)
        if model is None:
            raise InvalidRequest.from_field("file", f"Send the file as {MULTIPART}.")
        data = self.read_payload()
        if isinstance(data, QueryDict):
            data = _convert_form(data, model)
        return validate_request(model, data, coerce=self.is_upload)


def _convert_form(form: QueryDict, model: type[BaseModel]) -> JsonObject:
    """Drop empty inputs, and collect repeated keys and `name[0]key` inputs into lists."""
    data: JsonObject = {}
    for name, values in form.lists():
        if values != [""]:
            data[name] = values[0] if len(values) == 1 else values
    for name in model.model_fields:
        if items := parse_html_list(form, name):
            data[name] = [item.dict() if hasattr(item, "dict") else item for item in items]
    return data


def build_response(body: BaseModel | JsonObject | None, status: int) -> Response:
    """A 202 response describes a job, and has that job's URL as its Location."""
    data = dump_response(body) if isinstance(body, BaseModel) else body
    headers = {"Location": f"/api/jobs/{data['id']}"} if data and status == 202 else None
    return Response(data, status, headers=headers)


def get_body_models(annotation: type[BaseModel] | None) -> dict[str, type[BaseModel]]:
    """Map media types to the models of a union. A model with a `file` field is multipart."""
    models = {}
    for model in get_args(annotation) or filter(None, [annotation]):
        file_field = model.model_fields.get("file")
        if not (file_field and file_field.is_required()):
            models[JSON] = model
        if file_field:
            models[MULTIPART] = model
    return models


class Router:
    """Collects endpoints. Paths are matched in the order of their declaration."""

    def __init__(self, view_class: type[ApiView] = ApiView, scope: str | None = None) -> None:
        self.view_class, self.scope = view_class, scope
        self.endpoints: dict[str, dict[str, Endpoint]] = {}

    def add_endpoint(self, method: str, route: str, endpoint: Endpoint) -> None:
        endpoint = replace(endpoint, scope=endpoint.scope or self.scope)
        self.endpoints.setdefault(route, {})[method] = endpoint

    def register_handler[F: Callable[..., object]](
        self,
        method: str,
        route: str,
        *,
        status: int = 200,
        responses: Mapping[int, object] | None = None,
        scope: str | None = None,
        max_json_bytes: int = MAX_BODY_BYTES,
    ) -> Callable[[F], F]:
        """A handler that returns None responds 204. One that returns an HttpResponse declares its
        `responses`, which are otherwise additional to the return annotation."""

        def register(handler: F) -> F:
            hints = inspect.get_annotations(handler)
            success = {status if hints["return"] else 204: hints["return"]}
            endpoint = Endpoint(
                handler,
                description=inspect.getdoc(handler),
                responses=success | dict(responses or {}),
                body_models=get_body_models(hints.get("body")),
                query_model=hints.get("query"),
                scope=scope,
                max_json_bytes=max_json_bytes,
            )
            self.add_endpoint(method, route, endpoint)
            return handler

        return register

    get = partialmethod(register_handler, "GET")
    post = partialmethod(register_handler, "POST")
    put = partialmethod(register_handler, "PUT")
    patch = partialmethod(register_handler, "PATCH")
    delete = partialmethod(register_handler, "DELETE")

    def build_urlpatterns(self) -> list[URLPattern]:
        patterns = []
        for route, endpoints in self.endpoints.items():
            methods = {method.lower(): self.view_class.run_endpoint for method in endpoints}
            attributes = {"endpoints": endpoints, **methods}
            view_class = type(self.view_class.__name__, (self.view_class,), attributes)
            patterns.append(path(route, cast(type[ApiView], view_class).as_view()))
        return patterns
