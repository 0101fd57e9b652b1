"""Addresses that hold secrets. They are kept as written, and filled in only to be used."""

import os

from tillproof.core.errors import InputError
from tillproof.shop.templates import MissingValueError, fill_url, names_in


def variables_in(written: str, what: str) -> dict[str, str]:
    values = {}
    for name in names_in(written):
        if not name.startswith("env."):
            hint = "Only {env.NAME} is filled in. Write a brace itself as %7B or %7D."
            raise InputError(f"{what} holds a placeholder that is not known.", hint)
        variable = name.removeprefix("env.")
        if not (value := os.environ.get(variable, "").strip()):
            hint = "Set it for `tillproof monitor add`, and wherever `tillproof monitor run` runs."
            raise InputError(f"{what} needs the variable {variable}, which is not set.", hint)
        values[name] = value
    return values


def filled(written: str, what: str) -> str:
    if not written.isprintable():
        raise InputError(f"{what} holds a line break or another control character.")
    try:
        return fill_url(written, variables_in(written, what))
    except MissingValueError as error:
        raise InputError(f"In {what}, {error}.") from None
