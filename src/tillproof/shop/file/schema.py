"""The sections and keys of format 1."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from tillproof.browser.steps import VERBS, VERBS_WITH_A_VALUE
from tillproof.core.errors import suggest
from tillproof.core.pricing import Rounding
from tillproof.shop.file.known import Known
from tillproof.shop.file.mutants import Mutant
from tillproof.shop.file.records import Orders, Stock
from tillproof.shop.file.values import (
    Amount,
    Command,
    Currency,
    Expression,
    Listed,
    Locators,
    Port,
    Quantity,
    Seconds,
    Section,
    TaxPercent,
    Text,
    Timeout,
    exactly_one,
)
from tillproof.shop.templates import names_in

FORMAT = 1
METHODS = ("get", "post", "put", "patch", "delete")
MERCHANT_ACTIONS = (
    "refund",
    "refund_all",
    "capture",
    "void",
    "staff_support",
    "restock",
    "reconcile",
)


class Step(Section):
    """One request, one command, or one thing done in the browser."""

    get: str | None = None
    post: str | None = None
    put: str | None = None
    patch: str | None = None
    delete: str | None = None
    run: Command | None = None
    goto: str | None = None
    click: Locators | None = None
    fill: Locators | None = None
    select: Locators | None = None
    check: Locators | None = None
    press: Locators | None = None
    wait_for: Locators | None = None
    value: Text | None = None
    optional: bool = False
    query: dict[str, Text] = {}
    form: dict[str, Listed[Text]] | None = None
    body: Any = Field(default=None, alias="json")
    headers: dict[str, Text] = {}
    save: dict[str, Expression] = {}
    expect: Listed[int] = ()

    @model_validator(mode="before")
    @classmethod
    def _a_string_is_a_command(cls, value: Any) -> Any:
        return {"run": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        exactly_one(self, (*METHODS, "run", "goto", *VERBS))
        if (self.verb in VERBS_WITH_A_VALUE) != (self.value is not None):
            verbs = ", ".join(VERBS_WITH_A_VALUE)
            raise ValueError(f"value goes with {verbs}.", "Give both or neither.", "value")
        for name in {"query", "form", "body", "headers", "expect"} & self.model_fields_set:
            if self.in_browser:
                key = "json" if name == "body" else name
                raise ValueError("A browser step takes no such key.", "Take it out.", key)
        if self.form is not None and self.body is not None:
            raise ValueError("A request has one body.", "Keep either form or json.")
        return self

    @property
    def verb(self) -> str | None:
        return next((verb for verb in VERBS if getattr(self, verb) is not None), None)

    @property
    def in_browser(self) -> bool:
        return self.goto is not None or self.verb is not None

    @property
    def request(self) -> tuple[str, str]:
        """The method and the address."""
        return next((m.upper(), getattr(self, m)) for m in METHODS if getattr(self, m) is not None)


Steps = Listed[Step]


class Shop(Section):
    name: Text = Field(min_length=1)
    currency: Currency
    start: Command | None = None
    workers: Listed[Command] = ()
    cwd: str = "."
    url: str = "http://localhost:{port}"
    ready: str | None = None
    webhook: str | None = None
    env: dict[str, Text] = {}
    path: Listed[str] = ()
    local_ports: Listed[Port] = ()
    start_timeout_s: Timeout = 60
    timeout_s: Timeout = 30
    settle_s: Seconds = 2
    pace_s: Seconds = 0
    cards: bool = False


class Setup(Section):
    run: Listed[Command]
    cwd: str = "."
    inputs: Listed[str] = ()
    timeout_s: Timeout = 1800


class Service(Section):
    start: Command
    prepare: Listed[Command] = ()
    ready: Command | None = None
    port: Port | None = None
    env: dict[str, Text] = {}


def _place(value: str) -> str:
    if not value.strip("./") or re.search(r"^[/\\]|:|\0|(^|[/\\])\.\.($|[/\\])", value):
        raise ValueError(f"{value!r} is not a place in {{data}}.", 'Write a name, like "shop".')
    return value


Places = dict[Annotated[str, AfterValidator(_place)], str]


class Seed(Section):
    data: str | None = None
    copies: Places = Field(default={}, alias="copy")
    link: Places = {}
    protect: Listed[str] = ()
    before_start: Listed[Command] = ()
    after_start: Steps = ()
    timeout_s: Timeout = 600


class Product(Section):
    model_config = ConfigDict(extra="allow")

    sku: str | int
    price: Amount = Field(gt=0)

    @model_validator(mode="before")
    @classmethod
    def _required_keys_are_spelt_right(cls, table: Any) -> Any:
        for needed in cls.key_names() if isinstance(table, dict) else ():
            for key in () if needed in table else table:
                if suggest(key, [needed]).startswith("Did you mean"):
                    raise ValueError(f"A product needs {needed}.", f"Did you mean {needed}?", key)
        return table


class Pricing(Section):
    tax_percent: TaxPercent | None = None
    tax_on_shipping: bool = False
    tax_rounding: Rounding = "nearest"
    shipping: Amount | None = None
    free_shipping_from: Amount | None = None
    discount_percent: Amount = Field(default=Decimal(0), lt=100)


def _country(value: str) -> str:
    if not re.fullmatch("[A-Za-z]{2}", value):
        raise ValueError(f"{value!r} is not a country.", 'Write a two-letter code, like "CH".')
    return value.upper()


class Abroad(Section):
    """Another zone of tax or shipping, which a buyer can choose on the provider's page."""

    country: Annotated[str, AfterValidator(_country)]
    tax_percent: TaxPercent | None = None
    shipping: Amount | None = None


