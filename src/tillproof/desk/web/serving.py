"""Runs the pages on loopback."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tillproof.desk.office import Choices, Office, open_office
from tillproof.desk.web.door import Door
from tillproof.desk.web.routes import make_app
from tillproof.hosting import hosted, listen

_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True, repr=False)
class Running:
    office: Office
    url: str
    link: str
    """It logs the owner in."""
    thread: threading.Thread


@contextmanager
def running_desk(choices: Choices, port: int) -> Iterator[Running]:
    with listen(_LOOPBACK, port) as listener, open_office(choices) as office:
        door = Door(listener.getsockname()[1])
        with hosted(make_app(office, door), listener) as thread:
            url = f"http://{_LOOPBACK}:{door.port}"
            yield Running(office, url, f"{url}/login?key={door.key}", thread)
