"""Tells the secrets in a setting from its words, numbers, paths and addresses."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_SECRET_NAME = re.compile(
    r"secret|(?<!by)(?<!com)pass(?!port|ive|enger)|pwd$|token|(?<!mon|tur|hoc)key(?!board|word)"
    r"|credential|auth(?!ors?(?:$|[\W_]))|cookie|signature|salt$|pepper$|hmac"
    r"|(?:^|[\W_])(?:pw|pin)$",
    re.I,
)
_ABOUT_A_SECRET = re.compile(
    r"(?:name|user|mode|type|method|driver|backend|provider|scheme|algorithm|header|field|prefix"
    r"|domain|host|email|ttl|age|timeout|lifetime|expiry|expires(?:_in)?|length|size|tokens"
    r"|file|path|dir|intent)$",
    re.I,
)
_PUBLIC_NAME = re.compile(
    r"(?:id|ids|sku|sha|hash|ref|version|name|host|dir|path|file|user|db|mode|env|region|model"
    r"|image|branch)$",
    re.I,
)
_NAMES_A_HOOK = re.compile(r"hook|dsn|alert|heartbeat", re.I)
_WORD = re.compile(
    r"true|false|null|none|undefined|(?:in)?valid|missing|required|optional|hidden|string|default"
    r"|enabled|disabled|password|secret|testing|example|sandbox|development|production|localhost"
    r"|postgres(?:ql)?|mariadb|mongodb|bearer|session|\d{1,3}(?:,?\d{3})*\.\d\d",
    re.I,
)
_PATH = re.compile(r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\](?:[a-z_.-]+|[A-Z][a-z]+)(?:[/\\][\w. -]*)*")
_ADDRESS = re.compile(
    r"[a-z][\w+.:-]*://(?:(?P<login>[^\s/]*|[^\s/:]*:[^\s@]*)@)?(?P<rest>\S*)", re.I
)
_SCHEME_OF_A_HEADER = re.compile(r"(?:Bearer|Basic|Token|Api-?Key) +(\S+)", re.I)
_PAIR = re.compile(
    r"""(?<![\w-])(?:(?P<name>[\w-]{1,80})=|(?P<flag>--[\w-]{1,80}) +(?!-)"""
    r"""|"(?P<key>[\w-]{1,80})" ?: ?(?="))"""
    r"""(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<bare>[^\s"'&;]+))"""
)
_SHORTEST_UNNAMED = 16
_SHORTEST_LENT = 12


def secrets_in(name: str, value: str) -> Iterator[str]:
    """The value of a variable, a header or a field if it is a secret, and any that it holds."""
    value = value.strip()
    if _is_secret(name, value):
        yield value
    if scheme := _SCHEME_OF_A_HEADER.fullmatch(value):
        yield from (token for token in scheme.groups() if not token.isalpha() or is_random(token))
    for address in _ADDRESS.finditer(value) if "://" in value else ():
        user, _, password = (address["login"] or "").partition(":")
        found = [password, unquote(password), *filter(is_random, [user])]
        if _NAMES_A_HOOK.search(name):
            found += filter(is_random, re.split(r"[/?&=]", address["rest"])[1:])
        yield from (each for each in found if each and not is_a_word(each))
    # As in a query, a cookie, a connection string, a command or JSON.
    for pair in _PAIR.finditer(value) if re.search('=|--|"', value) else ():
        inner_name, inner = pair["name"] or pair["flag"] or pair["key"], pair[pair.lastindex or 0]
        is_named_so = _SECRET_NAME.search(inner_name) or name.lower() == "cookie"
        if is_named_so and _is_secret(inner_name, inner) and not inner.startswith("$"):
            yield from {inner, unquote(inner)}


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _ABOUT_A_SECRET.search(name)


def is_kept_private(name: str, value: str) -> bool:
    """For a value that the user keeps out of a file, which is a sign in itself."""
    is_a_place = re.search(r"^[.~/\\]|:[/\\]|@[\w-]+\.[a-z]|\.[a-z]{2,6}$", value)
    return len(value) >= _SHORTEST_LENT and not (is_a_place or _PUBLIC_NAME.search(name))


def is_a_word(value: str) -> bool:
    """Or an amount. Everybody writes it, so hiding it would garble text and protect nothing."""
    return bool(_WORD.fullmatch(value))


def is_random(value: str) -> bool:
    """Words and names switch between letters and digits once or twice, and seldom change case."""
    if len(value) < 12 or " " in value or not value.isascii():
        return False
    if len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", value)) >= 4:
        return True
    return len(re.findall(r"[A-Z](?![a-z]{2})[a-z]|[a-z][A-Z]{2}", value)) >= 4


def _is_secret(name: str, value: str) -> bool:
    if name in ("PWD", "OLDPWD") or is_a_word(value):
        return False
    if _PATH.fullmatch(value) or _ADDRESS.match(value):
        return False
    if names_a_secret(name):
        return True
    is_one_token = len(value) >= _SHORTEST_UNNAMED and re.fullmatch(r"[\w+=-][\w+/=.-]*", value)
    # The name of a model or a release has its digits between dashes.
    runs = re.findall(r"[A-Za-z0-9]{12,}", value) if is_one_token else ()
    return any(map(is_random, runs)) and not _PUBLIC_NAME.search(name)
