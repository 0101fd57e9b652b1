"""How each kind of project is started, and how its empty database is filled."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from tillproof.learn.drafting.starting.project import Project

_FIRST_START_S = 180
_ENTRY_NAMES = ("app", "server", "main", "index", "wsgi", "run", "shop", "application")
_SEED_SCRIPT = re.compile(r"(db:)?(migrate|init|setup|push|seed|testdata)([:-]?db)?")
_SEED_FILES = ("migrate", "init_db", "initdb", "setup_db", "create_db", "seed", "seed_db")
_RUNNERS = {".py": "python3", ".php": "php", ".js": "node", ".rb": "ruby"}


@dataclass(frozen=True)
class Framework:
    name: str
    start: str
    fill: tuple[str, ...] = ()
    """Makes a database where the user has none yet."""
    always: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, int] = field(default_factory=dict)


def framework_of(project: Project) -> Framework | None:
    finders: tuple[Callable[[Project], Framework | None], ...]
    # A project's package.json may be there only for its styles, so Node comes late.
    finders = (_django, _laravel, _rails, _next, _flask, _fastapi, _node, _php, _procfile, _script)
    return next(filter(None, (find(project) for find in finders)), None)


def seed_commands(project: Project) -> tuple[str, ...]:
    """The project's own scripts for making and filling a database."""
    scripts = [name for name in project.scripts if _SEED_SCRIPT.fullmatch(name)]
    if scripts:
        in_order = sorted(scripts, key=lambda name: "seed" in name or "data" in name)
        return tuple(f"npm run {name}" for name in in_order)
    files = ((f"{stem}{end}", runner) for stem in _SEED_FILES for end, runner in _RUNNERS.items())
    return tuple(f"{runner} {name}" for name, runner in files if project.has(name))


def _django(project: Project) -> Framework | None:
    managers = [name for name in project.code if re.fullmatch(r"([^/]+/)?manage\.py", name)]
    managers = [name for name in managers if "django" in project.code[name].lower()]
    settings = next(project.search(r"^INSTALLED_APPS\s*=", ".py"), None)
    if not (managers or settings):
        return None
    manage = f"python3 {shlex.quote(managers[0])}" if managers else "python3 -m django"
    env = {"DJANGO_SETTINGS_MODULE": _module(settings[0])} if settings and not managers else {}
    fixtures = [name for name in project.files(".json") if "fixtures/" in name]
    fill = [f"{manage} migrate --run-syncdb"]
    fill += [f"{manage} loaddata {shlex.join(fixtures)}"] if fixtures else []
    # Without --insecure, its scripts and styles are served only while DEBUG is on.
    static = " --insecure" if project.mentions(r"django\.contrib\.staticfiles") else ""
    start = f"{manage} runserver --noreload{static} 127.0.0.1:{{port}}"
    return Framework("Django", start, (*fill, *seed_commands(project)), env=env)


def _flask(project: Project) -> Framework | None:
    found = [*project.search(r"^(\w+)\s*=\s*(?:flask\.)?Flask\(|^def (?:create|make)_app\(", ".py")]
    if not found or not project.mentions(r"^\s*(from|import) flask\b"):
        return None
    name, made = min(found, key=lambda each: _likelihood(each[0]))
    # What stands under __main__ often makes the tables, and `flask run` would skip it.
    main = project.code[name].partition("__main__")[2]
    if re.search(r"\.run\(.*port\s*=.*(?i:port)", main):
        return Framework("Flask", f"python3 {shlex.quote(name)}", seed_commands(project))
    flask = f"python3 -m flask --app {_module(name)}{f':{made[1]}' if made[1] else ''}"
    fill = [f"{flask} db upgrade"] if project.has("migrations/env.py") else []
    own = project.search(r"""\.command\(\s*['"]((?:init|create|seed)(?:[-_]\w+)?)['"]""", ".py")
    fill += [f"{flask} {command}" for command in sorted({found[1] for _, found in own})]
    start = f"{flask} run --no-reload --port {{port}}"
    return Framework("Flask", start, tuple(fill) or seed_commands(project))


