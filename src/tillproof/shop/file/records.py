"""The sections of a shop file that say how to read the shop's own record."""

from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from tillproof.core.history import Standing
from tillproof.shop.file.values import (
    Command,
    Expression,
    Listed,
    Section,
    Status,
    Text,
    exactly_one,
)

READERS = ("sql", "mongo", "http", "command")


class MongoQuery(Section):
    collection: str
    filter: dict[str, Any] | None = None
    pipeline: list[dict[str, Any]] | None = None

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        exactly_one(self, ("filter", "pipeline"))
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
        exactly_one(self, ("get", "post"))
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


class Query(Section):
    """Where some of the shop's rows are read from."""

    database: str | None = None
    sql: str | None = None
    mongo: MongoQuery | None = None
    http: HttpQuery | None = None
    command: Command | None = None
    rows: str | None = None

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        exactly_one(self, READERS)
        return self

    @property
    def reader(self) -> str:
        return next(name for name in READERS if getattr(self, name) is not None)


class Orders(Query):
    fields: Fields = Field(default_factory=Fields)
    minor_units: bool = False
    paid: Listed[Status] = Field(min_length=1)
    pending: Listed[Status] = ()
    review: Listed[Status] = ()
    refunded: Listed[Status] = ()
    authorized: Listed[Status] = ()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.database is None and self.reader in ("sql", "mongo"):
            raise ValueError(f"{self.reader} needs a database.", "Add its address.", "database")
        seen: dict[str, Standing] = {}
        for status, standing in self.standings():
            if seen.setdefault(status, standing) is not standing:
                message = f"{status!r} is also listed under {seen[status]}."
                raise ValueError(message, "Keep it in one list.", standing.value)
        return self

    def standings(self) -> Iterator[tuple[str, Standing]]:
        for standing in Standing:
            yield from ((status, standing) for status in getattr(self, standing.value, ()))


class StockFields(Section):
    sku: str = "sku"
    stock: str = "stock"


class Stock(Query):
    fields: StockFields = Field(default_factory=StockFields)
    held_by: Listed[Status] | None = None
