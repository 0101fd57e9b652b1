"""Every link within the manual, and every page that the code names, leads somewhere."""

import re

from markdown_it import MarkdownIt
from support import ROOT

NAMING_PAGES = ("src/**/*.py", "src/**/*.html", "scripts/**/*.py", "examples/*/*.*", "*.y*ml")


def parsed(file):
    return MarkdownIt().enable("table").parse(file.read_text("utf-8"))


def links_in(file):
    parts = (part for token in parsed(file) for part in token.children or ())
    targets = (part.attrs.get("href") or part.attrs.get("src") for part in parts)
    return [target for target in targets if target and not re.match(r"\w+:", target)]


def anchors_in(file):
    """As GitHub makes them."""
    tokens = parsed(file)
    titles = (tokens[i + 1].content for i, one in enumerate(tokens) if one.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_in(target))


def test_every_link_resolves(pages):
    files = [*(ROOT / name for name in pages), *ROOT.glob("examples/*/README.md")]
    links = [(file, link) for file in files for link in links_in(file)]
    assert len(links) > 100
    assert [(file.name, link) for file, link in links if not resolves(link, file)] == []


def test_a_broken_link_does_not_resolve():
    readme = ROOT / "README.md"
    assert not any(resolves(link, readme) for link in ("docs/no.md", "#no", "docs/twin.md#no"))


def test_the_readme_leads_to_every_page(pages):
    linked = {link.partition("#")[0] for link in links_in(ROOT / "README.md")}
    assert pages.keys() - linked == {"README.md"}


def test_the_readme_shows_the_dashboard():
    assert "docs/dashboard.png" in links_in(ROOT / "README.md")


def test_the_pages_that_the_code_names_exist():
    files = (file for pattern in NAMING_PAGES for file in ROOT.glob(pattern) if file.is_file())
    code = " ".join(file.read_text("utf-8", "replace") for file in files)
    named = set(re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", code))
    assert named
    assert [link for link in named if not resolves(link, ROOT / "README.md")] == []
