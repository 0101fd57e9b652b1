"""Tells a git URL from a path."""

import os
import re
from dataclasses import dataclass
from urllib.parse import unquote

from tillproof.core.errors import InputError

SCHEMES = ("https", "http", "git", "ssh", "file")
# A password may have been typed with a slash in it, and must still not be shown.
_URL = re.compile(r"(\w[\w+.-]*)://(?:([^/:@\[]*:(?!\d+/)[^@]*[^/]*|[^/]*)@)?([^?#]*)(.*)", re.S)
_SCP = re.compile(r"(?:(\w[^/\s]*)@)?(\w[\w.-]+):(?!:|[\d:]+$)\S+")
_BARE = re.compile(r"(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/.+")
_GITHUB_FOLDER = re.compile(r"(https://(?:[^/]*@)?(?:www\.)?github\.com/[^/]+/[^/]+)/tree/([^?#]+)")
_REF = re.compile(r"(?![-+/])[^\x00-\x20\x7f~^:?*\[\\]+")


@dataclass(frozen=True)
class Address:
    url: str
    shown: str
    """Without credentials."""
    secrets: tuple[str, ...] = ()
    ref: str | None = None
    folder: str = ""


def address_of(target: str, ref: str | None = None) -> Address | None:
    """None for a path. What exists on disk is a path, whatever it looks like."""
    return None if os.path.lexists(target) else remote_address(target, ref)


def with_scheme(target: str) -> str:
    return f"https://{target}" if _BARE.fullmatch(target) else target


def remote_address(target: str, ref: str | None = None) -> Address | None:
    """By its spelling alone."""
    target, folder = with_scheme(target), ""
    if url := _URL.fullmatch(target):
        scheme, login, place, query = url.groups("")
        if scheme.lower() not in SCHEMES:
            known = ", ".join(f"{name}://" for name in SCHEMES)
            raise InputError(f"{scheme}:// addresses cannot be cloned.", f"Use one of {known}.")
        if scheme == "file":
            login, place, query = "", target.removeprefix("file://"), ""
        shown, secrets = f"{scheme}://{place}", [login, login.partition(":")[2], query[1:]]
        if page := _GITHUB_FOLDER.match(target):
            target, (ref, folder) = page[1], _ref_and_folder(unquote(page[2]).strip("/"), ref)
    elif (scp := _SCP.fullmatch(target)) and (scp[1] or "." in scp[2]):
        shown, secrets = target[scp.start(2) :], [(scp[1] or "").partition(":")[2]]
    else:
        return None
    if ref is not None and not is_ref(ref):
        raise InputError(f"{ref!r} is not the name of a branch, a tag or a commit.")
    secrets += map(unquote, secrets[:])
    return Address(target, shown, tuple(sorted({*secrets} - {"", "git"}, key=len)), ref, folder)


def is_ref(name: str) -> bool:
    return bool(_REF.fullmatch(name))


def _ref_and_folder(rest: str, ref: str | None) -> tuple[str, str]:
    """The address cannot say where a branch with a slash in its name ends, so `ref` does."""
    if ref and f"{rest}/".startswith(f"{ref}/"):
        return ref, rest[len(ref) + 1 :]
    branch, _, folder = rest.partition("/")
    return ref or branch, folder
