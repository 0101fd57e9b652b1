"""Runs commands in a home and a temporary folder of their own, and finds what they leave."""

import contextlib
import json
import random
import resource
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import psutil
from support import TILLPROOF, environment

from tillproof.shop.processes import wait_until

PLAIN = ("prove", "--only", "plain-purchase")


class Ordeal:
    def __init__(self, folder, tmp):
        self.folder, self.home, self.tmp = folder, folder / "home", tmp
        # Inherited like tillproof's own mark, but apart from it.
        self._tag = random.SystemRandom().randrange(100_000, 800_000)
        self._started = []

    def start(self, *arguments, env=None, program=TILLPROOF, **pipes):
        def tag():
            _, hard = resource.getrlimit(resource.RLIMIT_MSGQUEUE)
            resource.setrlimit(resource.RLIMIT_MSGQUEUE, (self._tag, hard))

        log = self.folder / f"output-{len(self._started)}.txt"
        with log.open("ab") as output:
            process = subprocess.Popen(
                [*program, *map(str, arguments)],
                cwd=self.folder,
                env=environment(self.folder, **{"TMPDIR": str(self.tmp), **(env or {})}),
                stdin=subprocess.DEVNULL,
                start_new_session=True,
                preexec_fn=tag,  # noqa: PLW1509
                **{"stdout": output, "stderr": output, **pipes},
            )
        process.said = lambda: " ".join(log.read_text(errors="replace").split())
        self._started.append(process)
        return process

    def end(self, process):
        """Its exit code and all that it said."""
        code = process.wait(180)
        assert "Traceback" not in process.said(), process.said()
        return code, process.said()

    def run(self, *arguments, **how):
        return self.end(self.start(*arguments, **how))

    def await_words(self, process, words):
        wait_until(lambda: words in process.said() or process.poll() is not None, 120)
        assert words in process.said()

    def processes(self, having=""):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                limits = Path(f"/proc/{process.pid}/limits").read_text()
                is_ours = limits.partition("Max msgqueue size")[2].split()[:1] == [str(self._tag)]
                if is_ours and process.status() != "zombie" and having in _line(process):
                    found.append(process)
        return found

    def leftovers(self):
        return [*map(_line, self.processes()), *(path.name for path in self.tmp.iterdir())]

    def check_is_tidy(self, within_s=0):
        wait_until(lambda: not self.leftovers(), within_s)
        assert self.leftovers() == []

    def check_nothing_is_damaged(self):
        for record in self.home.glob("r*/*/*.json"):
            assert json.loads(record.read_text())
        for store in self.home.glob("*.sqlite"):
            with contextlib.closing(sqlite3.connect(store)) as connection:
                assert connection.execute("pragma integrity_check").fetchall() == [("ok",)]

    def close(self):
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        for process in self._started:
            process.wait()


def _line(process):
    with contextlib.suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


@contextlib.contextmanager
def ordeal_in(folder):
    with (
        tempfile.TemporaryDirectory() as tmp,
        contextlib.closing(Ordeal(folder, Path(tmp))) as ordeal,
    ):
        yield ordeal
