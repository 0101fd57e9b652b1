"""The whole catalogue on express-cart, once it is set up. It needs Node and MongoDB."""

import os
from collections.abc import Iterator

import environment

from benchmarks.measuring import Figure, scratch_folder
from benchmarks.proofs import timed_run

SHOP = str(environment.ROOT / "examples" / "express-cart")


def measure() -> Iterator[Figure]:
    fetched = map(str, (environment.ROOT / ".programs").glob("*/bin"))
    os.environ["PATH"] = os.pathsep.join([os.environ["PATH"], *fetched])
    with scratch_folder() as home:
        timed_run("prove", SHOP, "--only", "plain-purchase", home=home)
        _, least = timed_run("prove", SHOP, "--only", "plain-purchase", home=home)
        run, whole = timed_run("prove", SHOP, home=home)
    played = sum(result.history is not None for result in run.results)
    yield Figure(
        "express-cart, the whole catalogue",
        f"{whole.wall_s:.0f} s, for {played} played",
        f"starting it and one purchase: {least.wall_s:.0f} s",
        "90 s",
        whole.wall_s < 90,
    )
