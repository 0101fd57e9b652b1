"""Checks the inputs, scans, and decides whether to prove. It runs none of the repository's code."""

import re
import shlex
import tempfile
from pathlib import Path, PurePosixPath

from tillproof.core.errors import ExitCode, InputError, TillproofError, suggest
from tillproof.core.results import Problem
from tillproof.core.scanning import Scan
from tillproof.github import runner
from tillproof.github.api import Api
from tillproof.github.changes import Change, changes_of
from tillproof.github.checkout import Checkout
from tillproof.github.review import FAULTS
from tillproof.github.state import State
from tillproof.github.touching import CheckoutCode
from tillproof.github.workflow import Workflow
from tillproof.scan import gitignore, scan_code
from tillproof.shop.file.loading import FILE_NAME
from tillproof.shop.source_files import own_files

_REFUSAL = (
    "A proof runs the pull request's code, and under {} a stranger's code could take this "
    "repository's secrets and a token that can write."
)
_INSTEAD = "Use the pull_request event, or set prove: false. allow-untrusted: true insists."
_OTHER_CODE = Problem(
    message="The commit that is checked out is not this pull request's code.",
    hint="Check out its head or its merge commit.",
)
_NO_SHOP_FILE_LEFT = Problem(
    message=f"This pull request removes {FILE_NAME}, so nothing can be proved.",
    hint="Set the input shop-file to its new place, or prove to false.",
)
_SCAN_ONLY = "Nothing was proved, since the input prove is false."
_KEPT_TOKEN = (
    "The checkout keeps a token in git's settings, where the shop's code can read it. "
    "Give actions/checkout `persist-credentials: false`."
)


def run(workflow: Workflow) -> ExitCode:
    switches = ("always", "prove", "comment", "sarif", "allow-untrusted")
    always, prove, comment, sarif, insists = map(workflow.switch, switches)
    fail_on, patterns, flags = _fail_on(workflow), _patterns(workflow), _flags(workflow)
    workspace = Path(workflow.variables["GITHUB_WORKSPACE"]).resolve()
    folder = _folder(workflow, workspace)
    checkout = Checkout.around(folder, workspace)
    shop_file, notes = _shop_file(workflow, workspace, folder) if prove else (None, (_SCAN_ONLY,))
    baseline = workspace / workflow.input("baseline") if workflow.input("baseline") else None
    scan = _scan(workflow, checkout, folder, baseline)
    commit, ref = checkout.position(workflow)

    reason: str | None = f"the event is {workflow.event}"
    changes: list[Change] = []
    gone: list[str] = []
    if pull := workflow.pull_request:
        changes, doubt = changes_of(Api(workflow), pull)
        named = (workspace / flag.rpartition("=")[2] for flag in flags)  # As by --scenarios.
        own = [shop_file, folder / FILE_NAME, baseline, *named]
        gone = [change.path for change in changes if _was_a_shop_file(change, checkout, folder)]
        settings = {workflow.file, *gone, *(checkout.name_of(path) for path in own if path)}
        code = CheckoutCode(checkout, scan, shop_file, settings, patterns, changes)
        reason = "the input always is true" if always else doubt or code.first_touch()
    runner.say(f"Checking, because {reason}." if reason else "No checkout code is touched.")

    token = workflow.input("token")
    state = State(
        folder=Path(tempfile.mkdtemp(prefix="tillproof-", dir=workflow.variables["RUNNER_TEMP"])),
        scan=scan,
        commit=commit,
        ref=ref,
        reason=reason,
        changed=tuple(change.path for change in changes),
        fail_on=fail_on,
        comment=comment,
        sarif=sarif,
        notes=notes,
        withheld=tuple(n for n, held in workflow.variables.items() if token and token in held),
        problem=_OTHER_CODE if reason and pull and not ref else None,
    )
    if prove and not shop_file and gone:
        state = state.model_copy(update={"problem": _NO_SHOP_FILE_LEFT})
    if reason and shop_file:
        if workflow.lends_secrets_to_forks and not insists:
            refusal = Problem(message=_REFUSAL.format(workflow.event), hint=_INSTEAD)
            state = state.model_copy(update={"problem": refusal})
        elif not state.problem:
            state = _with_proof(state, shop_file.relative_to(workspace), workflow, flags)
    if state.arguments and checkout.keeps_credentials():
        runner.annotate("warning", _KEPT_TOKEN)
    state.reports.mkdir()
    state.write()
    runner.set_outputs(state=state.folder, prove=str(bool(state.arguments)).lower())
    return ExitCode.OK


