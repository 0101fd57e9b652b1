"""The owner's requests, and the planner's attempts at them."""

import logging
import threading
from collections.abc import Callable, Sequence

from tillproof.core.errors import InputError, TillproofError
from tillproof.desk import store
from tillproof.desk.entering import LONGEST_ANSWER, LONGEST_REQUEST, money_of, text_of
from tillproof.desk.planning import Plan, Planned, Planner, PlanRefused
from tillproof.desk.records import Attempt, Request
from tillproof.desk.service import Desk
from tillproof.desk.stages import Standing
from tillproof.guard import BudgetError, InvalidError, SoldOutError, State, StateError

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 50
"""Of any kind on one request, which bounds what is stored of it."""
REWRITABLE = ("questions", "refused", "planned", State.QUOTED)
# A quick planner's result is worth a wait. A slow one gets a page that says it is at work.
_WAIT_S = 1.5
_REFUSED = PlanRefused([]).message
"""Begins the problem of an answer that was no plan, such as one with prices in it."""


class Asking:
    def __init__(self, desk: Desk, planner: Planner, attempts: int, owner: str) -> None:
        self.planner, self.attempts = planner, attempts
        self._desk = desk
        self._owner = owner

    def ask(self, request_id: str, text: str, budget: str) -> None:
        """A second call with the same id is a second click, and changes nothing."""
        request = Request(
            id=request_id,
            created_at=self._desk.now(),
            text=text_of(text, "The request", LONGEST_REQUEST),
            budget=money_of(budget, "The budget", self._desk.catalogue().currency),
            attempts_allowed=self.attempts,
            is_planning=True,
        )
        self._desk.check_is_clear()
        with self._desk.guard.transaction() as connection:
            if store.find(connection, request_id):
                return
            store.add(connection, request)
        self._start(request_id)

    def answer(self, request_id: str, seen: int, answers: Sequence[str]) -> None:
        def answered(request: Request) -> Request:
            questions = request.plan.questions if request.plan else ()
            if len(answers) != len(questions):
                raise InputError("Each question needs an answer.")
            texts = (
                text_of(answer, f"Answer {number}", LONGEST_ANSWER)
                for number, answer in enumerate(answers, 1)
            )
            return request.but(answers=(*request.answers, *zip(questions, texts, strict=True)))

        self._go_on(request_id, seen, ("questions",), answered)

    def try_again(self, request_id: str, seen: int) -> None:
        self._go_on(request_id, seen, ("refused",), lambda request: request)

    def rewrite(self, request_id: str, seen: int, text: str, budget: str) -> None:
        changes = {
            "text": text_of(text, "The request", LONGEST_REQUEST),
            "budget": money_of(
                budget, "The budget", self._desk.request(request_id).budget.currency
            ),
            "answers": (),
            "objections": (),
        }
        self._go_on(
            request_id, seen, REWRITABLE, lambda r: r.but(**changes, revision=r.revision + 1)
        )

    def can_try(self, request: Request) -> bool:
        is_allowed = request.attempts_left > 0 or not self.planner.is_model
        return is_allowed and not request.proposer and len(request.attempts) < MOST_ATTEMPTS

    def _go_on(
        self, request_id: str, seen: int, stages: Sequence[str], edit: Callable[[Request], Request]
    ) -> None:
        """`seen` is how many attempts the owner's page showed, so a second click costs none."""
        with self._desk.turn:
            standing = self._desk.standing(request_id)
            self._check(standing, seen, stages)
            edited = edit(standing.request).but(plan=None, is_planning=True)
            if standing.quote:
                note = "The request was rewritten."
                self._desk.guard.cancel(standing.quote.id, by=self._owner, note=note)
            self._desk.change(request_id, lambda _: edited)
        self._start(request_id)

    def _check(self, standing: Standing, seen: int, stages: Sequence[str]) -> None:
        if standing.stage not in stages or seen != len(standing.request.attempts):
            raise StateError("The request has moved on since that page. This is where it stands.")
        if not self.can_try(standing.request):
            raise StateError(
                "The planner has no attempts left for this request.", "Make a new one."
            )
        self._desk.check_is_clear()

    def _start(self, request_id: str) -> None:
        thread = threading.Thread(target=self._plan, args=(request_id,), daemon=True)
        thread.start()
        thread.join(_WAIT_S if self.planner.is_model else None)

    def _plan(self, request_id: str) -> None:
        try:
            while (request := self._count_attempt(request_id)) is not None:
                # The matcher would only say the same again.
                if self._attempt(request) != "refused" or not self.planner.is_model:
                    break
        finally:
            self._desk.change(request_id, lambda latest: latest.but(is_planning=False))

    def _count_attempt(self, request_id: str) -> Request | None:
        """It is on disk before the model is called, so a crash gives nothing back."""
        planner = self.planner
        attempt = Attempt(planner=planner.label, counts=planner.is_model, at=self._desk.now())
        with self._desk.guard.transaction() as connection:
            request = store.get(connection, request_id)
            if request.is_closed or not self.can_try(request):
                return None
            return store.save(connection, request.but(attempts=(*request.attempts, attempt)))

    def _attempt(self, request: Request) -> str:
        planned = self._call(request)
        with self._desk.turn:
            if planned.plan:
                outcome, remarks = self._judge(self._desk.request(request.id), planned.plan)
            else:
                outcome = "refused" if planned.problem.startswith(_REFUSED) else "failed"
                remarks = (planned.problem.removeprefix(_REFUSED),)
            told = {"outcome": outcome, "remarks": remarks, "usage": planned.usage}
            ended = request.attempts[-1].model_copy(update=told)
            objections = {"refused": remarks, "failed": request.objections}.get(outcome, ())
            plan = planned.plan if outcome in ("asked", "planned") else None
            changes = {"attempts": (*request.attempts[:-1], ended), "objections": objections}
            self._desk.change(request.id, lambda latest: latest.but(**changes, plan=plan))
        return outcome

    def _call(self, request: Request) -> Planned:
        try:
            return self.planner.plan(request.need, self._desk.catalogue(), self._desk.available())
        except TillproofError as error:
            return Planned(problem=str(error))
        except Exception as error:  # The owner's page must not wait for ever.
            logger.exception("The planner broke on request %s.", request.id)
            return Planned(problem=f"The planner broke, with {type(error).__name__}.")

    def _judge(self, request: Request, plan: Plan) -> tuple[str, tuple[str, ...]]:
        if request.is_closed:
            return "failed", ("The request was cancelled meanwhile.",)
        if plan.questions:
            return "asked", ()
        # Before the quote, which a crash must not leave without its assumptions.
        self._desk.change(request.id, lambda latest: latest.but(plan=plan))
        try:
            self._desk.quote(request, plan, by=self.planner.label)
        except PlanRefused as refusal:
            return "refused", tuple(refusal.objections)
        except (BudgetError, SoldOutError, InvalidError) as refusal:
            return "refused", (str(refusal),)
        except StateError as obstacle:  # No fault of the plan's, which can be quoted later.
            return "planned", (str(obstacle),)
        return "planned", ()
