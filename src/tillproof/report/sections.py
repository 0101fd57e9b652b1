"""The layout of a plain explanation."""

from collections.abc import Iterable, Sequence

from tillproof.report.plain import plain

_MOST_LINES = 40


def section(title: str, entries: Iterable[str], most: int = _MOST_LINES) -> list[str]:
    """Each entry is one indented line, so that a shop's text cannot pose as a heading."""
    lines = [f"  {on_one_line(entry)}" for entry in entries if entry]
    if len(lines) > most:
        lines[most:] = [f"  and {len(lines) - most} more"]
    return [title, *lines] if lines else []


def last_output(output: str) -> list[str]:
    return section("Last output", (f"| {line}" for line in output.splitlines()[-_MOST_LINES:]))


def on_one_line(text: str) -> str:
    return " ".join(text.split())


def page(parts: Iterable[Sequence[str]]) -> str:
    return plain("\n\n".join("\n".join(part) for part in parts if part))
