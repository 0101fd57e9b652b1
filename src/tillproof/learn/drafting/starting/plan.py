"""The part of the shop file that brings a copy of the shop up."""

import shlex
import shutil
from pathlib import Path

from tillproof.core.errors import InputError
from tillproof.engine.events import Emit, Notice
from tillproof.learn.drafting.draft import Draft
from tillproof.learn.drafting.starting import data_file, data_server, whereabouts
from tillproof.learn.drafting.starting.command import (
    COPY,
    for_the_copy,
    in_the_copy,
    split_variables,
)
from tillproof.learn.drafting.starting.frameworks import Framework, framework_of, seed_commands
from tillproof.learn.drafting.starting.packages import provide_packages
from tillproof.learn.drafting.starting.project import Project, is_small
from tillproof.learn.drafting.starting.roles import holds_a_secret, role_of
from tillproof.learn.drafting.starting.settings import set_given, set_variables
from tillproof.learn.drafting.starting.variables import Variable, variables_of
from tillproof.learn.drafting.starting.whereabouts import Whereabouts
from tillproof.learn.drafting.wishes import Ask, Wishes
from tillproof.shop.cdn.addresses import assets_under
from tillproof.shop.databases.address import Server

MIRROR = "{python} -m tillproof.shop.cdn {cache}/cdn"
_FIXED_PORT = r"(?:\.listen\(\s*|\.run\(.*port\s*=\s*|\b(?:PORT|port)\s*=\s*)(\d{4,5})\b"


def plan(
    project: Project, wishes: Wishes, emit: Emit, ask: Ask
) -> tuple[Draft, Whereabouts | None]:
    draft, framework = Draft(wishes.out.absolute()), framework_of(project)
    command = framework.start if framework and wishes.start is None else wishes.start
    if command is None:
        command = ask("Which command starts the shop")
        if not command:
            hint = 'Say how, as in --start "npm start".'
            raise InputError(f"How the shop in {project.folder} starts cannot be told.", hint)
    inline, command = split_variables(command)
    given = {**inline, **wishes.env}
    framework = framework or Framework("", command, seed_commands(project))
    name = project.json("package.json").get("name") or project.folder.name or "shop"
    draft["shop"] |= {"name": str(name), "cwd": COPY, "start": for_the_copy(command, project)}
    draft["shop"] |= framework.limits
    draft["seed"] |= {"copy": {"shop": (own := project.written(Path()))}, "protect": [own]}
    _copy_linked_folders(draft, project)
    if wishes.start is None and not holds_a_secret(command):
        kind = f"It is built on {framework.name}. " if framework.name else ""
        emit(Notice(f"{kind}Start: {draft['shop']['start']}"))

    variables = variables_of(project)
    variables |= {name: Variable(name, given=value) for name, value in given.items()}
    where = _locate(project, wishes, variables, given, ask)
    draft["shop.env"] |= framework.env
    set_given(draft, {name: in_the_copy(value, project) for name, value in given.items()})
    own_placing = {name: value for name, value in given.items() if "{data}" in value}
    if isinstance(where, Server):
        data_server.use_a_server(draft, project, variables, where, allow_remote=wishes.allow_remote)
        emit(Notice(f"Database: {where.address()}, which is copied and only read."))
    elif where:
        data_file.use_a_file(draft, project, variables, where, is_placed=bool(own_placing))
        how = (
            "which is copied" if where.exists() else "which is not there, so the copy begins empty"
        )
        emit(Notice(f"Database: {where}, {how}.", warning=not where.exists()))
    else:
        whereabouts.refuse_an_unknown_server(project, variables)
        data_server.hide_sockets(draft, None)
    draft["shop.env"] |= own_placing
    draft.borrowed = {
        name: value
        for name, value in draft.borrowed.items()
        if draft["shop.env"].get(name, f"{{env.{name}}}") == f"{{env.{name}}}"
    }
    if any(map(holds_a_secret, (draft["shop"]["start"], *wishes.seed))):
        hint = "Give it with --env NAME=VALUE, and write $NAME in the command."
        raise InputError("A command holds a password, which no shop file should.", hint)
    set_variables(draft, project, variables, ask)
    provide_packages(draft, project)
    is_empty = not isinstance(where, Server) and not (
        where and where.exists() and where.stat().st_size
    )
    seeding = [in_the_copy(line, project) for line in wishes.seed]
    seeding = seeding or list(framework.fill if is_empty else ())
    if commands := [*framework.always, *seeding]:
        draft.extend("seed", "before_start", *commands)
    _keep_a_fixed_port(draft, project, variables)
    _serve_cdns(draft, project)
    return draft, where


def serve_from_npm(draft: Draft, hosts: set[str], source: str) -> None:
    """`source` is a folder or an address, as a word of a command."""
    commands = draft["setup"].setdefault("run", [])
    if not any(command.startswith(MIRROR) for command in commands):
        commands.append(MIRROR)
    commands[:] = [f"{line} {source}" if line.startswith(MIRROR) else line for line in commands]
    draft["hosts.files"] |= {host: f"{{cache}}/cdn/{host}" for host in sorted(hosts)}


def _copy_linked_folders(draft: Draft, project: Project) -> None:
    """A link would lead the copy back to the real data, as `storage` does after a deployment."""
    for name, target in project.links.items():
        if target.is_dir():
            draft.extend("seed", "protect", written := project.written(Path(name)))
            if is_small(target):
                draft["seed"]["copy"][f"shop/{name}"] = written


def _locate(
    project: Project,
    wishes: Wishes,
    variables: dict[str, Variable],
    given: dict[str, str],
    ask: Ask,
) -> Whereabouts | None:
    if wishes.database is not None:
        return whereabouts.named(wishes.database, project)
    if where := whereabouts.found_in(project, variables, given):
        return where
    if answer := ask(
        "Where is its database (a SQLite file or an address; empty if it has none yet)"
    ):
        return whereabouts.named(answer, project)
    is_told = any(role_of(each) in ("db", "data-folder") for each in variables.values())
    return project.folder / "shop.db" if is_told and project.mentions("(?i)sqlite") else None


def _keep_a_fixed_port(draft: Draft, project: Project, variables: dict[str, Variable]) -> None:
    takes_one = "{port}" in draft["shop"]["start"] or "PORT" in draft["shop"]["start"]
    if takes_one or any(role_of(variable) == "port" for variable in variables.values()):
        return
    if len(ports := {found[1] for _, found in project.search(_FIXED_PORT)}) == 1:
        draft["shop"]["url"] = f"http://localhost:{ports.pop()}"


def _serve_cdns(draft: Draft, project: Project) -> None:
    hosts = {asset.host for asset in assets_under(project.folder)}
    if hosts and shutil.which("npm"):
        serve_from_npm(draft, hosts, shlex.quote(project.written(Path())))
