"""The types of event that the twin knows, and a made-up subject of each for the simulator."""

from dataclasses import dataclass

from tillproof.core.ids import Ids
from tillproof.providers.paypal.twin.state import Json
from tillproof.providers.paypal.twin.webhooks_v1.events import Subject


@dataclass(frozen=True)
class EventType:
    description: str
    resource_type: str
    status: str
    version: str = "2.0"

    def sample(self, ids: Ids) -> Subject:
        name, money = ids.upper(17), {"currency_code": "USD", "value": "10.00"}
        resource: Json = {"id": name, "status": self.status, "amount": money}
        if self.resource_type == "dispute":
            resource = {"dispute_id": f"PP-D-{name}", "status": self.status}
            resource |= {"dispute_amount": money}
            resource |= {"disputed_transactions": [{"seller_transaction_id": name}]}
        elif self.resource_type == "checkout-order":
            resource = {"id": name, "status": self.status, "purchase_units": [{"amount": money}]}
        elif self.version == "1.0":
            amount = {"total": "10.00", "currency": "USD"}
            resource = {"id": name, "state": self.status, "amount": amount}
        return Subject(resource, self.resource_type, self.version, self.description)


EVENT_TYPES = {
    "CHECKOUT.ORDER.APPROVED": EventType("A buyer approves.", "checkout-order", "APPROVED"),
    "CHECKOUT.ORDER.COMPLETED": EventType("An order completes.", "checkout-order", "COMPLETED"),
    "PAYMENT.AUTHORIZATION.CREATED": EventType("Money is held.", "authorization", "CREATED"),
    "PAYMENT.AUTHORIZATION.VOIDED": EventType("A hold ends.", "authorization", "VOIDED"),
    "PAYMENT.CAPTURE.COMPLETED": EventType("A capture completes.", "capture", "COMPLETED"),
    "PAYMENT.CAPTURE.PENDING": EventType("A capture is pending.", "capture", "PENDING"),
    "PAYMENT.CAPTURE.DECLINED": EventType("A capture is declined.", "capture", "DECLINED"),
    "PAYMENT.CAPTURE.DENIED": EventType("A capture is denied.", "capture", "DECLINED"),
    "PAYMENT.CAPTURE.REFUNDED": EventType("A capture is refunded.", "refund", "COMPLETED"),
    "PAYMENT.CAPTURE.REVERSED": EventType("A capture is taken back.", "refund", "COMPLETED"),
    "PAYMENT.REFUND.PENDING": EventType("A refund is pending.", "refund", "PENDING"),
    "PAYMENT.REFUND.FAILED": EventType("A refund fails.", "refund", "FAILED"),
    "PAYMENT.SALE.COMPLETED": EventType("A sale completes.", "sale", "completed", "1.0"),
    "PAYMENT.SALE.PENDING": EventType("A sale is pending.", "sale", "pending", "1.0"),
    "PAYMENT.SALE.DENIED": EventType("A sale is denied.", "sale", "denied", "1.0"),
    "PAYMENT.SALE.REFUNDED": EventType("A sale is refunded.", "refund", "completed", "1.0"),
    "PAYMENT.SALE.REVERSED": EventType("A sale is taken back.", "refund", "completed", "1.0"),
    "CUSTOMER.DISPUTE.CREATED": EventType("A dispute opens.", "dispute", "OPEN", "1.0"),
    "CUSTOMER.DISPUTE.RESOLVED": EventType("A dispute ends.", "dispute", "RESOLVED", "1.0"),
}


def described(name: str) -> Json:
    known = EVENT_TYPES.get(name)
    description = known.description if known else "ALL" if name == "*" else name
    return {"name": name, "description": description, "status": "ENABLED"}
