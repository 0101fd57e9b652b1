"""Measures one storefront through tillproof's command line, inside a network namespace."""

import json
import os
import subprocess
import sys
import time
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import tomlkit

from storefronts import cdn, paypal
from storefronts.recipes import Recipe
from storefronts.running import placed_orders, require_no_route, running

COMMAND_TIMEOUT_S = 900
NOTHING = "css:#no-such-control"


@dataclass
class Measurement:
    reached: bool = False
    seconds: float = 0
    payment: list[str] = field(default_factory=list)
    order_button: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    heal: str = ""
    orders_before: int | None = None
    orders_after: int | None = None
    """None where the shop did not run to the end, so that nobody knows."""


@dataclass(frozen=True)
class CommandLine:
    folder: Path
    chromium: Path

    def run(self, *arguments: str | Path) -> int:
        # No model may be configured, and no proxy could be reached.
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("TILLPROOF_") and not name.lower().endswith("_proxy")
        }
        env["TILLPROOF_CHROMIUM"] = str(self.chromium)
        command = ["timeout", str(COMMAND_TIMEOUT_S), sys.executable, "-m", "tillproof", *arguments]
        with (self.folder / "tillproof.log").open("ab") as log:
            return subprocess.call(command, cwd=self.folder, env=env, stdout=log, stderr=log)

    def check(self, path: Path, name: str) -> str:
        report = self.folder / f"{name}.json"
        code = self.run("check", path, "--json", report)
        return str(json.loads(report.read_bytes())["status"]) if report.exists() else f"exit {code}"


def break_add_step(path: Path) -> bool:
    """Makes every locator of the last click in `steps.add` find nothing, if there is one."""
    document = tomlkit.parse(path.read_text(encoding="utf-8"))
    clicks = [step for step in document.get("steps", {}).get("add", ()) if "click" in step]
    if clicks:
        clicks[-1]["click"] = [NOTHING]
        path.write_text(tomlkit.dumps(document), encoding="utf-8")
    return bool(clicks)


def learn_and_replay(url: str, tillproof: CommandLine, checks: int) -> Measurement:
    path = tillproof.folder / "path.toml"
    start = time.monotonic()
    code = tillproof.run("discover", url, "--out", path)
    result = Measurement(seconds=time.monotonic() - start)
    if code or not path.exists():
        return result
    expect = tomllib.loads(path.read_text(encoding="utf-8")).get("expect", {})
    result.payment, result.order_button = expect.get("payment", []), expect.get("order_button", [])
    result.reached = bool(result.payment or result.order_button)
    result.checks = [tillproof.check(path, f"check-{number + 1}") for number in range(checks)]
    result.heal = tillproof.check(path, "heal") if break_add_step(path) else "no click to break"
    return result


def measure(recipe: Recipe, folder: Path, checks: int) -> Measurement:
    require_no_route()
    data = folder / "data"
    with (
        paypal.serving(folder / "twin") as twin,
        cdn.serving(recipe.cache.parent, folder / "cdn", twin.key_digest) as chromium,
        running(recipe, data, twin.authority),
    ):
        before = placed_orders(recipe, data)
        result = learn_and_replay(recipe.url, CommandLine(folder, chromium), checks)
        result.orders_before, result.orders_after = before, placed_orders(recipe, data)
    return result
