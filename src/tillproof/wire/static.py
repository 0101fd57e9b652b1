"""Answers for a host with the files of a local folder."""

import mimetypes
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from tillproof.core.traffic import Request, Response

# A script with an integrity hash is fetched across origins.
_HEADERS = {"Access-Control-Allow-Origin": "*", "Cache-Control": "max-age=3600"}
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}
BARE = "index.js"
"""Stands for an address that is also the start of others, as a package's own is."""


@dataclass(frozen=True)
class Files:
    folder: Path
    bounds: Collection[Path]
    """Nothing outside these is served, wherever a link leads."""

    def __call__(self, request: Request) -> Response:
        try:
            path = (self.folder / unquote(request.path).lstrip("/")).resolve()
            path = (path / BARE).resolve() if path.is_dir() else path
            inside = any(path.is_relative_to(bound.resolve()) for bound in self.bounds)
            if inside and path.is_relative_to(self.folder.resolve()) and path.is_file():
                kind = _TYPES.get(path.suffix) or mimetypes.guess_type(path.name)[0]
                headers = {**_HEADERS, "Content-Type": kind or "application/octet-stream"}
                return Response(200, headers, path.read_bytes())
        except (OSError, ValueError, RuntimeError):
            pass
        return Response(404, {**_HEADERS, "Content-Type": "text/plain"}, b"There is no such file.")
