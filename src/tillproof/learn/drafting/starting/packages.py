"""Gives the copy the packages that the shop has installed, or has set-up install them."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from tillproof.learn.drafting.draft import Draft
from tillproof.learn.drafting.starting.project import Project
from tillproof.shop.commands import inherited_environment

_PYTHON = re.compile(r"(?<![\w/.{-])(python[\d.]*|flask|gunicorn|uvicorn|django-admin)(?= )")
_HAS_THEM = "import importlib.metadata as m, sys; [m.version(name) for name in sys.argv[1:]]"
_COMPOSER = "composer install --no-interaction --no-scripts --no-autoloader"
# These find the project from where their own files really are.
_NEED_A_REAL_COPY = {"next", "@prisma/client", "vite", "nuxt"}


def provide_packages(draft: Draft, project: Project) -> None:
    _for_node(draft, project)
    for name in project.environments:
        _lay(draft, "link", name, project.written(Path(name)))
    if found := _PYTHON.search(draft["shop"]["start"]):
        _for_python(draft, project, found[1])
    if project.has("composer.json") and not project.has("vendor") and shutil.which("composer"):
        _install(draft, project, "php", ("composer.json", "composer.lock"), _COMPOSER)
        _lay(draft, "copy", "vendor", "{cache}/php/vendor")
        draft.extend("seed", "before_start", "composer dump-autoload --no-interaction")


def _lay(draft: Draft, how: str, name: str, source: str) -> None:
    draft["seed"].setdefault(how, {})[f"shop/{name}"] = source


def _for_node(draft: Draft, project: Project) -> None:
    how = "copy" if project.packages & _NEED_A_REAL_COPY else "link"
    folders = (project.folder, *project.folder.parents)
    installed = [path for folder in folders if (path := folder / "node_modules").is_dir()]
    is_used = project.packages or re.search(r"\b(node|npm|npx)\b", draft["shop"]["start"])
    if project.has("node_modules"):
        if how == "link":
            _lay(draft, how, "node_modules", project.written(installed.pop(0)))
        installed = [path for path in installed if path.parent != project.folder]
    elif project.packages and not any(
        (p / n).is_dir() for p in installed for n in project.packages
    ):
        if not re.search(r"\b(node|npm|npx|yarn|pnpm)\b|node_modules", draft["shop"]["start"]):
            return
        locked = project.has("package-lock.json")
        command = f"npm {'ci' if locked else 'install'} --no-audit --no-fund"
        needed = ("package.json", "package-lock.json", ".npmrc", "prisma")
        _install(draft, project, "node", needed, command)
        _lay(draft, how, "node_modules", "{cache}/node/node_modules")
        return
    if installed and is_used:  # Node also looks in the folders above.
        draft["seed"].setdefault("link", {})["node_modules"] = project.written(installed[0])


def _for_python(draft: Draft, project: Project, program: str) -> None:
    if project.environments:
        draft.extend("shop", "path", project.written(Path(project.environments[0], "bin")))
        return
    lines = project.text("requirements.txt").splitlines()
    names = [found[0] for line in lines if (found := re.match(r"\w[\w.-]*(?![\w.+-]*:)", line))]
    python = shutil.which(program if program.startswith("python") else "python3")
    if names and not (python and _has_installed(python, names)):
        listed = project.written(Path("requirements.txt"))
        installing = f"{{cache}}/venv/bin/pip install --quiet -r {shlex.quote(listed)}"
        draft.extend("setup", "run", "{python} -m venv {cache}/venv", installing)
        draft.extend("setup", "inputs", listed)
        draft.extend("shop", "path", "{cache}/venv/bin")
    elif python is None:
        draft["shop"]["start"] = _PYTHON.sub(_with_our_python, draft["shop"]["start"])


def _with_our_python(found: re.Match[str]) -> str:
    return "{python}" if found[1].startswith("python") else found[1]


def _has_installed(python: str, names: list[str]) -> bool:
    command, env = [python, "-I", "-c", _HAS_THEM, *names], inherited_environment()
    try:
        done = subprocess.run(command, env=env, capture_output=True, timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def _install(
    draft: Draft, project: Project, kind: str, needed: tuple[str, ...], command: str
) -> None:
    """In the cache, so that the shop's folder stays as it is."""
    present = [project.written(Path(name)) for name in needed if project.has(name)]
    sources = shlex.join(present)
    place = f"{{cache}}/{kind}"
    copying = f"mkdir {place} && cp -R {sources} {place}"
    draft.extend("setup", "run", f"{copying} && cd {place} && {command}")
    draft.extend(
        "setup", "inputs", *(name for name in present if name.endswith((".json", ".lock")))
    )
