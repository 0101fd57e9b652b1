"""`tillproof scan` on 20,000 files and on 200,000, which have ten times the PayPal code too."""

from collections.abc import Iterator

from benchmarks.measuring import TENFOLD, Cost, Figure, growth, scratch_folder
from benchmarks.source_tree import USUAL, build_tree, cost_of_a_scan


def cost_of_files(files: int) -> Cost:
    with scratch_folder() as tree:
        return cost_of_a_scan(tree, files, build_tree(tree, files))


def measure() -> Iterator[Figure]:
    yield growth("scanned files", USUAL, cost_of_files(USUAL), cost_of_files(USUAL * TENFOLD))
