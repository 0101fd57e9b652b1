"""Kills the guard at every durable step, races 8 processes through it, and audits the money.

Usage: .venv/bin/python scripts/crash_guard.py [--database URL] [--kills N] [--races N] [--seed N]
It exits 1 on a double charge, a lost payment, an overspent budget or any other difference.
"""

import argparse
import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from guard_crashes import paypal
from guard_crashes.audit import Audit
from guard_crashes.shop import Shop
from guard_crashes.trials import Trials


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", help="an empty one; by default a temporary SQLite file")
    parser.add_argument("--kills", type=int, help="how many of the steps; by default all")
    parser.add_argument("--races", type=int, default=150, help="for one commitment")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, paypal.running() as twin:
        shop = Shop(given.database or f"{folder}/shop.db", twin, Path(folder, "mail"))
        with closing(Trials(shop, given.seed)) as trials:
            points = trials.kill_points()
            for point in points[: given.kills]:
                trials.kill(*point)
            for number in range(given.races):
                trials.race_for_a_commitment()
                if number % 10 == 0:
                    trials.race_for_a_budget()
            trials.settle()
        audit = Audit(shop)
        faults = list(audit.faults(trials.purchases, trials.limits))
    report = {
        "steps": len(points) // 2,
        "purchases": {"all": len(trials.purchases), **trials.kinds},
        "kills": {"all": trials.kills.total(), **dict(sorted(trials.kills.items()))},
        "states": audit.states(),
        "on_paid repeated": audit.mails.total() - len(audit.mails),
        "faults": faults,
    }
    print(json.dumps(report, indent=2))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
