"""Chooses what the walls are made of, and tries whether they hold."""

import os
import secrets
import sys
from collections.abc import Sequence
from pathlib import Path

from tillproof.core.errors import ProcessError, TillproofError
from tillproof.shop.confinement.bubblewrap import Bubblewrap
from tillproof.shop.confinement.container import Container
from tillproof.shop.confinement.walls import Confinement, Needs, Walls, refusal
from tillproof.shop.processes import Launch, Log, Process
from tillproof.system.scratch import scratch_folder

_TRIAL = """
cat "$1/canary" /proc/*/root"$1/canary"; echo changed >> "$1/canary"; echo changed >> "$2/canary"
[ -e "$3" ] && echo "home is shown"
grep -aqs "$4" /proc/[0-9]*/cmdline && echo "processes are shown"
echo "$WORD" > written
"""
_TRIAL_S = 60


def walls_for(confinement: Confinement, needs: Needs, shop_path: Sequence[Path] = ()) -> Walls:
    """They are not yet standing. `shop_path` is where programs are looked up ahead of PATH."""
    if sys.platform != "linux":
        raise ProcessError("Confinement needs Linux namespaces.")
    if confinement.container is not None:
        return Container(confinement, needs)
    return Bubblewrap(confinement, needs, [*shop_path, *map(Path, os.get_exec_path())])


def why_not_confined(container: str | None) -> str | None:
    """Tries the walls for real, and says in whole sentences why they cannot be had."""
    try:
        with scratch_folder(marked=True) as folder:
            return _breach(folder, container)
    except TillproofError as error:
        return f"{error.message} {error.hint}".strip()


def _breach(folder: Path, container: str | None) -> str | None:
    copy, outside, readable = folder / "copy", folder / "outside", folder / "readable"
    word, secret, owner = secrets.token_hex(8), secrets.token_hex(8), folder.name
    for place in (outside, readable):
        place.mkdir()
        (place / "canary").write_text(secret, encoding="ascii")
    confinement = Confinement(copy, folder / "original", folder / "home", container=container)
    needs = Needs(owner, folder / "tmp", readable=[readable], online=False)
    # The pattern matches the bystander's command line, and not the one that it is written on.
    bystander = Launch(["/bin/sh", "-c", "sleep 600; :", f"{owner}-x"], folder, os.environ, owner)
    arguments = (outside, readable, _something_at_home(), f"{owner}-[x]")
    command = ["/bin/sh", "-c", _TRIAL, "sh", *map(str, arguments)]
    log = Log()
    with walls_for(confinement, needs) as walls:
        env = walls.environment({"PATH": os.environ.get("PATH", os.defpath), "WORD": word})
        launch = walls.around(Launch(command, copy, env, owner))
        watched = Process(bystander, Log())
        try:
            code = Process(launch, log).finish(_TRIAL_S)
        finally:
            watched.stop(grace_s=0)
    if code != 0:
        raise refusal(launch.command, log.text)
    written = copy / "written"
    faults = {
        "read a file outside its folders": secret in log.text,
        "write outside its folders": any(
            (place / "canary").read_text(encoding="ascii") != secret
            for place in (outside, readable)
        ),
        "see into your home": "home is shown" in log.text,
        "see this machine's other processes": "processes are shown" in log.text,
    }
    if found := [fault for fault, happened in faults.items() if happened]:
        return f"The walls do not hold: a command could {' and '.join(found)}."
    if not written.is_file() or written.read_text(encoding="ascii").strip() != word:
        return "A confined command does not get its folder or its variables."
    return None


def _something_at_home() -> str:
    """A file that no image would have, and no runtime needs. Only its name is looked for."""
    names = (".ssh", ".gitconfig", ".bash_history", ".zsh_history", ".aws", ".gnupg")
    paths = [Path.home() / name for name in names]
    return next((str(path) for path in paths if os.access(path, os.F_OK)), "")
