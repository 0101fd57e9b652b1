"""A list of runs, for a spreadsheet."""

import csv
import io
import unicodedata
from collections.abc import Iterable
from datetime import UTC

from tillproof.core.archive import RunSummary
from tillproof.report.plain import plain

_TEXTS = ("id", "kind", "shop", "outcome", "headline", "backend")
_NUMBERS = ("seconds", "bugs", "passed", "failed", "inconclusive", "skipped", "simulated")
_STARTS_A_FORMULA = ("=", "+", "-", "@")


def dumps(runs: Iterable[RunSummary]) -> str:
    out = io.StringIO()
    out.write("\N{BYTE ORDER MARK}")  # Without it, Excel does not read UTF-8.
    table = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(("started", *_TEXTS, *_NUMBERS, "at_stake", "currency"))
    for run in runs:
        stake = run.at_stake
        table.writerow(
            (
                run.started.astimezone(UTC).isoformat(timespec="seconds"),
                *(_as_text(getattr(run, name) or "") for name in _TEXTS),
                *(getattr(run, name) for name in _NUMBERS),
                stake.rounded() if stake else "",
                _as_text(stake.currency if stake else ""),
            )
        )
    return out.getvalue()


def _as_text(value: str) -> str:
    text = " ".join(plain(value).split())
    # A spreadsheet that splits at semicolons would begin a new cell after each.
    cells = [_without_formula(cell) for cell in text.split(";")]
    return ";".join(cells)


def _without_formula(cell: str) -> str:
    start = unicodedata.normalize("NFKC", cell).lstrip('" ')
    return f"'{cell}" if start.startswith(_STARTS_A_FORMULA) else cell
