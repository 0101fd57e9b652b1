"""The calls that create, show, change and delete webhooks."""

from tillproof.providers.paypal.twin.calls import ApiCall, Reply
from tillproof.providers.paypal.twin.fields import Field, json_body
from tillproof.providers.paypal.twin.state import Json
from tillproof.providers.paypal.twin.webhooks_v1.event_types import EVENT_TYPES, described
from tillproof.providers.paypal.twin.webhooks_v1.listeners import Listener, Listeners

# PayPal has many more types than the twin sends, and a shop may subscribe to any of them.
_EVENT_NAME = r"\*|[A-Z0-9_-]+(\.[A-Z0-9_-]+)+"


def create(listeners: Listeners, call: ApiCall) -> Reply:
    body = json_body(call.request)
    listener = listeners.register(read_url(body["url"]), _read_types(body["event_types"]))
    return Reply(201, _webhook(call, listener))


def list_all(listeners: Listeners, call: ApiCall) -> Reply:
    return Reply(200, {"webhooks": [_webhook(call, listener) for listener in listeners.all()]})


def get(listeners: Listeners, call: ApiCall) -> Reply:
    return Reply(200, _webhook(call, listeners.named(call.resource_id)))


def patch(listeners: Listeners, call: ApiCall) -> Reply:
    listener = listeners.named(call.resource_id)
    url, event_types = listener.url, listener.event_types
    for operation in json_body(call.request).items(least=1):
        operation["op"].one_of("replace")
        if operation["path"].one_of("/url", "/event_types") == "/url":
            url = read_url(operation["value"])
        else:
            event_types = _read_types(operation["value"])
    return Reply(200, _webhook(call, listeners.change(listener, url, event_types)))


def delete(listeners: Listeners, call: ApiCall) -> Reply:
    listeners.remove(listeners.named(call.resource_id))
    return Reply(204)


def subscribed_types(listeners: Listeners, call: ApiCall) -> Reply:
    names = listeners.named(call.resource_id).event_types
    return Reply(200, {"event_types": [described(name) for name in names]})


def available_types(_call: ApiCall) -> Reply:
    types = [
        {**described(name), "resource_versions": [known.version]}
        for name, known in EVENT_TYPES.items()
    ]
    return Reply(200, {"event_types": types})


def read_url(field: Field) -> str:
    """PayPal takes HTTPS alone. The twin takes HTTP too, as a shop under test has no other."""
    return field.text(2048, pattern=r"https?://(?![/?#])[!-~]+")


def _read_types(field: Field) -> tuple[str, ...]:
    items = field.required().items(least=1, most=500)
    return tuple(dict.fromkeys(item["name"].text(100, pattern=_EVENT_NAME) for item in items))


def _webhook(call: ApiCall, listener: Listener) -> Json:
    path = f"/v1/notifications/webhooks/{listener.id}"
    rels = {"self": "GET", "update": "PATCH", "delete": "DELETE"}
    return {
        "id": listener.id,
        "url": listener.url,
        "event_types": [described(name) for name in listener.event_types],
        "links": [call.link(rel, method, path) for rel, method in rels.items()],
    }
