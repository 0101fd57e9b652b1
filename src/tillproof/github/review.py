"""The verdict on a commit, and its text."""

from dataclasses import dataclass

from tillproof.core.errors import ExitCode
from tillproof.core.results import Run, Verdict
from tillproof.core.scanning import Severity
from tillproof.github import comment
from tillproof.github.state import State
from tillproof.github.workflow import Workflow
from tillproof.report import markdown
from tillproof.report.findings import count, known_findings, new_findings
from tillproof.report.markdown_text import code, text

BUGS, ERRORS, WARNINGS, INCONCLUSIVE = FAULTS = ("bugs", "errors", "warnings", "inconclusive")
_LEVELS = (Severity.ERROR, Severity.WARNING)
_NOT_ISOLATED = "The shop was not isolated from the network. The run's log says why."


@dataclass(frozen=True)
class Review:
    state: State
    run: Run | None

    @property
    def bugs(self) -> int:
        return len(new_findings(self.run)) if self.run else 0

    @property
    def findings(self) -> int:
        return sum(map(self._found, _LEVELS))

    @property
    def faults(self) -> set[str]:
        state = self.state
        if state.reason is None:
            return set()
        has_passes = self.run and (self.run.having(Verdict.PASS) or self.run.having(Verdict.FAIL))
        is_unfinished = state.arguments and (state.exit_code not in (0, 1) or not has_passes)
        has_gaps = self.run and (self.run.problem or self.run.having(Verdict.INCONCLUSIVE))
        found = {
            # Under --strict or --fail-on-skip, `prove` blames the shop with no bug.
            BUGS: self.bugs or (self.run and state.exit_code == ExitCode.SHOP_AT_FAULT),
            ERRORS: self._found(Severity.ERROR),
            # A sound shop can draw a warning, so one is a fault only for those who ask.
            WARNINGS: WARNINGS in state.fail_on and self._found(Severity.WARNING),
            INCONCLUSIVE: state.problem or is_unfinished or has_gaps or state.scan.crashes,
        }
        return {name for name, is_so in found.items() if is_so}

    @property
    def verdict(self) -> Verdict:
        if self.state.reason is None:
            return Verdict.SKIPPED
        if self.faults - {INCONCLUSIVE}:
            return Verdict.FAIL
        return Verdict.INCONCLUSIVE if self.faults else Verdict.PASS

    @property
    def exit_code(self) -> ExitCode:
        failing = self.faults & self.state.fail_on
        if failing - {INCONCLUSIVE}:
            return ExitCode.SHOP_AT_FAULT
        problem = self.state.problem or (self.run.problem if self.run else None)
        if problem and problem.exit_code is ExitCode.BAD_INPUT:
            return ExitCode.BAD_INPUT  # Never softened, or a slip would end the checks unnoticed.
        return ExitCode.COULD_NOT_TELL if failing else ExitCode.OK

    @property
    def headline(self) -> str:
        if self.verdict is Verdict.SKIPPED:
            return "no checkout code is touched"
        if self.verdict is Verdict.INCONCLUSIVE:
            return "could not tell"
        bugs = (
            f"{count(self.bugs, 'bug')} proved" if self.bugs else "a warning or skip in the proof"
        )
        said = [bugs] if BUGS in self.faults else []
        if self.run and self.verdict is Verdict.PASS:
            said.append("no new bugs" if known_findings(self.run) else "no bugs")
        said += [count(n, f"scan {level}") for level in _LEVELS if (n := self._found(level))]
        said += ["parts that are inconclusive"] if INCONCLUSIVE in self.faults else []
        if self.run or self.verdict is Verdict.FAIL:
            return f"{self.verdict}ed, with {' and '.join(said)}"
        nothing = (
            "no errors or warnings" if self.state.scan.found_payment_code else "no PayPal code"
        )
        return f"scanned only, and found {said[0] if said else nothing}"

    def markdown(self, workflow: Workflow) -> str:
        state, run = self.state, self.run
        parts = [comment.heading(workflow, self.headline)]
        if state.reason is None:
            parts.append("Nothing was proved, and no earlier verdict stands for this commit.")
        else:
            parts += [markdown.problem(state.problem)] if state.problem else []
            parts += [markdown.proof(run)] if run else []
            parts.append(markdown.findings(state.scan, set(state.changed)))
            parts += map(text, state.notes)
            is_open = run and not run.isolated and run.having(Verdict.PASS)
            parts += [_NOT_ISOLATED] if is_open else []
        return "\n\n".join([*parts, self._footer(workflow)]) + "\n"

    def _found(self, severity: Severity) -> int:
        return len(self.state.scan.having(severity))

    def _footer(self, workflow: Workflow) -> str:
        state, pull = self.state, workflow.pull_request
        commit = f"Commit {code(state.commit[:10])}"
        if pull and state.ref and pull.head != state.commit:
            commit = f"Commit {code(pull.head[:10])}, merged as {code(state.commit[:10])}"
        parts = [commit, *([f"Ran because {text(state.reason)}"] if state.reason else [])]
        if self.run and self.run.backend == "twin":
            parts.append("PayPal was played by tillproof's twin, so no money moved")
        return ". ".join([*parts, workflow.link]) + "."
