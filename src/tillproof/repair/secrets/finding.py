"""Where the secrets are in a text. Each pattern is tried near a word, and is bounded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick, MatchKind

from tillproof.repair.secrets import judging, paths
from tillproof.repair.secrets.judging import Naming


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    what: str
    sure: bool = True
    """False for what may well be an example."""
    shaped: bool = False
    """Known by its own form, whatever it is called."""
    is_key: bool = False
    """No made-up value would work in its place."""


_SHAPES = {
    "a PayPal client secret": r"E[A-P][\w-]{78}",
    "a PayPal access token": r"A21A[\w.-]{40,400}|access_token\$\w+\$\w+\$\w{16,}",
    "a Stripe key": r"[sr]k_(?:live|test)_\w{16,200}|whsec_\w{24,200}",
    "a GitHub token": r"gh[pousr]_\w{30,200}|github_pat_\w{40,200}",
    "an AWS key": r"A[KS]IA[A-Z0-9]{16}",
    "a signed token": r"eyJ[\w-]{10,400}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}",
    "an API key": (
        r"sk-[\w-]{32,200}|xox[abprs]-[\w-]{20,200}|SG\.[\w-]{20,30}\.[\w-]{40,50}|npm_\w{36}"
        r"|glpat-[\w-]{20,60}|shp(?:at|ss)_\w{32}|GOCSPX-[\w-]{28}|pypi-AgE[\w-]{50,400}"
    ),
}
_WHATS = list(_SHAPES)
_SHAPE = re.compile("(?:" + "|".join(f"({s})" for s in _SHAPES.values()) + r")(?![\w+/-])", re.A)
_SHAPE_STARTS = re.compile(
    r"(?:E[A-P][\w-]{78}|A21A|access_token\$|[sr]k[_-]|whsec_|gh[pousr]_|github_|A[KS]IA|eyJ|xox"
    r"|SG\.|npm_|glpat|shp|GOCSPX|pypi-)",
    re.A,
)
_IN_A_RUN = re.compile(r"[\w+/-]", re.A)
_PEM = re.compile(r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_PEM_PART = re.compile(r"\\+[nr]|([A-Za-z0-9+/=]+)")
_LONGEST_PEM = 16_000
_URL_PASSWORD = re.compile(r"""://[^\s/:@"'`]{0,100}:([^\s/"'`<>]{1,200})@([\w.-]{0,100})""", re.A)
_AUTHORIZATION = re.compile(r"B(?:asic|earer) ([\w.~+/=-]{16,4000})", re.A)
# PayPal's SDKs take the id and then the secret, with no names.
_AFTER_THE_ID = re.compile(
    r"""(?:Environment|OAuthTokenCredential|APIContext|CredentialsBuilder::init|Model\.Builder)\("""
    r"""\s{0,80}[^,()\n]{1,120},\s{0,80}["']([\w-]{16,200})["']""",
    re.A,
)

