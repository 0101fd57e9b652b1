"""Which environment variables a shop reads, and what it does without each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from tillproof.learn.drafting.starting.project import Project

_NAME = r"""['"](?P<name>[A-Za-z_]\w*)['"]"""
_VALUE = r"""(?:[fb]?['"`](?P<text>[^'"`\n]*)['"`]|(?P<number>\d+)|(?P<other>\S))"""
_SECOND = rf"(?:\s*,\s*(?:default\s*=\s*)?{_VALUE})?"
_OR = rf"""(?:[\s)!]*(?:\|\||\?\?|\?:|or\b)\s*{_VALUE})?"""
_SCRIPTS = (".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx")
# Each pattern, whether the shop fails without a variable that has no default, and where it holds.
_READS = (
    (rf"(?i:\benv(?:iron)?)\[{_NAME}\](?!\s*=[^=])", True, (".py",)),
    (rf"(?i:\b(?:env(?:iron)?\.get|getenv))\(\s*{_NAME}{_SECOND}", False, (".py", ".go")),
    (rf"\b(?:env(?:\.\w+(?<!get))?|config)\(\s*{_NAME}{_SECOND}", True, (".py",)),
    (rf"\benv\.(?P<name>[A-Z_][A-Z0-9_]+)\b{_OR}", False, _SCRIPTS),
    (rf"\bprocess\.env\.(?P<name>[a-z]\w*){_OR}", False, _SCRIPTS),
    (rf"\bprocess\.env\[{_NAME}\]{_OR}", False, _SCRIPTS),
    (rf"(?i:\w*env\w*|required|need|must)\(\s*{_NAME}{_SECOND}", False, (*_SCRIPTS, ".prisma")),
    (rf"\benv\(\s*{_NAME}{_SECOND}", False, (".php",)),
    (rf"(?:\bgetenv\(\s*|\$_ENV\[){_NAME}\]?{_OR}", False, (".php",)),
    (rf"\bENV\[{_NAME}\]{_OR}", False, (".rb", ".ru", ".yml", ".erb")),
    (
        rf"\bENV\.fetch\(\s*{_NAME}(?:\s*(?:,|\)\s*\{{)\s*{_VALUE})?",
        True,
        (".rb", ".ru", ".yml", ".erb"),
    ),
)
_TAKEN_APART = r"\{([^{}]*)\}\s*=\s*process\.env\b"
_ANY_KEY = r"process\.env\[[a-z]\w*\]|\bnconf\b"
_SETTINGS_FILE = re.compile(
    r"(?i)(config/)?(settings|config|default|development|local|app|database|mail|paypal)[\w.-]*(?<!schema)\.json$"
)


@dataclass(frozen=True)
class Variable:
    name: str
    default: str | None = None
    """Its value when unset. Empty where that is computed."""
    required: bool = False
    context: str = ""
    """The name of the settings file whose key it overrides."""
    given: str = ""
    """What the user has just said that it is."""


def variables_of(project: Project) -> dict[str, Variable]:
    found: dict[str, Variable] = {}
    for read in (*_in_code(project), *_in_settings_files(project)):
        known = found.get(read.name, read)
        default = known.default or (known.default if read.default is None else read.default)
        found[read.name] = replace(known, default=default, required=known.required or read.required)
    # A library of the shop's, or a class of settings, may be what reads these.
    for name in (*project.examples, *project.settings):
        found.setdefault(name, Variable(name))
    return found


def _in_code(project: Project) -> Iterator[Variable]:
    for pattern, is_needed, endings in _READS:
        for file, found in project.search(pattern, *endings):
            name, given = found["name"], found.groupdict()
            if not name.isupper() and "process" not in pattern and "getenv" not in found[0]:
                continue
            default = given.get("text") or given.get("number")
            if default is None and (given.get("other") or given.get("text") == ""):
                default = ""
            is_checked = re.search(rf"""['"]{name}['"]\s+in\s""", project.code[file])
            yield Variable(name, default, is_needed and default is None and not is_checked)
    for _, found in project.search(_TAKEN_APART, *_SCRIPTS):
        for part in found[1].split(","):
            if named := re.match(r"""\s*(\w+)(?:\s*:\s*\w+)?(?:\s*=\s*['"`]?([^'"`]*))?""", part):
                yield Variable(named[1], named[2] and named[2].strip())


def _in_settings_files(project: Project) -> Iterator[Variable]:
    """Some shops let a variable override any key of their settings. It can only be text."""
    if not project.mentions(_ANY_KEY):
        return
    names = filter(_SETTINGS_FILE.match, project.files(".json"))
    for name in sorted(names, key=lambda name: "paypal" not in name.lower()):
        for key, value in project.json(name).items():
            if isinstance(value, str) and key.isidentifier():
                yield Variable(key, value, context=PurePosixPath(name).stem)
