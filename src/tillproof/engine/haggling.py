"""A buyer who lowers the sums that a shop's page gives them, before sending those back."""

import re
from decimal import ROUND_DOWN, Decimal

from tillproof.core.money import Money, minor_unit
from tillproof.shop.file.schema import Actions
from tillproof.shop.templates import names_in

# By its name as well as its size, since an id can look just like a price in cents.
_A_SUM = re.compile(r"(total|amount|price|cost|(^|_)sum)(_?(cents|minor|pence|value))?_?\d*$", re.I)
_FIGURE = re.compile(r"[0-9]{1,12}([.,][0-9]{1,4})?")
_DEAREST_SHIPPING = 30


def sums_sent_back(actions: Actions) -> set[str]:
    """The names under which they are saved."""
    shopping = (*actions.add, *actions.checkout)
    sending = (*shopping, *(actions.finish or ()))
    sent = {name for step in sending for name in names_in(step.model_dump_json(exclude={"save"}))}
    return {name for step in shopping for name in step.save if name in sent and _A_SUM.search(name)}


def lowered(value: object, listed: Money) -> object:
    """A tenth of a sum that is about `listed`, written as the shop wrote it. Others are kept."""
    if not _FIGURE.fullmatch(text := str(value)):
        return value
    whole, price = Decimal(text.replace(",", ".")), listed.amount
    readings = (whole, whole * minor_unit(listed.currency))
    is_near = any(price / 2 <= each <= 2 * price + _DEAREST_SHIPPING for each in readings)
    if not (is_near and (tenth := (whole / 10).quantize(whole, ROUND_DOWN))):
        return value
    if isinstance(value, str):
        return str(tenth).replace(".", "," if "," in text else ".")
    return int(tenth) if isinstance(value, int) else tenth
