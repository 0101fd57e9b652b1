"""Gets a package from npm, and picks the file that a CDN serves from it."""

import base64
import hashlib
import json
import shutil
import subprocess
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tillproof.shop.cdn.addresses import Asset
from tillproof.system.scratch import scratch_folder

_TIMEOUT_S = 90
_AT_ONCE = 4
_LARGEST_BYTES = 8_000_000
_MAIN_FILE_KEYS = ("unpkg", "jsdelivr", "browser", "main")
_BARE = "index.js"
_WEB_FILES = (".js", ".mjs", ".cjs", ".css", "package.json")


def mirror(assets: Iterable[Asset], folder: Path) -> Iterator[tuple[Asset, str | None]]:
    """Puts each file at `folder/HOST/PATH`. Yields each asset, with why it is not there."""
    by_package: dict[str, list[Asset]] = {}
    for asset in dict.fromkeys(assets):
        (folder / asset.host).mkdir(parents=True, exist_ok=True)
        by_package.setdefault(f"{asset.package}@{asset.version}", []).append(asset)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for package, files in zip(by_package, pool.map(_unpacked, by_package), strict=True):
            for asset in by_package[package]:
                if (content := pick(asset, files)) is None:
                    yield (
                        asset,
                        f"{package} has no such file" if files else f"npm gave no {package}",
                    )
                    continue
                place = folder / asset.host / asset.path.lstrip("/") / ("" if asset.file else _BARE)
                try:
                    place.parent.mkdir(parents=True, exist_ok=True)
                    place.write_bytes(content)
                except OSError as error:
                    yield asset, error.strerror
                else:
                    yield asset, None


def pick(asset: Asset, files: Mapping[str, bytes]) -> bytes | None:
    if asset.integrity:  # A browser takes nothing else.
        return next((content for content in files.values() if _has_hash(content, asset)), None)
    wanted = asset.file or _main_file(files)
    # A CDN minifies what the package has only in full.
    for name in (wanted, wanted.replace(".min.", "."), f"{wanted}.js"):
        if name in files:
            return files[name]
        alike = [path for path in files if Path(path).name == Path(name).name]
        if alike:
            return files[min(alike, key=lambda path: _distance(path, name))]
    return None


def _distance(path: str, wanted: str) -> tuple[bool, bool, int]:
    is_built = path.startswith(("dist/", "build/", "min/", "umd/"))
    return not path.endswith(f"/{wanted}"), not is_built, len(path)


def _has_hash(content: bytes, asset: Asset) -> bool:
    hashes = (given.partition("-") for given in asset.integrity)
    return any(
        base64.b64encode(hashlib.new(kind, content).digest()).decode() == digest
        for kind, _, digest in hashes
    )


def _main_file(files: Mapping[str, bytes]) -> str:
    try:
        manifest = json.loads(files.get("package.json", b"{}"))
    except ValueError:
        return _BARE
    named = (manifest.get(key) for key in _MAIN_FILE_KEYS)
    return next((name.removeprefix("./") for name in named if isinstance(name, str)), _BARE)


def _unpacked(package: str) -> dict[str, bytes]:
    """Nothing of the package is run, and none of its names becomes a path."""
    if (npm := shutil.which("npm")) is None:
        return {}
    with scratch_folder() as folder:
        command = [npm, "pack", "--silent", "--ignore-scripts", "--prefer-offline", package]
        try:
            subprocess.run(command, cwd=folder, capture_output=True, timeout=_TIMEOUT_S, check=True)
            with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
                return {
                    member.name.partition("/")[2]: opened.read()
                    for member in archive
                    if member.isfile()
                    and member.size <= _LARGEST_BYTES
                    and member.name.endswith(_WEB_FILES)
                    and (opened := archive.extractfile(member))
                }
        except (subprocess.SubprocessError, OSError, tarfile.TarError, StopIteration):
            return {}
