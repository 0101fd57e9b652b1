"""Tells a public address from a private one. No I/O."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Number = IPv4Address | IPv6Address

# What `is_global` lets through in some versions of Python, and Azure's service for its machines.
_SPECIAL = tuple(
    map(
        ip_network,
        ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "3fff::/20"),
    )
)
_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_ISATAP = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")
_PRIVATE_NAME = re.compile(r"[^.]*|.*\.(localhost|localdomain|local|internal|lan|home|corp|arpa)")
_ENDS_IN_A_NUMBER = re.compile(r"(.*\.)?(\d+|0x[0-9a-f]*)")
_NAME = re.compile(r"(?=.{1,253}$)\w[\w-]*(\.\w[\w-]*)*", re.ASCII)


def is_public(number: Number) -> bool:
    if inner := carried(number):
        return is_public(inner)
    if isinstance(number, IPv6Address):
        is_tunnel = number.packed[8:12] in _ISATAP
        if number not in _UNICAST or (is_tunnel and not is_public(IPv4Address(number.packed[12:]))):
            return False
    is_special = number.is_multicast or any(number in network for network in _SPECIAL)
    return number.is_global and not is_special


def carried(number: Number) -> IPv4Address | None:
    """The IPv4 address that an IPv6 address stands for."""
    if isinstance(number, IPv4Address):
        return None
    if number in _NAT64:
        return IPv4Address(number.packed[12:])
    return number.ipv4_mapped or number.sixtofour


def host_of(written: str) -> Number | str:
    """A number, however it is spelt, or a name in ASCII. Raises ValueError for anything else."""
    if ":" in written and "%" not in written:
        return ip_address(written)
    name = written.encode("idna").decode().lower().removesuffix(".")
    if not _NAME.fullmatch(name):
        raise ValueError(written)
    if not _ENDS_IN_A_NUMBER.fullmatch(name):
        return name
    try:
        return IPv4Address(socket.inet_aton(name))
    except OSError:
        raise ValueError(written) from None


def looks_private(host: Number | str) -> bool:
    """A name that does not may still resolve to a private address."""
    return bool(_PRIVATE_NAME.fullmatch(host)) if isinstance(host, str) else not is_public(host)
