"""Which of tillproof's extras are installed."""

from importlib.util import find_spec

from tillproof.core.checkup import Part
from tillproof.core.extras import how_to_install

_WEB = ("fastapi", "python_multipart", "uvicorn")
_MONITOR = ("apprise", "dbos", "playwright")
EXTRAS = {
    "browser": (("playwright",), "browser steps and paths"),
    "dashboard": ((*_WEB, *_MONITOR, "prometheus_client"), "serve"),
    "mcp": (("mcp",), "mcp"),
    "models": (("pydantic_ai", "anthropic", "openai"), "--model"),
    "mongo": (("pymongo",), "MongoDB"),
    "monitor": (_MONITOR, "monitor and worker"),
    "mysql": (("pymysql",), "MySQL"),
    "postgres": (("psycopg",), "PostgreSQL"),
    "web": (_WEB, "desk"),
}
"""The modules of each, and what needs it."""


def has(extra: str) -> bool:
    return all(map(find_spec, EXTRAS[extra][0]))


def examine() -> list[Part]:
    present = [extra for extra in EXTRAS if has(extra)]
    parts = [Part(name="Extras", state="ok", detail=", ".join(present))] if present else []
    if absent := [extra for extra in EXTRAS if extra not in present]:
        detail = ", ".join(f"{extra} (for {EXTRAS[extra][1]})" for extra in absent)
        remedy = how_to_install(",".join(absent) if present else "all")
        parts.append(Part(name="Extras", state="absent", detail=detail, remedy=remedy))
    return parts
