"""`tillproof scan`."""

import os
import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tillproof import __version__
from tillproof.cli.common import clear_errors, patterns
from tillproof.cli.storing import store
from tillproof.scan import MAX_SIZE_MB, TIMEOUT_S, scan_code

if TYPE_CHECKING:
    from tillproof.core.scanning import Scan


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


def scan(
    target: Annotated[
        str, typer.Argument(metavar="PATH_OR_URL", help="A folder, a file or a git URL.")
    ] = ".",
    form: Annotated[Format, typer.Option("--format", help="The form of the report.")] = Format.TEXT,
    out: Annotated[Path | None, typer.Option(metavar="F", help="Write the report to F.")] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE", help="Run just this rule. Takes * and may be repeated."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE", help="Leave this rule out. Takes * and may be repeated."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Skip these paths, written as in .gitignore."),
    ] = None,
    include_tests: Annotated[
        bool, typer.Option("--include-tests", help="Scan tests, mocks and fixtures too.")
    ] = False,
    min_severity: Annotated[
        str, typer.Option(metavar="note|warning|error", help="Hide milder findings.")
    ] = "note",
    min_confidence: Annotated[
        str, typer.Option(metavar="low|medium|high", help="Hide less certain findings.")
    ] = "low",
    baseline: Annotated[
        Path | None, typer.Option(metavar="F", help="Hide the findings that F lists.")
    ] = None,
    write_baseline: Annotated[
        Path | None, typer.Option(metavar="F", help="Accept today's findings, and list them in F.")
    ] = None,
    ref: Annotated[
        str | None, typer.Option(metavar="NAME", help="The branch, tag or commit of a URL.")
    ] = None,
    max_size: Annotated[
        int, typer.Option(metavar="MB", min=1, help="The most that a clone may hold.")
    ] = MAX_SIZE_MB,
    timeout: Annotated[
        int, typer.Option(metavar="SECONDS", min=1, help="The longest that a clone may take.")
    ] = TIMEOUT_S,
    explain: Annotated[
        str | None, typer.Option(metavar="RULE", help="Say what a rule means. Takes *.")
    ] = None,
) -> None:
    """Find old PayPal code, and patterns that lose money, without running anything."""
    with clear_errors():
        from tillproof.cli.output import check_writable, write_report
        from tillproof.report.scan import text

        colour = (
            sys.stdout.isatty()
            and not os.environ.get("NO_COLOR")
            and os.environ.get("TERM") != "dumb"
        )
        if explain is not None:
            from tillproof.scan.scanner import rules_named

            _print(text.explanation(rules_named(patterns([explain])), colour))
            return
        inputs = (Path(target), *filter(None, (baseline, write_baseline)))
        check_writable(out, "--out", inputs=inputs)
        check_writable(write_baseline, "--write-baseline")
        try:
            result = scan_code(
                target,
                only=patterns(only),
                ignore=patterns(ignore),
                exclude=exclude or (),
                include_tests=include_tests,
                min_severity=min_severity,
                min_confidence=min_confidence,
                baseline=baseline,
                write_baseline=write_baseline,
                ref=ref,
                max_size_mb=max_size,
                timeout_s=timeout,
            )
        except KeyboardInterrupt:
            typer.echo("Interrupted.", err=True)
            raise typer.Exit(128 + signal.SIGINT) from None
        report = _rendered(result, form, _way_to(target, result), colour and not out)
        try:
            if out:
                write_report(out, report)
            else:
                _print(report)
        finally:
            _say_aside(result, form is not Format.TEXT or bool(out), write_baseline)
        store(result, name=result.target if result.commit else Path(target).resolve().name)
        raise typer.Exit(result.exit_code())


def _rendered(result: "Scan", form: Format, base: str, colour: bool) -> str:
    from tillproof.report.scan import github, json, sarif, text

    if form is Format.TEXT:
        return text.render(result, base, colour)
    if form is Format.GITHUB:
        return github.render(result, base)
    return json.render(result) if form is Format.JSON else sarif.render(result, __version__)


def _way_to(target: str, result: "Scan") -> str:
    """The path from here to the scanned folder, if that is below, so that paths can be clicked."""
    path = Path(target)
    if result.commit:
        return result.folder or ""
    folder, here = (path if path.is_dir() else path.parent).resolve(), Path.cwd()
    below = folder.relative_to(here).parts if folder.is_relative_to(here) else ()
    return "".join(f"{name}/" for name in below)


def _print(report: str) -> None:
    print(report, end="", flush=True)


def _say_aside(result: "Scan", conclude: bool, baseline: Path | None) -> None:
    """What a person should see when the report goes to a program or a file."""
    from tillproof.report.scan.wording import conclusion, counted, crashed, one_line

    said = [*map(crashed, result.crashes), conclusion(result)] if conclude else []
    if baseline:
        said.append(f"Wrote {counted(result.ignored['baseline'], 'finding')} to {baseline}.")
    for line in said:
        typer.echo(one_line(line), err=True)
