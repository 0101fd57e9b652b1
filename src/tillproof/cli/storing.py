"""Puts a command's result into the store, whose modules load only then."""

import os
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import typer

from tillproof.system.settings import home_folder

if TYPE_CHECKING:
    from tillproof.core.archive import Whole


def store(whole: "Whole", *, name: str = "", screenshot: bytes | None = None) -> None:
    """`name` is what a scan is listed under, and `screenshot` a check's."""
    if _is_off():
        _keep_out(getattr(whole, "id", None))
        return
    from tillproof.archive import bundles
    from tillproof.archive.keeping import keep
    from tillproof.core.repair import Repair
    from tillproof.core.results import Run
    from tillproof.core.scanning import Scan
    from tillproof.report.plain import plain

    home = home_folder()
    if isinstance(whole, Run):
        bundle = bundles.of_run(whole, home)
    elif isinstance(whole, Repair):
        bundle = bundles.of_repair(whole, home)
    elif isinstance(whole, Scan):
        bundle = bundles.of_scan(whole, name)
    else:
        bundle = bundles.of_check(whole, screenshot)
    if warning := keep(bundle, home):
        typer.echo(plain(warning), err=True)


@cache
def get_ready() -> None:
    """Loads the store's modules, for a command that has to wait for something else anyway."""
    if not _is_off():
        import_module("tillproof.archive.keeping")


def _is_off() -> bool:
    return os.environ.get("TILLPROOF_NO_STORE", "") not in ("", "0")


def _keep_out(run_id: str | None) -> None:
    """Or the next worker would take it in from its folder."""
    if run_id:
        from tillproof.engine import home

        for kind in ("runs", "repairs"):
            home.keep_unlisted(home.home_folder() / kind / run_id)
