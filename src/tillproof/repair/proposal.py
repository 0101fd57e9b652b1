"""New actions and a webhook path, which an agent may propose and only a person can accept."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tillproof.core.errors import ShopFileError, suggest
from tillproof.providers import default_provider
from tillproof.shop.file import ShopFile, loading
from tillproof.shop.file.consistency import check_consistency
from tillproof.shop.file.placeholders import Vocabulary, check_placeholders
from tillproof.shop.file.schema import MERCHANT_ACTIONS, Actions, Step, Steps
from tillproof.shop.file.source import Key, Source
from tillproof.shop.file.writing import toml_key, toml_value
from tillproof.shop.templates import names_in

FILE_NAME = "tillproof-proposal.toml"

_WEBHOOK = ("shop", "webhook")
_WEBHOOK_ID = {"PAYPAL_WEBHOOK_ID": "{paypal.webhook_id}"}
_ONLY = "A proposal may hold only [actions], and webhook under [shop]."
_LONGEST_TEXT = 100_000
_DEEPEST = 40
# What a step saves hides any value of the same name, from the reader too.
_GIVEN = re.compile(
    r"(buyer|product|payment|order|coupon|env|paypal)\..*|.*\.port"
    r"|python|folder|cache|port|url|data|quantity|amount|amount_minor|message"
)

_Setting = tuple[str, str]


@dataclass(frozen=True)
class _Entry:
    value: Any
    """As TOML gave it: a list of steps, or a path."""
    source: Source


@dataclass(frozen=True)
class _Amended(Source):
    """A shop file's text, with some keys that were written elsewhere."""

    elsewhere: tuple[tuple[_Setting, Source], ...] = ()

    def place(self, key: Key) -> str:
        for setting, source in self.elsewhere:
            if key[:2] == setting:
                return source.place(key)
        return super().place(key)


@dataclass(frozen=True)
class Proposal:
    text: str
    """The TOML as it was given."""
    _entries: Mapping[_Setting, _Entry] = field(repr=False)

    def changes(self, file: ShopFile) -> bool:
        return bool(self._news(file)) or self._adds_webhook_id(file)

    def applied_to(self, file: ShopFile) -> ShopFile:
        """Each proposed action takes the place of the file's own of that name."""
        news, spec = self._news(file), file.spec
        actions: dict[str, tuple[Step, ...]] = {}
        shop: dict[str, Any] = {}
        for (section, name), entry in news.items():
            if section == "shop":
                shop[name] = entry.value
            else:
                steps = _steps(name, entry)
                _check_action(name, steps, entry.source, file)
                actions["sign_up" if name == "register" else name] = steps
        text = file.source.text
        if self._adds_webhook_id(file):
            shop["env"] = spec.shop.env | _WEBHOOK_ID
            # The engine reads from the text whether the shop is told its webhook's id.
            text += f"\n# {toml_value(_WEBHOOK_ID)}\n"
        changed = {
            "actions": spec.actions.model_copy(update=actions),
            "shop": spec.shop.model_copy(update=shop),
        }
        earlier = file.source.elsewhere if isinstance(file.source, _Amended) else ()
        elsewhere = (*((setting, entry.source) for setting, entry in news.items()), *earlier)
        source = _Amended(file.source.name, text, file.variant, elsewhere)
        return _checked(replace(file, spec=spec.model_copy(update=changed), source=source), news)

    def lines_for(self, file: ShopFile) -> str:
        """What the user must put in their shop file."""
        values = {setting: entry.value for setting, entry in self._news(file).items()}
        settings: dict[tuple[str, ...], Any] = dict(values.items())
        if self._adds_webhook_id(file):
            settings |= {("shop", "env", name): value for name, value in _WEBHOOK_ID.items()}
        variant = loading.parse(file.source).get("variants", {}).get(file.variant, {})
        return _toml(
            {
                (("variants", file.variant or "", *key) if _holds(variant, key) else key): value
                for key, value in settings.items()
            }
        )

    def merged(self, other: "Proposal") -> "Proposal":
        """`other` laid over this one."""
        entries = {**self._entries, **other._entries}
        return Proposal(_toml({key: entry.value for key, entry in entries.items()}), entries)

    def _news(self, file: ShopFile) -> dict[_Setting, _Entry]:
        """The entries that differ from the file."""
        return {
            (section, name): entry
            for (section, name), entry in self._entries.items()
            if (
                entry.value != file.spec.shop.webhook
                if section == "shop"
                else _dumped(_steps(name, entry)) != _dumped(file.spec.actions.named(name))
            )
        }

    def _adds_webhook_id(self, file: ShopFile) -> bool:
        used = file.spec.model_dump_json(exclude={"variants", "mutants", "known", "actions"})
        return _WEBHOOK in self._entries and "{paypal.webhook_id" not in used


