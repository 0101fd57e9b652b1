"""What lies in the shop's folder."""

import json
import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from tillproof.shop.databases.address import SETTINGS_FILES, settings_in
from tillproof.shop.source_files import is_a_virtual_environment, own_files, text_of

_CODE = (
    *(".py", ".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".php", ".rb", ".ru", ".go"),
    *(".prisma", ".yml", ".erb"),
)
_NOT_THE_SERVER = re.compile(r"\.min\.js$|\.(test|spec)\.|(^|/)test_|^(docker-)?compose|^gulpfile")
_EXAMPLES = (".env.example", ".env.sample", ".env.template", ".env.dist", "env.example")
_LOADS_DOTENV = re.compile(
    r"dotenv|--env-file|loadEnvFile|read_env\(|decouple|env_file|laravel/framework|\"next\"|"
    r"['\"/]\.env['\"]",
    re.I,
)
_MANIFESTS = ("package.json", "composer.json", "Gemfile", "requirements.txt", "pyproject.toml")
_NOT_DATA = ("node_modules", "vendor", ".git", ".hg", ".tillproof")
_MOST_COPIED_FILES, _MOST_COPIED_BYTES = 5000, 500_000_000


def is_small(folder: Path) -> bool:
    """Enough so to be copied for every run."""
    files = (Path(place, name) for place, _, names in os.walk(folder) for name in names)
    sizes = [path.lstat().st_size for path in islice(files, _MOST_COPIED_FILES)]
    return len(sizes) < _MOST_COPIED_FILES and sum(sizes) < _MOST_COPIED_BYTES


class Project:
    def __init__(self, folder: Path, shop_file: Path) -> None:
        self.folder = folder.resolve()
        self._beside = shop_file.absolute().parent.resolve()

    def has(self, name: str) -> bool:
        return os.path.exists(self.folder / name)  # noqa: PTH110

    def text(self, name: str) -> str:
        return text_of(self.folder / name)

    def json(self, name: str) -> dict[str, Any]:
        try:
            document = json.loads(self.text(name))
        except (ValueError, RecursionError):
            return {}
        return document if isinstance(document, dict) else {}

    def written(self, path: Path) -> str:
        """As the shop file names it: from its own folder, unless that leads far away."""
        relative = Path(os.path.relpath(self.folder / path, self._beside))
        return (relative if relative.parts.count("..") < 3 else self.folder / path).as_posix()

    def files(self, *endings: str) -> list[str]:
        found = own_files(self.folder, endings)
        return [path.relative_to(self.folder).as_posix() for path in found]

    @cached_property
    def links(self) -> dict[str, Path]:
        """Those that lead out of the folder, each with its end. Packages are left out."""
        found = {}
        for place, folders, names in os.walk(self.folder):
            own = (name for name in folders if name not in _NOT_DATA)
            folders[:] = [name for name in own if not is_a_virtual_environment(Path(place, name))]
            for link in filter(Path.is_symlink, (Path(place, name) for name in folders + names)):
                end = Path(os.path.realpath(link))
                is_apart = not (end.is_relative_to(self.folder) or self.folder.is_relative_to(end))
                if is_apart and os.access(end, os.W_OK):
                    found[link.relative_to(self.folder).as_posix()] = end
        return found

    def place_of(self, path: Path) -> str | None:
        """Where a copy of the folder has a copy of this file."""
        for name, end in ((".", self.folder), *self.links.items()):
            if path.is_relative_to(end) and (name == "." or path == end or is_small(end)):
                return Path(name, path.relative_to(end)).as_posix()
        return None

    @cached_property
    def code(self) -> dict[str, str]:
        names = (name for name in self.files(*_CODE) if not _NOT_THE_SERVER.search(name))
        return {name: self.text(name) for name in names}

    def search(self, pattern: str, *endings: str) -> Iterator[tuple[str, re.Match[str]]]:
        compiled = re.compile(pattern, re.M)
        for name, text in self.code.items():
            if not endings or name.endswith(endings):
                yield from ((name, found) for found in compiled.finditer(text))

    def mentions(self, pattern: str) -> bool:
        return next(self.search(pattern), None) is not None

    @cached_property
    def examples(self) -> dict[str, str]:
        return {k: v for name in _EXAMPLES for k, v in settings_in(self.folder / name).items()}

    @cached_property
    def settings(self) -> dict[str, str]:
        """The user's own, which may be real credentials."""
        return {k: v for name in SETTINGS_FILES for k, v in settings_in(self.folder / name).items()}

    @cached_property
    def loads_its_settings(self) -> bool:
        texts = (*map(self.text, _MANIFESTS), *self.code.values())
        return any(map(_LOADS_DOTENV.search, texts))

    @cached_property
    def scripts(self) -> dict[str, str]:
        scripts = self.json("package.json").get("scripts")
        return {k: str(v) for k, v in scripts.items()} if isinstance(scripts, dict) else {}

    @cached_property
    def packages(self) -> set[str]:
        manifest = self.json("package.json")
        lists = (manifest.get(key) for key in ("dependencies", "devDependencies"))
        return {name for listed in lists if isinstance(listed, dict) for name in listed}

    @cached_property
    def environments(self) -> list[str]:
        """Its Python environments."""
        return sorted(path.name for path in self.folder.iterdir() if is_a_virtual_environment(path))
