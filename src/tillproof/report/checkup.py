"""`tillproof doctor`'s findings, on the terminal."""

from rich.console import Console

from tillproof.core.checkup import Checkup
from tillproof.report.findings import count
from tillproof.report.lines import say, text

_STYLES = {"ok": "green", "absent": "yellow", "broken": "bold red"}


def print_checkup(console: Console, checkup: Checkup) -> None:
    width = max(len(part.name) for part in checkup.parts) + 2
    for part in checkup.parts:
        state = text(f"{part.state:<8}", _STYLES[part.state])
        say(console, state, text(part.name.ljust(width), "bold"), part.detail)
        if part.remedy:
            say(console, " " * (8 + width), text(part.remedy, "cyan"))
    states = [part.state for part in checkup.parts]
    console.print()
    if broken := states.count("broken"):
        say(console, text(f"{count(broken, 'thing')} to mend first.", "bold red"))
    elif "absent" in states:
        say(console, text("Ready, apart from the features that need what is absent.", "bold"))
    else:
        say(console, text("Ready.", "bold green"))
