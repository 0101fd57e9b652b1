"""`tillproof ask`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from tillproof.cli.common import JsonFile, clear_errors, dollars
from tillproof.core.errors import InputError
from tillproof.system.settings import model_name

if TYPE_CHECKING:
    from tillproof.store.database import Database

_HOW_TO_START = "Make one with tillproof prove, scan or demo, or set TILLPROOF_HOME."


def ask(
    question: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUESTION]", help="Without one, the run is explained."),
    ] = None,
    run: Annotated[
        str | None, typer.Option(metavar="ID", help="The run that the question is about.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who answers, or none. Default: TILLPROOF_MODEL."),
    ] = None,
    max_cost: Annotated[
        str, typer.Option(metavar="USD", help="The most that the model may cost.")
    ] = "0.25",
    json_file: JsonFile = None,
) -> None:
    """Ask about stored runs, or have one explained."""
    with clear_errors("Interrupted."):
        from tillproof.ask.answering import answer
        from tillproof.cli.output import check_writable, open_console, write_report
        from tillproof.report.answer import print_answer

        max_cost_usd = dollars(max_cost, or_nothing=True)
        name = model_name(model)
        check_writable(json_file, "--json")
        with _open_store() as database:
            found = answer(database, " ".join(question or ()), run, name, max_cost_usd, _warn)
        print_answer(open_console(), found)
        if json_file:
            write_report(json_file, found.model_dump_json(indent=2) + "\n")


def _open_store() -> "Database":
    """With the runs that only the home's folders hold. Where there are none, none is made."""
    from tillproof.archive.backlog import take_in
    from tillproof.ask.subject import has_evidence
    from tillproof.engine.home import home_folder
    from tillproof.store.database import Database
    from tillproof.store.location import VARIABLE, Location

    home = home_folder()
    location = Location.find(home, os.environ.get(VARIABLE))
    saved = ("runs/*/run.json", "repairs/*/repair.json", "unsent/*/summary.json")
    is_missing = location.file and not os.path.exists(location.file)  # noqa: PTH110
    if is_missing and not any(any(home.glob(pattern)) for pattern in saved):
        raise InputError(f"There are no runs in {home}.", _HOW_TO_START)
    database = Database(location)
    for warning in take_in(database, home, set()):
        _warn(warning)
    if not has_evidence(database):
        raise InputError(f"There are no runs in {location}.", _HOW_TO_START)
    return database


def _warn(text: str) -> None:
    from tillproof.report.plain import plain

    typer.echo(plain(text), err=True)
