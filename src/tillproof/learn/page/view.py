"""What a page shows a buyer: its controls with their roles and names, and its words."""

import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from tillproof.learn.page.words import spoken

if TYPE_CHECKING:
    from playwright.sync_api import Frame, Page

READER = "window.__tillproof"
_EXPORTS = """
const numbered = (number) => elements[number]?.deref();
const look = (whole) => JSON.stringify(read(whole));
const aimAt = (found) =>
  found.length ? JSON.stringify({ ...aim(found[0]), matches: found.length }) : null;
const aimByLocator = (locator) => aimAt(plainlyFound(locator));
const aimAtNumber = (number) => aimAt([numbered(number)].filter((e) => e?.isConnected));
const selectors = (number, product) =>
  numbered(number)?.isConnected && selectorsFor(numbered(number), product);
const aims = { aimAt, aimByLocator, aimAtNumber };
const value = { look, ...aims, numberOf, selectors, matching, sitemap, pulse };
Object.defineProperty(window, "__tillproof", { value: Object.freeze(value) });
"""
_FIELDS = ("textbox", "select", "combobox", "radio", "checkbox")


class Option(NamedTuple):
    label: str
    value: str
    disabled: bool
    selected: bool


class Tile(NamedTuple):
    """The smallest block around a control that names a price."""

    number: int
    title: str
    text: str
    href: str


@dataclass(eq=False)
class Control:
    number: int = 0
    """The same for as long as the document lives."""
    role: str = "button"
    """button, link, frame, option, textbox, select, combobox, radio or checkbox."""
    name: str = ""
    handle: int = 0
    """What a person touches: the control, or its label where a style hides it."""
    shown: bool = True
    tag: str = ""
    type: str = ""
    key: str = ""
    marks: str = ""
    """Its id, name, classes and handler."""
    around: str = ""
    heading: str = ""
    is_title: bool = False
    disabled: bool = False
    furniture: bool = False
    """In the header, footer or navigation."""
    group: int = -1
    form: int = -1
    href: str = ""
    checked: bool = False
    overlay: str = ""
    on_top: bool = False
    caption: str = ""
    placeholder: str = ""
    autocomplete: str = ""
    value: str = ""
    required: bool = False
    invalid: bool = False
    readonly: bool = False
    options: list[Option] = field(default_factory=list)
    submits: bool = False
    fields: list[int] = field(default_factory=list)
    action: str = ""
    posts: bool = False
    tile: Tile | None = None
    row: int = -1

    @property
    def is_field(self) -> bool:
        return self.role in _FIELDS

    @property
    def is_pressable(self) -> bool:
        return self.role in ("button", "link")

    @property
    def label(self) -> str:
        return self.caption or self.name or self.placeholder

    @cached_property
    def words(self) -> str:
        return spoken(self.label)

    @cached_property
    def marked(self) -> str:
        return spoken(self.marks, is_code=True)

    @property
    def identity(self) -> tuple[str, ...]:
        """What stays the same when the page is loaded again."""
        choice = self.value if self.role == "radio" else ""
        return (self.role, self.key, self.label, self.heading, choice)


@dataclass(eq=False)
class View:
    url: str
    title: str = ""
    language: str = ""
    headings: list[tuple[str, str]] = field(default_factory=list)
    text: str = ""
    """Without the header, footer and navigation."""
    complaints: list[str] = field(default_factory=list)
    folded_links: list[tuple[str, str]] = field(default_factory=list)
    """The names and addresses in menus that are closed."""
    steps: list[str] = field(default_factory=list)
    """What a checkout's progress bar lists after the step at hand."""
    controls: list[Control] = field(default_factory=list)
    """In the page's order. Fields are here even when hidden."""
    target: int = -1
    pin: str = ""
    """A selector for the element that was aimed at, which no other can come to fit."""
    covered: bool = False
    matches: int = 0
    promised: str = ""
    """The product that the link to this page named."""

    @cached_property
    def content(self) -> list[Control]:
        return [control for control in self.controls if control.shown and not control.furniture]

    @cached_property
    def words(self) -> str:
        return spoken(self.text)

    @property
    def main_heading(self) -> str:
        return next((text for tag, text in self.headings if tag == "h1"), "")

    @property
    def aimed_at(self) -> Control:
        return next(control for control in self.controls if control.number == self.target)

    def fields_of(self, control: Control) -> list[Control]:
        """The visible fields that go with a button, or that stand beside a field."""

        def belongs(other: Control) -> bool:
            if control.form >= 0:
                return other.form == control.form
            return other.number in control.fields or 0 <= other.group == control.group

        return [
            other for other in self.controls if other.is_field and other.shown and belongs(other)
        ]

    def twin_of(self, control: Control) -> Control | None:
        """The same control, on a page that may have been drawn or loaded again."""
        shown = [other for other in self.controls if other.shown and other.role == control.role]
        alike = [other for other in shown if other.identity == control.identity]
        alike = alike or [other for other in shown if other.label == control.label]
        return next((c for c in alike if c.number == control.number), next(iter(alike), None))

    def shape(self) -> object:
        """Differs once a step has led anywhere. A complaint about a field is not anywhere."""
        shown = (c for c in self.content if c.is_field or (c.role == "button" and c.words))
        return self.url.partition("#")[0], frozenset((c.role, c.key or c.words) for c in shown)


@cache
def reader_script() -> str:
    names = ("elements.js", "tiles.js", "reader.js", "selectors.js", "timers.js")
    parts = (files(__package__).joinpath("scripts", name).read_text("utf-8") for name in names)
    return f"(() => {{ if ({READER}) return;\n{''.join(parts)}{_EXPORTS}}})();"


def look(page: "Page | Frame", *, whole: bool = True) -> View:
    """Without `whole`, links and tiles are left out."""
    asked = f"whole => {READER}?.look(whole)"
    if (answer := page.evaluate(asked, whole)) is None:
        page.evaluate(reader_script())
        answer = page.evaluate(asked, whole)
    return view_of(answer)


def view_of(answer: str) -> View:
    facts = json.loads(answer)
    controls = [_control(control) for control in facts.get("controls", ())]
    folded = [(name, _address(href)) for name, href in facts.get("folded_links", ())]
    return View(**{**facts, "controls": controls, "folded_links": folded})


def _control(facts: dict[str, Any]) -> Control:
    options = [Option(*option) for option in facts.get("options", ())]
    tile = Tile(**facts["tile"]) if facts.get("tile") else None
    tile = tile and tile._replace(href=_address(tile.href))
    href = _address(facts.get("href", ""))
    return Control(**{**facts, "options": options, "tile": tile, "href": href})


def _address(href: object) -> str:
    """A browser hands on a broken one, like https://[your-shop]/, and an SVG link's is no text."""
    if not isinstance(href, str):
        return ""
    try:
        urlsplit(href)
    except ValueError:
        return ""
    return href
