"""PayPal's refusals, and the three shapes in which it words them."""

from dataclasses import dataclass, field

from tillproof.providers.paypal.twin.state import Json

_DESCRIPTIONS = {
    "ACTION_DOES_NOT_MATCH_INTENT": "The order's intent does not allow this call.",
    "AMOUNT_MISMATCH": "The amount is not the sum of its breakdown.",
    "CANNOT_BE_NEGATIVE": "The value must be zero or more.",
    "CANNOT_BE_ZERO_OR_NEGATIVE": "The value must be more than zero.",
    "CAPTURE_FULLY_REFUNDED": "All of this capture has been refunded.",
    "COMPLIANCE_VIOLATION": "The transaction is declined for compliance reasons.",
    "DECIMAL_PRECISION": "The value has more than two decimal places.",
    "DECIMALS_NOT_SUPPORTED": "This currency has no decimal places.",
    "DUPLICATE_INVOICE_ID": "This invoice id has been paid before.",
    "DUPLICATE_REFERENCE_ID": "Each purchase unit needs its own reference_id.",
    "INSTRUMENT_DECLINED": "The buyer's funding source was declined.",
    "INVALID_ARRAY_MAX_ITEMS": "The array has too many items.",
    "INVALID_ARRAY_MIN_ITEMS": "The array has too few items.",
    "INVALID_CURRENCY_CODE": "Payments cannot be made in this currency.",
    "INVALID_JSON_POINTER_FORMAT": "The path is not a valid JSON pointer.",
    "INVALID_PARAMETER_SYNTAX": "The value does not have the expected format.",
    "INVALID_PARAMETER_VALUE": "The value is not one that this field takes.",
    "INVALID_PATCH_OPERATION": "This operation cannot be applied to this path.",
    "INVALID_PAYER_ID": "The payer id is not that of the buyer who approved.",
    "INVALID_RESOURCE_ID": "No resource has this id.",
    "INVALID_STRING_LENGTH": "The value is too short or too long.",
    "ITEM_TOTAL_MISMATCH": "The item total is not the sum of price times quantity.",
    "ITEM_TOTAL_REQUIRED": "Items need an item_total in the breakdown.",
    "MALFORMED_REQUEST_JSON": "The body is not well-formed JSON.",
    "MAX_NUMBER_OF_PAYMENT_ATTEMPTS_EXCEEDED": "There have been too many attempts to pay.",
    "MAX_VALUE_EXCEEDED": "The value has more than 15 digits before the point.",
    "MISSING_REQUIRED_PARAMETER": "A required field is missing.",
    "MULTI_CURRENCY_ORDER": "All amounts of an order must be in one currency.",
    "NOT_PATCHABLE": "This field cannot be updated.",
    "ORDER_ALREADY_CAPTURED": "The order has been captured before.",
    "ORDER_ALREADY_COMPLETED": "A completed order cannot be updated.",
    "ORDER_NOT_APPROVED": "The buyer has not approved this payment.",
    "PATCH_PATH_REQUIRED": "The operation needs a path.",
    "PATCH_VALUE_REQUIRED": "The operation needs a value.",
    "PAYEE_ACCOUNT_INVALID": "The payee is not a valid account.",
    "PAYER_ACTION_REQUIRED": "The buyer must return to PayPal before this can complete.",
    "PENDING_CAPTURE": "A pending capture cannot be refunded.",
    "REFERENCE_ID_NOT_FOUND": "No purchase unit has this reference_id.",
    "REFERENCE_ID_REQUIRED": "With several purchase units, each needs a reference_id.",
    "REFUND_AMOUNT_EXCEEDED": "The refund is more than remains of the capture.",
    "REFUND_CAPTURE_CURRENCY_MISMATCH": "A refund must be in the currency of its capture.",
    "REFUND_NOT_ALLOWED": "This capture cannot be refunded.",
    "TAX_TOTAL_MISMATCH": "The tax total is not the sum of tax times quantity.",
    "TAX_TOTAL_REQUIRED": "Items with tax need a tax_total in the breakdown.",
    "TRANSACTION_REFUSED": "The request was refused.",
    "UNSUPPORTED_INTENT": "An order with several purchase units cannot be authorized.",
}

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

_V1_NAMES = {
    "CAPTURE_FULLY_REFUNDED": "TRANSACTION_ALREADY_REFUNDED",
    "DUPLICATE_INVOICE_ID": "DUPLICATE_TRANSACTION",
    "INTERNAL_SERVER_ERROR": "INTERNAL_SERVICE_ERROR",
    "MALFORMED_REQUEST_JSON": "MALFORMED_REQUEST",
    "ORDER_ALREADY_CAPTURED": "PAYMENT_ALREADY_DONE",
    "ORDER_NOT_APPROVED": "PAYMENT_NOT_APPROVED_FOR_EXECUTION",
    "PENDING_CAPTURE": "TRANSACTION_REFUSED",
    "REFUND_AMOUNT_EXCEEDED": "REFUND_EXCEEDED_TRANSACTION_AMOUNT",
    "REFUND_CAPTURE_CURRENCY_MISMATCH": "CURRENCY_MISMATCH",
    "REFUND_NOT_ALLOWED": "TRANSACTION_REFUSED",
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
        return _DESCRIPTIONS[self.issue] if self.issue else self._class[1]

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
                detail |= {"field": self.pointer, "location": self.location}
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
            "name": _V1_NAMES.get(self.code, self.code),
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
