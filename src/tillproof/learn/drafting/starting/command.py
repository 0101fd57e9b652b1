"""Turns a command that starts the user's shop into one that starts the copy."""

import os
import re
import shlex
from pathlib import Path

from tillproof.core.errors import InputError
from tillproof.learn.drafting.starting.project import Project

COPY = "{data}/shop"

_ASSIGNMENT = re.compile(r"""\s*(?:env\s+)?([A-Za-z_]\w*)=('[^']*'|"[^"$`]*"|[^\s'"$`;&|]*)\s+""")
_PORT = re.compile(
    r"((?:--port[= ]|\s-p ?|runserver(?: --?[\w-]+)* |(?:-S|-b|--bind|--listen)[= ])"
    r"(?:(?:localhost|[\d.]+)?:)?)\d{2,5}(?![\w.:])"
)
_PATH = re.compile(
    r"""(?:(?<![^\s=:,;'"])|(?<=sqlite:///)|(?<=file://))"""
    r"""(?:(?:~|\$HOME|\$\{HOME\})(?=/)|\.\.(?=/)|(?=/[^/]))(?:/[^\s/:,;&|?'"]+)+"""
)
_TAKES_A_PORT = (
    (r"\brunserver(?: --[\w-]+)*$", " 127.0.0.1:{port}"),
    (r"\bflask\b.* run\b|\buvicorn\b|\bartisan serve\b|\brails (s|server)\b", " --port {port}"),
    (r"\bgunicorn\b", " --bind 127.0.0.1:{port}"),
)


def split_variables(command: str) -> tuple[dict[str, str], str]:
    """`A=1 node app.js` as its variables and the rest."""
    variables = {}
    while found := _ASSIGNMENT.match(command):
        variables[found[1]] = "".join(shlex.split(found[2]))
        command = command[found.end() :]
    if not command.strip():
        raise InputError("The start command is empty.", 'Write it as --start "npm start".')
    if re.search(r"\bdocker(-| )compose\b|\bdocker run\b", command):
        hint = "Give the command that runs in the container, or see tillproof compose."
        raise InputError("A container would use the shop's real data, and not a copy.", hint)
    return variables, command.strip()


def for_the_copy(command: str, project: Project) -> str:
    command = in_the_copy(_PORT.sub(r"\1{port}", command), project)
    if "{port}" not in command and "PORT" not in command and not re.search(r"[;&|>]", command):
        command += next((end for kind, end in _TAKES_A_PORT if re.search(kind, command)), "")
    if re.search(r"\bartisan serve\b", command):
        command = re.sub(r"\bserve\b(?!.*--no-reload)", "serve --no-reload", command, count=1)
    return re.sub(r"\brunserver\b(?!.*--noreload)", "runserver --noreload", command)


def in_the_copy(text: str, project: Project) -> str:
    """Paths into the shop's folder lead into the copy, and those out of it where they did."""
    above = anchored(project.written(Path("..")))
    text = re.sub(rf"(?<![\w.}}~-]){re.escape(str(project.folder))}(?![\w.-])", COPY, text)
    text = _PATH.sub(lambda found: _by_another_way(found[0], project), text)
    return re.sub(r"(?<![^\s=:'\"])\.\.(?=/)", lambda _: above, text)


def _by_another_way(written: str, project: Project) -> str:
    """The folder may also be reached from home, from above, or through a link."""
    first, *parts = written.split("/")
    place = {"": "/", "..": str(project.folder.parent)}.get(first) or os.path.expanduser("~")  # noqa: PTH111
    for count in range(len(parts) + 1):
        if os.path.realpath(Path(place, *parts[:count])) == str(project.folder):
            return "/".join([COPY, *parts[count:]])
    return written


def anchored(written: str) -> str:
    """A path of the shop file's, for a command that runs elsewhere."""
    return written if Path(written).is_absolute() else f"{{folder}}/{written}".removesuffix("/.")
