"""Writes the manual's tables and counts from the code, between their markers.

A marker pair is `<!-- generated: NAME -->` and `<!-- end -->`. Run it with .venv/bin/python.
"""

import inspect
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, get_args

import typer
from pydantic.fields import FieldInfo

from tillproof.cli import app
from tillproof.core.scanning import RuleEntry
from tillproof.providers import default_provider
from tillproof.providers.paypal.operations import ENDPOINTS
from tillproof.report.scan.wording import confirming
from tillproof.rules import RULES
from tillproof.scan.rules import all_rules
from tillproof.scenarios import catalogue
from tillproof.shop.file.schema import Spec, Step
from tillproof.shop.file.values import Section

ROOT = Path(__file__).resolve().parent.parent
_BLOCK = re.compile(r"(<!-- generated: ([\w -]+) -->).*?(<!-- end -->)", re.S)

# What each of the twin's endpoints was built from, which the code cannot know.
_SOURCES = {
    "recorded": """token orders.create orders.get orders.patch orders.capture authorizations.void
        captures.refund refunds.get payment.create payment.get payment.execute sale.get sale.refund
        refund.get""",
    "specification": """orders.confirm orders.authorize authorizations.get authorizations.capture
        authorizations.reauthorize captures.get payment.patch authorization.get
        authorization.capture authorization.reauthorize authorization.void capture.get
        capture.refund disputes.list disputes.get webhooks.create webhooks.list webhooks.get
        webhooks.patch webhooks.delete webhooks.event_types event_types.list events.list events.get
        events.resend events.simulate webhooks.verify""",
    "assumed": "client_token eligibility certificate",
}


class ManualError(Exception):
    """Something that only a person can add."""


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def prose(text: str) -> str:
    """Help text, kept from being read as Markdown."""
    return re.sub(r"([*<])", r"\\\1", " ".join(text.split()))


def commands() -> str:
    sections = []
    first_with: dict[str, str] = {}
    for name, command in _commands_under("tillproof", typer.main.get_command(app)):
        rows = [_parameter(one) for one in command.params if not one.hidden]
        listing = table(["Argument", "Meaning", "Default"], rows) if rows else ""
        if len(rows) > 1 and first_with.setdefault(listing, name) != name:
            listing = f"It takes the same as `{first_with[listing]}`."
        sections.append(f"## {name}\n\n{prose(command.help)}\n\n{listing}".strip())
    return "\n\n".join(sections)


def _commands_under(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    below = getattr(command, "commands", {})
    if not below or command.invoke_without_command:
        yield name.removeprefix("tillproof "), command
    for word in sorted(below):
        yield from _commands_under(f"{name} {word}", below[word])


def _parameter(parameter: Any) -> list[str]:
    default, value = parameter.default, parameter.metavar
    if isinstance(default, Enum):
        default, value = default.value, value or "|".join(one.value for one in type(default))
    if parameter.param_type_name == "argument":
        usage = (value or parameter.name.upper()).strip("[]")
    else:
        usage = f"{', '.join([*parameter.opts, *parameter.secondary_opts])} {value or ''}".strip()
    if default is True:
        default = parameter.opts[0]
    shown = "" if default is None or default is False else f"`{default}`"
    return [f"`{usage}`", prose(parameter.help or ""), "required" if parameter.required else shown]


def shop_file_keys() -> str:
    rows = [
        [f"`{name}`" if name else "The top", _keys_of(section)]
        for name, section in _sections_under("", Spec)
    ]
    return table(["Table", "Keys"], [*rows, ["A step", _keys_of(Step)]])


def _sections_under(name: str, section: type[Section]) -> Iterator[tuple[str, type[Section]]]:
    yield name, section
    for key, field in zip(section.key_names(), section.model_fields.values(), strict=True):
        if (inner := _section_in(field.annotation)) and inner is not Step:
            named = ".NAME" if get_args(field.annotation)[:1] == (str,) else ""
            yield from _sections_under(f"{name}.{key}{named}".lstrip("."), inner)


def _section_in(annotation: Any) -> type[Section] | None:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)


def _keys_of(section: type[Section]) -> str:
    return ", ".join(map(_key, section.key_names(), section.model_fields.values()))


