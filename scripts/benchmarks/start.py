"""How soon the command answers, beside a Python that does nothing of ours."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

from benchmarks.lone_twin import lone_twin
from benchmarks.measuring import TILLPROOF, Figure

RUNS = 11


def measure() -> Iterator[Figure]:
    helped = _median_ms(lambda: _until_exit([TILLPROOF, "--help"]))
    bare = _median_ms(lambda: _until_exit([sys.executable, "-c", "import typer"]))
    yield Figure("--help", f"{helped} ms", f"importing typer: {bare} ms", "300 ms", helped < 300)

    listens = _median_ms(_until_the_twin_listens)
    imports = "import asyncio, h11, typer, cryptography.x509"
    bare = _median_ms(lambda: _until_exit([sys.executable, "-c", imports]))
    baseline = f"importing its libraries: {bare} ms"
    yield Figure("twin, until it listens", f"{listens} ms", baseline, "700 ms", listens < 700)


def _median_ms(seconds: Callable[[], float]) -> int:
    return round(statistics.median(seconds() for _ in range(RUNS)) * 1000)


def _until_exit(command: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - began


def _until_the_twin_listens() -> float:
    began = time.perf_counter()
    with lone_twin():
        return time.perf_counter() - began
