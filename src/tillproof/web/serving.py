"""Runs the dashboard on a port."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tillproof.hosting import hosted, listen
from tillproof.web.app import make_app
from tillproof.web.site import Site


@dataclass(frozen=True)
class Serving:
    url: str
    thread: threading.Thread


@contextmanager
def serving(site: Site, port: int) -> Iterator[Serving]:
    """Port 0 is any free one."""
    host = site.settings.host.strip("[]")
    with (
        listen(host, port) as listener,
        hosted(make_app(site), listener, behind_a_proxy=bool(site.settings.origins)) as thread,
    ):
        name = f"[{host}]" if ":" in host else host
        yield Serving(f"http://{name}:{listener.getsockname()[1]}", thread)
