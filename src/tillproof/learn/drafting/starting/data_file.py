"""Points the shop at a copy of its SQLite file."""

import re
from collections.abc import Mapping
from pathlib import Path

from tillproof.core.errors import InputError
from tillproof.learn.drafting.draft import Draft
from tillproof.learn.drafting.starting.command import COPY
from tillproof.learn.drafting.starting.project import Project
from tillproof.learn.drafting.starting.roles import role_of
from tillproof.learn.drafting.starting.settings import usual_value
from tillproof.learn.drafting.starting.variables import Variable
from tillproof.learn.drafting.starting.whereabouts import SQLITE_PREFIX, is_sqlite
from tillproof.learn.path import literal


def use_a_file(
    draft: Draft,
    project: Project,
    variables: Mapping[str, Variable],
    path: Path,
    *,
    is_placed: bool,
) -> None:
    """`is_placed` says that the user has given a variable that leads into `{data}`."""
    is_inside = (place := project.place_of(path)) is not None
    copy = f"{COPY}/{literal(place)}" if place else f"{{data}}/db/{literal(path.name)}"
    if path.exists() and not is_inside:
        draft["seed"]["copy"][f"db/{path.name}"] = project.written(path)
        draft.extend("seed", "protect", project.written(path))
    elif not is_inside or not path.parent.is_dir():
        draft.extend("seed", "before_start", ["mkdir", "-p", copy.rpartition("/")[0]])
    pointed = {}
    usuals = {name: usual_value(variable, project) for name, variable in variables.items()}
    is_named = any(_is_the_file(usual, project, path) for usual in usuals.values())
    for name, variable in variables.items():
        usual = usuals[name]
        role = "db" if _is_the_file(usual, project, path) else role_of(variable)
        if role == "data-folder" and _holds(project, usual, path):
            pointed[name] = copy.rpartition("/")[0]
        elif role == "db" and name == "DB_URL" and project.has("artisan") and not usual:
            continue
        elif role in ("db", "db-name") and is_named and (own := _own_file(usual, project, path)):
            pointed[name] = f"{_prefix(name, usual, project)}{COPY}/{literal(own)}"
        elif role in ("db", "db-name"):
            pointed[name] = _prefix(name, usual, project) + copy
    if str(path) in draft["shop"]["start"]:
        draft["shop"]["start"], is_placed = draft["shop"]["start"].replace(str(path), copy), True
    if project.has("artisan"):
        pointed |= {"DB_CONNECTION": "sqlite", "DB_DATABASE": copy}
    if not (pointed or is_inside or is_placed):
        raise InputError(
            f"{path} lies outside the shop's folder, and no variable was found that names it.",
            f"Say how the shop is told of its copy, as in --env 'DATABASE={copy}'.",
        )
    draft["shop.env"] |= pointed
    draft["orders"]["database"] = f"sqlite:///{copy}"


def _is_the_file(value: str, project: Project, path: Path) -> bool:
    bare = SQLITE_PREFIX.sub("", value).partition("?")[0]
    return bare.endswith(path.name) and (project.folder / bare).resolve() == path


def _own_file(value: str, project: Project, path: Path) -> str | None:
    """A shop may keep its products or its sessions in a second database."""
    other = (project.folder / SQLITE_PREFIX.sub("", value).partition("?")[0]).resolve()
    return project.place_of(other) if other != path and is_sqlite(other) else None


def _holds(project: Project, usual: str, database: Path) -> bool:
    is_plain = usual and not re.search(r"[{$]", usual)
    return not is_plain or (project.folder / usual).resolve() == database.parent


def _prefix(name: str, usual: str, project: Project) -> str:
    if found := SQLITE_PREFIX.match(usual):
        return found[0]
    if not re.search(r"(?i)ur[li]$", name) or (usual and "://" not in usual):
        return ""
    if project.has("prisma") or "@libsql/client" in project.packages:
        return "file:"
    return "sqlite3:" if project.has("Gemfile") else "sqlite:///"
