"""Base models of the signed-link operations. Each app adds `role` and `label`."""

from datetime import datetime
from typing import Literal, Self

from django.http import HttpRequest
from pydantic import Field, model_validator

from core.links.services import DEFAULT_DAYS, MAX_DAYS, build_link_url
from core.models import SignedLink
from core.schemas import RequestModel, ResponseModel


class LinkCreate(RequestModel):
    expires_in_days: int = Field(default=DEFAULT_DAYS, ge=1, le=MAX_DAYS)

    @model_validator(mode="before")
    @classmethod
    def _accept_kind_as_role(cls, data: object) -> object:
        return {"role": data["kind"]} | data if isinstance(data, dict) and "kind" in data else data


class LinkResponse(ResponseModel):
    id: str
    url: str
    state: Literal["active", "expired", "revoked", "merged"]
    label: str | None
    expires_at: datetime

    @classmethod
    def from_link(cls, request: HttpRequest, link: SignedLink) -> Self:
        return cls.model_validate(
            vars(link) | {"url": build_link_url(link, request), "state": link.state}
        )
