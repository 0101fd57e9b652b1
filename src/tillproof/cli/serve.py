"""`tillproof serve`."""

import os
import re
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from tillproof.cli.common import clear_errors, dollars
from tillproof.core.errors import InputError
from tillproof.core.extras import missing_extra
from tillproof.system.settings import model_name

if TYPE_CHECKING:
    from tillproof.store.uses import Cap

DEFAULT_PORT = 8780
_NEEDED = ("fastapi", "uvicorn", "python_multipart", "prometheus_client", "dbos", "apprise")
_MOST_USD = 100


def _cap_option(what: str) -> object:
    return typer.Option(metavar="DAY/MONTH", help=f"{what} by all visitors of a public one.")


def serve(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 is any free port.")
    ] = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Off loopback, it needs TILLPROOF_TOKEN.")
    ] = "127.0.0.1",
    url: Annotated[
        list[str] | None,
        typer.Option("--url", metavar="URL", help="Its address behind a proxy. Repeatable."),
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Let anybody read, scan and ask, within caps.")
    ] = False,
    scans: Annotated[str, _cap_option("Scans")] = "50/500",
    live_runs: Annotated[str, _cap_option("Live runs")] = "20/200",
    questions: Annotated[str, _cap_option("Questions")] = "50/500",
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Let scans reach private networks.")
    ] = False,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="For Ask, or none. Default: TILLPROOF_MODEL.")
    ] = None,
    max_cost: Annotated[
        str, typer.Option(metavar="USD", help="The most that one question may cost.")
    ] = "0.25",
    worker: Annotated[bool, typer.Option(help="Run a worker in this process too.")] = True,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=64, help="That worker's jobs at a time.")
    ] = None,
) -> None:
    """Run the dashboard, with its API and one worker."""
    with clear_errors():
        if not all(map(find_spec, _NEEDED)):
            raise missing_extra(InputError, "tillproof serve", "dashboard")
        from tillproof.web import settings

        chosen = settings.Settings(
            host=host.strip(),
            origins=tuple(map(settings.origin_of, url or ())),
            token=os.environ.get(settings.TOKEN, "").strip() or None,
            public=public,
            access_code=os.environ.get(settings.ACCESS_CODE, "").strip() or None,
            caps={
                settings.SCANS: _cap(scans, "--scans"),
                settings.LIVE_RUNS: _cap(live_runs, "--live-runs"),
                settings.QUESTIONS: _cap(questions, "--questions"),
            },
            allow_private=allow_private,
            model=model_name(model),
            max_cost_usd=dollars(max_cost, most=_MOST_USD),
        )
        from tillproof.cli.serving import run_dashboard

        run_dashboard(chosen, port, jobs, with_worker=worker)


def _cap(written: str, flag: str) -> "Cap":
    from tillproof.store.uses import Cap

    if not (found := re.fullmatch(r"(\d{1,9})/(\d{1,9})|0", written.replace(" ", ""), re.ASCII)):
        hint = "Give the most for a day and for a month, such as 50/500, or 0 for none."
        raise InputError(f"{flag} cannot be {written!r:.40}.", hint)
    return Cap(int(found[1] or 0), int(found[2] or 0))
