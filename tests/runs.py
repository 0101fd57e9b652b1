"""Builders for the small runs that reports are tested on."""

import io
from datetime import UTC, datetime

from histories import BOTH, checkout, history, order, payment, seen
from rich.console import Console

from tillproof.core.results import Result, Run
from tillproof.rules import judge


def failure(name, status="Paid", order_id="o1", **more):
    paid = order(total="358.00", id=order_id).model_copy(update={"status": status})
    end = seen(paid, payment("created", "358.00", "p0"), payment(amount="58.00", charges=["c1"]))
    story = history(checkout("p0", BOTH), checkout(), end)
    fields = {"scenario": name, "title": "", "history": story, "repeat": "again"}
    return Result(**dict(judge(story)) | fields | more)


def run(*results, **more):
    started = datetime(2026, 1, 1, tzinfo=UTC)
    fields = {"id": "r", "shop": "s", "seed": 7, "seconds": 1, "isolated": True}
    return Run(results=results, **fields | {"started": started} | more)


def printed(show, thing):
    console = Console(file=io.StringIO(), width=72, color_system=None)
    show(console, thing)
    return console.file.getvalue()
