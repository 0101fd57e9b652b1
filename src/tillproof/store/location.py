"""Where the store is: a file in tillproof's home, or what TILLPROOF_DATABASE_URL names."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from tillproof.core.errors import HarnessError, InputError
from tillproof.core.extras import missing_extra
from tillproof.system.files import make_unversioned

VARIABLE = "TILLPROOF_DATABASE_URL"
_FORM = "Write it as postgresql://USER:PASSWORD@HOST/NAME, and an @ in the password as %40."


@dataclass(frozen=True)
class Location:
    url: URL

    @classmethod
    def find(cls, home: Path, given: str | None) -> "Location":
        if not given:
            return cls(URL.create("sqlite", database=str(home / "tillproof.sqlite")))
        try:
            url = make_url(given.strip())
        except (ArgumentError, ValueError):
            raise InputError(f"{VARIABLE} is not a database's address.", _FORM) from None
        kind = url.get_backend_name()
        if kind == "sqlite" and url.database not in (None, "", ":memory:"):
            return cls(URL.create("sqlite", database=str(Path(url.database or "").absolute())))
        if kind not in ("postgres", "postgresql") or "@" in (url.host or ""):
            raise InputError(f"{VARIABLE} names neither PostgreSQL nor a SQLite file.", _FORM)
        if not find_spec("psycopg"):
            raise missing_extra(InputError, "PostgreSQL", "postgres")
        return cls(url.set(drivername="postgresql+psycopg"))

    @property
    def file(self) -> Path | None:
        return Path(self.url.database or "") if self.url.drivername == "sqlite" else None

    def __str__(self) -> str:
        port = f":{self.url.port}" if self.url.port else ""
        server = f"postgresql://{self.url.host or ''}{port}/{self.url.database or ''}"
        return str(self.file or server)


def make_private_file(file: Path) -> None:
    """For its owner's eyes only, and out of git's sight if its folder is new."""
    try:
        make_unversioned(file.parent)
        if not file.exists():
            file.touch(mode=0o600)
    except OSError as error:
        message = f"Nothing can be saved in {file.parent}: {error.strerror}."
        raise HarnessError(message, "Set TILLPROOF_HOME to a folder that you can write.") from None
