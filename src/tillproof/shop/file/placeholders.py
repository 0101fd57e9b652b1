"""Which placeholders each part of a shop file may use."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from tillproof.core.errors import suggest
from tillproof.shop.file.schema import Actions, Person, Spec
from tillproof.shop.file.source import Key, Source, strings_in
from tillproof.shop.templates import MissingValueError, fill, names_in, numbers_in

_BUYER = (
    *("email", "name", "username", "password"),
    *(key for key in Person.key_names() if key not in ("email_domain", "headers")),
)
# Patterns, SQL and paths into rows have braces of their own, and take no placeholders.
_LITERAL_IN_ORDERS = ("sql", "rows", "fields")


@dataclass(frozen=True)
class Vocabulary:
    """The placeholders that come from the provider."""

    settings: Collection[str]
    payment: Collection[str]


def check_placeholders(
    spec: Spec, table: dict[str, Any], source: Source, vocabulary: Vocabulary
) -> tuple[str, ...]:
    """Refuses a placeholder that can never have a value. Returns the `{env.NAME}` names."""
    scopes = _Scopes(spec, vocabulary)
    borrowed = []
    for key, text in strings_in(table):
        allowed = scopes.at(key)
        for name in names_in(text) if allowed is not None else ():
            if name.startswith("env."):
                borrowed.append(name.removeprefix("env."))
                if borrowed[-1] not in os.environ:
                    message = f"{{{name}}} needs the variable {borrowed[-1]}, which is not set."
                    raise source.mistake(key, message, "Set it, and run again.")
            elif allowed is not None and name not in allowed:
                raise source.mistake(key, *scopes.explain(name, allowed))
        if allowed is not None and "{" in text:
            _check_numbers(text, key, source, scopes.never_numbers)
    return tuple(dict.fromkeys(borrowed))


def _check_numbers(text: str, key: Key, source: Source, never_numbers: set[str]) -> None:
    for name, written in numbers_in(text):
        if name.startswith("env.") or name in never_numbers:
            try:
                fill(written, {name: os.environ[name[4:]] if name.startswith("env.") else ""})
            except MissingValueError as error:
                raise source.mistake(key, f"{error}.", f"Write {{{name}}}.") from None


class _Scopes:
    def __init__(self, spec: Spec, vocabulary: Vocabulary) -> None:
        def saved(*actions: Any) -> set[str]:
            return {name for steps in actions for step in steps or () for name in step.save}

        product_keys = [set(product.model_dump()) for product in spec.products]
        self._some_products = {f"product.{key}" for key in set.union(*product_keys)}
        self._setup = {"python", "folder", "cache"}
        self._process = {
            *self._setup,
            *("port", "url", "data"),
            *vocabulary.settings,
            "mail.port",
            *(f"{name}.port" for name in spec.services),
        }
        self.never_numbers = {name for name in self._process if not name.endswith("port")}
        self._merchant = self._process | saved(spec.seed.after_start, spec.merchant.login)
        self._buyer = {
            *self._merchant,
            *(f"buyer.{key}" for key in _BUYER),
            *saved(*map(spec.actions.named, Actions.key_names())),
        }
        self._line = {"quantity", *(f"product.{key}" for key in set.intersection(*product_keys))}
        self._cart = {
            *self._buyer,
            *self._line,
            "coupon.code",
        }
        self._paying = {*self._cart, *(f"payment.{key}" for key in vocabulary.payment)}
        self._ordered = {*self._paying, "order.id"}
        self._managing = {*self._ordered, "payment.charge"}
        self._refunding = {*self._managing, "amount", "amount_minor"}
        self._everything = {*self._refunding, "message"}
        self._restock = self._merchant | self._line | saved(spec.actions.restock)
        self._reconcile = self._merchant | saved(spec.actions.reconcile)
        # What a step saves hides a value of the same name.
        steps = map(spec.actions.named, Actions.key_names())
        self.never_numbers -= saved(spec.seed.after_start, spec.merchant.login, *steps)

    def at(self, key: Key) -> set[str] | None:
        """The names that may stand at a key. None where braces are plain text."""
        match key:
            case (*_, "save", _) | ("orders" | "stock", "http", "next"):
                return None
            case ("orders" | "stock", name, *_) if name in _LITERAL_IN_ORDERS:
                return None
            case ("setup", *_) | ("shop", "path", *_) | ("hosts", "files", *_):
                return self._setup
            case ("seed", "copy" | "link" | "protect", *_):
                return self._setup
            case ("shop", "url"):
                return {"port"}
            case ("seed", "after_start", *_) | ("merchant", *_):
                return self._merchant
            case ("shop" | "services" | "seed", *_) | ("orders" | "stock", "database"):
                return self._process
            case ("stock", *_):
                return self._merchant
            case ("buyer", "headers", *_) | ("orders", *_) | ("actions", "register" | "login", *_):
                return self._buyer
            case ("actions", name, *_):
                return {
                    "checkout": self._paying,
                    "finish": self._ordered,
                    "cancel": self._ordered,
                    **dict.fromkeys(("refund_all", "capture", "void"), self._managing),
                    **dict.fromkeys(("support", "staff_support"), self._ordered | {"message"}),
                    "refund": self._refunding,
                    "restock": self._restock,
                    "reconcile": self._reconcile,
                }.get(str(name), self._cart)
        return None

    def explain(self, name: str, allowed: set[str]) -> tuple[str, str]:
        choices = [f"{{{choice}}}" for choice in allowed]
        if name in self._everything:
            return f"{{{name}}} has no value here.", f"Choose from: {', '.join(sorted(choices))}."
        if name in self._some_products:
            return f"{{{name}}} is missing from some products.", "Give every product that key."
        return f"There is no placeholder {{{name}}}.", suggest(f"{{{name}}}", choices)
