"""`tillproof init`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from tillproof.cli.common import Isolate, JsonFile, clear_errors, dollars
from tillproof.cli.paths import MaxCost, Model
from tillproof.core.errors import InputError

_FILE_NAME = "tillproof.toml"


def init(
    path: Annotated[Path, typer.Argument(help="The shop's folder.")] = Path(),
    start: Annotated[
        str | None, typer.Option(metavar="CMD", help="The command that starts the shop.")
    ] = None,
    database: Annotated[
        str | None, typer.Option(metavar="URL_OR_FILE", help="Its database, which is only read.")
    ] = None,
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A variable. Repeatable.")
    ] = None,
    seed: Annotated[
        list[str] | None, typer.Option(metavar="CMD", help="Prepares the copy's data. Repeatable.")
    ] = None,
    page: Annotated[str, typer.Option(metavar="PATH", help="The page that has products.")] = "/",
    out: Annotated[
        Path | None, typer.Option(metavar="F", help=f"Default: {_FILE_NAME} in the folder.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace it, keeping a backup.")] = False,
    finish: Annotated[
        bool, typer.Option("--finish", help="Infer the order reader with actions that you wrote.")
    ] = False,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Go on though the scan finds nothing provable.")
    ] = False,
    browser_steps: Annotated[
        bool, typer.Option("--browser-steps", help="Never turn them into plain requests.")
    ] = False,
    model: Model = None,
    max_cost: MaxCost = "1",
    allow_remote: Annotated[
        bool, typer.Option("--allow-remote", help="Consent to copying a database from elsewhere.")
    ] = False,
    isolate: Isolate = None,
    json_file: JsonFile = None,
) -> None:
    """Write a shop file, by buying from a copy of the shop."""
    with clear_errors():
        from tillproof.learn.drafting.wishes import Wishes

        if path.suffix == ".toml" and not path.is_dir():
            path, out = path.parent, out or path
        if not path.is_dir():
            raise InputError(f"There is no folder {path}.", "Give the folder of the shop's source.")
        if not page.startswith("/"):
            raise InputError(f"--page cannot be {page}.", "Give a path, such as /shop.")
        wishes = Wishes(
            folder=path,
            out=out or path / _FILE_NAME,
            start=start,
            database=database,
            env=dict(map(_variable, env or ())),
            seed=tuple(seed or ()),
            page=page,
            model=model,
            cap_usd=dollars(max_cost, most=1000, or_nothing=True),
            isolate=isolate,
            allow_remote=allow_remote,
            anyway=anyway,
            browser_steps=browser_steps,
        )
        from tillproof.cli.drafting import run_finish, run_init

        code = run_finish(wishes, json_file) if finish else run_init(wishes, json_file, force=force)
        raise typer.Exit(code)


def _variable(given: str) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if not (equals and re.fullmatch(r"[A-Za-z_][\w.]*", name)):
        raise InputError("--env takes a name and a value.", "Write it as --env NAME=VALUE.")
    return name, value
