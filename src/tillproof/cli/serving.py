"""What `tillproof serve` runs and prints."""

import gc
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import typer

from tillproof.archive.backlog import take_in
from tillproof.core.errors import HarnessError
from tillproof.engine.home import home_folder
from tillproof.report.plain import plain
from tillproof.store.database import Database
from tillproof.store.location import VARIABLE, Location
from tillproof.web.serving import serving
from tillproof.web.settings import ACCESS_CODE, TOKEN, Settings
from tillproof.web.site import Site


def run_dashboard(settings: Settings, port: int, jobs: int | None, *, with_worker: bool) -> None:
    """Until Ctrl-C or SIGTERM."""
    home = home_folder()
    with (
        Database(Location.find(home, os.environ.get(VARIABLE))) as database,
        suppress(KeyboardInterrupt),
        serving(Site.of(database, settings), port) as served,
    ):
        gc.freeze()  # A search of all that is imported would add 100 ms to some page.
        _tell(_greeting(settings, served.url, database.location, with_worker))
        if with_worker:
            _work(database, home, jobs, served.thread.is_alive)
        else:
            for warning in take_in(database, home, set()):
                _tell(warning)
            while served.thread.is_alive():
                served.thread.join(1)
        raise HarnessError("The dashboard's web server or its worker has stopped.")
    typer.echo("The dashboard has stopped.", err=True)


def _work(database: Database, home: Path, jobs: int | None, goes_on: Callable[[], bool]) -> None:
    from tillproof.jobs.worker import Worker

    worker, ended = Worker(database, home, jobs, _tell), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(worker.run)
        working.add_done_callback(lambda _: ended.set())
        try:
            while goes_on() and not ended.wait(1):
                pass
        finally:
            worker.stop()
    working.result()


def _tell(line: str) -> None:
    typer.echo(plain(line))


def _greeting(settings: Settings, url: str, store: Location, with_worker: bool) -> str:
    if settings.public:
        runs = f"need {ACCESS_CODE}" if settings.access_code else f"are off without {ACCESS_CODE}"
        access = f"public: anybody can read every stored run. Visitors' live runs {runs}"
    else:
        access = f"by {TOKEN}" if settings.token else "anybody on this machine"
    facts = {
        "Store": store,
        "Access": access,
        "Worker": "in this process" if with_worker else "none here: start tillproof worker",
        "Ask": settings.model or "plain explanations, with no model",
    }
    table = "\n".join(f"  {name:<8}{value}" for name, value in facts.items())
    addresses = ", ".join((*settings.origins, url))
    return f"The dashboard is at {addresses}\n\n{table}\n\nCtrl-C stops it."
