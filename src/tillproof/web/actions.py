"""What a request can set in motion, and who may. It takes names, and never a path or a command."""

import threading
from datetime import UTC, datetime

from sqlalchemy.orm import Session

from tillproof.ask.answering import answer, check_question
from tillproof.core.answer import Answer
from tillproof.jobs import board
from tillproof.store import uses
from tillproof.store.database import Database
from tillproof.web.refusals import Refused
from tillproof.web.settings import LIVE_RUNS, QUESTIONS, SCANS, Settings
from tillproof.web.visitors import Keys, Visitor

_QUESTIONS_AT_ONCE = 4


class Actions:
    """Those that queue work return the id of its batch."""

    def __init__(self, database: Database, settings: Settings, keys: Keys) -> None:
        self._database, self._settings, self._keys = database, settings, keys
        self._asking = threading.BoundedSemaphore(_QUESTIONS_AT_ONCE)

    def may_start_live_runs(self, visitor: Visitor) -> bool:
        """Anybody but the operator needs the access code for it."""
        return visitor.is_operator or bool(self._settings.access_code)

    def prove(self, visitor: Visitor, shop: str, access_code: str = "") -> str:
        self._check_code(visitor, access_code)
        with self._database.writing() as session:
            self._count(session, visitor, LIVE_RUNS)
            return board.submit_proof(session, shop)

    def demo(self, visitor: Visitor, access_code: str = "") -> str:
        self._check_code(visitor, access_code)
        with self._database.writing() as session:
            self._count(session, visitor, LIVE_RUNS)
            return board.submit_demo(session)

    def search(self, visitor: Visitor, shop: str, schedules: int, shards: int, seed: int) -> str:
        _operator_only(visitor, "start a search")
        with self._database.writing() as session:
            return board.submit_search(session, shop, schedules=schedules, shards=shards, seed=seed)

    def scan(self, visitor: Visitor, url: str) -> str:
        with self._database.writing() as session:
            self._count(session, visitor, SCANS)
            return board.submit_scan(session, url, allow_private=self._settings.allow_private)

    def cancel(self, visitor: Visitor, batch: str) -> None:
        _operator_only(visitor, "cancel work")
        with self._database.writing() as session:
            board.cancel(session, batch)

    def ask(self, visitor: Visitor, question: str, run: str | None = None) -> Answer:
        settings = self._settings
        check_question(self._database, question, run)
        if not self._asking.acquire(blocking=False):  # Each holds one of the server's threads.
            raise Refused(429, "Other questions are being answered.", "Ask again in a minute.")
        try:
            with self._database.writing() as session:
                self._count(session, visitor, QUESTIONS)
            return answer(self._database, question, run, settings.model, settings.max_cost_usd)
        finally:
            self._asking.release()

    def _check_code(self, visitor: Visitor, access_code: str) -> None:
        if not visitor.is_operator:
            self._keys.check_access_code(visitor, access_code)

    def _count(self, session: Session, visitor: Visitor, action: str) -> None:
        """In the transaction of what it counts, so that a refused request uses up nothing."""
        if not visitor.is_operator:
            uses.take(session, action, self._settings.caps[action], datetime.now(UTC))


def _operator_only(visitor: Visitor, act: str) -> None:
    if not visitor.is_operator:
        raise Refused(403, f"Only the operator can {act}.")
