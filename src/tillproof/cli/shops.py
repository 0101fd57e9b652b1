"""The `shops` commands. Only here can a shop be registered, and never through the dashboard."""

from typing import Annotated

import typer

from tillproof.cli.common import Only, ShopPath, Variant, clear_errors, patterns

shops_app = typer.Typer(no_args_is_help=True, help="Register shops, and queue work for workers.")

_Name = Annotated[str, typer.Argument(metavar="NAME", help="A registered shop.")]
_Seed = Annotated[int, typer.Option(metavar="N", help="As for prove and explore.")]
_Wait = Annotated[bool, typer.Option("--wait/--no-wait", help="Wait for the result.")]


@shops_app.command()
def add(
    path: ShopPath,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Default: the shop's own.")
    ] = None,
    variant: Variant = None,
) -> None:
    """Let this home's workers prove a shop."""
    with clear_errors():
        from tillproof.cli.worker_board import add_shop

        add_shop(path, name, variant)


@shops_app.command("list")
def list_shops() -> None:
    """Show the registered shops, and who has them."""
    with clear_errors():
        from tillproof.cli.worker_board import print_shops

        print_shops()


@shops_app.command()
def remove(name: _Name) -> None:
    """Take a shop off every worker, and cancel its jobs. Its runs stay."""
    with clear_errors():
        from tillproof.cli.worker_board import remove_shop

        remove_shop(name)


@shops_app.command()
def prove(name: _Name, only: Only = None, seed: _Seed = 0, wait: _Wait = True) -> None:
    """Have a worker prove a shop."""
    with clear_errors("Interrupted."):
        from tillproof.cli.worker_board import queue
        from tillproof.jobs.board import submit_proof

        code = queue(lambda s: submit_proof(s, name, only=patterns(only), seed=seed), wait=wait)
        raise typer.Exit(code)


@shops_app.command()
def explore(
    name: _Name,
    schedules: Annotated[
        int, typer.Option(metavar="N", min=1, help="Of all shards together.")
    ] = 1000,
    shards: Annotated[int, typer.Option(metavar="K", help="How many jobs share the search.")] = 1,
    seed: _Seed = 0,
    wait: _Wait = True,
) -> None:
    """Have workers search a shop for failures."""
    with clear_errors("Interrupted."):
        from tillproof.cli.worker_board import queue
        from tillproof.jobs.board import submit_search

        wish = {"schedules": schedules, "shards": shards, "seed": seed}
        raise typer.Exit(queue(lambda s: submit_search(s, name, **wish), wait=wait))


@shops_app.command()
def cancel(batch: Annotated[str, typer.Argument(metavar="BATCH", help="As printed.")]) -> None:
    """Stop work that was queued."""
    with clear_errors():
        from tillproof.cli.worker_board import cancel_batch

        cancel_batch(batch)
