"""Gives each of a shop's variables a value, none of which is a credential of the user's."""

import base64
import os
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from tillproof.learn.drafting.draft import Draft
from tillproof.learn.drafting.starting.command import COPY, in_the_copy
from tillproof.learn.drafting.starting.project import Project
from tillproof.learn.drafting.starting.roles import Role, is_secret, role_of
from tillproof.learn.drafting.starting.variables import Variable
from tillproof.learn.drafting.wishes import Ask
from tillproof.learn.path import literal
from tillproof.shop.commands import inherited_environment
from tillproof.shop.databases.programs import find_program

_FIXED: dict[Role | None, str] = {
    "port": "{port}",
    "client-id": "{paypal.client_id}",
    "client-secret": "{paypal.secret}",
    "webhook-id": "{paypal.webhook_id}",
    "merchant-id": "{paypal.merchant_id}",
    "merchant-email": "{paypal.merchant_email}",
    "allowed-hosts": "localhost",
    "mail-host": "127.0.0.1",
    "mail-port": "{mail.port}",
    "mail-url": "smtp://127.0.0.1:{mail.port}",
}
_CREDENTIALS = ("client-id", "client-secret", "webhook-id")
_ROUTING = re.compile(r"(?i)(https?|no|all)_proxy|ssl_cert_\w+|node_options|pythonpath")
# A shop file that named one of these would have it bridged into isolation.
_ANOTHER_SERVER = re.compile(r"(localhost|127\.0\.0\.1):\d|^(?!https?:)[\w+]+://")
_MADE_UP = "made-up-for-tillproof-0123456789"


def usual_value(variable: Variable, project: Project) -> str:
    name = variable.name
    return (
        variable.given
        or project.settings.get(name)
        or project.examples.get(name)
        or variable.default
        or ""
    )


def set_variables(
    draft: Draft, project: Project, variables: Mapping[str, Variable], ask: Ask
) -> None:
    """Leaves those alone that have a value already."""
    env, inherited = draft["shop.env"], inherited_environment()
    for name, variable in variables.items():
        if name in env or name in inherited or _ROUTING.fullmatch(name):
            continue
        value = value_by_role(variable, project, draft)
        value = _as_the_user_has_it(variable, project) if value is None else value
        if value is None and variable.required and not _is_loaded(name, project):
            if answer := ask(f"The shop needs {name}. Its value"):
                set_given(draft, {name: answer})
                continue
            value, draft.remarks["shop.env", name] = "", "The shop needs this. No value was found."
        if value is not None:
            env[name] = value
    env.setdefault("PORT", "{port}")


def set_given(draft: Draft, given: Mapping[str, str]) -> None:
    for name, value in given.items():
        role = role_of(Variable(name))
        if "{" in value and re.search(r"\{(port|url|data|cache|folder|\w+\.\w+)\}", value):
            draft["shop.env"][name] = value
        elif role in _CREDENTIALS or role == "port":
            draft["shop.env"][name] = _FIXED[role]
        elif role == "url" and re.match(r"https?://(localhost|127\.0\.0\.1)\b", value):
            draft["shop.env"][name] = _own_address(value)
        elif value and is_secret(name, value):
            draft["shop.env"][name], draft.borrowed[name] = f"{{env.{name}}}", value
        else:
            draft["shop.env"][name] = literal(value)


def made_up(name: str, usual: str = "") -> str:
    if name == "APP_KEY" or usual.startswith("base64:"):
        return f"base64:{base64.b64encode(_MADE_UP.encode()).decode()}"
    return _MADE_UP


def value_by_role(variable: Variable, project: Project, draft: Draft) -> str | None:
    role, usual = role_of(variable), usual_value(variable, project)
    match role:
        case "url":
            is_whole = "://" in usual or not usual
            is_a_way_back = re.search("(?i)return|cancel|success|callback|redirect", variable.name)
            if is_a_way_back and not usual:
                return None
            return _own_address(usual) if is_whole else _own_host(usual)
        case "host":
            return _own_address(usual) if "://" in usual else None
        case "api-url" if "paypal.com" not in usual or "://" in usual:
            is_at_paypal = (urlsplit(usual).hostname or "").endswith("paypal.com")
            path = urlsplit(usual).path if is_at_paypal else ""
            return None if usual in ("sandbox", "live") else "{paypal.api_url}" + literal(path)
        case "gateway":
            return None if "paypal" in usual.lower() else "PAYPAL" if usual.isupper() else "paypal"
        case "mail-tls":
            return {"true": "false", "True": "False", "1": "0"}.get(usual)
        case "redis" if variable.name in {*project.settings, *project.examples}:
            if find_program("redis-server"):
                draft["services.redis"]["start"] = "redis-server --port {redis.port} --dir {data}"
                return "redis://127.0.0.1:{redis.port}"
    return _FIXED.get(role)


def _own_address(usual: str) -> str:
    return "{url}" + literal(re.sub(r"^\w+://[^/]*", "", usual) if "$" not in usual else "")


def _own_host(usual: str) -> str | None:
    return None if usual.startswith("/") else "localhost:{port}" if ":" in usual else "localhost"


def _is_loaded(name: str, project: Project) -> bool:
    """The copy has the user's .env, so what the shop reads there need not be written down."""
    return bool(project.settings.get(name)) and project.loads_its_settings


def _as_the_user_has_it(variable: Variable, project: Project) -> str | None:
    name, role = variable.name, role_of(variable)
    own = project.settings.get(name, "")
    if (moved := in_the_copy(literal(own), project)).startswith((COPY, f"sqlite:///{COPY}")):
        return moved  # Such as a folder for invoices.
    if _is_loaded(name, project) or variable.context or (role or "").startswith(("db", "data")):
        return None
    listed = name in project.settings or name in project.examples
    value = project.settings.get(name) or project.examples.get(name)
    value = value or (os.environ.get(name, "") if variable.required else "")
    is_an_example = value == project.examples.get(name) and not is_secret(name, "")
    if is_secret(name, value) and not (is_an_example and "://" not in value):
        # With a made-up key, a shop would call a service that it otherwise does without.
        is_its_own = re.search(
            r"(?i)session|cookie|jwt|admin|staff|^(app_|secret|django|flask)", name
        )
        is_wanted = variable.required or value or (is_its_own and not variable.default)
        is_an_address = "://" in value and not variable.required
        return made_up(name, value) if is_wanted and not is_an_address else None
    names_a_port = name.upper().endswith("PORT")
    if not value or not (listed or variable.required) or _ANOTHER_SERVER.search(value):
        return None
    is_a_token = re.search(r"[A-Za-z0-9_+/-]{24,}", value) and value != project.examples.get(name)
    if is_a_token:
        return _MADE_UP
    return None if names_a_port or "${" in value or value == variable.default else literal(value)
