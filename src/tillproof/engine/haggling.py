"""A buyer who lowers the sums that a shop's page gives them, before sending those back."""

import re
from decimal import ROUND_DOWN, Decimal

from tillproof.shop.file.schema import Actions

# By its name, since an id can look just like a price in cents.
_A_SUM = re.compile(r"(total|amount|price|cost|(^|_)sum)(_?(cents|minor|pence|value))?$", re.I)
_FIGURE = re.compile(r"[0-9]{1,12}([.,][0-9]{1,4})?")
_SHOPPING = ("add", "checkout")


def sends_a_sum_back(actions: Actions) -> bool:
    saved = (name for action in _SHOPPING for s in actions.named(action) or () for name in s.save)
    return any(_A_SUM.search(name) and actions.use(name, *_SHOPPING, "finish") for name in saved)


def lowered(name: str, value: object) -> object:
    """A tenth of a sum, written as the shop wrote it. Anything else stays as it is."""
    if not (_A_SUM.search(name) and _FIGURE.fullmatch(text := str(value))):
        return value
    whole = Decimal(text.replace(",", "."))
    if not (tenth := (whole / 10).quantize(whole, ROUND_DOWN)):
        return value
    if isinstance(value, str):
        return str(tenth).replace(".", "," if "," in text else ".")
    return int(tenth) if isinstance(value, int) else tenth
