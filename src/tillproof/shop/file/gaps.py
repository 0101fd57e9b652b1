"""What `init` could not work out, and has left for the user to write."""

from tillproof.shop.file.shop_file import ShopFile

GAP = "FILL IN"


def check_filled(file: ShopFile) -> None:
    """A draft loads with its gaps, since `init` runs it to learn the rest."""
    message, hint = "This is still to be filled in.", f"Each {GAP} comment says what to write."
    for index, product in enumerate(file.spec.products):
        if product.sku == GAP:
            raise file.source.mistake(("products", index, "sku"), message, hint)
    if GAP in file.spec.orders.paid:
        raise file.source.mistake(("orders", "paid"), message, hint)
