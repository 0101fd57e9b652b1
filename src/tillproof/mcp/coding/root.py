"""The folder to which the paths in tool calls are confined."""

import os
from pathlib import Path

from tillproof.core.errors import InputError
from tillproof.scan.addresses import address_of


def checked_root(given: Path | None) -> Path:
    root = Path(os.path.realpath((given or Path()).expanduser()))
    hint = "Give your project's folder as --root."
    if not os.path.isdir(root):  # noqa: PTH112 - Path.is_dir can raise.
        raise InputError(f"There is no folder {given}.", hint)
    if given is None and root == root.parent:  # Where desktop clients start their servers.
        raise InputError(f"The current folder is {root}, which would confine nothing.", hint)
    return root


def inside(root: Path, path: str | Path) -> Path:
    """The real place of a file or folder, relative to `root`. It exists, and is in there."""
    if "\0" in str(path):
        raise InputError("A path cannot hold a null character.")
    real = Path(os.path.realpath(root / path))
    hint = f"Give a path in {root}, or relative to it."
    if not real.is_relative_to(root):
        raise InputError(f"{path} leads outside the folder that this server may use.", hint)
    if os.path.exists(real):  # noqa: PTH110 - Path.exists can raise.
        return real.relative_to(root)
    if "://" in str(path) or address_of(str(path)):
        raise InputError("A tool takes no URL.", f"Clone the code first. {hint}")
    raise InputError(f"There is no file or folder {path}.", hint)
