"""The sidecar's build context: a copy of this installation, since there is no image to pull."""

import re
import shutil
import sys
from importlib import metadata
from pathlib import Path

from tillproof.system.files import remove_tree

_PACKAGE = Path(__file__).resolve().parent.parent
_DOCKERFILE = """\
FROM python:{python}-slim
WORKDIR /opt/tillproof
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY tillproof tillproof
ENV PYTHONUNBUFFERED=1
"""


def write_build_context(folder: Path) -> None:
    copy = folder / "tillproof"
    remove_tree(copy)  # The copy of a read-only installation is read-only too.
    ignore = shutil.ignore_patterns("__pycache__", ".*")
    shutil.copytree(_PACKAGE, copy, ignore=ignore, copy_function=shutil.copyfile)
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    (folder / "Dockerfile").write_text(_DOCKERFILE.format(python=python), "utf-8")
    (folder / "requirements.txt").write_text("".join(map(_pinned, _dependencies())), "utf-8")


def _dependencies() -> list[str]:
    return [line for line in metadata.requires("tillproof") or () if "extra ==" not in line]


def _pinned(requirement: str) -> str:
    if ";" in requirement:  # It depends on the platform, so it may not be installed here.
        return f"{requirement}\n"
    wanted = re.split(r"[ <>=!~]", requirement)[0]
    return f"{wanted}=={metadata.version(wanted.partition('[')[0])}\n"
