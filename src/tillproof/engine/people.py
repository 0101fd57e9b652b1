"""Who a buyer is."""

from dataclasses import replace

from tillproof.engine.disguises import disguised
from tillproof.engine.stage import Stage
from tillproof.scenarios.model import Person as Person
from tillproof.shop.actions import Visitor
from tillproof.shop.templates import Values

GERMAN_NAME = {"first_name": "Jürgen", "last_name": "Weiß-Müller"}


def identity(stage: Stage, person: Person = "usual") -> Values:
    buyer = stage.shop.file.spec.buyer
    username, password = f"buyer{stage.ids.hex(12)}", f"Tp7-{stage.ids.mixed(16)}!"
    if stage.disguise:
        buyer, username, password = disguised(buyer)
    buyer = buyer.model_copy(update=GERMAN_NAME if person == "german" else {})
    stage.shop.commands.redact.add([password])
    details = {
        **buyer.model_dump(exclude={"headers", "email_domain"}),
        "name": f"{buyer.first_name} {buyer.last_name}",
        "username": username,
        "email": f"{username}@{buyer.email_domain}",
        "password": password,
    }
    return {f"buyer.{name}": value for name, value in details.items()}


def speaking(visitor: Visitor, person: Person) -> Visitor:
    """Browser steps find controls by their words, so only plain requests change language."""
    if person != "german" or visitor.browser is not None:
        return visitor
    return replace(visitor, headers={"Accept-Language": "de-DE,de;q=0.9", **visitor.headers})
