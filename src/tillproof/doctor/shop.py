"""What one shop's file needs. None of its commands is run."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence

from tillproof.core.checkup import Part
from tillproof.core.extras import how_to_install
from tillproof.doctor import extras
from tillproof.doctor.getting import for_program
from tillproof.doctor.machine import CHROMIUM
from tillproof.shop.file import ShopFile
from tillproof.shop.file.gaps import check_filled

_FIRST_WORD = re.compile(r"\s*(?:(?:exec|\w+=[^\s'\"$`]*)\s+)*([\w.+-]+)(?:\s|$)")
_OF_THE_SHELL = ". cd command eval export for if set source test ulimit umask unset until while"
_OWN_PROGRAMS = (".venv/bin", ".venv/Scripts", "venv/bin", "node_modules/.bin", "vendor/bin")
_DRIVERS = {"mongodb": "mongo", "mysql": "mysql", "mariadb": "mysql", "postgres": "postgres"}


def examine(file: ShopFile, machine: Sequence[Part]) -> list[Part]:
    check_filled(file)
    parts = [Part(name="Shop file", state="ok", detail=f"{file.spec.shop.name}, in {file.path}")]
    parts += (_program(file, program, key) for program, key in dict(_programs(file)).items())
    address = file.spec.orders.database or ""
    for scheme, extra in _DRIVERS.items():
        if address.startswith(scheme) and not extras.has(extra):
            detail = f"Its orders are read with the {extra} extra."
            parts.append(
                Part(name="Orders", state="broken", detail=detail, remedy=how_to_install(extra))
            )
    [browser] = (part for part in machine if part.name == CHROMIUM)
    if file.spec.actions.use_a_browser and browser.state != "ok":
        detail = "Its actions need Chromium."
        parts.append(Part(name="Actions", state="broken", detail=detail, remedy=browser.remedy))
    return parts


def _programs(file: ShopFile) -> Iterator[tuple[str, str]]:
    """The program that each command begins with, where that is a plain name, and its key."""
    spec = file.spec
    commands = [
        *((command, "setup.run") for command in (spec.setup.run if spec.setup else ())),
        *((service.start, f"services.{name}.start") for name, service in spec.services.items()),
        *((command, "shop.workers") for command in spec.shop.workers),
        (spec.shop.start or "", "shop.start"),
    ]
    for command, key in commands:
        found = _FIRST_WORD.match(command if isinstance(command, str) else command[0])
        if found and found[1] not in _OF_THE_SHELL.split():
            yield found[1], key


def _program(file: ShopFile, program: str, key: str) -> Part:
    shop = file.spec.shop
    folders = [*(str(file.folder / folder) for folder in shop.path), os.environ.get("PATH", "")]
    if found := shutil.which(program, path=os.pathsep.join(folders)):
        return Part(name=program, state="ok", detail=found)
    remedy = for_program(program)
    for folder in _OWN_PROGRAMS:
        if shutil.which(program, path=file.folder / folder):
            remedy = f'It is in the shop\'s own {folder}. Under [shop], add: path = ["{folder}"]'
    # Only a run shows what a set-up installs, and where the file's own PATH leads.
    if (shop.path and file.spec.setup) or "PATH" in shop.env or "{" in "".join(shop.path):
        detail = f"{key} needs it. It is not on PATH, so the shop file has to bring it."
        return Part(name=program, state="absent", detail=detail, remedy=remedy)
    return Part(name=program, state="broken", detail=f"{key} needs it.", remedy=remedy)
