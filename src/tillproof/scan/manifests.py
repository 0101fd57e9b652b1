"""Reads the dependencies that a manifest declares, and the settings of a .env file or the like.

The usual parsers of JSON, TOML and XML give no lines, and refuse a file that is half edited. So
JSON and setup.py go through ast-grep, and the rest is matched once its comments are blanked.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from ast_grep_py import SgNode, SgRoot

from tillproof.scan.positions import Positions, blank
from tillproof.scan.syntax import Kind, Language, Module, Node

Found = Iterator[tuple[str, int, int]]
"""Each dependency's name, and where it is written."""

_STRING = r""""(?>(?:[^"\\\n]++|\\.)*)"|'[^'\n]*+'"""
_HASH = rf"{_STRING}|((?<!\S)#.*|(?ms:^=begin\b.*?(?:^=end|\Z)))"
_SLASHES = rf"{_STRING}|(//.*|(?s:/\*.*?(?:\*/|\Z)))"
_XML = r"(?s)(<!--.*?(?:-->|\Z)|<exclusions>.*?(?:</exclusions>|\Z))"
_REQUIREMENT = r"([A-Za-z0-9][\w.-]*+)(?=[ \t]*(?:[\[(<>=!~;@,\\\"'\r]|$))"


def _uncommented(text: str, comments: str) -> str:
    return re.sub(comments, lambda match: blank(match[0]) if match[1] else match[0], text)


def _matches(pattern: str, text: str, start: int = 0, end: int | None = None) -> Found:
    """The groups of a match are the parts of one name, and the last says where it is."""
    for match in re.compile(pattern, re.M).finditer(text, start, len(text) if end is None else end):
        name = ":".join(group for group in match.groups() if group)
        yield name, *match.span(match.lastindex or 0)


def _plain(comments: str, pattern: str, text: str) -> Found:
    return _matches(pattern, _uncommented(text, comments))


def _json(text: str) -> Found:
    sections = re.compile(r'"(?:(?:dev|peer|optional)?[dD]ependencies|require(?:-dev)?)"')
    top = SgRoot(text, "json").root().find(kind="object")
    for section in top.children() if top else ():
        key, value = section.field("key"), section.field("value")
        if key and value and sections.fullmatch(key.text()):
            for name in filter(None, (pair.field("key") for pair in value.children())):
                yield name.text()[1:-1], name.range().start.index + 1, name.range().end.index - 1


def _python_strings(wanted: str, text: str) -> Found:
    """Those under a key, argument or variable whose name matches."""

    def is_required(string: SgNode) -> bool:
        owners = (
            owner.field("name") or owner.field("left") or owner.field("key")
            for owner in string.ancestors()
            if owner.kind() in ("keyword_argument", "assignment", "pair")
        )
        in_key = (pair := string.parent()) and pair.kind() == "pair" and not string.prev()
        return not in_key and any(owner and re.search(wanted, owner.text()) for owner in owners)

    for string in SgRoot(text, "python").root().find_all(kind="string"):
        if is_required(string):
            where = string.range()
            pattern = rf"""(?:^|(?<![\w"'])["']+)[ \t]*{_REQUIREMENT}"""
            yield from _matches(pattern, text, where.start.index, where.end.index)


def _sections(text: str) -> Iterator[tuple[str, int, int]]:
    headers = list(re.finditer(r"^[ \t]*\[+([\w.\"' :-]+)\]+[ \t\r]*$", text, re.M))
    for header, after in zip(headers, [*headers[1:], None], strict=False):
        yield header[1], header.end(), after.start() if after else len(text)


def _python_toml(text: str) -> Found:
    text = _uncommented(text, _HASH)
    lists = re.compile(rf"^[ \t]*([\w\"-]+)[ \t]*=[ \t]*\[((?>(?:{_STRING}|[^\]\"'])*))", re.M)
    for section, start, end in _sections(text):
        if re.fullmatch(r"tool\.poetry.*dependencies|(?:dev-)?packages", section):
            yield from _matches(r"""^[ \t]*["']?([\w.-]+)["']?[ \t]*=""", text, start, end)
        elif table := re.fullmatch(r"tool\.poetry.*dependencies\.([\w-]+)", section):
            yield table[1], start - len(table[1]) - 1, start - 1
        else:
            for each in lists.finditer(text, start, end):
                if "dependenc" in section + each[1]:
                    for string in re.compile(_STRING).finditer(text, *each.span(2)):
                        names = _matches(rf"[\"']{_REQUIREMENT}", text, *string.span())
                        yield from islice(names, 1)


def _setup_cfg(text: str) -> Found:
    text = _uncommented(text, _HASH)
    options = re.compile(r"^([\w-]+)[ \t]*(=.*(?:\n(?:[ \t].*|\r?$))*)", re.M)
    for section, start, end in _sections(text):
        for option in options.finditer(text, start, end):
            if "extras_require" in section or re.match(r"(?:install|tests)_require", option[1]):
                yield from _matches(rf"(?:^[ \t]+|= +){_REQUIREMENT}", text, *option.span(2))


def _pom(text: str) -> Found:
    text = _uncommented(text, _XML)
    for each in re.finditer(r"<dependency>((?>(?:(?!</?dependency>).)*))", text, re.S):
        group = re.search(r"<groupId>\s*([^<\s]+)", each[1])
        for name, start, end in _matches(r"<artifactId>\s*([^<\s]+)", text, *each.span(1)):
            yield f"{group[1] if group else ''}:{name}", start, end


