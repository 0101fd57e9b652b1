"""Short ways to queue work, and to stand in for a worker."""

from datetime import UTC, datetime

from support import copy_shop

from tillproof.archive import summaries
from tillproof.core.results import Result, Run, Verdict
from tillproof.jobs import board, claims, shelf
from tillproof.shop.processes import wait_until
from tillproof.store.runs import Bundle

START = 'start = "{python} app.py"'
NEVER_READY = (START, 'start = "sleep 600"')


def do(database, act, *given, **named):
    with database.writing() as session:
        return act(session, *given, **named)


def read(database, batch):
    with database.reading() as session:
        return board.batch(session, batch)


def register(database, folder, name, *edits, append="", home=None):
    named = ('name = "kiosk"', f'name = "{name}"')
    file = copy_shop("shops/kiosk", folder / name, named, *edits, append=append)
    do(database, shelf.add, home or folder / "home", file, name, None)
    return file


def claim_next(database, attempt, worker="w"):
    with database.writing() as session:
        [(number, _, _), *_] = claims.waiting(session, board.DEMOS)
        return claims.claim(session, number, worker, attempt)


def passing_run(name, seed=0):
    plain = Result(scenario="plain-purchase", title="", verdict=Verdict.PASS)
    facts = {"started": datetime.now(UTC), "seconds": 1, "isolated": True}
    return Run(id=name, shop="shop", seed=seed, results=[plain], **facts)


def bundle(name, seed=0):
    run = passing_run(name, seed)
    return Bundle(summaries.of_run(run), run)


def soon(condition):
    assert wait_until(condition, 180)


def ended(database, batch):
    soon(lambda: read(database, batch).is_over)
    return read(database, batch)
