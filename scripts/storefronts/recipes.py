"""Reads a storefront's recipe.toml, and installs what it names.

A recipe's commands are shell lines. They see $HERE (the recipe's folder), $CACHE (what was
installed) and $PYTHON; all but `install` also see $DATA (a new folder), $PORT and $URL.
"""

import hashlib
import os
import subprocess
import sys
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

RECIPES = Path(__file__).resolve().parents[2] / "benchmarks" / "storefronts"
NAMES = ("django-oscar", "cartridge", "shuup", "pretix", "express-cart", "evershop")
INSTALL_TIMEOUT_S = 1800


class StorefrontError(Exception):
    """A storefront could not be installed, started or read."""


@dataclass(frozen=True)
class Recipe:
    name: str
    cache: Path
    port: int
    install: Sequence[str]
    """Run once, in $CACHE. The later commands run in $DATA, in the order of these fields."""
    start: str
    orders: Mapping[str, str]
    """A `database` address, and the `sql` that counts placed orders or their `collection`."""
    service: Mapping[str, str] = field(default_factory=dict)
    """A database server: how to `start` it, and a command that succeeds once it is `ready`."""
    before_start: Sequence[str] = ()
    after_start: Sequence[str] = ()
    home: str = "/"
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"http://localhost:{self.port}{self.home}"

    def places(self) -> dict[str, str]:
        return {
            "HERE": str(RECIPES / self.name),
            "CACHE": str(self.cache),
            "PYTHON": sys.executable,
        }


def load(name: str, cache: Path) -> Recipe:
    text = (RECIPES / name / "recipe.toml").read_text(encoding="utf-8")
    return Recipe(name, cache.resolve() / name, **tomllib.loads(text))


def install(recipe: Recipe) -> None:
    """Runs the commands that have not yet succeeded in this cache. Needs the network."""
    done = recipe.cache / "done"
    done.mkdir(parents=True, exist_ok=True)
    for command in recipe.install:
        stamp = done / hashlib.sha256(command.encode()).hexdigest()
        if stamp.exists():
            continue
        print(f"{recipe.name}: {command}", file=sys.stderr, flush=True)
        line = ["nice", "timeout", str(INSTALL_TIMEOUT_S), "sh", "-c", command]
        env = {**os.environ, **recipe.places()}
        ended = subprocess.run(line, cwd=recipe.cache, env=env, stdout=sys.stderr, check=False)
        if ended.returncode:
            raise StorefrontError(f"{recipe.name} could not be installed; the reasons are above.")
        stamp.touch()
