"""Replays one path on an unchanged test store, by turns with a plain Playwright script of it.

Usage: .venv/bin/python scripts/benchmark_check.py [REPLAYS]
It exits 1 on a false alarm, or if a check takes over 1.3 times as long as the script.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import environment

from tillproof.browser.chromium import find_chromium
from tillproof.learn import path_file
from tillproof.learn.path import CheckoutPath
from tillproof.shop.file.schema import Step
from tillproof.shop.templates import fill

MOST_RATIO = 1.3
TILLPROOF = str(environment.BIN / "tillproof")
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
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - start, done.stdout


def measure(folder: Path, url: str, replays: int) -> int:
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
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    print(f"{replays} replays: {', '.join(f'{n} {status}' for status, n in statuses.items())}")
    for name, (ours, plain) in {"Start to exit": medians[:2], "Steps alone": medians[2:]}.items():
        print(f"{name}: check {ours:.2f} s, plain script {plain:.2f} s, ratio {ours / plain:.2f}")
    return 0 if set(statuses) == {"up"} and medians[0] <= MOST_RATIO * medians[1] else 1


if __name__ == "__main__":
    serve = [sys.executable, str(environment.ROOT / "tests" / "storefronts.py"), "outfitter", "0"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as store,
    ):
        try:
            assert store.stdout is not None
            address = store.stdout.readline().split()[0]
            code = measure(Path(scratch), address, int(sys.argv[1]) if sys.argv[1:] else 100)
        finally:
            store.terminate()
    sys.exit(code)
