"""`tillproof replay`."""

import json
import os
from dataclasses import replace
from pathlib import Path

from tillproof.cli.output import check_writable, open_console
from tillproof.cli.prove import Reporting, run_and_report
from tillproof.core.errors import HarnessError
from tillproof.core.results import Run
from tillproof.engine import Options, load_shop
from tillproof.engine.events import Emit
from tillproof.engine.home import find_failure
from tillproof.engine.proof import play_in_order
from tillproof.engine.repeating import replay_command
from tillproof.engine.scenario_files import as_toml, ids_in, listed_files
from tillproof.report.lines import say, text
from tillproof.scenarios import Scenario, catalogue
from tillproof.shop.file import ShopFile
from tillproof.system.files import write_file
from tillproof.system.user_files import to_append


def run_replay(failure: str, save: Path | None, options: Options, reporting: Reporting) -> int:
    saved, scenario = find_failure(failure)
    file = load_shop(saved.shop_file, saved.variant)
    options = replace(options, seed=saved.seed)
    if save:
        check_writable(save, "--save", inputs=(file.path, *reporting.files.values()))
        _save(scenario, save, file)

    def play(emit: Emit) -> Run:
        return play_in_order(file, [scenario], options, emit, replay_command(options, failure))

    return run_and_report(file, f"Replaying {failure} on", play, reporting)


def _save(scenario: Scenario, path: Path, file: ShopFile) -> None:
    console = open_console()
    if any(scenario.id == built_in.id for built_in in catalogue(file.pricing)):
        scenario = scenario.model_copy(update={"id": f"my-{scenario.id}"})
    if path.exists() and scenario.id in ids_in(path):
        say(console, f"{path} has {scenario.id} already.")
    else:
        try:
            before = path.read_bytes() if path.is_file() else b""
            write_file(path, before + to_append("\n" * bool(before) + as_toml(scenario), before))
        except OSError as error:
            raise HarnessError(f"{path} could not be written: {error.strerror}.") from None
        say(console, f"Saved {scenario.id} in {path}.")
    if path.resolve() not in map(Path.resolve, listed_files(file)):
        names = [*file.spec.scenarios, Path(os.path.relpath(path, file.folder)).as_posix()]
        line = f"scenarios = {json.dumps(names, ensure_ascii=False)}"
        say(
            console,
            "For prove to run it, put this at the top of the shop file: ",
            text(line, "cyan"),
        )
