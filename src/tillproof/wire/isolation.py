"""Moves this process into a network of its own, with no route off the machine. Linux only."""

import ctypes
import os
import socket
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

_NEW_MOUNTS, _NEW_USERS, _NEW_NETWORK = 0x00020000, 0x10000000, 0x40000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_READ_ONLY, _REMOUNT = 0x1, 0x20
# A mount's own flags, as statvfs and as mount name them. A user namespace may not drop any.
_KEPT_FLAGS = {0x2: 0x2, 0x4: 0x4, 0x8: 0x8, 0x400: 0x400, 0x800: 0x800, 0x1000: 0x200000}
_SET_INTERFACE_FLAGS, _INTERFACE_UP = 0x8914, 0x1
_SYSTEM_HOSTS = Path("/etc/hosts")


def why_not_isolated(hosts_file: Path) -> str | None:
    """Isolates this process and all that it starts, or says why the system does not allow it.

    The process must have a single thread.
    """
    if sys.platform != "linux":
        return "it needs Linux namespaces"
    # Some systems allow the first step and refuse a later one, and none can be undone.
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            _enter(hosts_file)
        except OSError as error:
            os.write(writer, f"the system refuses a private network ({error.strerror})".encode())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, encoding="utf-8") as pipe:
        refusal = pipe.read()
    if os.waitpid(child, 0)[1] != 0:
        refusal = "the system stops a process that asks for a private network"
    if not refusal:
        _enter(hosts_file)
    return refusal or None


def write_hosts_file(path: Path, addresses: Iterable[tuple[str, str]]) -> None:
    """The system's hosts file, with the given pairs of address and name ahead of it."""
    ours = "".join(f"{address} {name}\n" for address, name in addresses).encode()
    system = _SYSTEM_HOSTS.read_bytes() if _SYSTEM_HOSTS.exists() else b""
    path.write_bytes(ours + system + b"\n127.0.0.1 localhost\n")
    path.chmod(0o644)


def protect(path: Path, writable: Iterable[Path]) -> None:
    """Only once isolated: makes a file or folder read-only, and a socket unreachable.

    The folders in `writable` stay as they are, also where they lie within it.
    """
    if path.is_socket():
        _mount(Path(os.devnull), path, _BIND)
        return
    for folder in writable:
        if folder.is_dir() and folder.is_relative_to(path):
            _mount(folder, folder, _BIND | _RECURSIVE)
    _mount(path, path, _BIND | _RECURSIVE)
    held = os.statvfs(path).f_flag
    kept = sum(flag for name, flag in _KEPT_FLAGS.items() if held & name)
    _mount(path, path, _BIND | _REMOUNT | _READ_ONLY | kept)


def _mount(source: Path, target: Path, flags: int) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.mount(bytes(source), bytes(target), None, ctypes.c_ulong(flags), None) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _enter(hosts_file: Path) -> None:
    import fcntl

    libc = ctypes.CDLL(None, use_errno=True)

    def check(result: int) -> None:
        if result != 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    user, group = os.geteuid(), os.getegid()
    # Root needs no user namespace, and keeps the power to start a database as another user.
    if libc.unshare(_NEW_MOUNTS | _NEW_NETWORK) != 0:
        check(libc.unshare(_NEW_USERS | _NEW_MOUNTS | _NEW_NETWORK))
        Path("/proc/self/setgroups").write_text("deny", encoding="ascii")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1", encoding="ascii")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1", encoding="ascii")
    check(libc.mount(None, b"/", None, ctypes.c_ulong(_RECURSIVE | _PRIVATE), None))
    check(libc.mount(bytes(hosts_file), bytes(_SYSTEM_HOSTS), None, ctypes.c_ulong(_BIND), None))
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _INTERFACE_UP))