def _key(name: str, field: FieldInfo) -> str:
    if field.is_required():
        return f"**`{name}`**"
    default = field.default
    if field.default_factory or default in (None, (), {}, ""):
        return f"`{name}`"
    value = f'"{default}"' if isinstance(default, str) else str(default).lower()
    return f"`{name} = {value}`"


def scenarios() -> str:
    provider = default_provider().name
    rows = ([f"`{one.id}`", one.title_for(provider)] for one in catalogue())
    return table(["Scenario", "What happens"], rows)


def money_rules() -> str:
    rows = (
        [f"`{name}`", (inspect.getdoc(inspect.getmodule(rule)) or "").partition("\n")[0]]
        for name, rule in RULES.items()
    )
    return table(["Rule", "Holds when"], rows)


def scan_rules(entries: Sequence[RuleEntry]) -> str:
    rows = ([f"[`{one.id}`](#{one.id})", one.severity, prose(one.title)] for one in entries)
    return table(["Rule", "Severity", "Finds"], rows)


def scan_rule(entry: RuleEntry) -> str:
    lines = [f"- **Risk.** {prose(entry.risk)}", f"- **Remedy.** {prose(entry.remedy)}"]
    if command := confirming(entry):
        lines.append(f"- **Confirm.** `{command}`")
    return "\n".join(lines)


def twin_operations() -> str:
    sources = {name: source for source, names in _SOURCES.items() for name in names.split()}
    if unmatched := sorted(sources.keys() ^ {one.name for one in ENDPOINTS}):
        raise ManualError(f"Bring _SOURCES in scripts/reference.py up to date for {unmatched}.")
    rows = (
        [f"`{one.method} {one.path}`", one.operation or "", sources[one.name]] for one in ENDPOINTS
    )
    return table(["Request", "Operation", "Rests on"], rows)


def recipe(example: str) -> str:
    """An example's shop file, without its variants."""
    text = (ROOT / "examples" / example / "tillproof.toml").read_text(encoding="utf-8")
    plain = text.partition("\n[variants.")[0].strip()
    return f"```toml\n{plain}\n```"


def blocks() -> dict[str, str]:
    entries = [rule.entry for rule in all_rules()]
    recipes = ("first-shop", "django-payments", "express-cart", "next-shop", "woocommerce")
    paragraphs = {
        "commands": commands(),
        "shop-file-keys": shop_file_keys(),
        "scenarios": scenarios(),
        "money-rules": money_rules(),
        "scan-rules": scan_rules(entries),
        "twin-operations": twin_operations(),
        **{f"scan-rule {entry.id}": scan_rule(entry) for entry in entries},
        **{f"example {name}": recipe(name) for name in recipes},
    }
    counts = {"scenario": len(catalogue()), "money-rule": len(RULES), "scan-rule": len(entries)}
    return {
        **{name: f"\n\n{text}\n\n" for name, text in paragraphs.items()},
        **{f"{name}-count": str(count) for name, count in counts.items()},
    }


def pages() -> dict[Path, str]:
    paths = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    return {path: path.read_text(encoding="utf-8") for path in paths}


def outdated(texts: Mapping[Path, str]) -> dict[Path, str]:
    """The pages that differ from the code, each as it should be."""
    wanted = blocks()
    placed = {match[2] for text in texts.values() for match in _BLOCK.finditer(text)}
    if unknown := sorted(placed - wanted.keys()):
        raise ManualError(f"Nothing generates {unknown}. Take those markers out of the manual.")
    if missing := sorted(wanted.keys() - placed):
        raise ManualError(f"Add <!-- generated: {missing[0]} --><!-- end --> to the manual.")
    fresh = {
        path: _BLOCK.sub(lambda match: match[1] + wanted[match[2]] + match[3], text)
        for path, text in texts.items()
    }
    return {path: text for path, text in fresh.items() if text != texts[path]}


if __name__ == "__main__":
    try:
        for path, text in outdated(pages()).items():
            path.write_text(text, encoding="utf-8", newline="\n")
            print(f"Wrote {path.relative_to(ROOT)}")
    except ManualError as error:
        sys.exit(str(error))