def _fastapi(project: Project) -> Framework | None:
    for name, made in project.search(r"^(\w+)\s*=\s*(FastAPI|Starlette)\(", ".py"):
        start = f"python3 -m uvicorn {_module(name)}:{made[1]} --port {{port}}"
        return Framework(made[2], start, seed_commands(project))
    return None


def _laravel(project: Project) -> Framework | None:
    if not project.has("artisan"):
        return None
    return Framework(
        "Laravel",
        # When it watches .env, it hides the environment from the server that it starts.
        "php artisan serve --no-reload --host=127.0.0.1 --port={port}",
        fill=("php artisan migrate --force --seed",),
        # The cache holds the real database's address.
        always=("rm -f bootstrap/cache/config.php public/hot",),
        env={"PHP_CLI_SERVER_WORKERS": "4", "APP_URL": "{url}"},
    )


def _rails(project: Project) -> Framework | None:
    if not project.has("bin/rails"):
        return None
    return Framework(
        "Rails",
        "ruby bin/rails server --binding 127.0.0.1 --port {port} --pid {data}/rails.pid",
        fill=("ruby bin/rails db:prepare",),
        always=("rm -f {data}/rails.pid",),
        env={"DISABLE_SPRING": "1"},
        limits={"start_timeout_s": _FIRST_START_S},
    )


def _next(project: Project) -> Framework | None:
    if "next" not in project.packages or "express" in project.packages:
        return None
    prisma = ("npx --no-install prisma db push",) if project.has("prisma/schema.prisma") else ()
    return Framework(
        "Next.js",
        # A build would freeze NEXT_PUBLIC_ variables, which differ from run to run.
        "node_modules/.bin/next dev --port {port}",
        fill=(*prisma, *seed_commands(project)),
        env={"NEXT_TELEMETRY_DISABLED": "1"},
        limits={"start_timeout_s": _FIRST_START_S, "timeout_s": 90},
    )


def _node(project: Project) -> Framework | None:
    if not project.has("package.json") and not project.mentions(r"\.listen\("):
        return None
    name = "Express" if "express" in project.packages else "Node"
    script = next((key for key in ("start", "serve", "dev") if key in project.scripts), None)
    if script:
        command = re.sub(r"^nodemon\b", "node", project.scripts[script])
        is_plain = re.fullmatch(r"node( [\w./=-]+)+", command) and "--watch" not in command
        is_plain = is_plain and f"pre{script}" not in project.scripts
        return Framework(name, command if is_plain else f"npm run {script}", seed_commands(project))
    listening = {file for file, _ in project.search(r"\.listen\(", ".js", ".mjs", ".cjs")}
    if not listening:
        return None
    entry = shlex.quote(min(listening, key=_likelihood))
    return Framework(name, f"node {entry}", seed_commands(project))


def _php(project: Project) -> Framework | None:
    roots = ("public", "web", "htdocs", "www", ".")
    if root := next((root for root in roots if project.has(f"{root}/index.php")), None):
        start, workers = f"php -S 127.0.0.1:{{port}} -t {root}", {"PHP_CLI_SERVER_WORKERS": "4"}
        return Framework("PHP", start, seed_commands(project), env=workers)
    return None


def _procfile(project: Project) -> Framework | None:
    found = re.search(r"^web:\s*(\S.*)", project.text("Procfile"), re.M)
    return found and Framework("a Procfile", found[1].strip(), seed_commands(project))


def _script(project: Project) -> Framework | None:
    serving = r"serve_forever\(|make_server\(|\b(?:uvicorn|web|app)\.run(?:_app)?\("
    if scripts := [name for name, _ in project.search(serving, ".py")]:
        name = min(scripts, key=_likelihood)
        package = PurePosixPath(name).parent
        is_packaged = project.has(f"{package}/__main__.py") and package.name
        entry = f"-m {_module(str(package))}" if is_packaged else shlex.quote(name)
        return Framework("Python", f"python3 {entry}", seed_commands(project))
    if project.has("config.ru"):
        return Framework("Rack", "bundle exec rackup --port {port}", seed_commands(project))
    return None


def _module(name: str) -> str:
    return shlex.quote(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."))


def _likelihood(name: str) -> tuple[int, bool, str]:
    return name.count("/"), PurePosixPath(name).stem not in _ENTRY_NAMES, name
