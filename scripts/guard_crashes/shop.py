"""A shop on the guard, whose callers start from the top after every error or crash."""

import os
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import Connection, text

from guard_crashes.paypal import Remote
from guard_crashes.stories import PRICE, REFUND, REFUND_CAP, Purchase
from tillproof.guard import (
    BudgetError,
    Commitment,
    Guard,
    Item,
    NotAllowedError,
    RefundLimit,
    State,
    StateError,
    UnavailableError,
    UnresolvedError,
)

_MOST_TRIES = 50


class Shop:
    def __init__(self, database: str, paypal: Remote, mail_file: Path) -> None:
        self.paypal = paypal
        self.mail_file = mail_file
        self.ahead = timedelta()
        self.guard = Guard(
            database,
            paypal.account(),
            currency="EUR",
            refund_limits={"staff": RefundLimit(per_purchase=REFUND_CAP)},
            stock=self,
            on_change=self._ship,
            on_paid=self._mail,
            now=lambda: datetime.now(UTC) + self.ahead,
        )
        mail_file.touch()
        with self.guard.transaction() as connection:
            connection.execute(text("create table moves (purchase text, kind text)"))

    def reserve(self, connection: Connection, commitment: Commitment) -> None:
        _note(connection, commitment, "reserved")

    def release(self, connection: Connection, commitment: Commitment) -> None:
        _note(connection, commitment, "released")

    def sweep(self) -> None:
        while self.guard.sweep().changed:
            pass

    def buy(self, purchase: Purchase) -> None:
        for _ in range(_MOST_TRIES):
            try:
                if self._from_the_top(purchase):
                    return
            except (BudgetError, NotAllowedError):
                return
            except UnresolvedError as error:
                assert error.commitment is not None
                self.guard.reconcile(error.commitment.id)
            except (StateError, UnavailableError):  # Another process has got further.
                pass
        raise RuntimeError(f"{purchase.name} did not end in {_MOST_TRIES} tries.")

    def take_events(self) -> None:
        events = self.paypal.events()
        for headers, body in random.sample(events, len(events)):
            with suppress(UnavailableError):
                self.guard.receive(headers, body)

    def _from_the_top(self, purchase: Purchase) -> bool:
        guard, story, name = self.guard, purchase.story, purchase.name
        # A void frees the reference, so a late racer may have begun anew, and must end that too.
        if {each.state for each in guard.find(reference=name)} == {State.VOIDED}:
            return True
        now = guard.quote(
            name,
            [Item("whisk", "Bamboo whisk", PRICE)],
            intent="authorize" if story.hold else "capture",
            budget=purchase.budget,
            reference=name,
        )
        guard.approve(now.id, now.fingerprint, by=name)
        now = guard.checkout(now.id, "https://shop.example/return")
        if now.approval_url:
            self.paypal.control(f"approve/{now.payment_id}")
        if story.by_event:
            self.take_events()
        now = guard.get(now.id) if story.by_event else guard.pay(now.id)
        if now.state is State.PENDING:
            self.paypal.control(f"resolve/{now.payment_id}")
            self.take_events()
            now = guard.get(now.id)
        if now.state is State.AUTHORIZED:
            now = (guard.void if story.hold == "void" else guard.capture)(now.id, by="staff")
        if now.state is State.PAID and story.refund:
            key = "the one" if story.refund == "once" else f"process {os.getpid()}"
            return (
                guard.refund(now.id, REFUND, key=key, by="staff", role="staff").state != "unknown"
            )
        return now.state in (State.PAID, State.VOIDED, State.REFUNDED)

    def _ship(self, connection: Connection, before: Commitment | None, after: Commitment) -> None:
        if after.state is State.PAID and before and before.state is not State.PAID:
            _note(connection, after, "shipped")

    def _mail(self, commitment: Commitment) -> None:
        with self.mail_file.open("a") as file:
            file.write(f"{commitment.id}\n")


def _note(connection: Connection, commitment: Commitment, kind: str) -> None:
    row = {"purchase": commitment.id, "kind": kind}
    connection.execute(text("insert into moves values (:purchase, :kind)"), row)
