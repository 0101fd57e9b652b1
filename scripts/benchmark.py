"""Measures tillproof's speed and scale, each figure beside its baseline from the same run.

Name the benchmarks to run, or none for all. It exits 1 when a figure misses its target.
"""

import argparse
import importlib
import os
import platform
import sys
from pathlib import Path

import environment

SPEED = ("start", "wire", "catalogue", "express_cart", "explore")
SCALE = ("schedules", "twin_orders", "scanned_files", "monitors")
NAMES = (*SPEED, *SCALE, "scan_speed", "check_speed", "dashboard")


def measure(names: list[str]) -> bool:
    from benchmarks.measuring import BenchmarkError

    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    print(f"{os.cpu_count()} cores, {system}\n")
    print("| Figure | Measured | Baseline | Target |\n|---|---|---|---|", flush=True)
    all_met = True
    for name in names:
        try:
            for figure in importlib.import_module(f"benchmarks.{name}").measure():
                verdict = {True: ": met", False: ": **missed**", None: ""}[figure.met]
                cells = figure.name, figure.measured, figure.baseline, figure.target + verdict
                print(f"| {' | '.join(cells)} |", flush=True)
                all_met &= figure.met is not False
        except BenchmarkError as error:
            print(f"{name} has no figure. {error}", file=sys.stderr)
            all_met = False
    return all_met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or list(NAMES)
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}; choose from {', '.join(NAMES)}")
    if Path(sys.prefix).resolve() != environment.VENV.resolve():
        environment.install(for_tests=False)
        sys.exit(environment.run("python", __file__, *names))
    sys.exit(0 if measure(names) else 1)
