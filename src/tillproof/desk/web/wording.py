"""How each stage is named and shown."""

from typing import NamedTuple

from tillproof.guard import State


class Look(NamedTuple):
    tag: str
    title: str
    tone: str
    template: str
    step: int
    """Of request, quote, PayPal and receipt, from 1. It is 0 for one that has ended short."""


LOOKS: dict[str, Look] = {
    "planning": Look("Planning", "The planner is at work", "calm", "planning", 1),
    "questions": Look("Questions", "The planner has questions", "yours", "questions", 1),
    "refused": Look("No quote", "There is no quote", "bad", "refused", 1),
    "planned": Look("Not quoted yet", "A plan is ready to be quoted", "yours", "planned", 2),
    State.QUOTED: Look("To approve", "Check the quote", "yours", "quoted", 2),
    State.APPROVED: Look("To pay", "Approved. Next, PayPal", "yours", "paypal", 3),
    State.AWAITING_BUYER: Look("To pay", "PayPal is waiting for you", "yours", "paypal", 3),
    State.DECLINED: Look("Declined", "The payment was declined", "bad", "paypal", 3),
    State.CAPTURING: Look("Paying", "The payment is being taken", "calm", "unknown", 3),
    State.UNKNOWN: Look("Unknown", "The outcome is unknown, not failed", "doubt", "unknown", 3),
    State.PENDING: Look("Pending", "The payment is pending", "doubt", "pending", 3),
    State.AUTHORIZED: Look("Held", "PayPal holds the money", "doubt", "pending", 3),
    State.REVIEW: Look("To review", "This payment needs your review", "bad", "review", 3),
    State.PAID: Look("Paid", "Paid", "good", "receipt", 4),
    State.REFUNDED: Look("Refunded", "Paid, and refunded", "calm", "receipt", 4),
    State.VOIDED: Look("Voided", "The payment was voided", "calm", "ended", 0),
    State.CANCELLED: Look("Cancelled", "Cancelled", "calm", "ended", 0),
    State.EXPIRED: Look("Expired", "The quote has run out", "calm", "ended", 0),
    "stranded": Look("Never settled", "This payment will never settle", "calm", "pending", 0),
}

_NOTHING_NEW = "PayPal showed nothing new, or did not answer."

# By its name in the address and the stage, so that an old address says nothing untrue.
NEWS: dict[tuple[str, str], str] = {
    ("edited", State.QUOTED): "This is a new quote, with your quantities. It is not approved yet.",
    ("unedited", State.QUOTED): "The quantities are the same, so the quote is too.",
    ("left", State.AWAITING_BUYER): "You left PayPal without approving. Nothing was charged.",
    ("same", State.AWAITING_BUYER): "PayPal does not show your approval yet.",
    ("same", State.UNKNOWN): "PayPal has not said yet. Check again in a moment.",
    ("same", State.PENDING): _NOTHING_NEW,
    ("same", State.REVIEW): _NOTHING_NEW,
    ("same", State.PAID): _NOTHING_NEW,
}
