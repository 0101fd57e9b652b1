"""`python -m tillproof.github STEP`, as action.yml calls it."""

import os
import signal
import sys
from importlib import import_module

from tillproof.core.errors import ExitCode, InputError, TillproofError
from tillproof.github import runner
from tillproof.github.workflow import Workflow

_STEPS = ("plan", "prove", "report", "retract")


def main(arguments: list[str]) -> int:
    try:
        if len(arguments) != 1 or arguments[0] not in _STEPS:
            raise InputError(f"Name one step: {', '.join(_STEPS)}.")
        workflow = Workflow.of(os.environ)
        os.environ.pop("INPUT_TOKEN", None)
        code: ExitCode = import_module(f"tillproof.github.steps.{arguments[0]}").run(workflow)
    except TillproofError as error:
        runner.annotate("error", str(error))
        return error.exit_code
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
