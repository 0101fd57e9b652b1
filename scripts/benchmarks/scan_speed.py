"""`tillproof scan` beside semgrep with comparable rules, which is installed into .programs/."""

import json
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Iterator
from pathlib import Path

import environment

from benchmarks.measuring import BenchmarkError, Cost, Figure, cost_of, scratch_folder
from benchmarks.source_tree import INPUTS, USUAL, build_tree, cost_of_a_scan

SEMGREP = "1.185.0"
RUNS = 3
MOST_SECONDS, MOST_MB, LEAST_RATIO = 5, 300, 10


def _install_semgrep() -> Path:
    home = environment.ROOT / ".programs" / f"semgrep-{SEMGREP}"
    if not (home / "bin" / "semgrep").exists():
        print(f"Installing semgrep into {home}", file=sys.stderr)
        venv.create(home, with_pip=True, symlinks=True)
        pip = ["nice", str(home / "bin" / "pip"), "install", "--quiet", f"semgrep=={SEMGREP}"]
        if subprocess.run(pip, check=False).returncode:
            raise BenchmarkError("pip could not install semgrep; its reasons are above.")
    return home / "bin"


def _cost_of_semgrep(tree: Path, programs: Path) -> Cost:
    command = [str(programs / "semgrep"), "scan", "--config", str(INPUTS / "semgrep.yml")]
    command += ["--metrics=off", "--disable-version-check", "--json", "--quiet", str(tree)]
    offline = ["unshare", "--map-root-user", "--net"]
    if shutil.which("unshare") and not subprocess.call(
        [*offline, "true"], stderr=subprocess.DEVNULL
    ):
        command = [*offline, *command]
    with scratch_folder() as home:
        written = home / "semgrep.json"
        env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "HOME": str(home)}
        cost = cost_of([*command, "--output", str(written)], codes=(0, 1), env=env)
        if not json.loads(written.read_text("utf-8"))["results"]:
            raise BenchmarkError("semgrep found nothing.")
    return cost


def measure() -> Iterator[Figure]:
    programs = _install_semgrep()
    with scratch_folder() as tree:
        paying = build_tree(tree, USUAL)
        runs = [cost_of_a_scan(tree, USUAL, paying) for _ in range(RUNS)]
        theirs = _cost_of_semgrep(tree, programs)
    ours = sorted(runs, key=lambda run: run.wall_s)[RUNS // 2]
    ratio = theirs.wall_s / ours.wall_s
    yield Figure(
        f"A scan of {USUAL:,} files, median of {RUNS}",
        f"{ours}: {ratio:.0f} times as fast",
        f"semgrep {SEMGREP}, once: {theirs}",
        f"under {MOST_SECONDS} s and {MOST_MB} MB, and {LEAST_RATIO} times as fast",
        ours.wall_s < MOST_SECONDS and ours.peak_mb < MOST_MB and ratio >= LEAST_RATIO,
    )
