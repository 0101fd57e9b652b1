"""The address and the shipping options of a checkout, as the approval page shows and takes them."""

import re

from tillproof.providers.paypal.twin import people
from tillproof.providers.paypal.twin.site.markup import Html, html, joined
from tillproof.providers.paypal.twin.site.visits import DeadEnd, Visit
from tillproof.providers.paypal.twin.state import Checkout, Json

# By its name in v2: each line's label, its name in v1, and the made-up buyer's value.
_LINES = {
    "address_line_1": ("Street", "line1", people.STREET),
    "admin_area_2": ("City", "city", people.CITY),
    "admin_area_1": ("State", "state", people.STATE),
    "postal_code": ("Postal code", "postal_code", people.POSTCODE),
    "country_code": ("Country code", "country_code", people.COUNTRY),
}
_LONGEST_LINE = 300


def address_fields(checkout: Checkout) -> Html:
    if checkout.details.get("no_shipping"):
        return Html()
    address = _address(checkout)
    inputs = joined(
        html(
            '<label>$label<input id="$name" name="$name" value="$value" maxlength="$most"></label>',
            label=label,
            name=name,
            value=address[name],
            most=_LONGEST_LINE,
        )
        for name, (label, _, _) in _LINES.items()
    )
    return html(
        '<fieldset id="address" $locked><legend>Ship to</legend>$inputs</fieldset>',
        inputs=inputs,
        locked="disabled" if checkout.details.get("fixed_address") else "",
    )


def option_field(checkout: Checkout) -> Html:
    choices = joined(
        html(
            '<option value="$id" $selected>$label</option>',
            id=option.get("id"),
            label=option.get("label"),
            selected="selected" if option.get("selected") else "",
        )
        for option in options(checkout)
    )
    select = '<label>Shipping<select id="shippingMethodsDropdown" name="option">$c</select></label>'
    return html(select, c=choices) if choices else Html()


def options(checkout: Checkout) -> list[Json]:
    sent = checkout.units[0].shipping.get("options")
    return [option for option in sent if isinstance(option, dict)] if isinstance(sent, list) else []


def changed_address(visit: Visit, checkout: Checkout) -> Json | None:
    shown = _address(checkout)
    typed = {name: visit.fields.get(name, shown[name]) for name in _LINES}
    if typed == shown or checkout.details.get("fixed_address"):
        return None
    address = {
        name: value.strip()[:_LONGEST_LINE] for name, value in typed.items() if value.strip()
    }
    address["country_code"] = address.get("country_code", "").upper()
    if not re.fullmatch("[A-Z]{2}", address["country_code"]):
        raise DeadEnd(400, "INVALID_COUNTRY_CODE", "A country code has two letters, such as US.")
    return address


def select_option(visit: Visit, checkout: Checkout) -> None:
    """Marks the buyer's choice. The amount is the shop's to change."""
    chosen, offered = visit.fields.get("option"), options(checkout)
    if any(option.get("id") == chosen for option in offered) and chosen:
        for option in offered:
            option["selected"] = option.get("id") == chosen


def _address(checkout: Checkout) -> dict[str, str]:
    details = checkout.units[0].details
    v2 = checkout.address or checkout.units[0].shipping.get("address")
    if v2 and isinstance(v2, dict):
        return {name: str(v2.get(name) or "") for name in _LINES}
    if v1 := details.get("item_list", {}).get("shipping_address"):
        return {name: str(v1.get(old) or "") for name, (_, old, _) in _LINES.items()}
    return {name: default for name, (_, _, default) in _LINES.items()}
