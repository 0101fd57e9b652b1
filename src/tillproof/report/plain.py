"""Keeps a shop's text from acting as anything but text."""

import re

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
# Control characters move a terminal's cursor and break XML; the others reorder what is shown.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def plain(text: str) -> str:
    return _UNSAFE.sub("\ufffd", _COLOURS.sub("", text))