_MAVEN = (
    r"""["']([\w.-]+\.[\w-]+):([\w.-]+)[:"']"""
    r"""|(?<!exclude )(?<!exclude\()group\s*[:=]\s*["']([\w.-]+)["']\s*,"""
    r"""\s*name\s*[:=]\s*["']([\w.-]+)"""
)
_NUGET = (
    r"""<(?:Package(?:Reference|Version)|Reference|package)\s[^<>]*?\b(?:Include|id)\s*=\s*"""
    r"""["']([\w.-]+)"""
)
_GEM = r"""(?:^[ \t]*gem|\.add_(?:\w+_)?dependency)[ \t(]*(?:["']|%q<)([\w.-]+)"""
_GO = r"^(?:require)?[ \t]+([\w.-]+\.\w+/\S+)[ \t]+v\S+[ \t\r]*$"
_SETUP = r"(?i)(?<!python_)requir|reqs|dep(?:s|endenc)|extras"
_ODOO = r"^.(?:depends|external_dependencies).$"
_METADATA = r"(?s)(\n\r?\n.*)", r"^Requires-Dist:[ \t]*([\w.-]+)"

_READERS: dict[str, tuple[str, Callable[[str], Found]]] = {
    r"(?:package|bower)\.json": ("npm", _json),
    r"composer\.json": ("composer", _json),
    r"(?:[^/]*requirements[^/]*|requirements/[^/]+)\.(?:txt|in|pip)": (
        "pypi",
        partial(_plain, _HASH, rf"^[ \t]*{_REQUIREMENT}|[#&]egg=([\w.-]+)"),
    ),
    r"pyproject\.toml|Pipfile": ("pypi", _python_toml),
    r"setup\.py": ("pypi", partial(_python_strings, _SETUP)),
    r"__(?:manifest|openerp)__\.py": ("pypi", partial(_python_strings, _ODOO)),
    r"setup\.cfg": ("pypi", _setup_cfg),
    r"METADATA|PKG-INFO": ("pypi", partial(_plain, *_METADATA)),
    r"Gemfile|gems\.rb|[^/]+\.gemspec": ("rubygems", partial(_plain, _HASH, _GEM)),
    r"pom\.xml": ("maven", _pom),
    r"build\.gradle(?:\.kts)?": ("maven", partial(_plain, _SLASHES, _MAVEN)),
    r"[^/]+\.versions\.toml": ("maven", partial(_plain, _HASH, _MAVEN)),
    r"go\.mod": ("go", partial(_plain, _SLASHES, _GO)),
    r"[^/]+\.csproj|packages\.config|Directory\.(?:Packages|Build)\.props": (
        "nuget",
        partial(_plain, _XML, _NUGET),
    ),
}
_SETTINGS = (
    r"\.env(?:[.-](?!(?:[cm]?[jt]s|py|php)$)[\w.-]+)?|[^/]+\.env|application[\w-]*\.properties"
)
# Rules out most of a tree's paths far faster than the patterns do.
_ENDINGS = (
    *("package.json", "bower.json", "composer.json", ".txt", ".in", ".pip", ".toml", "Pipfile"),
    *("setup.py", "setup.cfg", "METADATA", "PKG-INFO", "Gemfile", "gems.rb", ".gemspec", "pom.xml"),
    *(".gradle", ".kts", "go.mod", ".csproj", ".config", ".props", ".properties", "__.py"),
)
_NAMES = re.compile("|".join(f"({pattern})" for pattern in (*_READERS, _SETTINGS)))
_SETTING = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*"""
    r"""(?:"([^"\n]*)"|'([^'\n]*)'|((?:[^\s#]\S*)?))""",
    re.M,
)


def _named(path: str) -> re.Match[str] | None:
    name = path.rfind("/") + 1
    if path.endswith("requirements/", 0, name):
        return _NAMES.fullmatch(path, name - len("requirements/")) or _NAMES.fullmatch(path, name)
    return _NAMES.fullmatch(path, name)


def is_manifest(path: str) -> bool:
    return (path.endswith(_ENDINGS) or ".env" in path) and _named(path) is not None


def is_generated(path: str) -> bool:
    """Whether a build wrote it from another manifest."""
    return path.endswith(("METADATA", "PKG-INFO"))


def read_manifest(path: str, text: str) -> Module:
    positions = Positions(text)
    named = _named(path)
    number = named.lastindex if named else None
    if number is None or number > len(_READERS):
        language, nodes = Language.SETTINGS, list(_settings(text, positions))
    else:
        registry, read = list(_READERS.values())[number - 1]
        language, nodes = Language.MANIFEST, []
        for name, start, end in read(text):
            spelled = re.sub(r"[-_.]+", "-", name).lower() if registry == "pypi" else name
            nodes.append(positions.node(Kind.IMPORT, spelled, start, end))
            nodes[-1].type = registry
    return Module(path, language, positions.node(Kind.BLOCK, "", 0, len(text), nodes))


def _settings(text: str, positions: Positions) -> Iterator[Node]:
    for match in _SETTING.finditer(text):
        group = match.lastindex or 0
        name = positions.node(Kind.NAME, match[1], *match.span(1))
        value = positions.node(Kind.TEXT, match[group], *match.span(group))
        yield positions.node(Kind.ASSIGN, "=", match.start(1), match.end(), (name, value))
