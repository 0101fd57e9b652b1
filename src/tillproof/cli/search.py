"""The commands `explore` and `replay`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tillproof.cli.common import (
    AllowRemote,
    HtmlFile,
    Isolate,
    JsonFile,
    JunitFile,
    Listen,
    ShopPath,
    Variant,
    clear_errors,
)
from tillproof.core.errors import InputError

_BUDGET_S = 60


def explore(
    path: ShopPath = Path(),
    variant: Variant = None,
    budget: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="Stop after this long. Default: 60 s, or no limit with --schedules.",
        ),
    ] = None,
    schedules: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop after this many schedules.")
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Picks which combinations of faults are tried first.")
    ] = 0,
    jobs: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=64, help="Copies of the shop. Default: 2 to 4, if it can."
        ),
    ] = None,
    isolate: Isolate = None,
    json_file: JsonFile = None,
    junit_file: JunitFile = None,
    html_file: HtmlFile = None,
    allow_remote: AllowRemote = False,
    listen: Listen = "127.0.0.1",
) -> None:
    """Search for failures that no scenario was written for."""
    with clear_errors():
        from tillproof.cli.prove import Reporting, run_and_report
        from tillproof.engine import Options, load_shop, search
        from tillproof.engine.copies import usual_jobs

        if budget is not None and not budget > 0:
            raise InputError(f"--budget cannot be {budget:g}.", "Give a number of seconds above 0.")
        file = load_shop(path, variant)
        options = Options((), seed, isolate, allow_remote, listen)
        options = replace(options, jobs=jobs or usual_jobs(file, options, spare=1))
        seconds = budget or (math.inf if schedules else _BUDGET_S)
        limits = search.Limits(seconds, schedules or math.inf)
        reporting = Reporting(json_file, junit_file, html_file=html_file)
        code = run_and_report(
            file, "Exploring", lambda emit: search.explore(file, options, limits, emit), reporting
        )
        raise typer.Exit(code)


def replay(
    failure: Annotated[str, typer.Argument(metavar="ID", help="The id on a receipt.")],
    save: Annotated[
        Path | None, typer.Option(metavar="F", help="Also append it to the scenario file F.")
    ] = None,
    isolate: Isolate = None,
    json_file: JsonFile = None,
    html_file: HtmlFile = None,
    allow_remote: AllowRemote = False,
    listen: Listen = "127.0.0.1",
) -> None:
    """Repeat one failure of an earlier run."""
    with clear_errors():
        from tillproof.cli.prove import Reporting
        from tillproof.cli.replay import run_replay
        from tillproof.engine import Options

        options = Options(isolate=isolate, allow_remote=allow_remote, listen=listen)
        reporting = Reporting(json_file, html_file=html_file)
        raise typer.Exit(run_replay(failure, save, options, reporting))
