"""PayPal's names for its APIs and for the neutral outcomes."""

from enum import StrEnum

from tillproof.core.faults import Outcome


class Api(StrEnum):
    ORDERS_V2 = "Orders v2"
    PAYMENTS_V1 = "Payments v1"


REFUSAL_ISSUES = {
    Outcome.FUNDING_DECLINED: "INSTRUMENT_DECLINED",
    Outcome.REFUSED: "TRANSACTION_REFUSED",
    Outcome.COMPLIANCE: "COMPLIANCE_VIOLATION",
    Outcome.TOO_MANY_ATTEMPTS: "MAX_NUMBER_OF_PAYMENT_ATTEMPTS_EXCEEDED",
    Outcome.BUYER_ACTION: "PAYER_ACTION_REQUIRED",
    Outcome.DUPLICATE_INVOICE: "DUPLICATE_INVOICE_ID",
}
