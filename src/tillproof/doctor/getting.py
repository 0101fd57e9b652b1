"""How to get a program."""

import sys

_PACKAGES = {
    # Debian's, Homebrew's and winget's.
    "git": ("git", "git", "Git.Git"),
    "node": ("nodejs", "node", "OpenJS.NodeJS.LTS"),
    "npm": ("npm", "node", "OpenJS.NodeJS.LTS"),
    "npx": ("npm", "node", "OpenJS.NodeJS.LTS"),
    "php": ("php-cli php-curl", "php", None),
    "composer": ("composer", "composer", None),
    "ruby": ("ruby", "ruby", None),
    "java": ("default-jdk", "openjdk", None),
    "postgres": ("postgresql", "postgresql", None),
    "redis-server": ("redis-server", "redis", None),
    "chromium": ("chromium", None, None),
    "bwrap": ("bubblewrap", None, None),
}
_INSTALLERS = {
    "linux": (0, "On Debian or Ubuntu: sudo apt install"),
    "darwin": (1, "brew install"),
    "win32": (2, "winget install"),
}


def for_program(program: str) -> str:
    place, command = _INSTALLERS.get(sys.platform, (0, ""))
    package = _PACKAGES[program][place] if command and program in _PACKAGES else None
    return f"{command} {package}" if package else f"Install {program}, and put it on PATH."
