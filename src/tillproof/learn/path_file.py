"""Reads and writes a path as TOML that a person can edit."""

import difflib
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from tillproof.core.errors import InputError
from tillproof.learn.path import FORMAT, CheckoutPath, Steps
from tillproof.shop.file import loading
from tillproof.shop.file.schema import Step
from tillproof.shop.file.source import Source
from tillproof.system.files import save_file

_HEADING = "A checkout path, for `tillproof check`. The order button is never pressed."
_REMARKS = {
    "buyer": "What is typed. A heal never changes it.",
    "steps": "Of a step's locators, the first that finds something is used.",
    "expect": "What must hold at the payment step. A heal never changes it.",
    "known": "What failed already when the path was learned. Anything else makes it degraded.",
}


def read_text(file: Path) -> str:
    return loading.read(file, "path file", f"Learn one with: tillproof discover URL --out {file}")


def load(file: Path) -> CheckoutPath:
    return loads(read_text(file), str(file))


def loads(text: str, name: str = "the path") -> CheckoutPath:
    source = Source(name, text)
    table = loading.parse(source)
    if not table:
        raise InputError(f"{name} is empty.", "Learn a path with tillproof discover.")
    if "shop" in table and "steps" not in table:
        raise InputError(f"{name} is a shop file, not a path.", "Run tillproof prove on it.")
    if str(table.get("format", FORMAT)) != str(FORMAT):
        message = f"This version of tillproof does not know format {table['format']}."
        raise source.mistake(("format",), message, "Upgrade tillproof.")
    try:
        return CheckoutPath.model_validate(table)
    except ValidationError as error:
        raise loading.first_mistake(error, source) from None


def dumps(path: CheckoutPath) -> str:
    import tomlkit

    top = tomlkit.dumps({"format": path.format, "url": path.url, "version": path.version})
    tables = {
        "product": path.product.model_dump(exclude_defaults=True),
        "buyer": {key: value for key, value in path.buyer if value},
        "access": path.access.model_dump(exclude_defaults=True),
        "steps": {},
        "expect": {
            "payment": (),
            "total": "total",
            **path.expect.model_dump(exclude_defaults=True),
        },
        "known": path.known.model_dump(exclude_defaults=True),
    }
    parts = [f"# {_HEADING}\n{top}"]
    for name, table in tables.items():
        body = written_steps(path.steps) if name == "steps" else tomlkit.dumps(table)
        remark = f"  # {_REMARKS[name]}" if name in _REMARKS else ""
        parts += [f"[{name}]{remark}\n{body}"] if body else []
    return "\n".join(parts)


def written_steps(steps: Steps) -> str:
    return "".join(f"{stage} = {written_list(some)}\n" for stage, some in steps if some)


def written_list(steps: Sequence[Step]) -> str:
    """One step a line, as a shop file's action takes them too."""
    import tomlkit

    def written(step: Step) -> str:
        given = step.model_dump(exclude_defaults=True, mode="json")
        pairs = (f"{key} = {tomlkit.item(value).as_string()}" for key, value in given.items())
        return f"  {{ {', '.join(pairs)} }},\n"

    return f"[\n{''.join(map(written, steps))}]"


def with_heal(text: str, healed: CheckoutPath) -> str:
    """The file's text with the new route and version. Its owner's other lines stay as they are."""
    import tomlkit

    document = tomlkit.parse(text.replace("\r\n", "\n"))
    steps = tomlkit.parse(written_steps(healed.steps))
    document["version"] = healed.version
    try:
        table = document["steps"]
        assert isinstance(table, tomlkit.items.Table)
        for stage in Steps.key_names():
            if stage in steps:
                table[stage] = steps[stage]
            else:
                table.pop(stage, None)
        if healed.product != loads(text).product:
            document["product"] = healed.product.model_dump(exclude_defaults=True)
        rewritten = tomlkit.dumps(document)
        if loads(rewritten) == healed:
            return rewritten
    except (AssertionError, InputError):
        pass  # The steps were written in a form that cannot be replaced in place.
    return dumps(healed)


def difference(old: CheckoutPath, new: CheckoutPath) -> str:
    before, after = (written_steps(path.steps).splitlines() for path in (old, new))
    names = (f"version {old.version}", f"version {new.version}")
    return "\n".join(difflib.unified_diff(before, after, *names, n=1, lineterm=""))


def write(file: Path, text: str, *, private: bool = False) -> None:
    """Replaces the file in one move, so that a crash leaves the old one or the new."""
    save_file(file, text, private=private)
