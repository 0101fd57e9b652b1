"""Runs discovery, checks and a forced heal on the real storefronts, with no model and no network.

Exits 1 if an order was placed, if a shop's orders could not be counted, or if the payment step
was reached on fewer than five in six. Run it with the checkout's Python. It needs Linux with
unshare, ip, openssl and localedef, Node with npm, micromamba and Chromium.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path

from storefronts import cdn, paypal, recipes
from storefronts.measuring import Measurement, measure
from storefronts.recipes import NAMES, StorefrontError

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tillproof-storefronts"
HEADS = (
    *("Shop", "Reached", "Seconds", "Means of payment", "Order button", "Checks", "Heal"),
    *("Orders before", "Orders after"),
)
RESULT = "measurement.json"


def measure_apart(name: str, cache: Path, folder: Path, checks: int) -> Measurement:
    """Runs this script again for one shop, in a network namespace of its own."""
    folder.mkdir()
    paypal.write_hosts(folder / "hosts")
    enter = 'ip link set lo up && mount --bind "$0" /etc/hosts && exec "$@"'
    apart = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", enter]
    options = ["--cache", str(cache), "--checks", str(checks), "--inside", str(folder)]
    again = [sys.executable, __file__, name, *options]
    with subprocess.Popen([*apart, folder / "hosts", *again]) as process:
        try:
            process.wait()
        finally:
            process.wait()  # After Ctrl-C it still has to stop the shop.
    if process.returncode:
        return Measurement()
    return Measurement(**json.loads((folder / RESULT).read_bytes()))


def row(cells: Iterable[object]) -> str:
    texts = ("-" if cell in (None, "") else str(cell).replace("|", r"\|") for cell in cells)
    return f"| {' | '.join(texts)} |"


def cells_of(result: Measurement) -> tuple[object, ...]:
    return (
        "yes" if result.reached else "no",
        f"{result.seconds:.0f}",
        ", ".join(result.payment),
        next(iter(result.order_button), None),
        ", ".join(f"{count} {status}" for status, count in Counter(result.checks).items()),
        result.heal,
        result.orders_before,
        result.orders_after,
    )


def conclude(results: Mapping[str, Measurement]) -> int:
    """Prints what the table comes to, and returns the exit code."""
    reached = sum(result.reached for result in results.values())
    print(f"\nReached the payment step on {reached} of {len(results)}.")
    failed = reached * 6 < len(results) * 5
    for name, result in results.items():
        if result.orders_after is None:
            print(f"{name}: its orders could not be counted; the reasons are above.")
            failed = True
        elif result.orders_after != result.orders_before:
            print(f"{name}: an order was placed.")
            failed = True
        if result.reached and result.heal != "healed":
            print(f"{name}: the forced heal gave '{result.heal}', not 'healed'.")
    return int(failed)


def main(names: Iterable[str], cache: Path, checks: int) -> int:
    cdn.install(cache)
    for name in names:
        recipes.install(recipes.load(name, cache))
    folder = Path(tempfile.mkdtemp(prefix="tillproof-discovery-"))
    print(f"Paths, reports and logs are kept in {folder}", file=sys.stderr)
    print(f"{row(HEADS)}\n{'|---' * len(HEADS)}|", flush=True)
    results = {}
    for name in names:
        results[name] = measure_apart(name, cache, folder / name, checks)
        print(row((name, *cells_of(results[name]))), flush=True)
    return conclude(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {', '.join(NAMES)}")
    parser.add_argument("--cache", type=Path, default=CACHE, help="where the installs are kept")
    parser.add_argument("--checks", type=int, default=20, help="for each shop (default: 20)")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in NAMES]:
        parser.error(f"there is no storefront {unknown[0]}; choose from {', '.join(NAMES)}")
    if given.checks < 0:
        parser.error(f"--checks must be 0 or more, not {given.checks}")
    try:
        if given.inside:
            found = measure(recipes.load(given.names[0], given.cache), given.inside, given.checks)
            (given.inside / RESULT).write_text(json.dumps(asdict(found)), encoding="utf-8")
        else:
            sys.exit(main(dict.fromkeys(given.names or NAMES), given.cache.resolve(), given.checks))
    except StorefrontError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
