"""Runs a piece of work in a process of its own.

There it lacks the server's credentials, cannot hold the server up, and can be stopped at any time.
"""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar, cast

import anyio
from anyio import to_thread

from tillproof.core.errors import HarnessError, TillproofError
from tillproof.jobs.parenting import Child, Gone
from tillproof.mcp.coding.child import Progress, Tell
from tillproof.mcp.credentials import handed_on
from tillproof.shop.processes import describe_exit

_Outcome = TypeVar("_Outcome")


class Children:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._running: set[Child] = set()

    async def run(
        self,
        work: Callable[[Tell], _Outcome],
        hear: Callable[[Progress], Awaitable[None]] | None = None,
    ) -> _Outcome:
        """`work` is pickled. If the call is cancelled, it is interrupted and waited for."""
        self._running.add(child := Child(self._folder, handed_on()))
        try:
            await to_thread.run_sync(child.give, work)
            while True:
                heard = await to_thread.run_sync(child.hear, abandon_on_cancel=True)
                if isinstance(heard, Gone):
                    ended = describe_exit(await to_thread.run_sync(child.stop))
                    hint = "This says nothing about the shop. The server's log may tell why."
                    raise HarnessError(f"tillproof's own process {ended}.", hint)
                if isinstance(heard, TillproofError):
                    raise heard
                if not isinstance(heard, Progress):
                    return cast(_Outcome, heard)
                if hear:
                    await hear(heard)
        finally:
            with anyio.CancelScope(shield=True):
                await to_thread.run_sync(child.stop)
            self._running.discard(child)

    def stop_all(self) -> None:
        for child in list(self._running):
            child.stop()