_WORDS = AhoCorasick(
    ["secret", "pass", "pwd", "token", "key", "credential", "signature", "salt", "pepper", "auth"],
    matchkind=MatchKind.LeftmostFirst,
)
_LONGEST_NAME = 80
_NAME_PART = re.compile(r"[\w.-]{0,80}", re.A)
_QUOTED = (
    r"""(?:[bru@]|\\(?="))?(?:"{3}|'{3})?"""
    r"""(?:"(?P<double>(?>(?:[^"\\\n]|\\.){1,4000}))"|"""
    r"""'(?P<single>(?>(?:[^'\\\n]|\\.|''){1,4000}))'"""
    r"""|`(?P<ticked>[^`\n]{1,4000}+)`)"""
)
_TYPE = r"(?:[ \t]*:[ \t]*[\w\[\]|?. ]{1,30}?|[ ]string|[ ]\{[ a-z;]{1,20}\})"
_ASSIGNED = re.compile(
    rf"""(?:["']?[\])]{{0,2}}{_TYPE}??[ \t]{{0,80}}(?:=>|:=|\|\|=?|\?\?=?|\?:|=|:|or\b)"""
    r"""|["'][ \t]{0,8}(?P<comma>,)(?:\s{0,40}default[ ]?[=:])?|(?P<call>\()"""
    r"""|["'][ \t]{1,8}(?:value|content)=|["']?,?\s{1,80}"?value"?:)"""
    rf"""\s{{0,80}}{_QUOTED}""",
    re.A,
)
_CALLED = re.compile(r"""(?:define|env\w*|get\w*|fetch|set\w*|put|config|add)\(\s*["']$""", re.I)
_ELEMENT = re.compile(r"""(?:["'])?>(?:<!\[CDATA\[)?([^<>\s]{1,400}?)(?:\]\]>)?</""", re.A)
_BARE = re.compile(
    r"""(?:[ \t]{0,80}(?:=|:(?!:))|\r?\n[ \t]{1,80}value:)[ \t]{0,80}"""
    r"""([^\s"'`](?>(?:[^\s]|[ \t](?![ \t]*\#)){0,4000}))""",
    re.A,
)
_IN_A_STRING = re.compile(r"""=([^\s"'`&;,<>(){}\[\]\\]{1,400}+)(?![(\[{])""", re.A)
_LINE_OF_A_SETTING = re.compile(
    r"(?:^|[\r\n]|^\xef\xbb\xbf)[ \t]*(?:[#;-] ?|- name: |export |ENV |ARG |set |//\S*:)?$"
)
_DEFAULT = re.compile(r":?-([^\s{}]{1,400})\}", re.A)
_AFTER_A_DIRECTIVE = re.compile(r"""[ \t]{1,80}["']?([^\s"';=]{1,400})""", re.A)
_EXPRESSION = re.compile(r"[A-Za-z_][\w.:]*[(\[].*[)\]].*|[A-Za-z_]+(?:\.[A-Za-z_]+)+")
_LONE_KEY = re.compile(r"\s*([\w+/=.:-]{16,400})\s*", re.A)


def find(path: str, text: str) -> list[Found]:
    """In order, and with no overlaps."""
    found = [*_keys(text), *_shaped(text), *_in_addresses(text)]
    if not path.endswith(".tsbuildinfo"):  # Its signatures are hashes.
        found += _named(path, text)
    if path.endswith((".key", "secret", "token")) and (lone := _LONE_KEY.fullmatch(text)):
        found.append(Found(*lone.span(1), "a key", is_key=True))
    if paths.is_illustration(path) or paths.is_translation(path):
        found = [each for each in found if each.shaped or judging.is_random(_value(each, text))]
    return without_overlaps(found)


def without_overlaps(found: list[Found]) -> list[Found]:
    """Of two that overlap, the earlier is kept, and stretched over the other."""
    kept: list[Found] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end, not each.shaped)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
        else:
            last = kept[-1]
            flags = (last.sure or each.sure, last.shaped or each.shaped, last.is_key or each.is_key)
            kept[-1] = Found(last.start, max(last.end, each.end), last.what, *flags)
    return kept


def in_setting(name: str, value: str) -> bool:
    """Whether the whole value of an environment's variable is a secret."""
    naming = judging.naming_of(name)
    if not naming or judging.is_placeholder(value):
        return False
    return naming is Naming.PASSWORD or (len(value) >= 8 and judging.is_distinctive(value))


def _value(found: Found, text: str) -> str:
    return text[found.start : found.end]


def _keys(text: str) -> Iterator[Found]:
    """Line by line, so that the file keeps its lines and the quotes between them."""
    for header in _PEM.finditer(text):
        end = text.find("-----", header.end(), header.end() + _LONGEST_PEM)
        if end < 0 or not text.startswith("-----END", end):
            continue
        parts = [part for part in _PEM_PART.finditer(text, header.end(), end) if part[1]]
        if any(len(part[1]) >= 40 for part in parts):
            for part in parts:
                if len(part[1]) >= 16 or (part[1].endswith("=") and len(part[1]) >= 4):
                    yield Found(*part.span(1), "a private key", shaped=True, is_key=True)


def _shaped(text: str) -> Iterator[Found]:
    for start in (match.start() for match in _SHAPE_STARTS.finditer(text)):
        if start and _IN_A_RUN.match(text, start - 1):
            continue
        match = _SHAPE.match(text, start)
        if match and not judging.is_placeholder(match[0]) and "EXAMPLE" not in match[0]:
            what = _WHATS[(match.lastindex or 1) - 1]
            if what == "an AWS key" or judging.is_random(match[0]) or _is_mixed(match[0]):
                yield Found(*match.span(), what, shaped=True)
    for pattern, what in ((_AUTHORIZATION, "credentials"), (_AFTER_THE_ID, "a client secret")):
        for match in pattern.finditer(text):
            if judging.is_random(match[1]) and not judging.is_placeholder(match[1]):
                yield Found(*match.span(1), what)


