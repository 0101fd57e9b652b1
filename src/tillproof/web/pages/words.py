"""How pages put states, numbers and long texts."""

import re

from markupsafe import Markup, escape

from tillproof.core.archive import RunSummary
from tillproof.core.durations import written
from tillproof.core.results import Result, Verdict
from tillproof.report.plain import plain

_LONGEST_TEXT, _LONGEST_WHOLE = 4000, 100_000
_LONGEST_LINE = 400
_TONES = {
    "passed": "pass up healed done verified nothing-to-do sent",
    "failed": "fail down refused not-verified abandoned",
    "inconclusive": "inconclusive degraded warning stopped partial better no-better "
    "awaits-acceptance could-not-tell broke",
    "known": "known blocked",
    "busy": "running learning learned",
}
_TONE_OF = {state: tone for tone, states in _TONES.items() for state in states.split()}
_NAMES = {"pass": "Passed", "fail": "Failed", "known": "Known failure", "broke": "Could not run"}
_NOISE = re.compile(r", 0 (inconclusive|skipped)| \([0-9.]+ s\)")
_DIFFERENCES = (("+++", "file"), ("---", "file"), ("diff ", "file"), ("@@", "hunk"))


def tone(state: str) -> str:
    return _TONE_OF.get(state, "skipped")


def name(state: str) -> str:
    return _NAMES.get(state) or state.replace("-", " ").capitalize()


def standing(result: Result) -> str:
    return "known" if result.verdict is Verdict.FAIL and result.known else result.verdict.value


def headline(run: RunSummary) -> str:
    """Without the noughts and the time, which a terminal needs and a page does not."""
    said = _NOISE.sub("", run.headline) if run.kind in ("proof", "search") else run.headline
    return said[:1].upper() + said[1:]


def took(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else written(seconds)


def clip(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def bounded(text: str, longest: int = _LONGEST_TEXT) -> str:
    """What becomes of every value on a page."""
    if (over := len(text) - longest) > 0:
        text = f"{text[:longest]}… ({over:,} more characters)"
    return plain(text)


def whole(text: str) -> Markup:
    """For a text that is meant to be long."""
    return escape(bounded(text, _LONGEST_WHOLE))


def difference(text: str, most: int) -> tuple[list[tuple[str, str]], int]:
    """The kind and the text of a diff's first lines, and how many more there are."""
    text = text.removesuffix("\n")
    lines, kinds = text.split("\n", most)[:most], (*_DIFFERENCES, ("+", "added"), ("-", "removed"))
    shown = [
        (
            next((kind for start, kind in kinds if line.startswith(start)), "same"),
            clip(line.removesuffix("\r"), _LONGEST_LINE),
        )
        for line in lines
    ]
    return shown, text.count("\n") + 1 - len(shown)
