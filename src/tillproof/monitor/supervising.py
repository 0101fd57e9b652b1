"""Runs an errand in a process of its own, so that a hung browser can be killed."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from tillproof.core.durations import written
from tillproof.core.errors import HarnessError
from tillproof.core.redaction import OWN_SECRETS, Redactor
from tillproof.monitor.child import ERRAND, OUTCOME
from tillproof.monitor.errand import Errand, Outcome
from tillproof.shop.processes import Log, describe_exit
from tillproof.system.marks import temporary_variables
from tillproof.system.scratch import scratch_folder
from tillproof.system.sessions import APART, MARK
from tillproof.system.stopping import kill_marked, stop_all

_START = "import gc; gc.set_threshold(50_000); from tillproof.monitor.child import main; main()"
# -P keeps the files of the current folder from posing as modules.
_PROGRAM = (sys.executable, "-P", "-c", _START)
_POLL_S = 0.1


def run_errand(
    errand: Errand, cancelled: threading.Event, program: Sequence[str] = _PROGRAM
) -> Outcome | None:
    """None if it was cancelled. Either way, nothing that it started is left."""
    began = time.monotonic()
    try:
        with scratch_folder(marked=True) as folder:
            found = _run(errand, cancelled, program, folder)
    except HarnessError as error:
        found = f"The check could not be started. {error.message}"
    except OSError as error:
        found = f"The check could not be started: {error.strerror}."
    if cancelled.is_set():
        return None
    if isinstance(found, str):
        found = Outcome(error=found, at_risk_usd=errand.allowed_usd)
    return found.model_copy(update={"seconds": time.monotonic() - began})


def _run(
    errand: Errand, cancelled: threading.Event, program: Sequence[str], folder: Path
) -> Outcome | str:
    (folder / ERRAND).write_text(errand.model_dump_json(), encoding="utf-8")
    mark, log = f"{folder.name}/", Log()
    deadline = time.monotonic() + errand.limit_s
    # Or a stored path could ask for one with {env.NAME}, and a browser would have them all.
    inherited = {name: value for name, value in os.environ.items() if name not in OWN_SECRETS}
    with subprocess.Popen(
        [*program, str(folder)],
        # A killed browser cannot remove its profile, so that goes in the folder too.
        env={**inherited, MARK: mark, **temporary_variables(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **APART,
    ) as process:
        assert process.stdout is not None
        pump = log.follow(process.stdout)
        try:
            while (code := process.poll()) is None and time.monotonic() < deadline:
                if cancelled.wait(_POLL_S):
                    break
        finally:
            _kill_all(process, mark)
        pump.join(timeout=1)
    with contextlib.suppress(OSError, ValueError):
        return Outcome.model_validate_json((folder / OUTCOME).read_bytes())
    if code is None:
        return f"The browser did not finish within {written(errand.limit_s)}, and was killed."
    redact = Redactor()
    redact.add_named(os.environ)
    last_words = log.tail(redact).rpartition("\n")[2]
    return f"The process that drives the browser {describe_exit(code)}. {last_words}".strip()


def _kill_all(process: "subprocess.Popen[bytes]", mark: str) -> None:
    descendants = []
    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    stop_all(descendants, grace_s=0)
    kill_marked(mark)