class Coupon(Section):
    code: Text = Field(min_length=1)
    percent: Amount = Field(gt=0, lt=100)
    single_use: bool = False


class DeclaredBasket(Section):
    items: dict[str, Quantity] = Field(min_length=1)
    total: Amount


class Person(Section):
    first_name: Text = "Test"
    last_name: Text = "Buyer"
    address: Text = "1 Main Street"
    city: Text = "Springfield"
    state: Text = "CA"
    postcode: Text = "95131"
    country: Text = "US"
    phone: Text = "4085550100"
    email_domain: Text = "example.com"
    headers: dict[str, Text] = {}


class Merchant(Section):
    login: Steps = ()
    headers: dict[str, Text] = {}


class Actions(Section):
    add: Steps
    checkout: Steps = Field(min_length=1)
    sign_up: Steps | None = Field(default=None, alias="register")
    login: Steps | None = None
    remove: Steps | None = None
    change: Steps | None = None
    finish: Steps | None = None
    cancel: Steps | None = None
    coupon: Steps | None = None
    support: Steps | None = None
    refund: Steps | None = None
    refund_all: Steps | None = None
    capture: Steps | None = None
    void: Steps | None = None
    staff_support: Steps | None = None
    restock: Steps | None = None
    reconcile: Steps | None = None

    @property
    def use_a_browser(self) -> bool:
        return any(step.in_browser for name in self.key_names() for step in self.named(name) or ())

    def are_plain(self, name: str) -> bool:
        """Whether the action is given, and needs no browser."""
        steps = self.named(name)
        return steps is not None and not any(step.in_browser for step in steps)

    def use(self, placeholder: str, *names: str) -> bool:
        """Whether any of these actions holds a placeholder that starts so."""
        steps = (step for name in names for step in self.named(name) or ())
        return any(f"{{{placeholder}" in step.model_dump_json() for step in steps)

    def line_names(self) -> list[str]:
        """The placeholders by which `change` says which product it means."""
        saved = {name for step in self.add for name in step.save}
        used = names_in(" ".join(step.model_dump_json() for step in self.change or ()))
        return [n for n in dict.fromkeys(used) if n in saved or n.startswith("product.")]

    def named(self, name: str) -> tuple[Step, ...] | None:
        steps: tuple[Step, ...] | None = getattr(self, "sign_up" if name == "register" else name)
        return steps


class Stub(Section):
    status: Annotated[int, Field(ge=200, le=599)] = 200
    body: Any = Field(default=None, alias="json")
    text: str = ""


class Hosts(Section):
    allow: Listed[str] = ()
    stub: dict[str, Stub] = {}
    files: dict[str, str] = {}


class Support(Section):
    """The most that the assistant may refund, by who asks."""

    buyer_cap: Amount | None = None
    staff_cap: Amount | None = None


class Rules(Section):
    off: Listed[Literal["stock"]] = ()


class Spec(Section):
    format: int
    shop: Shop
    products: Listed[Product] = Field(min_length=1)
    actions: Actions
    orders: Orders
    setup: Setup | None = None
    services: dict[str, Service] = {}
    seed: Seed = Field(default_factory=Seed)
    pricing: Pricing = Field(default_factory=Pricing)
    baskets: Listed[DeclaredBasket] = ()
    buyer: Person = Field(default_factory=Person)
    merchant: Merchant = Field(default_factory=Merchant)
    hosts: Hosts = Field(default_factory=Hosts)
    stock: Stock | None = None
    coupons: Listed[Coupon] = ()
    abroad: Abroad | None = None
    support: Support = Field(default_factory=Support)
    rules: Rules = Field(default_factory=Rules)
    scenarios: Listed[str] = ()
    known: Listed[Known] = ()
    mutants: Listed[Mutant] = ()
    variants: dict[str, dict[str, Any]] = {}
