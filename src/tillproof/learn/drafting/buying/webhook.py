"""Finds the path at which a shop takes PayPal's events."""

import re
from collections.abc import Iterable, Sequence

from tillproof.engine.stage import Stage
from tillproof.shop.session import Outgoing, Session

_PATH = re.compile(r"""['"`]\^?(/?[a-z][\w/.-]{2,60}?)\$?['"`]""", re.I)
_LISTENS = re.compile(r"(?i)(^|[/_.-])((web)?hooks?|notif(y|ications?))($|[/_.-])")
_OF_ANOTHER = re.compile(r"(?i)stripe|adyen|mollie|github|^/?v\d/notif|\.(js|py|rb|html)$|[_-]id$")
_MOUNTED = re.compile(
    r"""(?:\.use\(|path\(|url_prefix\s*=|prefix\(|namespace|scope)\s*['":]\^?/?([\w/-]+)"""
)
_MOST_TRIES = 40
_NOT_THERE = (None, 404, 405, 501)


def likely_paths(sources: Iterable[tuple[str, str]]) -> list[str]:
    """From each file's name and text. Routes may be mounted under a prefix, or be files."""
    paths, prefixes = [], ["", "paypal", "api"]
    for name, text in sources:
        paths += _PATH.findall(text)
        prefixes += _MOUNTED.findall(text)
        served = re.sub(r"^(src/)?(app|pages|public)/|(/route|/index)?\.[jt]s$", "", name)
        paths += [served] if name.endswith(".php") or "api/" in name else []
    own = [p.lstrip("/") for p in paths if _LISTENS.search(p) and not _OF_ANOTHER.search(p)]
    own += ["webhook", "webhook/"]
    found = dict.fromkeys(
        f"/{prefix.strip('/')}/{path}".replace("//", "/") for prefix in prefixes for path in own
    )
    wanted = [path for path in found if not _OF_ANOTHER.search(path)]
    return sorted(wanted, key=lambda path: path[1:] not in own)[:_MOST_TRIES]


def answering_path(stage: Stage, paths: Sequence[str]) -> str | None:
    """The first that takes an empty event otherwise than a path which the shop cannot have."""
    site = stage.shop.site

    def answer(path: str) -> int | None:
        headers = {"content-type": "application/json"}
        request = Outgoing("POST", site.resolve(path) or site.url, headers, b"{}")
        status = Session(site).post_as_a_server(request).status
        if stage.shop.outage(ask=status is None):
            stage.shop.start()
            return 500
        return status or 500

    unknown = answer("/tillproof-no-such-path")
    for path in sorted(paths, key=lambda path: "paypal" not in path.lower()):
        status = answer(path)
        if status not in (unknown, *_NOT_THERE) and not 300 <= (status or 0) < 400:
            return path
    return None
