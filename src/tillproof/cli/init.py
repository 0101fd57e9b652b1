"""`tillproof init`."""

import re
import shlex
import shutil
import sys
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tillproof.cli.common import Isolate, JsonFile, clear_errors
from tillproof.core.errors import ExitCode, InputError

if TYPE_CHECKING:
    from tillproof.learn.drafting.wishes import Wishes

_FILE_NAME = "tillproof.toml"


def init(
    path: Annotated[Path, typer.Argument(help="The shop's folder.")] = Path(),
    start: Annotated[
        str | None, typer.Option(metavar="CMD", help="The command that starts the shop.")
    ] = None,
    database: Annotated[
        str | None, typer.Option(metavar="URL_OR_FILE", help="Its database, which is only read.")
    ] = None,
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A variable. Repeatable.")
    ] = None,
    seed: Annotated[
        list[str] | None, typer.Option(metavar="CMD", help="Prepares the copy's data. Repeatable.")
    ] = None,
    page: Annotated[str, typer.Option(metavar="PATH", help="The page that has products.")] = "/",
    out: Annotated[
        Path | None, typer.Option(metavar="F", help=f"Default: {_FILE_NAME} in the folder.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace it, keeping a backup.")] = False,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Go on though the scan finds nothing provable.")
    ] = False,
    browser_steps: Annotated[
        bool, typer.Option("--browser-steps", help="Never turn them into plain requests.")
    ] = False,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Asked where the rules are stuck.")
    ] = None,
    max_cost: Annotated[
        float, typer.Option(metavar="USD", min=0, max=1000, help="The most that it may spend.")
    ] = 1,
    allow_remote: Annotated[
        bool, typer.Option("--allow-remote", help="Consent to copying a database from elsewhere.")
    ] = False,
    isolate: Isolate = None,
    json_file: JsonFile = None,
) -> None:
    """Write a shop file, by buying from a copy of the shop."""
    with clear_errors():
        from tillproof.learn.drafting.wishes import Wishes

        if path.suffix == ".toml" and not path.is_dir():
            path, out = path.parent, out or path
        if not path.is_dir():
            raise InputError(f"There is no folder {path}.", "Give the folder of the shop's source.")
        if not page.startswith("/"):
            raise InputError(f"--page cannot be {page}.", "Give a path, such as /shop.")
        wishes = Wishes(
            folder=path,
            out=out or path / _FILE_NAME,
            start=start,
            database=database,
            env=dict(map(_variable, env or ())),
            seed=tuple(seed or ()),
            page=page,
            model=model,
            cap_usd=Decimal(str(max_cost)),
            isolate=isolate,
            allow_remote=allow_remote,
            anyway=anyway,
            browser_steps=browser_steps,
        )
        raise typer.Exit(run_init(wishes, json_file, force=force))


def run_init(wishes: "Wishes", json_file: Path | None, *, force: bool) -> int:
    from tillproof.cli.output import check_writable, open_console, write_report
    from tillproof.cli.progress import Progress
    from tillproof.core.results import Verdict
    from tillproof.report import drafting, json
    from tillproof.report.lines import say, text

    out = wishes.out
    if out.exists() and not force and _ask(f"Replace {out} (y/N)").lower() not in ("y", "yes"):
        raise InputError(f"{out} is there already.", "Pass --force to replace it, or --out F.")
    check_writable(out, "--out")
    check_writable(json_file, "--json", inputs=(out,))
    import tillproof.browser.chromium  # noqa: F401  It names the extra, where that is missing.
    from tillproof.learn.drafting.drafter import Drafter
    from tillproof.learn.path_file import write

    console = open_console()
    say(console, text(f"Learning the shop in {wishes.folder.resolve()}", "bold"))
    with Progress(console) as progress:
        drafted = Drafter(wishes, progress, _pausing(progress.__exit__, progress.__enter__)).run()
    if out.exists():
        backups = (Path(f"{out}.bak{number or ''}") for number in range(sys.maxsize))
        backup = shutil.copy2(out, next(path for path in backups if not path.exists()))
        drafted.notes.append(f"The earlier file is kept as {backup}.")
    write(out, drafted.draft.text())
    gaps, purchase = drafted.draft.open_lines(), drafted.purchase
    if json_file:
        document = drafting.as_document(str(out), purchase, gaps, drafted.notes)
        write_report(json_file, json.dumps(document))
    drafting.print_notes(console, drafted.notes, drafted.usage)
    if gaps or purchase is None:
        drafting.print_gaps(console, str(out), gaps, drafted.output)
    else:
        drafting.print_success(console, str(out), purchase)
    command = shlex.join(["tillproof", "prove", str(out)])
    drafting.print_next(console, command, sorted(drafted.draft.borrowed))
    if gaps or purchase is None:
        return ExitCode.COULD_NOT_TELL
    return ExitCode.OK if purchase.verdict is Verdict.PASS else ExitCode.SHOP_AT_FAULT


def _variable(given: str) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if not (equals and re.fullmatch(r"[A-Za-z_][\w.]*", name)):
        raise InputError("--env takes a name and a value.", "Write it as --env NAME=VALUE.")
    return name, value


def _ask(question: str) -> str:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return ""
    try:
        return input(f"{question}? ").strip()
    except EOFError:
        return ""


def _pausing(pause: Callable[[], object], resume: Callable[[], object]) -> Callable[[str], str]:
    """The spinner would write over the question."""

    def ask(question: str) -> str:
        pause()
        answer = _ask(question)
        resume()
        return answer

    return ask
