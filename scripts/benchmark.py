"""Times `tillproof demo`, or `tillproof prove` on the shop given, from start to exit."""

import os
import platform
import statistics
import subprocess
import sys
import time

import environment

RUNS = 5

if __name__ == "__main__":
    environment.install(for_tests=False)
    arguments = ["prove", *sys.argv[1:]] if sys.argv[1:] else ["demo"]
    seconds = []
    for _ in range(RUNS + 1):
        start = time.perf_counter()
        command = [str(environment.BIN / "tillproof"), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode > 1:
            sys.exit(done.stdout + done.stderr)
        seconds.append(time.perf_counter() - start)
    timed = seconds[1:]  # The first run does the set-up and warms the caches.
    print(
        f"tillproof {' '.join(arguments)}: median {statistics.median(timed):.1f} s, "
        f"{min(timed):.1f} to {max(timed):.1f} s over {RUNS} runs "
        f"({os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()})"
    )
