"""The command line, with a repair loop that plays a few scenarios and not the whole catalogue."""

import os
from dataclasses import replace

from tillproof.cli import main
from tillproof.engine.search import Limits, explore
from tillproof.repair import prover

PLAYED = {
    "plain-purchase",
    "awkward-total-inexact",
    "capture-pending",
    "forged-event",
    "capture-wrong-amount",
    "capture-lost-504-once",
    "capture-lost-504-always",
    "capture-lost-new-checkout",
}


def repeatable_search(file, options, _limits, *listeners):
    """For a test that needs a find, which must rest on neither luck nor the machine's speed."""
    seed, schedules = map(int, os.environ["SEED_AND_SCHEDULES"].split())
    return explore(file, replace(options, seed=seed), Limits(schedules=schedules), *listeners)


if __name__ == "__main__":
    if "SEED_AND_SCHEDULES" in os.environ:
        prover.explore = repeatable_search
    PLAYED.update(os.environ.get("ALSO_PLAYED", "").split())
    whole = prover.scenarios_of
    prover.scenarios_of = lambda file: [each for each in whole(file) if each.id in PLAYED]
    main()
