"""What one step hands to the next, in a folder of this use of the action."""

from pathlib import Path
from typing import Self

from tillproof.core.record import Record
from tillproof.core.results import Problem
from tillproof.core.scanning import Scan


class State(Record):
    folder: Path
    scan: Scan
    commit: str
    ref: str | None
    """None if the checkout is not the code that the event is about."""
    reason: str | None
    """Why this run counts. None if no checkout code is touched."""
    changed: tuple[str, ...] = ()
    fail_on: frozenset[str] = frozenset()
    comment: bool = True
    sarif: bool = True
    notes: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    """Those of `tillproof prove`. Empty if there is to be no proof."""
    needs_browser: bool = False
    withheld: tuple[str, ...] = ()
    """The names of the job's variables that hold the token."""
    problem: Problem | None = None
    """Why a proof that was wanted has no report."""
    exit_code: int | None = None

    @classmethod
    def read(cls, folder: str) -> Self:
        return cls.model_validate_json(Path(folder, "state.json").read_bytes())

    def write(self) -> None:
        (self.folder / "state.json").write_text(self.model_dump_json(), encoding="utf-8")

    @property
    def reports(self) -> Path:
        return self.folder / "reports"

    @property
    def proof_files(self) -> dict[str, Path]:
        """By the flag of `prove` that writes each, which is also the name of its output."""
        endings = {"json": "json", "html": "html", "junit": "xml"}
        return {flag: self.reports / f"proof.{ending}" for flag, ending in endings.items()}
