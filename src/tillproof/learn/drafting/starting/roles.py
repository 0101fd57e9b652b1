"""What a variable is for, as far as its name and its usual value tell."""

import re
from typing import Literal

from tillproof.learn.drafting.starting.variables import Variable
from tillproof.learn.page.words import spoken

Role = Literal[
    "port", "host", "url", "allowed-hosts", "gateway", "redis", "data-folder",
    "client-id", "client-secret", "webhook-id", "merchant-id", "merchant-email", "api-url",
    "mail-host", "mail-port", "mail-url", "mail-tls",
    "db", "db-host", "db-port", "db-name", "db-user", "db-password", "db-tls", "db-socket",
]  # fmt: skip

_DB = r"(?:db|database|pg|postgres(?:ql)?|mysql|maria ?db|mongo(?: ?db)?|sqlite ?3?)"
_MAIL = r"(?:smtp|e?mail|mailer)"
_PAYPAL = r"(?:pay ?pal|pp)"
_SITE = r"(?:app|application|site|shop|store|server|base|public|home|root|web|host|frontend|client)"
_ROLES: tuple[tuple[Role | None, str], ...] = (
    (None, r"\b(?:test|testing|shadow)\b.*\b(?:db|database)\b"),
    ("webhook-id", rf"{_PAYPAL} .*(?:web ?hook|hook)(?: id)?$|^web ?hook id$"),
    ("client-secret", rf"\b{_PAYPAL} (?!.*hook).*secret(?: key| id)?\b|^client secret$"),
    ("client-id", rf"\b{_PAYPAL} .*(?:client(?: id|id|$)|app id)"),
    ("client-id", rf"^client id$|^{_PAYPAL} (?:id|key)$"),
    ("merchant-id", rf"\b{_PAYPAL} .*(?:merchant|payee|account) id$"),
    ("merchant-email", rf"\b{_PAYPAL} .*(?:email|business)$"),
    ("url", r"\b(?:return|cancel|success|callback|redirect) ur[li]$"),
    ("api-url", rf"\b{_PAYPAL} (?:\w+ )?(?:api|base|endpoint)(?: base)?(?: url)?$|^{_PAYPAL} url$"),
    ("gateway", r"^(?:default )?payments? (?:gateway|provider|processor|backend|driver)$"),
    ("redis", r"^redis ur[li]$"),
    ("mail-host", rf"\b{_MAIL} (?:host|server|address)(?: ?name)?$(?<!mail address)"),
    ("mail-port", rf"\b{_MAIL} port$"),
    ("mail-url", r"\b(?:smtp|email) url$|^mailer dsn$"),
    ("mail-tls", rf"\b{_MAIL} (?:use (?:tls|ssl)|secure|starttls|tls|ssl)$"),
    ("db-host", rf"\b{_DB} ?(?:host(?: ?name)?|server)$"),
    ("db-port", rf"\b{_DB} ?port$"),
    ("db-user", rf"\b{_DB} ?user(?: ?name)?$"),
    ("db-password", rf"\b{_DB} ?(?:pass|password|pwd)$"),
    ("db-tls", rf"\b{_DB} ?ssl ?mode$"),
    ("db-socket", rf"\b{_DB} socket$"),
    ("db-name", rf"\b{_DB} ?(?:name|database|db)$"),
    ("db", rf"(?<!redis )\b{_DB}(?: (?:ur[li]|path|file(?: ?name)?|dsn|connection \w+))?$"),
    ("db", r"^(?:connection string|direct url|atlas uri)$"),
    ("data-folder", rf"^(?:\w+ )?(?:data|{_DB}|instance) (?:dir|directory|folder|path)$|^data$"),
    ("port", rf"^(?:(?:{_SITE}|http|listen|node|flask run|express) )?port$"),
    ("allowed-hosts", r"allowed hosts$"),
    ("host", r"^(?:host|bind|listen host|flask run host)$"),
    ("url", rf"^(?:\w+ )*{_SITE} (?:url|uri|origin)$"),
    ("url", r"^(?:url|origin|domain|your domain|nextauth url)$"),
    ("url", r"trusted origins$|^cors origins?$"),
    )  # fmt: skip
_OF_ANOTHER_SERVICE = re.compile(
    r"stripe|braintree|adyen|google|github|facebook|oauth|auth ?0|sentry|aws|s ?3|cdn|cloud|openai"
    r"|anthropic|supabase|firebase|redis|\bapi\b|asset|image|media|static|pay ?pal"
)
_SECRET = re.compile(
    r"secret|passw|\bpass$|pwd|token|\bkey\b|apikey|credential|\bauth\b|salt|dsn|private"
    r"|passphrase|passcode|pepper|key$|\b(?:pw|pin|sk|hmac)$"
)
_LOGIN_IN_AN_ADDRESS = re.compile(
    r"(?i)://[^/\s]*:[^/\s]+@|https?://[^/\s]+@|[?&][\w-]*(?:key|token|password|secret)="
)
_RANDOM_WORD = re.compile(r"(?<![^\W_])(?=[^\W_]*\d)(?=[^\W_]*[A-Za-z])[^\W_]{20,}")
_IN_A_COMMAND = re.compile(
    r"""(?:(?<![\w-])(?=\w+=)|(?<!\S)--(?=[\w-]*(?:secret|password|token|api-?key)[= ]))"""
    r"""([\w-]+)[= ]['"]?([^\s'"${-][^\s'"]*)"""
)


def role_of(variable: Variable) -> Role | None:
    words = spoken(variable.name, is_code=True)
    if "paypal" in variable.context.lower() and "paypal" not in words:
        words = f"paypal {words}"
    role = next((role for role, pattern in _ROLES if re.search(pattern, words)), None)
    is_a_way_back = re.search("return|cancel|success", words)
    if role == "url" and _OF_ANOTHER_SERVICE.search(words) and not is_a_way_back:
        return None
    return role


def is_secret(name: str, value: str) -> bool:
    is_named_so = _SECRET.search(spoken(name, is_code=True))
    is_random = not value.startswith(("/", ".", "sqlite")) and _RANDOM_WORD.search(value)
    return bool(is_named_so or is_random or _LOGIN_IN_AN_ADDRESS.search(value))


def holds_a_secret(command: str) -> bool:
    has_a_login = re.search(r"://[^/\s]*:[^/\s$]+@", command)
    return bool(has_a_login) or any(is_secret(*pair) for pair in _IN_A_COMMAND.findall(command))
