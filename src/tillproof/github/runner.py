"""Talks to the runner: its log, its outputs and the job summary."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from tillproof.report.plain import plain


def say(words: str) -> None:
    """The runner obeys `::` at the start of a line, and the older `##[` anywhere in one."""
    print("tillproof:", plain(" ".join(words.split())).replace("##[", "## ["), flush=True)


def annotate(level: Literal["error", "warning"], words: str) -> None:
    message = plain(words).replace("%", "%25").replace("\n", "%0A")
    print(f"::{level} title=tillproof::{message}", flush=True)


@contextmanager
def commands_stopped() -> Iterator[None]:
    word = secrets.token_hex(16)
    print(f"::stop-commands::{word}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{word}::", flush=True)


def set_outputs(**outputs: object) -> None:
    end = secrets.token_hex(16)
    each = (f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items())
    _append("GITHUB_OUTPUT", "".join(each))


def summarise(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable: str, content: str) -> None:
    if name := os.environ.get(variable):
        with Path(name).open("a", encoding="utf-8") as file:
            file.write(content)
