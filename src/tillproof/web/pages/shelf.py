"""The runs that were opened last. A stored run never changes, so none can be stale."""

import threading

from sqlalchemy.orm import Session

from tillproof.core.archive import WHOLES, RunSummary, Whole
from tillproof.store import runs

_ROOM = 4


class Shelf:
    def __init__(self) -> None:
        self._kept: dict[str, Whole] = {}
        self._changing = threading.Lock()
        for model in WHOLES.values():
            model.model_rebuild()  # Else the first visitor waits for it.

    def whole(self, session: Session, run: RunSummary) -> Whole:
        whole = self._kept.get(run.id) or runs.whole(session, run)
        with self._changing:
            self._kept.pop(run.id, None)
            self._kept = dict(list(self._kept.items())[1 - _ROOM :]) | {run.id: whole}
        return whole