def parse(text: str, name: str, file: ShopFile) -> Proposal:
    """`name` is what errors call the text."""
    if len(text) > _LONGEST_TEXT:
        raise ShopFileError(f"{name} is longer than {_LONGEST_TEXT:,} characters.", _ONLY)
    source = Source(name, text.removeprefix("\ufeff"))
    if re.search("[\ud800-\udfff\0]", text):
        raise ShopFileError(f"{name} is not UTF-8 text.", "Save it as UTF-8, as TOML demands.")
    table = loading.parse(source)
    if _is_deeper(table, _DEEPEST):
        raise ShopFileError(f"{name} is nested too deeply.", "Flatten it.")
    proposal = Proposal(text, dict(_entries_of(table, source)))
    proposal.applied_to(file)
    return proposal


def read(path: Path, file: ShopFile) -> Proposal:
    return parse(loading.read(path, "file of actions", "Check the path."), str(path), file)


def _entries_of(table: dict[str, Any], source: Source) -> Iterator[tuple[_Setting, _Entry]]:
    for section, keys in table.items():
        if section not in ("actions", "shop"):
            raise source.mistake((section,), "This cannot be proposed.", _ONLY)
        if not isinstance(keys, dict):
            raise source.mistake((section,), "This must be a table.", f"Begin with [{section}].")
        for name, value in keys.items():
            if (section, name) == _WEBHOOK:
                _check_webhook(value, source)
                yield _WEBHOOK, _Entry(value, source)
            elif section == "shop":
                # `lines_for` writes this variable, and a webhook brings it anyway.
                if (name, value) != ("env", _WEBHOOK_ID) or "webhook" not in keys:
                    raise source.mistake((section, name), "This cannot be proposed.", _ONLY)
            elif name not in Actions.key_names():
                hint = suggest(name, Actions.key_names())
                raise source.mistake((section, name), "There is no such action.", hint)
            else:
                yield (section, name), _Entry(value if isinstance(value, list) else [value], source)


def _check_webhook(path: object, source: Source) -> None:
    if not (isinstance(path, str) and re.fullmatch(r"/(?!/)[\w./~%?&=+:,@-]*", path, re.A)):
        hint = 'Write it like "/paypal/webhook", with no host and no placeholder.'
        raise source.mistake(_WEBHOOK, "This is not a path of the shop.", hint)


def _steps(name: str, entry: _Entry) -> tuple[Step, ...]:
    try:
        return TypeAdapter[tuple[Step, ...]](Steps).validate_python(entry.value)
    except ValidationError as error:
        raise loading.first_mistake(error, entry.source, ("actions", name)) from None


def _dumped(steps: tuple[Step, ...] | None) -> list[str] | None:
    return None if steps is None else [step.model_dump_json() for step in steps]


