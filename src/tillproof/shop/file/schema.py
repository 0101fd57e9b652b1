"""The sections and keys of format 1."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, PositiveInt, model_validator

from tillproof.browser.steps import VERBS, VERBS_WITH_A_VALUE
from tillproof.core.errors import suggest
from tillproof.core.history import Standing
from tillproof.core.pricing import Rounding
from tillproof.shop.file.values import (
    Amount,
    Command,
    Currency,
    Expression,
    Listed,
    Locators,
    Port,
    Seconds,
    Section,
    Text,
    Timeout,
)

FORMAT = 1
METHODS = ("get", "post", "put", "patch", "delete")
READERS = ("sql", "mongo", "http", "command")


def _exactly_one(section: Section, names: tuple[str, ...]) -> None:
    given = [name for name in names if getattr(section, name) is not None]
    if len(given) != 1:
        found = f"It has {' and '.join(given)}." if given else "It has none."
        raise ValueError(f"This needs exactly one of {', '.join(names)}.", found)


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
        _exactly_one(self, (*METHODS, "run", "goto", *VERBS))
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


class Setup(Section):
    run: Listed[Command]
    cwd: str = "."
    inputs: Listed[str] = ()
    timeout_s: Timeout = 1800


class Service(Section):
    start: Command
    prepare: Listed[Command] = ()
    ready: Command | None = None
    env: dict[str, Text] = {}


class Seed(Section):
    data: str | None = None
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
    tax_percent: Amount | None = None
    tax_on_shipping: bool = False
    tax_rounding: Rounding = "nearest"
    shipping: Amount | None = None
    free_shipping_from: Amount | None = None
    discount_percent: Amount = Field(default=Decimal(0), lt=100)


class DeclaredBasket(Section):
    items: dict[str, PositiveInt] = Field(min_length=1)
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
    refund: Steps | None = None
    reconcile: Steps | None = None

    @property
    def use_a_browser(self) -> bool:
        return any(step.in_browser for name in self.key_names() for step in self.named(name) or ())

    def are_plain(self, name: str) -> bool:
        """Whether the action is given, and needs no browser."""
        steps = self.named(name)
        return steps is not None and not any(step.in_browser for step in steps)

    def named(self, name: str) -> tuple[Step, ...] | None:
        steps: tuple[Step, ...] | None = getattr(self, "sign_up" if name == "register" else name)
        return steps


class MongoQuery(Section):
    collection: str
    filter: dict[str, Any] | None = None
    pipeline: list[dict[str, Any]] | None = None

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        _exactly_one(self, ("filter", "pipeline"))
        return self


class HttpQuery(Section):
    get: str | None = None
    post: str | None = None
    query: dict[str, Text] = {}
    body: Any = Field(default=None, alias="json")
    headers: dict[str, Text] = {}
    actor: Literal["merchant", "buyer"] = Field(default="merchant", alias="as")
    next: Expression | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_string_is_an_address(cls, value: Any) -> Any:
        return {"get": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        _exactly_one(self, ("get", "post"))
        return self


class Fields(Section):
    """Where each column is in a row, when it is not under its own name."""

    id: str | None = None
    status: str | None = None
    total: str | None = None
    currency: str | None = None
    refunded: str | None = None
    payment: str | None = None
    effects: str | None = None


class Orders(Section):
    database: str | None = None
    sql: str | None = None
    mongo: MongoQuery | None = None
    http: HttpQuery | None = None
    command: Command | None = None
    rows: str | None = None
    fields: Fields = Field(default_factory=Fields)
    minor_units: bool = False
    paid: Listed[Text] = Field(min_length=1)
    pending: Listed[Text] = ()
    review: Listed[Text] = ()
    refunded: Listed[Text] = ()
    authorized: Listed[Text] = ()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _exactly_one(self, READERS)
        if self.database is None and self.reader in ("sql", "mongo"):
            raise ValueError(f"{self.reader} needs a database.", "Add its address.", "database")
        seen: dict[str, Standing] = {}
        for status, standing in self.standings():
            if seen.setdefault(status, standing) is not standing:
                message = f"{status!r} is also listed under {seen[status]}."
                raise ValueError(message, "Keep it in one list.", standing.value)
        return self

    @property
    def reader(self) -> str:
        return next(name for name in READERS if getattr(self, name) is not None)

    def standings(self) -> Iterator[tuple[str, Standing]]:
        for standing in Standing:
            yield from ((status, standing) for status in getattr(self, standing.value, ()))


class Stub(Section):
    status: Annotated[int, Field(ge=200, le=599)] = 200
    body: Any = Field(default=None, alias="json")
    text: str = ""


class Hosts(Section):
    allow: Listed[str] = ()
    stub: dict[str, Stub] = {}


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
