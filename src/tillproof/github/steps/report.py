"""Gives the verdict: as files, outputs, the job summary, SARIF, the comment and the exit code."""

from pydantic import ValidationError

from tillproof.core.errors import ExitCode
from tillproof.core.results import Problem, Run, Verdict
from tillproof.github import code_scanning, comment, runner
from tillproof.github.api import Api
from tillproof.github.review import Review
from tillproof.github.state import State
from tillproof.github.workflow import Workflow
from tillproof.report.scan import github as annotations
from tillproof.report.scan import json as scan_json

_CUT_SHORT = Problem(message="It was cancelled, ran out of time or broke down before its end.")


def run(workflow: Workflow) -> ExitCode:
    review, api = _review(State.read(workflow.input("state"))), Api(workflow)
    state, is_skipped = review.state, review.verdict is Verdict.SKIPPED
    markdown = api.masked(review.markdown(workflow))
    sarif = code_scanning.document(state.scan, workflow.key)
    files = {"summary.md": markdown, "scan.sarif": sarif, "scan.json": scan_json.render(state.scan)}
    for name, content in files.items():
        (state.reports / name).write_text(content, encoding="utf-8")
    runner.summarise(markdown)
    if state.comment:
        comment.publish(api, workflow, markdown, only_to_correct=is_skipped)
    # Also when nothing is touched, or the alerts of an earlier push would stay open.
    is_uploaded = state.sarif and _upload(api, state, sarif)
    if not (is_uploaded or is_skipped):
        print(annotations.render(state.scan), end="", flush=True)
    runner.set_outputs(
        verdict=review.verdict,
        bugs=review.bugs,
        findings=review.findings,
        reports=state.reports,
        summary=state.reports / "summary.md",
        sarif=state.reports / "scan.sarif",
        **{name: path if path.exists() else "" for name, path in state.proof_files.items()},
    )
    if review.faults:
        why = f": {state.problem.message} {state.problem.hint}" if state.problem else "."
        words = api.masked(f"{review.headline.capitalize()}{why}")
        runner.annotate("error" if review.exit_code else "warning", words)
    else:
        runner.say(f"{review.headline}.")
    return review.exit_code


def _review(state: State) -> Review:
    try:
        proof = Run.model_validate_json(state.proof_files["json"].read_bytes())
    except (OSError, ValidationError):
        proof = None
    has_ended = proof is not None and state.exit_code in list(ExitCode)
    if state.arguments and not has_ended and not state.problem:
        state = state.model_copy(update={"problem": _CUT_SHORT})
    return Review(state, proof)


def _upload(api: Api, state: State, sarif: str) -> bool:
    if state.ref is None:
        words = "The SARIF was not uploaded, since the checkout is not the commit of this event."
        runner.annotate("warning", words)
        return False
    return code_scanning.upload(api, sarif, state.ref, state.commit)
