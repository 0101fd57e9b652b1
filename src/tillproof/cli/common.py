"""What the commands share: their options, and how an error ends them."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated

import typer

from tillproof.core.errors import InputError, TillproofError, from_the_system

ShopPath = Annotated[Path, typer.Argument(help="A shop file, or its folder.")]
Variant = Annotated[
    str | None, typer.Option(metavar="NAME", help="Use [variants.NAME] of the shop file.")
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="ID", help="Run just this scenario. Takes * and may be repeated."),
]
Isolate = Annotated[
    bool | None,
    typer.Option(
        "--isolate/--no-isolate",
        help="Insist on no route off this machine, or do without. Default: where possible.",
    ),
]
AllowRemote = Annotated[
    bool, typer.Option("--allow-remote", help="Consent to a shop or database elsewhere.")
]
Jobs = Annotated[
    int, typer.Option(metavar="N", min=1, max=64, help="Copies of the shop to run side by side.")
]
Listen = Annotated[
    str, typer.Option(metavar="ADDRESS", help="Where an attached shop finds the twin.")
]
ScenarioFiles = Annotated[
    list[Path] | None,
    typer.Option("--scenarios", metavar="F", help="A file of your own scenarios. Repeatable."),
]
JsonFile = Annotated[Path | None, typer.Option("--json", metavar="F", help="Write JSON to F.")]
HtmlFile = Annotated[
    Path | None, typer.Option("--html", metavar="F", help="Write a one-page report to F.")
]
JunitFile = Annotated[
    Path | None, typer.Option("--junit", metavar="F", help="Write JUnit XML to F.")
]


def patterns(only: list[str] | None) -> tuple[str, ...]:
    return tuple(pattern.strip() for given in only or () for pattern in given.split(","))


def dollars(written: str, *, most: int | None = None, or_nothing: bool = False) -> Decimal:
    """The value of --max-cost."""
    with suppress(InvalidOperation):
        amount = Decimal(written.removeprefix("$"))
        is_enough = amount >= 0 if or_nothing else amount > 0
        if amount.is_finite() and is_enough and (most is None or amount <= most):
            return amount
    bounds = ("from 0" if or_nothing else "above 0") + (f" and up to {most}" if most else "")
    raise InputError(f"--max-cost cannot be {written!r}.", f"Give US dollars {bounds}, like 2.50.")


@contextmanager
def clear_errors(
    interrupted: str = "Interrupted. The shop and its services have been stopped.",
) -> Iterator[None]:
    try:
        yield
    except (TillproofError, OSError) as raised:
        from tillproof.cli.output import report_error

        error = from_the_system(raised) if isinstance(raised, OSError) else raised
        report_error(error)
        raise typer.Exit(error.exit_code) from None
    except KeyboardInterrupt:
        typer.echo(interrupted, err=True)
        raise typer.Exit(128 + signal.SIGINT) from None
