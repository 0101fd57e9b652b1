"""What a command costs in time and memory, and the row in which that is told."""

import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import environment
import psutil

TILLPROOF = str(environment.BIN / "tillproof")
TENFOLD = 10
# Two runs of the same work differ by this much on a shared machine.
_NOISE = 1.15
_SAMPLE_S = 0.5


class BenchmarkError(Exception):
    """The work was not done, so there is no figure."""


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    baseline: str
    target: str = ""
    met: bool | None = None
    """None where there is no target."""


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float
    """Of all its processes together."""

    def __str__(self) -> str:
        return f"{self.wall_s:.1f} s, {self.cpu_s:.1f} CPU s, {self.peak_mb:.0f} MB"


class Meter:
    """Follows a running process and its descendants, from now until `stop`."""

    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._peak_bytes = 0
        self._began, self._cpu_before_s = time.perf_counter(), self._cpu_s()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)
        self._thread.start()

    def stop(self) -> Cost:
        wall_s, cpu_s = time.perf_counter() - self._began, self._cpu_s() - self._cpu_before_s
        self._stopped.set()
        self._thread.join()
        self._weigh()
        return Cost(wall_s, cpu_s, self._peak_bytes / 1e6)

    def _family(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return [self._root, *self._root.children(recursive=True)]
        return []

    def _cpu_s(self) -> float:
        total_s = 0.0
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                total_s += sum(process.cpu_times()[:4])  # Its own, and its ended children's.
        return total_s

    def _weigh(self) -> None:
        held = 0
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                # Where the system can tell, pages that processes share are counted once.
                memory = process.memory_full_info()
                held += getattr(memory, "pss", memory.rss)
        self._peak_bytes = max(self._peak_bytes, held)

    def _sample(self) -> None:
        while not self._stopped.wait(_SAMPLE_S):
            self._weigh()


def cost_of(
    command: Sequence[str], *, codes: Collection[int] = (0,), env: Mapping[str, str] | None = None
) -> Cost:
    """Runs a command to its end. `codes` are the exit codes which mean that it did its work."""
    with tempfile.TemporaryFile() as output:
        before = os.times()
        process = subprocess.Popen(
            command, stdout=output, stderr=subprocess.STDOUT, env={**os.environ, **(env or {})}
        )
        meter = Meter(process.pid)
        code = process.wait()
        cost, after = meter.stop(), os.times()
        if code not in codes:
            output.seek(0)
            said = output.read().decode(errors="replace")[-2000:]
            raise BenchmarkError(f"{' '.join(command)} exited with {code}:\n{said}")
    return Cost(cost.wall_s, sum(after[2:4]) - sum(before[2:4]), cost.peak_mb)


def growth(name: str, size: int, usual: Cost, tenfold: Cost) -> Figure:
    """The row for ten times the usual `size`."""
    time_grew, memory_grew = tenfold.cpu_s / usual.cpu_s, tenfold.peak_mb / usual.peak_mb
    return Figure(
        f"{size * TENFOLD:,} {name}",
        f"{tenfold}: {time_grew:.1f} × the CPU time, {memory_grew:.1f} × the memory",
        f"{size:,} {name}: {usual}",
        f"{TENFOLD} ×, and {_NOISE - 1:.0%} for noise",
        max(time_grew, memory_grew) <= TENFOLD * _NOISE,
    )


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        yield Path(folder)
