"""The server's variables that could move money, and that no shop's command is handed."""

import os
import re

from tillproof.core.secret_signs import secrets_in

_WITHHELD = re.compile(r"(?:^|_)PAYPAL_|^TILLPROOF_DATABASE_URL$", re.I)


def withheld() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if _WITHHELD.search(name)}


def handed_on() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _WITHHELD.search(name)}


def withheld_secrets() -> list[str]:
    """The longest first. A proof cannot know to take these out of a shop's output."""
    found = {secret for name, value in withheld().items() for secret in secrets_in(name, value)}
    return sorted(found, key=len, reverse=True)
