"""The whole catalogue on the careful demo shop, beside the same requests made directly."""

import statistics
from collections.abc import Iterator

from benchmarks.directly import repeat_directly
from benchmarks.measuring import Figure
from benchmarks.proofs import CAREFUL_DEMO, timed_run
from tillproof.scenarios import catalogue

RUNS = 5


def measure() -> Iterator[Figure]:
    # These hold a call, or let a token run out. The direct requests have nothing like it.
    waiting = {
        scenario.id
        for scenario in catalogue()
        if scenario.has("expire-token") or any(fault.wait_s for fault in scenario.faults)
    }
    samples = []
    for _ in range(RUNS):
        run, cost = timed_run("prove", *CAREFUL_DEMO)
        shop = repeat_directly(run)
        direct = shop.seconds_by_scenario
        brisk = [result for result in run.results if result.scenario in direct.keys() - waiting]
        own_s = sum(result.seconds for result in brisk)
        samples.append((cost.wall_s, shop.seconds, own_s, sum(direct[r.scenario] for r in brisk)))
    whole_s, direct_s, brisk_s, brisk_direct_s = map(statistics.median, zip(*samples, strict=True))
    each_s = whole_s / len(direct)
    yield Figure(
        "demo catalogue, a scenario",
        f"{each_s:.3f} s, over {len(direct)} played",
        f"directly: {direct_s / len(direct):.3f} s",
        "0.15 s",
        each_s <= 0.15,
    )
    yield Figure(
        "demo catalogue, from start to exit",
        f"{whole_s:.1f} s: {whole_s / direct_s:.1f} ×",
        f"its {shop.requests:,} requests and {shop.starts} starts, directly: {direct_s:.1f} s",
        "2 ×",
        whole_s <= 2 * direct_s,
    )
    yield Figure(
        f"its {len(brisk)} scenarios that hold nothing back on purpose",
        f"{brisk_s:.1f} s: {brisk_s / brisk_direct_s:.1f} ×",
        f"directly: {brisk_direct_s:.1f} s",
        "2 ×",
        brisk_s <= 2 * brisk_direct_s,
    )
