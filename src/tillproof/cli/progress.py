"""Shows a proof's events as they happen."""

import shlex
from typing import Self

from rich.console import Console

from tillproof.engine.events import (
    Attaching,
    Event,
    Notice,
    ScenarioFinished,
    ScenarioStarted,
    Working,
)
from tillproof.report.lines import print_verdict, say, text


class Progress:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._status = console.status(text("Starting"))

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._status.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._status.stop()

    def __call__(self, event: Event) -> None:
        match event:
            case Working():
                self._status.update(text(event.text))
            case ScenarioStarted():
                self._status.update(text(f"{event.number}/{event.count} {event.scenario}"))
            case ScenarioFinished():
                print_verdict(self._console, event.result)
            case Notice():
                say(self._console, text(event.text, "yellow" if event.warning else "dim"))
            case Attaching():
                self._explain(event)

    def _explain(self, attaching: Attaching) -> None:
        network = ["--network", "host"] if attaching.needs_host_network else []
        docker = ["docker", "run", *network, "--env-file", str(attaching.container_file)]
        lines = [
            "",
            "Start the shop with made-up credentials and these variables:",
            *(
                f"  export {name}={shlex.quote(value)}"
                for name, value in attaching.variables.items()
            ),
            f"They stay the same from run to run, and are in {attaching.shell_file}.",
            f"The CA that it must trust is {attaching.authority}.",
            "",
            "In a container:",
            f"  {shlex.join([*docker, '--volume', attaching.mount])} IMAGE",
            "or under its service in a compose file:",
            *(["  network_mode: host"] if network else []),
            f'  env_file: ["{attaching.container_file}"]',
            f'  volumes: ["{attaching.mount}"]',
            "",
        ]
        for line in lines:
            say(self._console, line)
