"""Scans a repository whose address comes from a web user, who is trusted with nothing."""

import math
import os
import site
import subprocess
import sys
import time
from contextlib import suppress
from ipaddress import IPv6Address
from pathlib import Path
from urllib.parse import quote, urlsplit

from tillproof.core.errors import HarnessError, InputError
from tillproof.core.scanning import Scan
from tillproof.scan.addresses import Address, remote_address, with_scheme
from tillproof.scan.checkpoint import Checkpoint
from tillproof.scan.cloning import Limits, end, need_git
from tillproof.scan.networks import host_of, looks_private
from tillproof.scan.public_clone import (
    ELSEWHERE,
    PublicClone,
    bare_environment,
    uses_too_much_memory,
)
from tillproof.system.scratch import NoScratchError, scratch_folder
from tillproof.system.sessions import APART, MARK

LONGEST_ADDRESS = 500
CLONE = Limits(size_mb=200, timeout_s=90)
SCAN_S = 120.0
LARGEST_RESULT_MB = 10

_POLL_S = 0.05
_FORM = "Write it like https://github.com/owner/repository."
_USUAL_PORTS = {"http": 80, "https": 443}
_OF_PYTHON = ("PYTHONPATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX")


def checked_address(url: str, *, allow_private: bool) -> str:
    """The address as it may be shown and stored. Where a name leads is checked on connecting."""
    return _address(url, allow_private).shown


def scan_public(url: str, *, allow_private: bool) -> Scan:
    started = time.perf_counter()
    address = _address(url, allow_private)
    need_git("The operator of this server must install it.")
    try:
        with scratch_folder("scan", marked=True) as home:
            most_bytes = CLONE.size_mb * 1024 * 1024
            with Checkpoint(allow_private=allow_private, most_bytes=most_bytes) as checkpoint:
                clone = PublicClone(home, address, CLONE, checkpoint)
                commit = clone.fetch()
            scan = _scan_apart(clone.folder(), home, address.shown)
    except NoScratchError:  # Its message names a folder of the server's.
        raise HarnessError("This server has no room for the scan.") from None
    except OSError as error:
        raise HarnessError(f"This server could not make the scan: {error.strerror}.") from None
    seconds = round(time.perf_counter() - started, 3)
    return scan.model_copy(update={"target": address.shown, "commit": commit, "seconds": seconds})


def _address(url: str, allow_private: bool) -> Address:
    """It is put together anew, so that git cannot read it differently. No error quotes it."""
    url = with_scheme(url.strip())
    if not url:
        raise InputError("The address of a repository is missing.", _FORM)
    if not url.isprintable() or " " in url or "\\" in url:
        raise InputError("The address holds a space, a backslash or a control character.", _FORM)
    if not url.lower().startswith(("http://", "https://")):
        raise InputError("Only an http:// or https:// address can be scanned here.", _FORM)
    if "@" in url.split("/")[2]:
        hint = f"Only public repositories can be scanned here. {ELSEWHERE}"
        raise InputError("The address holds a login.", hint)
    try:
        parts = urlsplit(url)
        host, port = host_of(parts.hostname or ""), parts.port
    except ValueError:
        raise InputError("The address has no valid host or port.", _FORM) from None
    if looks_private(host) and not allow_private:
        hint = "This server scans public repositories only."
        raise InputError(f"{host} is not on the public internet.", hint)
    place = f"[{host}]" if isinstance(host, IPv6Address) else str(host)
    place += "" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}"
    # A query or a fragment belongs to the page that the address was copied from.
    whole = f"{parts.scheme}://{place}{quote(parts.path.rstrip('/'), safe='/%@+,=:!')}"
    if len(whole) > LONGEST_ADDRESS:
        raise InputError(f"The address is longer than {LONGEST_ADDRESS} characters.", _FORM)
    address = remote_address(whole)
    if address is None or address.secrets:
        raise InputError("The address cannot be read as that of a repository.", _FORM)
    return address


def _scan_apart(folder: Path, home: Path, shown: str) -> Scan:
    """Code that is made to stall or crash a parser must not take the worker with it."""
    result, deadline = home / "scan.json", time.monotonic() + SCAN_S
    of_python = {name: os.environ[name] for name in _OF_PYTHON if name in os.environ}
    of_python |= {"PYTHONUSERBASE": site.getuserbase(), "PYTHONUTF8": "1"}
    program = [sys.executable, "-P", "-m", "tillproof.scan.public_child"]
    process = subprocess.Popen(
        [*program, folder, result, str(math.ceil(SCAN_S) + 5)],
        env=bare_environment(home) | of_python | {MARK: f"{home.name}/"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        **APART,
    )
    try:
        while process.returncode is None:
            if time.monotonic() > deadline:
                raise HarnessError(f"Scanning {shown} took more than {SCAN_S:g} s.", ELSEWHERE)
            if uses_too_much_memory(process):
                raise HarnessError(f"Scanning {shown} needs too much memory.", ELSEWHERE)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_S)
    finally:
        end(process)
    if process.returncode:
        raise HarnessError(f"The scanner broke down on {shown}.", ELSEWHERE)
    if result.stat().st_size > LARGEST_RESULT_MB * 1024 * 1024:
        raise HarnessError(f"{shown} has more findings than this server stores.", ELSEWHERE)
    return Scan.model_validate_json(result.read_bytes())
