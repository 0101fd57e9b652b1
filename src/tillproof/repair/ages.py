"""What an upgrade must leave behind: old code in the source, and old APIs on the wire."""

from collections.abc import Collection, Iterator
from pathlib import Path

from tillproof.core.repair import Objection
from tillproof.core.results import Run
from tillproof.core.scanning import AGE_RULES as AGE_RULES
from tillproof.core.scanning import Finding, Scan
from tillproof.providers.paypal.codes import Api
from tillproof.repair.change import Change
from tillproof.repair.original import Original
from tillproof.scan import scan_code
from tillproof.scan.reading import can_read


def scan_source(original: Original, change: Change, folder: Path, old: Collection[str]) -> Scan:
    """`old` are the files that held old code before the change."""
    original.write_own(folder, change)
    # What the user ignores is left out already, and a change must not hide more.
    for ignoring in list(folder.rglob(".gitignore")):
        if not ignoring.is_dir():
            ignoring.unlink()
    scan = scan_code(folder)
    moved = {edit.path for edit in change if edit.before is None and edit.after}
    suspects = {*moved, *old} - {finding.file for finding in old_code(scan)} if old else set()
    hidden = [finding for path in sorted(suspects) for finding in _old_code_in(folder, path)]
    return scan.model_copy(update={"findings": (*scan.findings, *hidden)})


def _old_code_in(folder: Path, path: str) -> list[Finding]:
    """A file that is named as the target is read, wherever it has been put."""
    if (folder / path).is_symlink() or not ((folder / path).is_file() and can_read(path)):
        return []
    found = scan_code(folder / path, only=AGE_RULES).findings
    return [finding.model_copy(update={"file": path}) for finding in found]


def old_code(scan: Scan) -> list[Finding]:
    return [finding for finding in scan.findings if finding.rule in AGE_RULES]


def objections(scan: Scan, run: Run) -> Iterator[Objection]:
    for finding in old_code(scan):
        message = f"{finding.rule}: {finding.message}"
        yield Objection(gate="age", message=message, file=finding.file, line=finding.line)
    histories = (result.history for result in run.results if result.history)
    used = {p.api for history in histories for p in history.end.payments if not p.planted}
    for api in sorted(used - {Api.ORDERS_V2}):
        yield Objection(gate="age", message=f"The running shop still takes money through {api}.")