def _was_a_shop_file(change: Change, checkout: Checkout, folder: Path) -> bool:
    path = PurePosixPath(change.path)
    is_inside = path.is_relative_to(checkout.name_of(folder) or ".")
    return change.is_gone and is_inside and path.name == FILE_NAME


def _with_proof(state: State, shop_file: Path, workflow: Workflow, flags: list[str]) -> State:
    from tillproof.engine import load_shop

    variant = workflow.input("variant") or None
    try:
        file = load_shop(shop_file, variant)
    except TillproofError as error:
        return state.model_copy(update={"problem": Problem.of(error)})
    arguments = (f"./{shop_file}", *([f"--variant={variant}"] if variant else []), *flags)
    needs_browser = file.spec.actions.use_a_browser
    return state.model_copy(update={"arguments": arguments, "needs_browser": needs_browser})


def _scan(workflow: Workflow, checkout: Checkout, folder: Path, baseline: Path | None) -> Scan:
    scan = scan_code(
        folder,
        baseline=baseline,
        exclude=_lines(workflow.input("exclude")),
        min_severity=workflow.input("min-severity") or "note",
    )
    name = checkout.name_of(folder)
    return scan.model_copy(update={"target": name, "folder": "" if name == "." else f"{name}/"})


def _folder(workflow: Workflow, workspace: Path) -> Path:
    given = workflow.input("path")
    folder = (workspace / given).resolve()
    if not (folder.is_relative_to(workspace) and folder.is_dir() and any(folder.iterdir())):
        hint = "Run actions/checkout first, and name a folder of the repository."
        raise InputError(f"The input path is {given!r}, where the workspace has no files.", hint)
    return folder


def _shop_file(
    workflow: Workflow, workspace: Path, folder: Path
) -> tuple[Path | None, tuple[str, ...]]:
    """The file, or a note on why there is none."""
    if given := workflow.input("shop-file"):
        file = (workspace / given).resolve()
        file = file / FILE_NAME if file.is_dir() else file
        if not (file.is_relative_to(workspace) and file.is_file()):
            raise InputError(f"The input shop-file is {given!r}, and the workspace has none there.")
        return file, ()
    if (folder / FILE_NAME).is_file():
        return folder / FILE_NAME, ()
    below = [file for file in own_files(folder, [FILE_NAME]) if file.name == FILE_NAME]
    if len(below) == 1:
        return below[0], ()
    if below:
        names = ", ".join(str(file.parent.relative_to(workspace)) for file in below[:5])
        hint = "Use the action once for each, with the input path, or set shop-file."
        raise InputError(f"There are {len(below)} shop files, in folders such as {names}.", hint)
    return None, (f"Nothing was proved, since there is no {FILE_NAME}. tillproof init writes one.",)


def _fail_on(workflow: Workflow) -> frozenset[str]:
    words = frozenset(re.findall(r"[^\s,]+", workflow.input("fail-on").lower()))
    if words == {"never"}:
        return frozenset()
    if unknown := sorted(words - set(FAULTS)) if words else [""]:
        hint = f"{suggest(unknown[0], FAULTS)} Or give never by itself."
        raise InputError(f"The input fail-on cannot hold {unknown[0]!r}.", hint)
    return words


def _patterns(workflow: Workflow) -> list[str]:
    patterns = [re.sub(r"^(!?)\./", r"\1/", line) for line in _lines(workflow.input("paths"))]
    for pattern in patterns:
        if not gitignore.is_valid(pattern):
            hint = "Write one pattern a line, as in .gitignore."
            raise InputError(f"The input paths cannot use {pattern!r}.", hint)
    return patterns


def _flags(workflow: Workflow) -> list[str]:
    try:
        return shlex.split(workflow.input("arguments"))
    except ValueError as error:
        raise InputError(f"The input arguments cannot be read: {error}.") from None


def _lines(given: str) -> list[str]:
    return [line for line in map(str.strip, given.splitlines()) if line and line[0] != "#"]
