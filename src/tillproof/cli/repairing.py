"""Checks the arguments of `fix` and `upgrade`, runs the loop, and shows it."""

import contextlib
import math
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rich.console import Console

from tillproof.cli.common import dollars as dollars
from tillproof.cli.output import check_writable, open_console, write_report
from tillproof.cli.progress import Progress
from tillproof.cli.storing import store
from tillproof.core.errors import InputError
from tillproof.core.repair import Repair, Round, Step, Task
from tillproof.demo.exercise import careless_alone
from tillproof.engine import load_shop
from tillproof.engine.scenario_files import listed_files
from tillproof.repair import layout
from tillproof.repair.agents.base import Agent
from tillproof.repair.journal import Heard
from tillproof.repair.loop import RepairInterrupted, repair
from tillproof.repair.settings import Caps, Settings
from tillproof.report import json
from tillproof.report import repair as report
from tillproof.report.lines import print_problem, say, text
from tillproof.scan import gitignore
from tillproof.shop.file import ShopFile

_DOING = {Task.FIX: "Fixing", Task.UPGRADE: "Upgrading"}


def seconds(value: float, flag: str) -> float:
    if not 0 < value < math.inf:
        raise InputError(f"{flag} cannot be {value:g}.", "Give a number of seconds above 0.")
    return value


def agent_for(
    command: str | None,
    model: str | None,
    passed: list[str] | None,
    plugins: list[Path] | None,
    fallback: Path | None,
) -> Agent | None:
    if command is not None and model is not None:
        hint = "Keep one. A preset takes its model after a colon, as in --agent claude:opus."
        raise InputError("--agent and --model name two agents.", hint)
    if command is None and (passed or plugins):
        raise InputError("--agent-env and --agent-plugin go with --agent.", "Leave them out.")
    try:
        if command is not None:
            from tillproof.repair.agents.command import CommandAgent

            return CommandAgent(command, passed=passed or (), plugins=plugins or ())
        if model is not None:
            from tillproof.repair.agents.builtin import BuiltinAgent

            return BuiltinAgent(model)
    except InputError as error:
        if fallback is None:
            raise
        say(open_console(errors=True), text(f"{error} Falling back on {fallback}.", "yellow"))
    return None


def run_repair(
    path: Path | None,
    variant: str | None,
    settings: Settings,
    json_file: Path | None,
    *,
    demo: bool,
) -> int:
    if demo and (path or variant or settings.source):
        raise InputError("--demo names a shop of its own.", "Leave out the path and its options.")
    with _shop(path, variant, demo=demo) as file:
        given = (settings.patch, settings.accept_actions)
        inputs = (file.path, *listed_files(file), *filter(None, given))
        check_writable(settings.out, "--out", inputs=inputs)
        check_writable(json_file, "--json", inputs=(*inputs, *filter(None, [settings.out])))
        top = layout.source_folder(file, settings.source)
        layout.check_spares_source(json_file, "--json", top, lambda head: b'"format": 1' in head)
        console = open_console()
        say(console, text(f"{_DOING[settings.task]} a copy of {file.spec.shop.name}", "bold"))
        try:
            with Progress(console) as progress:
                done = repair(file, settings, partial(_show, console, progress))
        except RepairInterrupted as interruption:
            store(interruption.repair)
            _write_json(interruption.repair, json_file)
            raise
    store(done)
    try:
        _write_json(done, json_file)
    finally:
        commands = report.Commands(
            apply=None if demo else _apply(done), accept=_accept(done, path, settings, demo=demo)
        )
        report.print_conclusion(console, done, commands)
        if done.problem:
            print_problem(open_console(errors=True), done.problem)
    return done.exit_code()


@contextlib.contextmanager
def _shop(path: Path | None, variant: str | None, *, demo: bool) -> Iterator[ShopFile]:
    with careless_alone() if demo else contextlib.nullcontext(path or Path()) as place:
        yield load_shop(place, variant)


def _show(console: Console, progress: Progress, heard: Heard) -> None:
    if isinstance(heard, Step):
        report.print_step(console, heard)
    elif isinstance(heard, Round):
        report.print_round(console, heard)
    else:
        progress(heard)


def _write_json(done: Repair, json_file: Path | None) -> None:
    if json_file:
        write_report(json_file, json.dumps(report.as_document(done)))


def _apply(done: Repair) -> str:
    """Below the top of a repository, git would pass over the patch's files without a word."""
    prefix, _ = gitignore.above(Path(done.source))
    within = [f"--directory={prefix.rstrip('/')}"] if prefix else []
    return shlex.join(["git", "-C", done.source, "apply", *within, done.patch or ""])


def _accept(done: Repair, path: Path | None, settings: Settings, *, demo: bool) -> str:
    words = ["tillproof", done.task, *(["--demo"] if demo else [str(path)] if path else [])]
    valued: dict[str, object] = {"--variant": done.variant, "--source": settings.source}
    valued |= {"--container": settings.container}
    valued |= {"--jobs": settings.jobs, "--seed": settings.seed}
    if settings.caps.search_s != Caps.search_s:
        valued["--search"] = f"{settings.caps.search_s:g}"
    valued |= {"--patch": done.patch, "--accept-actions": done.proposal}
    words += [word for flag, value in valued.items() if value for word in (flag, str(value))]
    switches = {"--unconfined": settings.unconfined, "--online-build": settings.online_build}
    switches["--no-isolate"] = not settings.isolate
    return shlex.join([*words, *(flag for flag, is_on in switches.items() if is_on)])
