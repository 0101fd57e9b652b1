"""`tillproof worker`."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from tillproof.cli.common import clear_errors


def worker(
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=64, help="Jobs at a time. Default: 2 to 8, by cores."),
    ] = None,
    silence: Annotated[
        int,
        typer.Option(
            metavar="SECONDS",
            min=2,
            max=3600,
            help="After so long a silence, others take its jobs.",
        ),
    ] = 30,
) -> None:
    """Carry out queued proofs, searches and scans, and the monitors' checks."""
    with clear_errors("Interrupted."):
        from tillproof.cli.monitor_store import find_store

        location = find_store()
        from tillproof.cli.monitor_running import stop_on_signals
        from tillproof.cli.output import open_console
        from tillproof.core.durations import moment
        from tillproof.engine.home import home_folder
        from tillproof.jobs.worker import Worker
        from tillproof.report.lines import say, text
        from tillproof.store.database import Database

        console = open_console()

        def tell(line: str) -> None:
            say(console, text(f"{moment(datetime.now(UTC))}  ", "dim"), line)

        with Database(location) as database:
            at_work = Worker(database, home_folder(), jobs, tell, silence_s=silence)
            stop_on_signals(at_work.stop)
            at_work.run()
        say(console, "Stopped.")
