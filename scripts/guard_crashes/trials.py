"""Kills and races. Each trial is one purchase, or one budget."""

import random
from collections import Counter
from datetime import timedelta
from decimal import Decimal

from guard_crashes.shop import Shop
from guard_crashes.stories import PRICE, STORIES, Purchase, Story
from guard_crashes.workers import Worker
from tillproof.core.history import PaymentStatus

RACERS = 8
_FIT_THE_BUDGET = 3
_LATEST_KILL_IN_A_RACE = 16


class Trials:
    def __init__(self, shop: Shop, seed: int) -> None:
        self._shop = shop
        self._random = random.Random(seed)
        self.purchases: list[Purchase] = []
        self.limits: dict[str, Decimal] = {}
        self.kills: Counter[str] = Counter()
        self.kinds: Counter[str] = Counter()
        # Once in this process, so that no forked one has to compile the same statements.
        shop.buy(self._begin("undisturbed", STORIES["plain"])[0])
        self._workers = [Worker(shop) for _ in range(RACERS)]

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def kill_points(self) -> list[tuple[Story, int, bool]]:
        """Each step of each story, once with a caller who tries again and once without."""
        points = []
        for story in STORIES.values():
            steps = self._workers[0].start(self._begin("undisturbed", story)[0]).wait().steps
            points += [(story, n + 1, gone) for n in range(steps) for gone in (False, True)]
        return self._random.sample(points, len(points))

    def kill(self, story: Story, step: int, abandoned: bool) -> None:
        (purchase,) = self._begin("killed at a step", story, abandoned=abandoned)
        first, second = self._workers[:2]
        self._wait(first.start(purchase, step))
        # Recovery can be killed too.
        successor = None if abandoned else purchase
        if self._wait(second.start(successor, self._maybe_a_step())):
            self._wait(second.start(successor))

    def race_for_a_commitment(self) -> None:
        story = self._random.choice([*STORIES.values()])
        self._race(self._begin("raced for", story) * RACERS)

    def race_for_a_budget(self) -> None:
        story = self._random.choice([s for s in STORIES.values() if not (s.refund or s.hold)])
        self._race(self._begin("raced for a budget", story, RACERS, _FIT_THE_BUDGET))

    def settle(self) -> None:
        """Lets time pass, until every quote and every payment that nobody collects has run out."""
        self._shop.paypal.control("faults", [])
        for minutes in (1, 11, 60, 200, 60):
            for payment in self._shop.paypal.ledger():
                if payment.status is PaymentStatus.PENDING:
                    self._shop.paypal.control(f"resolve/{payment.id}")
            self._pass(timedelta(minutes=minutes))
            for sweeper in [worker.start(None) for worker in self._workers[:2]]:
                sweeper.wait()

    def _race(self, purchases: list[Purchase]) -> None:
        pairs = list(zip(self._workers, purchases, strict=True))
        for worker, purchase in pairs:
            worker.start(purchase, self._maybe_a_step())
        killed = [(worker, purchase) for worker, purchase in pairs if self._wait(worker)]
        for worker in [worker.start(purchase) for worker, purchase in killed]:
            worker.wait()

    def _begin(
        self, kind: str, story: Story, buyers: int = 1, room: int = 3, *, abandoned: bool = False
    ) -> list[Purchase]:
        """By default the budget has room to spare, so that it cannot hide a second charge."""
        first = len(self.purchases)
        budget = f"budget {first}"
        self.limits[budget] = self._shop.guard.set_budget(budget, room * PRICE, by="owner").limit
        new = [Purchase(f"buyer {first + n}", story, budget, abandoned) for n in range(buyers)]
        self.purchases += new
        self.kinds[kind] += buyers
        self._pass(timedelta(minutes=1))
        self._shop.paypal.forget_events()
        self._shop.paypal.control("faults", list(story.faults))
        return new

    def _pass(self, time: timedelta) -> None:
        self._shop.ahead += time
        self._shop.paypal.control("clock", {"advance_s": int(time.total_seconds())})

    def _maybe_a_step(self) -> int | None:
        doomed = self._random.random() < 1 / 4
        return self._random.randint(1, _LATEST_KILL_IN_A_RACE) if doomed else None

    def _wait(self, worker: Worker) -> bool:
        if killed := worker.wait().killed:
            self.kills[killed] += 1
        return killed is not None
