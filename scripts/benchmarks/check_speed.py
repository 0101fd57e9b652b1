"""Replays one path on an unchanged test store, by turns with a plain Playwright script of it."""

import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import environment

from benchmarks.measuring import TILLPROOF, BenchmarkError, Figure, scratch_folder
from tillproof.browser.chromium import find_chromium
from tillproof.learn import path_file
from tillproof.learn.path import CheckoutPath
from tillproof.shop.file.schema import Step
from tillproof.shop.templates import fill

MOST_RATIO = 1.3
REPLAYS = 100
OPENING = """\
import sys, time
from playwright.sync_api import expect, sync_playwright
playwright = sync_playwright().start()
browser = playwright.chromium.launch(executable_path={chromium!r})
page = browser.new_page(base_url={url!r})
start = time.monotonic()
"""


def plain_script(path: CheckoutPath) -> str:
    """What a person would write: the first locator of each step, and no sleep."""

    def found(locator: str) -> str:
        kind, _, rest = locator.partition(":")
        role, _, name = rest.partition(":")
        if kind == "role":
            return f"page.get_by_role({role!r}, name={name!r}).first"
        return f"page.{'locator' if kind == 'css' else f'get_by_{kind}'}({rest!r}).first"

    def line(step: Step) -> str:
        if step.verb is None:
            return f"page.goto({step.goto!r})"
        value = repr(fill(step.value, path.buyer.values())) if step.value else ""
        method = "select_option" if step.verb == "select" else step.verb
        return f"{found(getattr(step, step.verb)[0])}.{method}({value})"

    def lines(steps: tuple[Step, ...]) -> list[str]:
        written = "with page.expect_response(lambda r: r.request.method == 'POST'): "
        return [*map(line, steps[:-1]), written + line(steps[-1])]

    chromium = find_chromium()
    body = [
        *lines(path.steps.add),
        *map(line, path.steps.checkout),
        "expect(page.locator('iframe').first).to_be_visible()",
        "expect(page.get_by_role('radio').first).to_be_visible()",
        "expect(page.get_by_text('Total').last).to_be_visible()",
        f"expect({found(path.expect.order_button[0])}).to_be_enabled()",
        "print(time.monotonic() - start)",
        *lines(path.steps.remove),
        "browser.close()",
        "playwright.stop()",
    ]
    return OPENING.format(chromium=chromium, url=path.url) + "\n".join(body)


def timed(folder: Path, *command: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode and command[1] != "check":
        raise BenchmarkError(done.stdout + done.stderr)
    return time.perf_counter() - start, done.stdout


def compare(folder: Path, url: str, replays: int) -> Iterator[Figure]:
    timed(folder, TILLPROOF, "discover", url, "--out", "path.toml")
    script = plain_script(path_file.load(folder / "path.toml"))
    (folder / "plain.py").write_text(script, encoding="utf-8")
    statuses: Counter[str] = Counter()
    rounds = []
    for _ in range(replays):
        ours, _ = timed(folder, TILLPROOF, "check", "path.toml", "--json", "check.json")
        report = json.loads((folder / "check.json").read_text(encoding="utf-8"))
        statuses[report["status"]] += 1
        plain, plain_steps = timed(folder, sys.executable, "plain.py")
        our_steps = sum(step["seconds"] for step in report["steps"])
        rounds.append((ours, plain, our_steps, float(plain_steps)))
    ours, plain, our_steps, their_steps = map(statistics.median, zip(*rounds, strict=True))
    yield Figure(
        f"A check from start to exit, median of {replays}",
        f"{ours:.2f} s: {ours / plain:.2f} ×. Its steps take {our_steps:.2f} s",
        f"a plain Playwright script: {plain:.2f} s. Its steps take {their_steps:.2f} s",
        f"at most {MOST_RATIO} ×",
        ours <= MOST_RATIO * plain,
    )
    told = ", ".join(f"{count} {status}" for status, count in statuses.items())
    yield Figure(
        "What those checks said", told, "an unchanged store", "all up", {*statuses} == {"up"}
    )


def measure() -> Iterator[Figure]:
    serve = [sys.executable, str(environment.ROOT / "tests" / "storefronts.py"), "outfitter", "0"]
    with (
        scratch_folder() as folder,
        subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as store,
    ):
        try:
            assert store.stdout is not None
            if not (said := store.stdout.readline().split()):
                raise BenchmarkError("The test store did not start. It needs PHP.")
            yield from compare(folder, said[0], REPLAYS)
        finally:
            store.terminate()
