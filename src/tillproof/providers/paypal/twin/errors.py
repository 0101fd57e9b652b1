"""PayPal's refusals, and the three shapes in which it words them."""

from dataclasses import dataclass, field

from tillproof.providers.paypal.twin.issues import DESCRIPTIONS, V1_NAMES
from tillproof.providers.paypal.twin.state import Json

_CLASSES = {
    400: ("INVALID_REQUEST", "The request is malformed or breaks the schema."),
    401: ("AUTHENTICATION_FAILURE", "The Authorization header is missing or not valid."),
    403: ("NOT_AUTHORIZED", "The caller may not do this."),
    404: ("RESOURCE_NOT_FOUND", "The resource does not exist."),
    409: ("RESOURCE_CONFLICT", "An earlier request is still in progress."),
    415: ("UNSUPPORTED_MEDIA_TYPE", "The request's content type is not supported."),
    422: ("UNPROCESSABLE_ENTITY", "The request failed business validation."),
    429: ("RATE_LIMIT_REACHED", "There have been too many requests."),
    500: ("INTERNAL_SERVER_ERROR", "An internal error occurred."),
    501: ("NOT_IMPLEMENTED", "The tillproof twin does not have this API."),
    503: ("SERVICE_UNAVAILABLE", "The service is unavailable."),
}

_DOCS = "https://developer.paypal.com/docs/api"
_LONGEST_ECHO = 200


@dataclass
class Refused(Exception):
    """A refusal, named by its v2 issue. Without an issue, the status says it all."""

    issue: str | None
    status: int = 422
    pointer: str | None = None
    value: object = None
    location: str = "body"
    bad_amount: bool = False
    links: list[Json] = field(default_factory=list)

    @property
    def code(self) -> str:
        return self.issue or self._class[0]

    @property
    def description(self) -> str:
        return DESCRIPTIONS.get(self.code, self._class[1])

    @property
    def detail(self) -> str:
        """One sentence for the history."""
        subject = self._echo or self.pointer
        return f"{subject}: {self.description}" if subject else self.description

    @property
    def _echo(self) -> str | None:
        return None if self.value is None else storable(self.value)[:_LONGEST_ECHO]

    @property
    def _class(self) -> tuple[str, str]:
        return _CLASSES.get(self.status, _CLASSES[500 if self.status >= 500 else 400])

    def as_v2(self, debug_id: str) -> tuple[int, Json]:
        name, message = self._class
        body: Json = {"name": name, "message": message, "debug_id": debug_id}
        if self.issue:
            detail = {"issue": self.issue, "description": self.description}
            if self.pointer:
                detail["field"] = self.pointer
            if self.pointer and self.location != "header":
                detail["location"] = self.location
            if self._echo is not None:
                detail["value"] = self._echo
            body["details"] = [detail]
        information = f"{_DOCS}/orders/v2/#error-{self.code}"
        body["links"] = [
            *self.links,
            {"href": information, "rel": "information_link", "method": "GET"},
        ]
        return self.status, body

    def as_v1(self, debug_id: str) -> tuple[int, Json]:
        """Flat, with the code in `name`, and 400 where v2 says 422."""
        body: Json = {
            "name": V1_NAMES.get(self.code, self.code),
            "message": self.description,
            "information_link": f"{_DOCS}/payments/#errors",
            "debug_id": debug_id,
        }
        if self.pointer and self.location != "path":
            body["name"], body["message"] = "VALIDATION_ERROR", "The request is invalid."
            body["details"] = [{"field": _dotted(self.pointer), "issue": self.description}]
        return (400 if self.status == 422 else self.status), body


@dataclass
class OAuthRefused(Exception):
    status: int
    error: str
    description: str


class MissingApi(Exception):
    """PayPal would serve this request, and the twin cannot. The argument names the API."""


def not_found(pointer: str | None = None, value: str | None = None) -> Refused:
    return Refused("INVALID_RESOURCE_ID", 404, pointer, value, location="path")


def storable(value: object) -> str:
    """The value as text, without the lone surrogates that JSON can carry and UTF-8 cannot."""
    return str(value).encode(errors="replace").decode()


def _dotted(pointer: str) -> str:
    parts = pointer.strip("/").split("/")
    return "".join(f"[{part}]" if part.isdigit() else f".{part}" for part in parts).lstrip(".")
