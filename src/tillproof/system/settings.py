"""The variables that several commands read."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


def home_folder(started_in: Path = Path()) -> Path:
    return (started_in / (os.environ.get("TILLPROOF_HOME") or ".tillproof")).absolute()


def model_name(given: str | None = None) -> str | None:
    """`given`, or else TILLPROOF_MODEL. The word none in either turns models off."""
    name = (given or os.environ.get("TILLPROOF_MODEL", "")).strip()
    return None if name.lower() in ("", "none") else name


@contextmanager
def with_variables(variables: Mapping[str, str]) -> Iterator[None]:
    """Sets them for the whole process, and then puts back what was there."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
