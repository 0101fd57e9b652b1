"""The command line. Each command imports what it needs only when it runs."""

import atexit
import gc
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tillproof import __version__
from tillproof.cli.ask import ask
from tillproof.cli.common import (
    AllowRemote,
    HtmlFile,
    Isolate,
    Jobs,
    JsonFile,
    JunitFile,
    Listen,
    Only,
    ScenarioFiles,
    ShopPath,
    Variant,
    clear_errors,
    patterns,
)
from tillproof.cli.compose import compose
from tillproof.cli.desk import desk
from tillproof.cli.doctor import doctor
from tillproof.cli.init import init
from tillproof.cli.mcp import mcp
from tillproof.cli.monitor import monitor_app
from tillproof.cli.mutate import mutate
from tillproof.cli.paths import check, discover
from tillproof.cli.repair import repair
from tillproof.cli.scan import scan
from tillproof.cli.search import explore, replay
from tillproof.cli.serve import serve
from tillproof.cli.shops import shops_app
from tillproof.cli.streams import SteadyStream
from tillproof.cli.twin import twin_app
from tillproof.cli.worker import worker
from tillproof.core.errors import ExitCode
from tillproof.system.interrupts import die_on_stops, interrupt_on_stops

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit codes: 0 nothing wrong, 1 the shop is at fault, 2 bad input, 3 could not tell.",
)
app.add_typer(twin_app, name="twin")
app.add_typer(monitor_app, name="monitor")
app.add_typer(shops_app, name="shops")
app.command()(doctor)
app.command()(init)
app.command()(scan)
app.command()(compose)
app.command()(explore)
app.command()(replay)
app.command()(mutate)
app.command()(discover)
app.command()(check)
app.command()(ask)
app.command()(serve)
app.command()(desk)
app.command()(mcp)
app.command()(worker)
app.command("fix", help="Have a checkout mended in a copy, and verify the change.")(repair)
app.command("upgrade", help="Have a checkout moved to current APIs, and verify that.")(repair)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"tillproof {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Shows whether a shop's checkout takes money correctly."""


@app.command()
def demo(
    only: Only = None,
    whole: Annotated[bool, typer.Option("--all", help="Run the whole catalogue.")] = False,
    json_file: JsonFile = None,
    html_file: HtmlFile = None,
) -> None:
    """Prove the bundled shop, careless and careful."""
    with clear_errors():
        from tillproof.cli.demo import run_demo

        raise typer.Exit(run_demo(patterns(only), json_file, html_file, whole=whole))


@app.command()
def prove(
    path: ShopPath = Path(),
    variant: Variant = None,
    only: Only = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Picks among the awkward baskets.")] = 0,
    scenario_files: ScenarioFiles = None,
    jobs: Jobs = 1,
    isolate: Isolate = None,
    json_file: JsonFile = None,
    junit_file: JunitFile = None,
    html_file: HtmlFile = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 on a warning, or a stale known finding.")
    ] = False,
    fail_on_skip: Annotated[
        bool,
        typer.Option("--fail-on-skip", help="Exit 1 on a skip that the shop file could prevent."),
    ] = False,
    allow_remote: AllowRemote = False,
    listen: Listen = "127.0.0.1",
    backend: Annotated[
        str, typer.Option(metavar="twin|sandbox", help="What answers the shop's PayPal calls.")
    ] = "twin",
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the sandbox can send its events.")
    ] = None,
    public_port: Annotated[
        int, typer.Option(metavar="N", min=1, max=65535, help="The local end of --public-url.")
    ] = 8788,
) -> None:
    """Run the catalogue of scenarios against a shop."""
    with clear_errors():
        from tillproof.cli.prove import Reporting, run_prove
        from tillproof.engine import Options

        options = Options(patterns(only), seed, isolate, allow_remote, listen)
        options = replace(options, backend=backend, public_url=public_url, public_port=public_port)
        options = replace(options, jobs=jobs, scenario_files=tuple(scenario_files or ()))
        reporting = Reporting(json_file, junit_file, strict, fail_on_skip, html_file)
        raise typer.Exit(run_prove(path, options, reporting, variant))


@twin_app.command()
def verify() -> None:
    """Compare the twin's answers with those of PayPal's sandbox."""
    with clear_errors():
        from tillproof.cli.verify import run_verify

        raise typer.Exit(run_verify())


@app.command()
def scenarios(
    path: Annotated[Path | None, typer.Argument(help="A shop file, or its folder.")] = None,
    variant: Variant = None,
    scenario_files: ScenarioFiles = None,
) -> None:
    """List the scenarios of the catalogue, and a shop's own."""
    with clear_errors():
        from tillproof.engine import load_shop, scenarios_of
        from tillproof.providers import default_provider
        from tillproof.report.plain import plain

        file = load_shop(path or Path(), variant) if path or variant else None
        for scenario in scenarios_of(file, scenario_files or ()):
            typer.echo(plain(f"{scenario.id:<32} {scenario.title_for(default_provider().name)}"))


def main() -> None:
    gc.set_threshold(50_000)  # Most of what a short command allocates is its imports.
    atexit.register(gc.freeze)  # Spares the ending process a search for garbage.
    errors = SteadyStream(sys.stderr)
    sys.stdout, sys.stderr = (output := SteadyStream(sys.stdout, spare=errors)), errors
    try:
        interrupt_on_stops()
        with clear_errors("Interrupted."):
            try:
                app(prog_name="tillproof")
            finally:
                die_on_stops()
    except (SystemExit, typer.Exit) as ending:
        code = ending.code if isinstance(ending, SystemExit) else ending.exit_code
        output.flush()
        is_a_verdict = code in (None, ExitCode.OK, ExitCode.SHOP_AT_FAULT)
        sys.exit(ExitCode.COULD_NOT_TELL if output.has_lost_text and is_a_verdict else code)
