"""The comment's text, as a Markdown parser reads it."""

import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from runs import failure, run

from tillproof.core.results import Problem, Result
from tillproof.core.scanning import Finding, Scan, Unread
from tillproof.report import markdown
from tillproof.report.markdown_text import code, text

ODD = [
    "<img src=x> <!-- tillproof 0 --> </details> &lt; &#64;team",
    "[a](https://example.com) ![b](c) www.example.com a@example.com [^1]",
    "@team #12 acme/shop#3 GH-4 deadbeef1 :tada: $x$",
    "a | b \\| c \\\\| `d` ``` @e|@f `@g \\",
    "# **a** _b_ ~~c~~",
    "- a",
    "1. a",
    "> a\n\n---\r\n```\n    b",
]
OURS = {"p", "strong", "em", "code", "pre", "details", "summary", "ul", "ol", "li"}
OURS |= {"table", "thead", "tbody", "tr", "th", "td"}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.prose, self.shown, self._in_code = [], "", "", False
        self.feed(MarkdownIt().enable(["table", "strikethrough"]).render(source))

    def handle_starttag(self, tag, _attributes):
        self.tags.append(tag)
        self._in_code = tag == "code"

    def handle_endtag(self, _tag):
        self._in_code = False

    def handle_data(self, data):
        self.shown += data
        self.prose += " " if self._in_code else data


@pytest.mark.parametrize("form", [text, code])
@pytest.mark.parametrize("words", ODD)
def test_text_is_shown_as_it_was_written(form, words):
    cell, alone = Page(f"| {form(words)} | z |\n|-|-|"), Page(form(words))
    assert cell.shown.split() == [*words.split(), "z"]
    assert alone.shown.split() == words.split()
    assert set(alone.tags) <= {"p", "code"}
    assert not re.search(r"[@#$]|://|www\.|GH-|deadbeef|:tada", alone.prose)


def filled_with(words, bugs=1):
    def bug(number):
        result = failure(words, status=words, order_id=words, repeat=words, simulated=True)
        said = dict.fromkeys(("message", "bug", "remedy"), words) | {"cause": f"{number}{words}"}
        violation = result.violations[0].model_copy(update=said)
        return result.model_copy(update={"violations": (violation,)})

    others = [
        Result(verdict=verdict, scenario=words, title="", reason=f"r{n}{words}", warnings=(words,))
        for verdict in ("pass", "skipped", "inconclusive")
        for n in range(bugs)
    ]
    stop = Problem(message=words, hint=words, output=words)
    proof = run(*map(bug, range(bugs)), *others, shop=words, problem=stop, stale=(words,))
    found = Finding(file=words, line=1, rule="r", severity="error", confidence="low", message=words)
    scan = Scan(target=".", findings=[found] * bugs, unread=[Unread(file=words, reason=words)])
    return f"{markdown.proof(proof)}\n\n{markdown.findings(scan)}"


@pytest.mark.parametrize("words", ODD)
def test_a_shops_text_changes_no_structure_and_calls_nobody(words):
    source, usual = filled_with(words), Page(filled_with("plain"))
    page = Page(source)
    assert [t for t in page.tags if t != "code"] == [t for t in usual.tags if t != "code"]
    assert set(page.tags) <= OURS
    assert not re.search(r"[@#]|://", page.prose)
    assert "<!--" not in source


@pytest.mark.parametrize("words", ["plain " * 20, "<|" * 301, "😀\n" * 300], ids=len)
def test_it_fits_a_comment_and_says_what_is_left_out(words):
    source = filled_with(words, bugs=60)
    assert len(source.encode()) < 58_000  # The rest is for the heading and the footer.
    assert source.count("<details") == source.count("</details>")
    assert "more did not fit here" in source
    assert "**Scan:** 60 findings" in source


def test_a_bug_has_its_money_both_records_and_its_marks():
    unknown = Result(verdict="inconclusive", scenario="slow", title="", reason="No answer.")
    source = markdown.proof(run(failure("shrunk", simulated=True), unknown))
    assert re.search(r"\| 1 \| .* \(simulated\) \| 300.00 [A-Z]{3} \| 1 \|", source)
    assert re.search(
        r"\| 358.00 \w+ Paid `order o1` \| 58.00 \w+ settled `p1, transaction c1`", source
    )
    assert "<summary>Inconclusive</summary>\n\n- `slow`: No answer." in source
