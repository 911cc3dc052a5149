"""Application errors. Services raise them; HTTP, MCP, the admin and commands render them."""

from typing import Any


class SoundingsError(Exception):
    """An error whose message states the cause and the fix, and is safe to show to the caller."""

    status = 500
    code = "INTERNAL_ERROR"

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        fields: dict[str, list[str]] | None = None,
        retry_after: int | None = None,
        **details: Any,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        self.fields = fields
        self.retry_after = retry_after
        self.details = details

    def to_dict(self) -> dict[str, Any]:
        body = {"error": self.code, "reason_code": self.code, "message": self.message}
        return body | ({"fields": self.fields} if self.fields else {}) | self.details


class InvalidRequest(SoundingsError):
    status = 400
    code = "INVALID_REQUEST"

    @classmethod
    def from_field(cls, field: str, message: str) -> InvalidRequest:
        return cls(f"{field}: {message}", fields={field: [message]})


class MalformedBody(InvalidRequest):
    """The request body cannot be parsed, as opposed to containing an invalid field."""


class Unauthenticated(SoundingsError):
    status = 401
    code = "UNAUTHENTICATED"


class Forbidden(SoundingsError):
    status = 403
    code = "FORBIDDEN"


class NotFound(SoundingsError):
    status = 404
    code = "NOT_FOUND"


class Conflict(SoundingsError):
    status = 409
    code = "CONFLICT"


class Gone(SoundingsError):
    status = 410
    code = "GONE"


class TooLarge(SoundingsError):
    status = 413
    code = "PAYLOAD_TOO_LARGE"


class RateLimited(SoundingsError):
    status = 429
    code = "RATE_LIMITED"


class Unavailable(SoundingsError):
    status = 503
    code = "UNAVAILABLE"


class ModelUnavailable(Unavailable):
    code = "MODEL_UNAVAILABLE"
