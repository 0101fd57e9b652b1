"""`tillproof twin` in a process of its own."""

import contextlib
import re
import shlex
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import TILLPROOF, BenchmarkError


@dataclass(frozen=True)
class LoneTwin:
    pid: int
    port: int
    webhook_id: str
    authority: str
    variables: dict[str, str]
    """What routes a shop to it."""


@contextlib.contextmanager
def lone_twin(*flags: str) -> Iterator[LoneTwin]:
    command = [TILLPROOF, "twin", "--port", "0", *flags]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        try:
            yield _announced(process)
        finally:
            process.send_signal(signal.SIGINT)


def _announced(process: "subprocess.Popen[str]") -> LoneTwin:
    said = ""
    for line in process.stdout or ():
        said += line
        if line.startswith("Ctrl-C"):
            break

    def after(words: str) -> str:
        if not (found := re.search(f"{words}(.+)", said)):
            raise BenchmarkError(f"The twin did not start:\n{said}")
        return found[1].strip()

    exports = shlex.split(Path(shlex.split(after(r"\n  \. "))[0]).read_text(encoding="utf-8"))
    variables = dict(word.split("=", 1) for word in exports if word != "export")
    port = int(after(r"listening on http://127\.0\.0\.1:"))
    return LoneTwin(process.pid, port, after("Webhook id"), after("trusting"), variables)
