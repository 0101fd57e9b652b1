"""Runs `tillproof init`: asks, writes the file, and says what came of it."""

import shlex
import shutil
import sys
from pathlib import Path

from tillproof.cli.output import check_writable, open_console, write_report
from tillproof.cli.progress import Progress
from tillproof.cli.prove import Reporting, run_prove
from tillproof.core.errors import ExitCode, InputError
from tillproof.core.results import Verdict
from tillproof.engine import Options
from tillproof.learn.drafting.wishes import Wishes
from tillproof.learn.path_file import write
from tillproof.report import drafting, json
from tillproof.report.lines import say, text
from tillproof.scenarios import PLAIN_PURCHASE
from tillproof.system.files import save_file


def run_init(wishes: Wishes, json_file: Path | None, *, force: bool) -> int:
    out = wishes.out
    if out.exists() and not force and _ask(f"Replace {out} (y/N)").lower() not in ("y", "yes"):
        raise InputError(f"{out} is there already.", "Pass --force to replace it, or --out F.")
    check_writable(out, "--out")
    check_writable(json_file, "--json", inputs=(out,))
    import tillproof.browser.chromium  # noqa: F401  It names the extra, where that is missing.
    from tillproof.learn.drafting.drafter import Drafter

    console = open_console()
    say(console, text(f"Learning the shop in {wishes.folder.resolve()}", "bold"))
    progress = Progress(console)

    def ask(question: str) -> str:
        progress.__exit__()  # The spinner would write over the question.
        answer = _ask(question)
        progress.__enter__()
        return answer

    with progress:
        drafted = Drafter(wishes, progress, ask).run()
    drafted.notes += _replace(out, drafted.draft.text())
    gaps, purchase = drafted.draft.open_lines(), drafted.purchase
    drafting.print_notes(console, drafted.notes, drafted.usage)
    if gaps or purchase is None:
        drafting.print_gaps(console, str(out), gaps, drafted.output)
        code = ExitCode.COULD_NOT_TELL
    else:
        drafting.print_success(console, str(out), purchase)
        code = ExitCode.OK if purchase.verdict is Verdict.PASS else ExitCode.SHOP_AT_FAULT
    open_keys = [key for _, key, _ in gaps]
    command = ["prove", str(out)]
    if "orders.paid" in open_keys and open_keys[0].startswith(("actions", "products")):
        command = ["init", "--finish", str(out)]
    elif "products" in open_keys:
        say(console, "The shop did not start. Mend that, or give --start, --env or --seed.")
        command = ["init", "--force", str(wishes.folder)]
    drafting.print_next(console, f"tillproof {shlex.join(command)}", sorted(drafted.draft.borrowed))
    if json_file:
        document = drafting.as_document(str(out), purchase, gaps, drafted.notes)
        write_report(json_file, json.dumps(document))
    return code


def run_finish(wishes: Wishes, json_file: Path | None) -> int:
    from tillproof.learn.drafting.finishing import finished_text

    check_writable(json_file, "--json", inputs=(wishes.out,))
    options = Options((PLAIN_PURCHASE,), isolate=wishes.isolate, allow_remote=wishes.allow_remote)
    console = open_console()
    say(console, text(f"Finding the orders of the shop in {wishes.out}", "bold"))
    with Progress(console) as progress:
        finished = finished_text(wishes.out, options, progress)
    drafting.print_notes(console, _replace(wishes.out, finished))
    return run_prove(wishes.out, options, Reporting(json_file))


def _replace(out: Path, content: str) -> list[str]:
    """Returns what the user should know of it."""
    notes = []
    if out.exists():
        backups = (Path(f"{out}.bak{number or ''}") for number in range(sys.maxsize))
        backup = next(path for path in backups if not path.exists())
        save_file(backup, out.read_bytes(), private=True)
        shutil.copystat(out, backup)
        notes.append(f"The earlier file is kept as {backup}.")
    write(out, content)
    return notes


def _ask(question: str) -> str:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return ""
    try:
        return input(f"{question}? ").strip()
    except EOFError:
        return ""
