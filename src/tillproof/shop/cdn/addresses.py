"""Finds CDN addresses in pages, and tells which npm package each is a file of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tillproof.shop.source_files import own_files, text_of

_PACKAGE = r"(?P<name>(?:@\w[\w.-]*/)?\w[\w.-]*)(?:@(?P<version>[\w^~][\w.+-]*))?(?:/(?P<file>.*))?"
_LIBRARY = r"(?P<name>\w[\w.-]*)/(?P<version>\d[\w.-]*)/(?P<file>.+)"
_VERSION = r"(?P<version>\d+(?:\.\d+){1,2})"
_PATHS = {
    "unpkg.com": (f"/{_PACKAGE}",),
    **dict.fromkeys(("cdn.jsdelivr.net", "fastly.jsdelivr.net"), (f"/npm/{_PACKAGE}",)),
    **dict.fromkeys(("cdnjs.cloudflare.com", "ajax.googleapis.com"), (f"/ajax/libs/{_LIBRARY}",)),
    **{f"{site}.bootstrapcdn.com": (f"/{_LIBRARY}",) for site in ("stackpath", "maxcdn", "netdna")},
    "code.jquery.com": (
        rf"/(?P<name>jquery(?:-migrate)?)-{_VERSION}(?P<ending>\.[a-z.]+)",
        rf"/(?P<name>ui)/{_VERSION}/(?P<file>.+)",
    ),
}
HOSTS = tuple(_PATHS)
# Where a CDN's name for a library is not npm's.
_ON_NPM = {
    "twitter-bootstrap": "bootstrap",
    "1000hz-bootstrap-validator": "bootstrap-validator",
    **dict.fromkeys(("ui", "jqueryui"), "jquery-ui-dist"),
    **dict.fromkeys(("angularjs", "angular.js"), "angular"),
    **{f"{name}.js": name for name in ("moment", "numeral", "lodash", "underscore", "backbone")},
    **{f"{name}.js": name for name in ("handlebars", "mustache", "clipboard", "toastr", "three")},
    "jquery-validate": "jquery-validation",
    "jquery.mask": "jquery-mask-plugin",
    "jquery-cookie": "jquery.cookie",
    "jquery.inputmask": "inputmask",
    "limonte-sweetalert2": "sweetalert2",
    "materialize": "materialize-css",
    "foundation": "foundation-sites",
    "owlcarousel2": "owl.carousel",
    "knockout.js": "knockout",
    "htmx": "htmx.org",
    "zepto.js": "zepto",
}
_ADDRESS = re.compile(rf"//(?:{'|'.join(map(re.escape, HOSTS))})/[\w@^~.+/%-]+")
_INTEGRITY = re.compile(r"\bsha(?:256|384|512)-[A-Za-z0-9+/]{43,86}={0,2}")
_LONGEST_TAG = 400
_PAGES = (
    *(".html", ".htm", ".hbs", ".handlebars", ".ejs", ".pug", ".jade", ".njk", ".mustache"),
    *(".twig", ".php", ".phtml", ".tpl", ".erb", ".haml", ".slim", ".liquid", ".jinja", ".jinja2"),
    *(".j2", ".cshtml", ".jsp", ".vue", ".svelte", ".js", ".mjs", ".jsx", ".ts", ".tsx"),
    *(".py", ".rb", ".go"),
)


@dataclass(frozen=True)
class Asset:
    host: str
    path: str
    package: str
    version: str
    file: str
    """Where the CDN has it within the package. Empty for the package's main file."""
    integrity: tuple[str, ...] = ()

    @property
    def address(self) -> str:
        """With its hashes as the fragment, which is how `asset_at` reads it."""
        return f"https://{self.host}{self.path}#{','.join(self.integrity)}".removesuffix("#")


def asset_at(address: str) -> Asset | None:
    parts = urlsplit(address)
    host, path = parts.hostname or "", unquote(parts.path)
    matches = (re.fullmatch(pattern, path) for pattern in _PATHS.get(host, ()))
    if (found := next(filter(None, matches), None)) is None or ".." in path.split("/"):
        return None
    name, version, fields = found["name"], found["version"] or "latest", found.groupdict()
    file = f"{name}{fields['ending']}" if "ending" in fields else fields["file"] or ""
    if _PACKAGE not in found.re.pattern:
        name = _ON_NPM.get(name.lower(), name.lower())
    if name == "font-awesome" and not version.startswith(("3.", "4.")):
        name = "@fortawesome/fontawesome-free"
    return Asset(host, path, name, version, file, tuple(_INTEGRITY.findall(parts.fragment)))


def assets_in(text: str) -> Iterator[Asset]:
    for found in _ADDRESS.finditer(text):
        before = text[max(found.start() - _LONGEST_TAG, 0) : found.start()]
        after = text[found.end() : found.end() + _LONGEST_TAG]
        # Its own tag, or its own line where the page is not written in tags.
        is_in_a_tag = before.rfind("<") > before.rfind(">")
        opening, closing = "<>" if is_in_a_tag else "\n\n"
        around = f"{before.rpartition(opening)[2]} {after.partition(closing)[0]}"
        if asset := asset_at(f"https:{found[0]}#{','.join(_INTEGRITY.findall(around))}"):
            yield asset


def assets_under(folder: Path) -> list[Asset]:
    pages = (path for path in own_files(folder, _PAGES) if ".min." not in path.name)
    return list(dict.fromkeys(asset for path in pages for asset in assets_in(text_of(path))))
