"""Runs when no verdict was given, so that the one on an earlier commit does not stand for it."""

from tillproof.core.errors import ExitCode
from tillproof.github import comment, runner
from tillproof.github.api import Api
from tillproof.github.workflow import Workflow
from tillproof.report.markdown_text import code


def run(workflow: Workflow) -> ExitCode:
    pull = workflow.pull_request
    commit = pull.head if pull else workflow.variables["GITHUB_SHA"]
    markdown = (
        f"{comment.heading(workflow, 'could not tell')}\n\n"
        f"The run broke down or was cancelled, so commit {code(commit[:10])} has no verdict. "
        f"{workflow.link} has the cause.\n"
    )
    runner.summarise(markdown)
    runner.set_outputs(verdict="inconclusive")
    if workflow.input("comment").lower() != "false":
        comment.publish(Api(workflow), workflow, markdown, only_to_correct=True)
    return ExitCode.COULD_NOT_TELL
