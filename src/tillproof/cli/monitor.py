"""`tillproof monitor`: its commands and their options."""

from pathlib import Path
from typing import Annotated

import typer

from tillproof.cli.common import JsonFile, clear_errors
from tillproof.cli.paths import (
    AddressLookup,
    BuyerDetails,
    Email,
    Header,
    PasswordEnv,
    Proxy,
    SecretEnv,
)

monitor_app = typer.Typer(
    rich_markup_mode=None, no_args_is_help=True, help="Watch checkouts around the clock."
)

Name = Annotated[str, typer.Argument(help="The monitor's name.")]
_INTERRUPTED = "Interrupted."


def _option(metavar: str, words: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=words)
    return option


@monitor_app.command()
def add(
    target: Annotated[
        str | None,
        typer.Argument(metavar="[PATH_OR_URL]", help="A path file, or a shop to discover."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Default: the file's name, or the host."),
    ] = None,
    every: Annotated[str | None, _option("TIME", "From 1m up. Default: 5m.")] = None,
    alert: Annotated[
        list[str] | None, _option("URL", "An apprise address. Takes {env.NAME}. Repeatable.")
    ] = None,
    no_alerts: Annotated[bool, typer.Option("--no-alerts", help="Drop all recipients.")] = False,
    heartbeat: Annotated[str | None, _option("URL", "Pinged after each check, or none.")] = None,
    model: Annotated[
        str | None, _option("NAME", "For discovery and heals, or none. Default: TILLPROOF_MODEL.")
    ] = None,
    max_cost: Annotated[str | None, _option("USD", "For the model, a day. Default: 1.00.")] = None,
    keep: Annotated[str | None, _option("TIME", "How long to keep checks. Default: 30d.")] = None,
    relearn: Annotated[bool, typer.Option("--relearn", help="Discover the path anew.")] = False,
    email: Email = None,
    password_env: PasswordEnv = None,
    buyer: BuyerDetails = None,
    sign_up: Annotated[
        bool | None,
        typer.Option("--sign-up/--no-sign-up", help="Make an account if the shop demands one."),
    ] = None,
    proxy: Proxy = None,
    header: Header = None,
    secret_env: SecretEnv = None,
    address_lookup: AddressLookup = None,
) -> None:
    """Add a monitor, or change one. What is not given stays as it is."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli.learning import access_from, buyer_from
        from tillproof.cli.monitor_adding import Given, run_add

        given = Given(
            target=target,
            name=name,
            every=every,
            alerts=alert or [],
            no_alerts=no_alerts,
            heartbeat=heartbeat,
            model=model,
            max_cost=max_cost,
            keep=keep,
            relearn=relearn,
            sign_up=sign_up,
            buyer=buyer_from(email, password_env, buyer or []),
            access=access_from(proxy, header, secret_env, address_lookup),
        )
        run_add(given)


@monitor_app.command("list")
def list_monitors(json_file: JsonFile = None) -> None:
    """List the monitors, and how each is doing."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli.monitor_commands import run_list

        run_list(json_file)


@monitor_app.command()
def show(
    name: Name,
    last: Annotated[
        int, typer.Option(metavar="N", min=1, max=100_000, help="How many entries of each kind.")
    ] = 10,
    screenshot: Annotated[Path | None, _option("F", "Write the latest screenshot to F.")] = None,
    json_file: JsonFile = None,
) -> None:
    """Show a monitor's checks, incidents, alerts, timings and heals."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli.monitor_commands import run_show

        run_show(name, last, screenshot, json_file)


@monitor_app.command()
def run(
    once: Annotated[bool, typer.Option("--once", help="Check everything now, and exit.")] = False,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=64, help="Checks side by side. Default: one a core."),
    ] = None,
    json_file: JsonFile = None,
) -> None:
    """Check on schedule and send alerts, until Ctrl-C."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli.monitor_running import run_monitors

        raise typer.Exit(run_monitors(once, jobs, json_file))


@monitor_app.command()
def pause(name: Name) -> None:
    """Stop checking a monitor, and keep its history."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli.monitor_commands import run_pause

        run_pause(name, paused=True)


@monitor_app.command()
def resume(name: Name) -> None:
    """Check a paused monitor again."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli.monitor_commands import run_pause

        run_pause(name, paused=False)


@monitor_app.command()
def remove(name: Name) -> None:
    """Delete a monitor, with its paths and its history."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli.monitor_commands import run_remove

        run_remove(name)


@monitor_app.command()
def export(
    name: Name,
    out: Annotated[Path | None, _option("F", "Default: standard output.")] = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10**9, help="Default: the newest.")
    ] = None,
) -> None:
    """Write a monitor's path as a file for `tillproof check`."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli.monitor_commands import run_export

        run_export(name, out, version)


@monitor_app.command("test-alert")
def send_test_alert(name: Name) -> None:
    """Send a test alert to each of a monitor's recipients."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli.monitor_commands import run_test_alert

        raise typer.Exit(run_test_alert(name))
