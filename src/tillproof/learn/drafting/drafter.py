"""From a shop's folder to a shop file that has passed a plain purchase, or has marked gaps."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from tillproof.core.errors import HarnessError, TillproofError
from tillproof.core.hosts import is_local
from tillproof.core.results import Problem, Result, Verdict
from tillproof.core.spending import Usage
from tillproof.engine import Options, prove
from tillproof.engine.errands import run_errand
from tillproof.engine.events import Emit, Notice, Working
from tillproof.learn.adviser import open_adviser
from tillproof.learn.drafting.advice import Advice
from tillproof.learn.drafting.buying.lessons import Choice, Lessons
from tillproof.learn.drafting.buying.original import STOPPED, Original
from tillproof.learn.drafting.buying.outing import Outing
from tillproof.learn.drafting.buying.webhook import likely_paths
from tillproof.learn.drafting.draft import Draft, Place
from tillproof.learn.drafting.mending import mend_the_scripts, mend_the_start
from tillproof.learn.drafting.provable import check_provable
from tillproof.learn.drafting.reading.vocabulary import further_statuses
from tillproof.learn.drafting.starting.frameworks import framework_of
from tillproof.learn.drafting.starting.plan import plan
from tillproof.learn.drafting.starting.project import Project
from tillproof.learn.drafting.wishes import Ask, Wishes
from tillproof.scenarios import PLAIN_PURCHASE
from tillproof.shop.file.schema import Person

_MOST_STARTS = 5
_MOST_PROPOSALS = 2
_PLACE = re.compile(r"^.*?, line \d+, (?P<table>\w+)(?:\.(?P<key>\w+)(?:\.(?P<inner>\w+))?)?\S*: ")
_STILL_UNKNOWN: dict[Place, str] = {
    ("", "products"): "List two or three products with their prices.",
    ("shop", "currency"): "Give the currency that the shop charges.",
    ("actions", "add"): "Give the steps that put {quantity} of a product in the basket.",
    ("actions", "checkout"): "Give the steps from the basket to PayPal.",
    ("orders", "paid"): "List the statuses that mean paid.",
}


@dataclass
class Drafted:
    draft: Draft
    purchase: Result | None = None
    notes: list[str] = field(default_factory=list)
    output: str = ""
    """What the shop printed, where that explains a gap."""
    usage: Usage = field(default_factory=Usage)


class Drafter:
    def __init__(self, wishes: Wishes, emit: Emit, ask: Ask) -> None:
        self._wishes, self._ask, self._told = wishes, ask, set[object]()
        self._listener = emit
        self._project = Project(wishes.folder, wishes.out)
        self._options = Options((PLAIN_PURCHASE,), isolate=wishes.isolate)
        self._adviser = open_adviser(wishes.model, wishes.cap_usd / 2)
        self._advice, self._proposals = None, 0
        if name := wishes.model or os.environ.get("TILLPROOF_MODEL"):
            self._advice = Advice(name, wishes.cap_usd / 2, self._project, [*wishes.env.values()])

    def run(self) -> Drafted:
        self._emit(Working("Reading the shop's source"))
        check_provable(self._project.folder, self._emit, anyway=self._wishes.anyway)
        drafted = self._learn()
        draft = drafted.draft
        if not draft.gaps:
            self._try_a_plain_purchase(drafted)
        for (table, key), what in _STILL_UNKNOWN.items():
            if key not in draft[table]:
                draft.gaps.setdefault((table, key), what)
        if not {"sql", "mongo"} & draft["orders"].keys():
            draft.gaps.setdefault(("orders", "command"), "Replace this with the order reader.")
        drafted.usage = sum((m.usage for m in (self._adviser, self._advice) if m), Usage())
        return drafted

    def _emit(self, event: Any) -> None:
        if not isinstance(event, Notice) or event not in self._told:  # Each start says the same.
            self._told |= {event} if isinstance(event, Notice) else set()
            self._listener(event)

    def _plan(self) -> Draft:
        if self._wishes.start is None and framework_of(self._project) is None:
            self._take_advice("The rules found no way to start it.")
        draft, self._where = plan(self._project, self._wishes, self._emit, self._ask)
        return draft

    def _learn(self) -> Drafted:
        draft = self._plan()
        for left in reversed(range(_MOST_STARTS)):
            lessons, problem = self._go_shopping(draft)
            if problem and (problem.internal or STOPPED in problem.message):
                raise HarnessError(problem.message, problem.hint, problem.output)
            mended = None
            if problem and left:
                mended = mend_the_start(draft, self._project, problem)
                trouble = f"With {draft['shop']['start']}: {problem.message}\n{problem.output}"
                if not mended and self._take_advice(trouble):
                    draft, mended = self._plan(), "Trying what the model proposes."
            elif lessons.gaps and left:
                mended = mend_the_scripts(draft, self._project, lessons.scripts)
            if not mended:
                break
            self._emit(Notice(mended))
        drafted = Drafted(draft)
        if problem:
            _mark(drafted, problem, ("shop", "start"))
        else:
            self._take_lessons(drafted, lessons)
        return drafted

    def _take_advice(self, trouble: str) -> bool:
        if self._advice is None or self._proposals >= _MOST_PROPOSALS:
            return False
        self._proposals += 1
        self._emit(Working("Asking the model how the shop starts"))
        if (proposal := self._advice.propose(trouble)) is None:
            self._emit(Notice(f"The model proposed nothing. {self._advice.silence}", warning=True))
            return False
        wishes = self._wishes
        env, seed = {**proposal.env, **wishes.env}, wishes.seed or proposal.seed
        self._wishes = replace(wishes, start=proposal.start, env=env, seed=seed)
        self._emit(Notice(f"The model proposes: {proposal.start}"))
        return True

    def _go_shopping(self, draft: Draft) -> tuple[Lessons, Problem | None]:
        brought = [Lessons()]

        def answer(question: object) -> int | None:
            if isinstance(question, Lessons):
                brought.append(question)
            elif isinstance(question, Choice) and self._adviser:
                picked = self._adviser.pick(question.goal, question.view, question.controls)
                return picked and question.controls.index(picked)
            return None

        webhooks = likely_paths(self._project.code.items())
        outing = Outing(self._wishes.page, Original(self._where), webhooks, bool(self._adviser))
        with _lending(draft.borrowed):
            ending = run_errand(draft.file(), self._options, outing, self._emit, answer)
        return brought[-1], ending.problem

    def _take_lessons(self, drafted: Drafted, lessons: Lessons) -> None:
        draft, usual = drafted.draft, Person().model_dump()
        if lessons.products:
            draft[""]["products"] = [{**p, "price": p["price"] or "1.00"} for p in lessons.products]
        draft["shop"] |= lessons.shop
        draft["buyer"] |= {
            key: value for key, value in lessons.buyer.items() if value != usual[key]
        }
        draft["actions"] |= {name: steps for name, steps in lessons.actions.items() if steps}
        draft["orders"] |= lessons.orders
        if paid := draft["orders"].get("paid"):
            taken = [*paid, *draft["orders"].get("pending", ())]
            for key, more in further_statuses(self._project.code.values(), paid[0], taken).items():
                draft.extend("orders", key, *more)
        draft.gaps |= lessons.gaps
        drafted.notes += lessons.notes
        if lessons.gaps:
            drafted.output = lessons.output
            lost = {urlsplit(address).hostname or "" for address in lessons.scripts}
            if hosts := ", ".join(sorted(host for host in lost if not is_local(host))):
                drafted.notes.append(
                    f"Its pages lacked scripts from {hosts}; [hosts] can allow it."
                )

    def _try_a_plain_purchase(self, drafted: Drafted) -> None:
        try:
            with _lending(drafted.draft.borrowed):
                run = prove(drafted.draft.file(), self._options, self._emit)
        except TillproofError as error:
            _mark(drafted, Problem.of(error), ("actions", "checkout"))
            return
        [drafted.purchase] = run.results
        verdict = drafted.purchase.verdict
        if verdict not in (Verdict.PASS, Verdict.FAIL):
            problem = run.problem or Problem(message=drafted.purchase.reason or "")
            _mark(drafted, problem, ("actions", "checkout"))


def _mark(drafted: Drafted, problem: Problem, otherwise: Place) -> None:
    """A problem of the engine's begins with the key that it is about."""
    place = otherwise
    if found := _PLACE.match(problem.message):
        table, key, inner = found["table"], found["key"], found["inner"]
        if table == "products":
            place = ("", "products")
        elif inner and f"{table}.{key}" in drafted.draft.tables:
            place = (f"{table}.{key}", inner)
        elif key and f"{table}.{key}" not in drafted.draft.tables:
            place = (table, key)
    drafted.draft.gaps[place] = f"{_PLACE.sub('', problem.message)} {problem.hint}".strip()
    drafted.output = problem.output


@contextmanager
def _lending(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
