"""Sends a message to one apprise address. Nothing that leaves this file holds its secrets."""

import logging
import re
from urllib.parse import quote, unquote

import apprise
from apprise.attachment.memory import AttachMemory

from tillproof.core.errors import InputError
from tillproof.core.redaction import MASK
from tillproof.monitor.addresses import filled, variables_in
from tillproof.monitor.wording import Message, one_line

SEND_LIMIT_S = 40
_EXAMPLES = (
    "Write it like mailtos://USER:PASSWORD@example.com?to=you@example.com or "
    "jsons://example.com/hook. Every service is listed at https://appriseit.com/services/"
)
# Elsewhere the place of the host may hold a token, and apprise's own masking lets some through.
_HOST_IS_PUBLIC = re.compile(r"(mailto|json|xml|form)s?://", re.I)
_SHORTEST_SECRET = 4

_REASON = "Socket Exception: "

# Its log quotes addresses whole. A failure's reason is there only at the lowest level.
_log = logging.getLogger(apprise.LOGGER_NAME)
_log.handlers, _log.propagate = [logging.NullHandler()], False
_log.setLevel(logging.DEBUG)


def label_of(written: str, what: str = "--alert") -> str:
    """Checks the address, and returns as much of it as may be shown."""
    url = filled(written, what)
    service = _service(url, what)
    label = str(service.service_name)
    if variables := variables_in(written, what):
        label += f" with {', '.join(f'{{{name}}}' for name in variables)}"
    if url.lower().startswith("mailto"):
        targets = [address for _name, address in getattr(service, "targets", ())]
        if not targets:
            raise InputError(f"{what} names nobody to mail.", "Add ?to=you@example.com to it.")
        return one_line(f"{label} to {', '.join(targets)}")
    if _HOST_IS_PUBLIC.match(written) and service.host in written:
        label += f" at {service.host}" + (f":{service.port}" if service.port else "")
    return one_line(label)


def send(written: str, message: Message, screenshot: bytes | None = None) -> str:
    """Why it failed, or nothing."""
    try:
        url = filled(written, "The address")
        service = _service(url, "The address")
    except InputError as error:
        return error.message
    picture = None
    if screenshot and service.attachment_support:
        picture = AttachMemory(screenshot, "screenshot.jpg", "image/jpeg")  # type: ignore[no-untyped-call]
    result = apprise.Apprise(service).notify(
        message.body,
        message.title,
        notify_type=message.tone,
        body_format=apprise.NotifyFormat.TEXT,
        attach=picture,
        interpret_escapes=False,
        timeout=SEND_LIMIT_S,
        log_level=logging.DEBUG,
    )
    if result:
        return ""
    reasons = [
        _brief(entry.message)
        for entry in result.logs()
        if entry.level in ("WARNING", "ERROR") or entry.message.startswith(_REASON)
    ]
    said = " ".join(dict.fromkeys(reasons))
    return one_line(_without_secrets(said, url, service)) or "The service did not take it."


def _service(url: str, what: str) -> apprise.NotifyBase:
    asset = apprise.AppriseAsset(app_id="tillproof", app_desc="tillproof", async_mode=False)
    try:
        service = apprise.Apprise.instantiate(url, asset)
    except (ValueError, TypeError, AttributeError):  # Each service parses for itself.
        service = None
    if service is not None:
        return service
    if re.match(r"https?://", url, re.I):
        hint = "For a webhook, write jsons:// in place of https://, or json:// in place of http://."
        raise InputError(f"{what} is a web address of no service that apprise knows.", hint)
    scheme = re.match(r"[a-z0-9]{2,12}://", url, re.I)
    shown = f" ({scheme[0]}...)" if scheme else ""
    raise InputError(f"{what}{shown} is not an address that apprise can use.", _EXAMPLES)


def _brief(message: str) -> str:
    """The HTTP library wraps what the system said in three errors of its own."""
    inner = re.search(r"\[Errno -?\d+\] ([\w ]+)", message)
    return (inner[1] if inner else message.removeprefix(_REASON).rstrip(".")) + "."


def _without_secrets(text: str, url: str, service: apprise.NotifyBase) -> str:
    rest = re.sub(r"[?&](to|from|smtp|mode|format)=[^&]*", "", url.partition("://")[2])
    rest = re.sub(r"[?&][^=&]*=", "/", rest)
    pieces = {piece for piece in re.split(r"[/:@#,]", rest) if len(piece) >= _SHORTEST_SECRET}
    if _HOST_IS_PUBLIC.match(url):
        pieces -= {service.host, str(service.port)}
    pieces |= {service.password} if service.password else set()
    forms = {form for piece in pieces for form in (piece, unquote(piece), quote(piece, safe=""))}
    longest_first = sorted(map(re.escape, forms), key=len, reverse=True)
    return re.sub("|".join(longest_first), MASK, text) if forms else text
