"""`tillproof desk`."""

import getpass
from contextlib import suppress
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tillproof.cli.common import clear_errors, dollars
from tillproof.core.errors import HarnessError, InputError
from tillproof.core.extras import missing_extra
from tillproof.system.settings import home_folder, model_name

if TYPE_CHECKING:
    from tillproof.desk.catalogue import Catalogue
    from tillproof.desk.office import Choices
    from tillproof.desk.records import Limit
    from tillproof.desk.web import Running

DEFAULT_PORT = 8790
_MOST_USD = 1000
_LONGEST_OWNER = 100


class Backend(StrEnum):
    TWIN = "twin"
    SANDBOX = "sandbox"

    @property
    def chosen(self) -> Literal["twin", "sandbox"]:
        return "twin" if self is Backend.TWIN else "sandbox"


def desk(
    catalogue: Annotated[
        Path | None, typer.Option(metavar="F", help="CSV or JSON. Default: a bicycle workshop's.")
    ] = None,
    currency: Annotated[
        str | None, typer.Option(metavar="CODE", help="Where the catalogue leaves it open.")
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar=",|.", help="The catalogue's decimal mark, likewise.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The planner, or none. Default: TILLPROOF_MODEL."),
    ] = None,
    attempts: Annotated[
        int, typer.Option(metavar="N", min=1, max=20, help="The model's, for each request.")
    ] = 4,
    max_cost: Annotated[
        str, typer.Option(metavar="USD", help="The most that one attempt may cost.")
    ] = "0.50",
    limit: Annotated[
        str | None, typer.Option(metavar="AMOUNT", help="For all purchases, or none. It is kept.")
    ] = None,
    backend: Annotated[Backend, typer.Option(help="What takes the payments.")] = Backend.TWIN,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="On loopback. 0 is any free port.")
    ] = DEFAULT_PORT,
    owner: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who approves. Default: your user name.")
    ] = None,
) -> None:
    """Run the purchase desk: a planner proposes, you approve, and it pays once."""
    with clear_errors():
        if not all(map(find_spec, ("starlette", "uvicorn"))):
            raise missing_extra(InputError, "tillproof desk", "web")
        with suppress(KeyboardInterrupt):
            from tillproof.desk.entering import text_of
            from tillproof.desk.office import Choices
            from tillproof.desk.planning import DEFAULT_ALLOWANCE, open_planner

            cap = {"cost_usd": dollars(max_cost, most=_MOST_USD)}
            products = _read(catalogue, currency, decimal)
            choices = Choices(
                home=home_folder(),
                catalogue=products,
                planner=open_planner(
                    model_name(model),
                    DEFAULT_ALLOWANCE.model_copy(update=cap),
                ),
                owner=text_of(_user() if owner is None else owner, "--owner", _LONGEST_OWNER),
                attempts=attempts,
                backend=backend.chosen,
                limit=_limit(limit, products.currency),
            )
            _serve(choices, port)
        typer.echo("The desk has stopped.", err=True)


def _read(file: Path | None, currency: str | None, decimal: str | None) -> "Catalogue":
    from tillproof.desk.catalogue import bundled_catalogue, read_catalogue

    if decimal not in (None, ",", "."):
        raise InputError(f"--decimal cannot be {decimal!r}.", "Give --decimal , or --decimal .")
    if file is not None:
        mark: Literal[",", "."] = "," if decimal == "," else "."
        return read_catalogue(file, currency=currency, decimal=mark if decimal else None)
    bundled = bundled_catalogue()
    if decimal == "," or (currency or bundled.currency).strip().upper() != bundled.currency:
        message = "--currency and --decimal say how to read a catalogue of your own."
        raise InputError(message, f"Give --catalogue. The bundled one is in {bundled.currency}.")
    return bundled


def _limit(given: str | None, currency: str) -> "Limit":
    from tillproof.desk.entering import money_of

    if given is None:
        return "as before"
    return None if given.lower() == "none" else money_of(given, "--limit", currency).amount


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # A container's user may have no name.
        return "owner"


def _serve(choices: "Choices", port: int) -> None:
    from tillproof.desk.web import running_desk

    with running_desk(choices, port) as running:
        typer.echo(_greeting(choices, running))
        while running.thread.is_alive():
            running.thread.join(1)
        raise HarnessError("The desk's web server has stopped.")


def _greeting(choices: "Choices", running: "Running") -> str:
    from tillproof.report.plain import plain

    catalogue, account = choices.catalogue, running.office.account
    left = running.office.desk.left_of_limit()
    facts = [
        ("Payments", f"{account.label}, no real money"),
        ("Twin", account.twin and f"{account.origins[0]}/_twin/ has its ledger and its faults"),
        ("Planner", choices.planner.label),
        ("Catalogue", f"{len(catalogue.products):,} products in {catalogue.currency}"),
        *(("Note", note) for note in catalogue.notes),
        ("Limit", f"{left} is left" if left else "none, beside each request's budget"),
        ("Data", running.office.desk.folder),
    ]
    table = "\n".join(f"  {name:<11}{value}" for name, value in facts if value)
    return plain(
        f"The desk is running. This link logs you in, so keep it to yourself:\n\n"
        f"  {running.link}\n\n{table}\n\nCtrl-C stops the desk."
    )