def _is_mixed(value: str) -> bool:
    tail = value[10:]
    return all(re.search(kind, tail) for kind in ("[a-z]", "[A-Z]", r"\d")) and "-" not in tail


def _in_addresses(text: str) -> Iterator[Found]:
    for match in _URL_PASSWORD.finditer(text):
        if not judging.is_placeholder(match[1]):
            yield Found(*match.span(1), "a password in an address", judging.is_convincing(match[1]))


def _named(path: str, text: str) -> Iterator[Found]:
    dotenv, bare = paths.is_dotenv(path), paths.takes_bare_values(path)
    done = 0
    for _, at, _ in _WORDS.find_matches_as_indexes(text.lower()):
        if at < done:
            continue
        before = text[max(at - _LONGEST_NAME, 0) : at]
        start, end = at - _name_length(before[::-1], 0), at + _name_length(text, at)
        done, name = end, text[start:end]
        naming = judging.naming_of(name)
        if not naming or (naming is Naming.LOOSE and not (dotenv or name.isupper())):
            continue
        lead = text[max(start - _LONGEST_NAME, 0) : start]
        is_setting = bare and bool(_LINE_OF_A_SETTING.search(lead))
        span = _value_after(text, end, name, lead, is_setting)
        if span and (found := _judged(name, text, *span, is_setting, dotenv)):
            done = found.end
            yield found


def _name_length(text: str, at: int) -> int:
    match = _NAME_PART.match(text, at)
    return len(match[0]) if match else 0


def _value_after(
    text: str, at: int, name: str, lead: str, is_setting: bool
) -> tuple[int, int] | None:
    if lead.endswith("${") and (match := _DEFAULT.match(text, at)):
        return match.span(1)
    if lead.endswith(("SetEnv ", "fastcgi_param ", "ENV ")) and (
        match := _AFTER_A_DIRECTIVE.match(text, at)
    ):
        return match.span(1)
    if match := _ASSIGNED.match(text, at):
        if re.search(r"""\?\s*["']$""", lead):  # The two sides of a condition.
            return None
        if match["comma"] and not _CALLED.search(lead):
            return None
        if match["call"] and not re.search(r"(?:^|\.)(?:set|with|o?auth|client)\w*$", name, re.I):
            return None
        return match.span(match.lastgroup or 0)
    if is_setting and (match := _BARE.match(text, at)):
        value = match[1].rstrip(" \t\\")
        # In YAML these begin a tag, an alias, a block or a collection.
        is_syntax = "=" not in text[at : match.start(1)] and value[:1] in "!&*|>[{"
        return None if is_syntax else (match.start(1), match.start(1) + len(value))
    if match := _ELEMENT.match(text, at):
        return match.span(1) if re.search(r"""<(?:\w+:)?$|(?:name|key)=["']$""", lead) else None
    match = _IN_A_STRING.match(text, at)
    if match and (lead.endswith((";", "?", "&")) or re.search(r"\d.*\d|^\W", match[1])):
        # In code, `secret=name` passes a variable.
        is_code = re.fullmatch(r"[$@]?[A-Za-z_][\w.]*", match[1]) and not lead.endswith(("?", "&"))
        if not is_code or judging.is_random(match[1]) or re.search(r"\w=[^;\s]+;$", lead):
            return match.span(1)
    return None


def _judged(
    name: str, text: str, start: int, end: int, is_setting: bool, dotenv: bool
) -> Found | None:
    value, naming = text[start:end], judging.naming_of(name)
    if judging.is_placeholder(value) or "PRIVATE KEY" in value:
        return None
    if is_setting and not dotenv and _EXPRESSION.fullmatch(value):
        return None
    if naming is Naming.TOKEN and judging.is_payment_token(value):
        return None
    random = judging.is_random(value)
    what = "a password or secret" if naming is Naming.PASSWORD else "a token or key"
    if naming is Naming.PASSWORD:
        sure = random or (judging.can_be_a_password(value) and judging.is_convincing(value))
    else:
        sure = random and len(value) >= 16 and naming is Naming.TOKEN
    if is_setting and (dotenv or name.isupper()):
        held = in_setting(name, value)
    elif naming is Naming.PASSWORD:
        held = judging.can_be_a_password(value)
    else:
        held = random
    return Found(start, end, what, sure) if sure or held else None
