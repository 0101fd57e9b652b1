"""The process in which one errand is run. It takes its browser with it when the runner dies."""

import json
import os
import sys
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from tillproof.core.checking import Check, CheckProblem
from tillproof.core.errors import TillproofError
from tillproof.learn import path_file
from tillproof.learn.path import Access, Buyer
from tillproof.monitor.errand import NO_MODEL, Errand, Outcome
from tillproof.system.files import remove_tree
from tillproof.system.marks import marked_processes
from tillproof.system.sessions import MARK
from tillproof.system.stopping import stop_all

if TYPE_CHECKING:
    from tillproof.learn.adviser import Adviser

ERRAND, OUTCOME = "errand.json", "outcome.json"


def main() -> None:
    folder = Path(sys.argv[1])
    ending = threading.Lock()
    threading.Thread(target=_end_with_the_runner, args=(folder, ending), daemon=True).start()
    errand = Errand.model_validate_json((folder / ERRAND).read_bytes())
    (folder / ERRAND).unlink()  # It may hold a password.
    try:
        outcome = carry_out(errand)
    finally:
        ending.acquire()  # Losing its browser must not end this process before the sweep is done.
    # A page can put half a surrogate pair in a message, which pydantic would refuse to write.
    fields = outcome.model_dump(exclude={"screenshot"})
    fields |= outcome.model_dump(include={"screenshot"}, mode="json")
    document = json.dumps(fields, default=str, ensure_ascii=False)
    (folder / OUTCOME).write_bytes(document.encode(errors="replace"))


def _end_with_the_runner(folder: Path, ending: threading.Lock) -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass  # The runner writes nothing. The pipe closes when it dies, however it dies.
    ending.acquire(blocking=False)
    own = psutil.Process()
    others = {*own.children(recursive=True), *marked_processes(os.environ[MARK])} - {own}
    stop_all(list(others), grace_s=0)
    remove_tree(folder)
    os._exit(1)


def carry_out(errand: Errand) -> Outcome:
    adviser, remarks = _open_adviser(errand)
    try:
        run = _discover if errand.stage == "discover" else _check
        outcome = run(errand, adviser, remarks)
    except TillproofError as error:
        outcome = Outcome(error=" ".join([str(error), *remarks]))
    if adviser is None or not adviser.usage.turns:
        return outcome
    return outcome.model_copy(update={"usage": adviser.usage, "at_risk_usd": errand.allowed_usd})


def _check(errand: Errand, adviser: "Adviser | None", remarks: list[str]) -> Outcome:
    from tillproof.learn.checking import check

    checked = check(path_file.loads(errand.path), heal=errand.stage == "heal", adviser=adviser)
    return Outcome(
        report=checked.report.model_copy(update={"notes": (*checked.report.notes, *remarks)}),
        path=path_file.with_heal(errand.path, checked.healed) if checked.healed else "",
        screenshot=checked.screenshot,
    )


def _discover(errand: Errand, adviser: "Adviser | None", remarks: list[str]) -> Outcome:
    from tillproof.learn.discovery import NotReached, discover

    seed, started = errand.seed, datetime.now(UTC)
    buyer, access = Buyer(**seed.buyer), Access(**seed.access)
    try:
        found = discover(
            errand.url, buyer=buyer, access=access, adviser=adviser, may_sign_up=seed.sign_up
        )
    except NotReached as error:
        if not (error.is_blocked or error.has_ordered):
            return Outcome(error=" ".join([str(error), *remarks]), screenshot=error.screenshot)
        problem = CheckProblem(
            cause="bot-wall" if error.is_blocked else "order-placed",
            step="discover",
            message=error.message,
            hint=error.hint,
        )
        seconds = (datetime.now(UTC) - started).total_seconds()
        report = Check(
            status="blocked" if error.is_blocked else "down",
            url=errand.url,
            started=started,
            seconds=seconds,
            problems=(problem,),
        )
        return Outcome(report=report, screenshot=error.screenshot)
    return Outcome(path=path_file.dumps(found.path), notes=(*found.notes, *remarks))


def _open_adviser(errand: Errand) -> "tuple[Adviser | None, list[str]]":
    """The rules need no model, so one that cannot be used is a remark and no error."""
    if errand.model == NO_MODEL:
        return None, []
    if errand.allowed_usd <= 0:
        return None, ["No model was asked: its cap for the day is used up."]
    from tillproof.learn.adviser import Adviser
    from tillproof.models import open_model

    try:
        return Adviser(open_model(errand.model), errand.allowed_usd), []
    except TillproofError as error:
        return None, [f"No model was asked: {error}"]
