import base64
import hashlib

import pytest

from tillproof.core.traffic import Request
from tillproof.shop.cdn.addresses import asset_at, assets_in
from tillproof.shop.cdn.fetching import pick
from tillproof.wire.static import Files

PACKAGE = {
    "package.json": b'{"main": "src/lib.js", "unpkg": "./dist/lib.js"}',
    "src/lib.js": b"source",
    "dist/lib.js": b"built",
    "dist/other.min.js": b"other",
}


@pytest.mark.parametrize(
    ("address", "package"),
    [
        ("cdnjs.cloudflare.com/ajax/libs/twitter-bootstrap/4.4.1/js/a.js", "bootstrap@4.4.1"),
        ("cdn.jsdelivr.net/npm/@popperjs/core@2/dist/umd/popper.min.js", "@popperjs/core@2"),
        ("unpkg.com/htmx.org", "htmx.org@latest"),
        ("code.jquery.com/jquery-3.7.1.slim.min.js", "jquery@3.7.1"),
        ("ajax.googleapis.com/ajax/libs/jqueryui/1.13.2/jquery-ui.js", "jquery-ui-dist@1.13.2"),
        ("cdn.jsdelivr.net/gh/someone/thing/a.js", None),
        ("unpkg.com/lib@1/%2e%2e/%2e%2e/a.js", None),
        ("unpkg.com/--registry=x/a.js", None),
        ("unpkg.com/lib@file:..", None),
    ],
)
def test_which_package_an_address_means(address, package):
    asset = asset_at(f"https://{address}")
    assert (asset and f"{asset.package}@{asset.version}") == package


def test_a_hash_decides_and_belongs_to_its_own_tag():
    digest = base64.b64encode(hashlib.sha384(b"other").digest()).decode()
    start = "//cdnjs.cloudflare.com/ajax/libs/lib/1.0.0"
    page = f"""<script integrity="sha384-{digest}"
        src="https:{start}/lib.js"></script><script src="{start}/lib.min.js"></script>
        <script src="{start}/lib.js" integrity="sha384-{"A" * 64}"></script>
        <script src="https://unpkg.com/lib@1"></script>"""
    assert [pick(asset, PACKAGE) for asset in assets_in(page)] == [
        b"other",
        b"built",
        None,
        b"built",
    ]


def test_only_the_folders_own_files_are_served(tmp_path):
    (folder := tmp_path / "host" / "lib@1").mkdir(parents=True)
    (folder / "index.js").write_text("main")
    (tmp_path / "private.js").write_text("private")
    (folder / "link.js").symlink_to(tmp_path / "private.js")
    files = Files(folder.parent, [folder.parent])
    served = files(Request("GET", "unpkg.com", "/lib@1?v=2"))
    assert (served.body, served.headers["Content-Type"]) == (b"main", "text/javascript")
    for path in ("/../private.js", "/%2e%2e/private.js", "/lib@1/link.js", "/none.js", "/%00"):
        assert files(Request("GET", "unpkg.com", path)).status == 404
