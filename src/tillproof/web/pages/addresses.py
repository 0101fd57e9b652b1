"""The addresses of pages and files. Whatever a name holds, it stays one part of its address."""

from urllib.parse import quote, urlencode

from markupsafe import Markup, escape


def run(run_id: str) -> Markup:
    return escape(f"/runs/{quote(run_id, safe='')}")


def scenario(run_id: str, name: str) -> Markup:
    return run(run_id) + f"/scenarios/{_last_part(name)}"


def record(run_id: str) -> Markup:
    return "/api" + run(run_id)


def file(run_id: str, name: str) -> Markup:
    return record(run_id) + f"/files/{quote(name)}"


def monitor(name: str) -> Markup:
    return escape(f"/monitors/{_last_part(name)}")


def query(path: str, kept: dict[str, object] | None = None, /, **changed: object) -> Markup:
    """Empty values are left out."""
    pairs = {name: value for name, value in ((kept or {}) | changed).items() if value}
    return escape(path) + (f"?{urlencode(pairs)}" if pairs else "")


def on_this_site(address: str) -> str:
    """A browser reads a backslash as a slash, and drops tabs and line breaks."""
    is_path = address.startswith("/") and not address.startswith("//") and "\\" not in address
    return address if is_path and address.isprintable() else "/"


def _last_part(name: str) -> str:
    # A browser would resolve these, even if they were escaped.
    return f"-?name={name}" if name in (".", "..") else quote(name, safe="")
