"""Takes each request that reaches the front, strikes it with its fault, and records it."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from tillproof.core.faults import Effect, Fault, Operation, Outcome
from tillproof.core.history import Call, OtherHost
from tillproof.core.hosts import is_local
from tillproof.core.traffic import Answer, Backend, Purpose, Request, Response

ROUTING_CHECK_HOST = "routing-check.tillproof.invalid"
_LONGEST_PATH = 200

Route = Literal["answer", "pass", "refuse"]
Stub = Response | Callable[[Request], Response]


@dataclass(frozen=True)
class Hosts:
    provider: Collection[str]
    stubs: Mapping[str, Stub] = field(default_factory=dict)
    allowed: Collection[str] = ()
    relays_locally: bool = True
    """False where others can reach the front, which must not be their way to local ports."""
    files: Mapping[str, Callable[[Request], Response]] = field(default_factory=dict)
    """Hosts of static files. A copy is as good as the original, so it is not recorded as a stub."""

    @property
    def answered(self) -> list[str]:
        return [*self.provider, *self.stubs, *self.files, ROUTING_CHECK_HOST]


class Watch:
    """One scenario's faults and its listener.

    Calls about `ignored` payments get neither: they are a shop's late work on an earlier
    scenario, and must not use up this one's faults.
    """

    def __init__(
        self,
        record: Callable[[Call | OtherHost], None],
        faults: Sequence[Fault] = (),
        *,
        ignored: Collection[str] = (),
        kill_shop: Callable[[], None] = lambda: None,
        deliver: Callable[[float], None] = lambda _wait_s: None,
    ) -> None:
        """`deliver` starts sending the events that are owed, and waits at most so long for it."""
        self.record = record
        self.kill_shop = kill_shop
        self.ignored = ignored
        self.lifted = False
        self._deliver = deliver
        self._faults = list(faults)
        self._seen: Counter[Operation] = Counter()
        self._waiting: Counter[Fault] = Counter()
        self._gates: dict[Fault, asyncio.Event] = {}

    @property
    def pending(self) -> list[Fault]:
        """The faults that can still strike."""
        return [
            fault
            for fault in self._faults
            if fault.occurrence == "always" or fault.occurrence > self._seen[fault.operation]
        ]

    def lift(self, only: Callable[[Fault], bool] | None = None) -> None:
        self._faults = [fault for fault in self._faults if only and not only(fault)]
        self.lifted |= only is None

    def fault_for(self, operation: Operation | None) -> Fault | None:
        if operation is None:
            return None
        self._seen[operation] += 1
        due = ("always", self._seen[operation])
        return next(
            (f for f in self._faults if f.operation is operation and f.occurrence in due), None
        )

    async def hold(self, fault: Fault) -> None:
        if fault.deliver:
            await asyncio.to_thread(self._deliver, fault.wait_s)
            return
        if fault.effect is not Effect.BARRIER:
            await asyncio.sleep(fault.wait_s)
            return
        gate = self._gates.setdefault(fault, asyncio.Event())
        self._waiting[fault] += 1
        if self._waiting[fault] < fault.parties:
            # A correct shop may hold a lock, so the other callers may never come.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(gate.wait(), fault.wait_s)
        gate.set()


class Switchboard:
    def __init__(self, backend: Backend, hosts: Hosts, *, remote: bool = False) -> None:
        self._backend = backend
        self._remote = remote
        self._hosts = hosts
        self._in_flight = 0
        self.watch = Watch(lambda _event: None)
        self.refused: set[str] = set()

    @property
    def busy(self) -> bool:
        """Whether the shop has a call under way."""
        return self._in_flight > 0

    def route(self, host: str) -> Route:
        if host in self._hosts.answered:
            return "answer"
        if is_local(host):
            return "pass" if self._hosts.relays_locally else "refuse"
        allowed = host in self._hosts.allowed
        if not allowed:
            self.refused.add(host)
        self.watch.record(OtherHost(host=host, treatment="allowed" if allowed else "refused"))
        return "pass" if allowed else "refuse"

    async def handle(self, request: Request) -> Response | None:
        """The response for the shop, or None to reset the connection."""
        if request.host == ROUTING_CHECK_HOST:
            return Response(204)
        if stub := self._hosts.stubs.get(request.host):
            response = stub(request) if callable(stub) else stub
            self.watch.record(OtherHost(host=request.host, treatment="stubbed", note=response.note))
            return response
        if files := self._hosts.files.get(request.host):
            return files(request)
        watch, purpose = self.watch, self._backend.purpose(request)
        if purpose.payment in watch.ignored:
            return (await self._ask(request)).response
        self._in_flight += 1
        try:
            return await self._exchange(request, purpose, watch)
        finally:
            self._in_flight -= 1

    def too_large(self, request: Request) -> Response | None:
        """The provider's own refusal of a body that was not kept. None for other hosts."""
        if request.host not in self._hosts.provider:
            return None
        return self._backend.failure(request, 413).response

    async def _ask(self, request: Request, outcome: Outcome | None = None) -> Answer:
        if self._remote:
            return await asyncio.to_thread(self._backend.answer, request, outcome)
        return self._backend.answer(request, outcome)

    async def _exchange(self, request: Request, purpose: Purpose, watch: Watch) -> Response | None:
        fault = watch.fault_for(purpose.operation)
        if fault and fault.when == "before":
            await watch.hold(fault)
        true_answer = None
        if not (fault and fault.hides_answer and fault.when == "before"):
            true_answer = await self._ask(request, fault.outcome if fault else None)
        if fault and fault.when == "after":
            await watch.hold(fault)
        shown = self._in_place_of(true_answer, request, fault) if fault else true_answer
        watch.record(
            Call(
                operation=purpose.operation,
                method=request.method,
                path=request.path[:_LONGEST_PATH],
                status=shown.response.status if shown else None,
                payment=(true_answer and true_answer.payment) or purpose.payment,
                code=shown.code if shown else None,
                detail=shown.detail if shown else None,
                debug_id=shown.debug_id if shown else None,
                fault=fault,
                settling=watch.lifted,
                bad_amount=bool(true_answer and true_answer.bad_amount),
                missing_api=true_answer.missing_api if true_answer else None,
            )
        )
        if fault and fault.effect is Effect.KILL:
            await asyncio.to_thread(watch.kill_shop)
        return shown.response if shown else None

    def _in_place_of(self, answer: Answer | None, request: Request, fault: Fault) -> Answer | None:
        match fault.effect:
            case Effect.ERROR:
                return self._backend.failure(request, fault.status)
            case Effect.RESET | Effect.KILL:
                return None
            case Effect.EMPTY:
                whole = answer.response if answer else Response(200)
                return Answer(Response(whole.status, whole.headers))
            case _:
                return answer
