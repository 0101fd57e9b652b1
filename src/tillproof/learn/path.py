"""A learned way through a checkout: its data, its steps, and what must hold at its end."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from tillproof.core.errors import suggest
from tillproof.shop.file.schema import Step
from tillproof.shop.file.values import Listed, Locators, Section, Text, Timeout
from tillproof.shop.templates import names_in

FORMAT = 1
MOST_STEPS = 200

Means = Literal[
    "stripe", "paypal", "adyen", "braintree", "card-fields", "provider-button", "methods"
]
Total = Literal["total", "subtotal", "amount"]
"""The best that the shop shows. An amount is one under a label that the rules cannot read."""


def check_address(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or re.search(r"\s", url.strip()):
        raise ValueError(f"{url!r} is not a web address.", "Write it as https://shop.example/.")
    if parts.username is not None:
        hint = 'Send them as a secret header: Authorization, with the value "Basic ...".'
        raise ValueError("The address holds a user name or password.", hint)
    return url.strip()


def literal(text: str) -> str:
    """Text of the shop's as a value, in which nothing is taken for a placeholder."""
    return re.sub(r"(?<!\$)\{[A-Za-z_][\w.-]*\}", r"{\g<0>}", text)


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise ValueError(f"{name!r} is not a header's name.", 'Write one like "X-Monitor-Key".')
    return name


Address = Annotated[str, AfterValidator(check_address)]


class Buyer(Section):
    """Discovery fills in what is empty with an address that suits the shop."""

    email: Text = "checkout-monitor@example.com"
    first_name: Text = "Checkout"
    last_name: Text = "Monitor"
    address: Text = ""
    city: Text = ""
    state: Text = ""
    postcode: Text = ""
    country: Text = ""
    phone: Text = ""
    password: Text = ""
    """Only for a shop that demands an account."""

    def values(self) -> dict[str, str]:
        given = {**self.model_dump(), "name": f"{self.first_name} {self.last_name}"}
        return {f"buyer.{key}": value for key, value in given.items()}


class Product(Section):
    name: Text = ""
    price: Text = ""
    """As discovery saw it. It is not asserted."""


class Access(Section):
    """How the shop is reached. Each value may be an `{env.NAME}`."""

    proxy: Text = ""
    header: Annotated[str, AfterValidator(_header_name)] = "X-Tillproof-Secret"
    secret: Text = ""
    address_lookup: Text = ""
    timeout_s: Timeout = 30


class Steps(Section):
    add: Listed[Step] = Field(min_length=1, max_length=MOST_STEPS)
    checkout: Listed[Step] = Field(default=(), max_length=MOST_STEPS)
    remove: Listed[Step] = Field(default=(), max_length=MOST_STEPS)
    """Empties the basket after the assertions. A failure here is only a note."""

    @model_validator(mode="after")
    def _only_in_the_browser(self) -> Self:
        known = Buyer().values()
        for stage in self.key_names():
            for index, step in enumerate(getattr(self, stage)):
                if not step.in_browser or step.save:
                    hint = "Use goto, click, fill, select, check, press or wait_for, with no save."
                    raise ValueError("A path holds only browser steps.", hint, stage, index)
                for name in names_in(f"{step.value or ''} {step.goto or ''}"):
                    if name not in known and not name.startswith("env."):
                        message = f"There is no placeholder {{{name}}}."
                        raise ValueError(message, suggest(name, known), stage, index)
        return self


class Expect(Section):
    payment: Listed[Means] = ()
    """Empty only where discovery found none."""
    total: Total = "total"
    total_shown: Literal["end", "earlier"] = "end"
    """At the payment step, or only on the way to it."""
    order_button: Locators
    page: Text = ""
    """Where the order button is, if no earlier step shares that address. It is not asserted."""
    order_button_waits_for_card: bool = False
    """The shop enables it only for a whole card number, which is never typed."""


class Known(Section):
    """What already failed when the path was learned, and so is no news."""

    requests: Listed[Text] = ()
    errors: Listed[Text] = ()


class CheckoutPath(Section):
    format: int = FORMAT
    url: Address
    version: PositiveInt = 1
    product: Product = Field(default_factory=Product)
    buyer: Buyer = Field(default_factory=Buyer)
    access: Access = Field(default_factory=Access)
    steps: Steps
    expect: Expect
    known: Known = Field(default_factory=Known)
