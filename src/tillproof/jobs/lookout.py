"""Tells which monitor runners are alive, despite outages and clocks that differ."""

import time
from datetime import datetime

from sqlalchemy import select

from tillproof.store.database import Database
from tillproof.store.queries import SILENCE, live_runners
from tillproof.store.schema import Runner

_SILENCE_S = SILENCE.total_seconds()


class Lookout:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._signs: dict[str, datetime] = {}
        self._heard: dict[str, float] = {}
        self._looked = time.monotonic()

    def alive(self, now: datetime) -> set[str]:
        """A sign of life that changes counts, whatever time it tells."""
        with self._database.reading() as session:
            signs = {row.id: row.seen for row in session.scalars(select(Runner))}
            recent = live_runners(session, now)
        moment = time.monotonic()
        # What kept this runner from the database may have kept the others too.
        was_away = moment - self._looked > _SILENCE_S / 2
        for name, seen in signs.items():
            if was_away or self._signs.get(name, seen) != seen:
                self._heard[name] = moment
        heard = self._heard.items()
        self._heard = {name: at for name, at in heard if name in signs and moment - at < _SILENCE_S}
        self._signs, self._looked = signs, moment
        return recent | self._heard.keys()
