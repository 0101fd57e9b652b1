"""The bundled shop: one storefront, with a careless checkout and a careful one."""

from dataclasses import replace
from pathlib import Path

from tillproof.engine import load_shop
from tillproof.shop.file import ShopFile

MODES = ("careless", "careful")


def shop_file(mode: str) -> ShopFile:
    file = load_shop(Path(__file__).parent)
    shop = file.spec.shop
    changes = {"name": f"demo-{mode}", "env": {**shop.env, "CHECKOUT": mode}}
    return replace(
        file, spec=file.spec.model_copy(update={"shop": shop.model_copy(update=changes)})
    )
