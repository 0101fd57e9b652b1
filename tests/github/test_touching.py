"""Which changes count as checkout code."""

import pytest
from github.job import git, write
from support import need

from tillproof.github.changes import Change
from tillproof.github.checkout import Checkout
from tillproof.github.touching import CheckoutCode
from tillproof.scan import scan_code

API = '"https://api-m.paypal.com/v2/checkout/orders"'
FILES = {
    "node/tillproof.toml": 'start = "node server.js"\ncopy = ["{folder}/tests/data"]',
    "node/server.js": 'require("./mount"); require("./blog");',
    "node/mount.js": 'require("./till");',
    "node/till.ts": f'import a from "./lib/sums.js"; import b from "@acme/units"; fetch({API});'
    'import c from "../common/dates"; import d from "@/helpers"; res.render("thanks");',
    "node/lib/sums.ts": 'import table from "./rates.json";',
    "node/lib/rates.json": "{}",
    "node/helpers/index.ts": "",
    "node/views/thanks.ejs": '<script src="/js/form<%= min %>.js?v=2"></script>',
    "node/public/js/form.js": "",
    "node/blog.js": 'require("./feed");',
    "node/feed.js": "",
    "packages/u/package.json": '{"name": "@acme/units"}',
    "packages/u/src/round.js": "",
    "packages/other/package.json": '{"name": "other"}',
    "common/dates.js": "",
    "python/till.py": f"from lib import (\n  sums,\n)\nfrom . import dates\npost({API})",
    "python/lib/sums.py": "",
    "python/dates.py": "",
    "python/blog.py": "",
    "ruby/till.rb": f"post({API}, LineSum.new)",
    "ruby/lib/line_sum.rb": "",
    "ruby/lib/blog.rb": "",
    "java/Till.java": f"class Till {{ Sums sums; String url = {API}; }}",
    "java/SumsImpl.java": "",
    "go/till/till.go": f'package till\nimport "example.com/x/sums"\nconst url = {API}',
    "go/till/beside.go": "",
    "go/sums/add.go": "",
    "go/blog/post.go": "",
    "plugin/tillproof.toml": "",
    "plugin/anything.py": "",
}
COUNTED = """
    node: node/till.ts node/lib/sums.ts node/lib/rates.json node/helpers/index.ts node/mount.js
    node: node/views/thanks.ejs node/server.js node/tests/data/a.csv common/dates.js
    node: packages/u/src/round.js node/package.json pnpm-lock.yaml node/yarn.lock node/.env
    node: node/ui/CartPage.vue node/db/migrations/2.sql node/config/default.json node
    node: node/public/js/form.js
    python: python/lib/sums.py python/dates.py python/site/settings.py python/uv.lock
    ruby: ruby/lib/line_sum.rb ruby/Gemfile.lock
    java: java/SumsImpl.java
    go: go/till/beside.go go/sums/add.go go/go.sum
    plugin: plugin/anything.py
"""
NOT_COUNTED = """
    node: node/blog.js node/feed.js node/docs/checkout.md node/cart.png node/till.test.ts
    node: node/border.css python/till.py python/lib/sums.py python/uv.lock README.md
    node: packages/other/package.json .github/workflows/lint.yml
    python: python/blog.py common/dates.js python/tests/test_checkout.py
    ruby: ruby/lib/blog.rb
    go: go/blog/post.go
    plugin: plugin/README.md
"""


@pytest.fixture(scope="module")
def touch(tmp_path_factory):
    need("git")
    root, scans = tmp_path_factory.mktemp("repository"), {}
    write(root, FILES)
    git(root, "init", "-q")
    git(root, "add", "-A")

    def touch(shop, change, patterns=()):
        scans[shop] = scans.get(shop) or scan_code(root / shop)
        file = root / shop / "tillproof.toml"
        found = (scans[shop], file if file.exists() else None, {"settings.yml"})
        return CheckoutCode(Checkout(root), *found, patterns, [change]).first_touch()

    return touch


def cases(table):
    lines = (line.split() for line in table.strip().splitlines())
    return [(shop.rstrip(":"), path) for shop, *paths in lines for path in paths]


def test_what_a_checkout_rests_on_counts(touch):
    assert [path for shop, path in cases(COUNTED) if not touch(shop, Change(path, "+x"))] == []


def test_the_rest_does_not(touch):
    reasons = [touch(shop, Change(path, "+x")) for shop, path in cases(NOT_COUNTED)]
    assert list(filter(None, reasons)) == []


def test_what_can_no_longer_be_seen_counts(touch):
    assert "deleted or renamed" in touch("node", Change("node/old.js", is_gone=True))
    assert "payment code" in touch("node", Change("node/blog.js", "-paypal.verify(event)"))
    assert "does not show" in touch("node", Change("node/blog.js"))
    assert "how the shop is checked" in touch("node", Change("settings.yml"))


def test_the_input_paths_adds_and_excepts(touch):
    patterns = ["/content/", "!content/drafts/", "!*.vue"]
    assert touch("node", Change("content/a/b.md"), patterns)
    assert not touch("node", Change("content/drafts/b.md"), patterns)
    assert not touch("node", Change("node/Cart.vue", "+x"), patterns)