def _check_action(name: str, steps: tuple[Step, ...], source: Source, file: ShopFile) -> None:
    if not steps:
        message = "An action cannot be emptied: its scenarios would show nothing."
        raise source.mistake(("actions", name), message, "Give its steps, or leave it out.")
    closed = _closed_to(name, file)
    for index, step in enumerate(steps):
        key = ("actions", name, index)
        if step.run is not None:
            hint = "Use requests or browser steps."
            raise source.mistake(key, "A proposal cannot run a command.", hint)
        if step.verb is None and not _is_own(step.goto or _address(step), file):
            hint = 'Write a path, like "/api/orders".'
            raise source.mistake(key, "This address is not the shop's own.", hint)
        for used in names_in(step.model_dump_json()):
            if used.startswith("env.") or used.endswith(".secret") or used in closed:
                message = f"{{{used}}} may hold a secret, and cannot be used in this action."
                raise source.mistake(key, message, "Take it out.")
        for saved in step.save:
            if _GIVEN.fullmatch(saved) or saved in _saved_by(file.spec.merchant.login):
                message, hint = f"{{{saved}}} has a value already.", "Save it under another name."
                raise source.mistake((*key, "save", saved), message, hint)


def _address(step: Step) -> str:
    return "" if step.in_browser else step.request[1]


def _closed_to(action: str, file: ShopFile) -> set[str]:
    """What the merchant's login saves would make a buyer the merchant."""
    if action in MERCHANT_ACTIONS:
        return set()
    own = _dumped(file.spec.actions.named(action)) or ()
    return _saved_by(file.spec.merchant.login) - set(names_in(" ".join(own)))


def _saved_by(steps: tuple[Step, ...]) -> set[str]:
    return {name for step in steps for name in step.save}


def _is_own(address: str, file: ShopFile) -> bool:
    """An address that a step saved is checked when it is known, as in any shop file."""
    for home in ("{url}", file.spec.shop.url.rstrip("/")):
        if address.startswith(home):
            return address[len(home) :][:1] in ("", "/", "?")
    if first := re.match(r"\{([\w.-]+)(:\w+)?\}", address):
        return not _GIVEN.fullmatch(first[1])
    return not re.match(r"\s|[/\\]{2}|[A-Za-z][\w+.-]*:", address)


def _checked(file: ShopFile, news: Mapping[_Setting, _Entry]) -> ShopFile:
    provider = default_provider()
    vocabulary = Vocabulary(provider.placeholders, provider.payment_placeholders)
    table = _as_table(file.spec.model_dump(by_alias=True, exclude_unset=True))
    try:
        borrowed = check_placeholders(file.spec, table, file.source, vocabulary)
        check_consistency(file)
    except ShopFileError as error:
        names = tuple(dict.fromkeys(entry.source.name for entry in news.values()))
        if not names or error.message.startswith(tuple(f"{name}, " for name in names)):
            raise
        message = f"{names[-1]} does not fit the rest of the shop file. {error.message}"
        raise ShopFileError(message, error.hint) from None
    return replace(file, borrowed=tuple(dict.fromkeys((*file.borrowed, *borrowed))))


def _as_table(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_table(item) for key, item in value.items()}
    return [_as_table(item) for item in value] if isinstance(value, list | tuple) else value


def _is_deeper(value: Any, levels: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return levels < 0 or any(_is_deeper(item, levels - 1) for item in items)


def _holds(table: Any, key: tuple[str, ...]) -> bool:
    return not key or (
        isinstance(table, dict) and key[0] in table and _holds(table[key[0]], key[1:])
    )


def _toml(settings: Mapping[Any, Any]) -> str:
    """Each key is the path of a setting. A step gets a line of its own."""
    tables: dict[str, list[str]] = {}
    for (*table, name), value in sorted(settings.items(), key=lambda each: "actions" in each[0]):
        written = toml_value(value)
        if isinstance(value, list) and len(value) > 1:
            written = "[\n" + "".join(f"  {toml_value(step)},\n" for step in value) + "]"
        heading = ".".join(map(toml_key, table))
        tables.setdefault(heading, []).append(f"{toml_key(name)} = {written}\n")
    return "\n".join(f"[{table}]\n{''.join(lines)}" for table, lines in tables.items())
