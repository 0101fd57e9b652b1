"""From a shop's folder to a shop file that has passed a plain purchase, or has marked gaps."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from tillproof.core.errors import HarnessError, TillproofError
from tillproof.core.hosts import is_local
from tillproof.core.results import Problem, Result, Verdict
from tillproof.core.spending import Usage
from tillproof.engine import Options, prove
from tillproof.engine.errands import run_errand
from tillproof.engine.events import Emit, Event, Notice, Working
from tillproof.engine.home import home_folder
from tillproof.learn.adviser import open_adviser
from tillproof.learn.drafting.advice import Advice
from tillproof.learn.drafting.buying.lessons import Choice, Lessons
from tillproof.learn.drafting.buying.original import STOPPED, Original
from tillproof.learn.drafting.buying.outing import Outing
from tillproof.learn.drafting.buying.webhook import likely_paths
from tillproof.learn.drafting.draft import Draft
from tillproof.learn.drafting.filling import (
    in_plain_requests,
    mark_problem,
    mark_what_is_missing,
    take_lessons,
)
from tillproof.learn.drafting.mending import mend_the_scripts, mend_the_start, with_seeds
from tillproof.learn.drafting.provable import check_provable
from tillproof.learn.drafting.starting.frameworks import framework_of
from tillproof.learn.drafting.starting.plan import plan
from tillproof.learn.drafting.starting.project import Project
from tillproof.learn.drafting.wishes import Ask, Wishes
from tillproof.scenarios import PLAIN_PURCHASE
from tillproof.shop.databases.address import Server
from tillproof.shop.secrets import secrets_of
from tillproof.shop.setup import cache_folder
from tillproof.system.files import remove_tree
from tillproof.system.settings import model_name, with_variables

_MOST_STARTS = 15
_MOST_PROPOSALS = 2
_NO_TABLE = re.compile(r"no such table|(relation|[Tt]able) .* (does not|doesn.t) exist")
_TROUBLE = re.compile(r"(?i)error|exception|traceback|fail|fatal|\b500\b")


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
        if name := model_name(wishes.model):
            self._advice = Advice(name, wishes.cap_usd / 2, self._project, [*wishes.env.values()])

    def run(self) -> Drafted:
        self._emit(Working("Reading the shop's source"))
        check_provable(self._project.folder, self._emit, anyway=self._wishes.anyway)
        draft, lessons, problem = self._learn()
        if problem:
            mark_problem(draft, problem, ("shop", "start"))
            drafted = Drafted(draft, output=problem.output)
        else:
            take_lessons(draft, lessons, self._project.code.values())
            drafted = self._conclude(draft, lessons)
        mark_what_is_missing(drafted.draft)
        drafted.usage = sum((m.usage for m in (self._adviser, self._advice) if m), Usage())
        return drafted

    def _emit(self, event: Event) -> None:
        if not isinstance(event, Notice) or event not in self._told:  # Each start says the same.
            self._told |= {event} if isinstance(event, Notice) else set()
            self._listener(event)

    def _plan(self) -> Draft:
        if self._wishes.start is None and framework_of(self._project) is None:
            self._take_advice("The rules found no way to start it.")
        draft, self._where = plan(self._project, self._wishes, self._emit, self._ask)
        return draft

    def _learn(self) -> tuple[Draft, Lessons, Problem | None]:
        draft = self._plan()
        if isinstance(self._where, Server):  # An earlier run's copy may be from before a migration.
            with with_variables(draft.borrowed):
                remove_tree(cache_folder(draft.file(), home_folder()))
        for left in reversed(range(_MOST_STARTS)):
            lessons, problem = self._go_shopping(draft)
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
        is_empty = _NO_TABLE.search(problem.output) if problem else not lessons.products
        if is_empty and not self._wishes.seed and (seeded := with_seeds(draft, self._project)):
            self._emit(Notice("The database may be empty, so its copy is given the shop's seeds."))
            if (again := self._go_shopping(seeded))[0].products:
                return seeded, *again
        return draft, lessons, problem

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
                return question.controls.index(picked) if picked else None
            return None

        webhooks = likely_paths(self._project.code.items())
        wishes, original = self._wishes, Original(self._where)
        outing = Outing(
            wishes.page, original, webhooks, bool(self._adviser), not wishes.browser_steps
        )
        with with_variables(draft.borrowed):
            file = draft.file()
            if self._adviser:
                self._adviser.redact.add(secrets_of(file))
            ending = run_errand(file, self._options, outing, self._emit, answer)
        if (problem := ending.problem) and (problem.internal or STOPPED in problem.message):
            raise HarnessError(problem.message, problem.hint, problem.output)
        return brought[-1], problem

    def _conclude(self, draft: Draft, lessons: Lessons) -> Drafted:
        plain = lessons.plain and in_plain_requests(draft, lessons.plain)
        if draft.gaps:
            lost = {urlsplit(address).hostname or "" for address in lessons.scripts}
            if hosts := ", ".join(sorted(host for host in lost if not is_local(host))):
                lessons.notes.append(f"Its pages lacked scripts from {hosts}; see [hosts].")
            output = lessons.output if _TROUBLE.search(lessons.output) else ""
            return Drafted(plain or draft, None, lessons.notes, output)
        # Only a new run shows a value that the requests took for fixed and that is not.
        tried = plain and self._try_a_plain_purchase(plain)
        if not (tried and tried.purchase and tried.purchase.verdict is Verdict.PASS):
            tried = self._try_a_plain_purchase(draft)
        return replace(tried, notes=lessons.notes)

    def _try_a_plain_purchase(self, draft: Draft) -> Drafted:
        def emit(event: Event) -> None:
            if isinstance(event, Notice | Working):
                self._emit(event)

        try:
            with with_variables(draft.borrowed):
                run = prove(draft.file(), self._options, emit)
        except TillproofError as error:
            purchase, problem = None, Problem.of(error)
        else:
            purchase = run.results[0]
            if purchase.verdict in (Verdict.PASS, Verdict.FAIL):
                return Drafted(draft, purchase)
            problem = run.problem or Problem(message=purchase.reason or "")
        mark_problem(draft, problem, ("actions", "checkout"))
        return Drafted(draft, purchase, output=problem.output)
