"""Which heading stands for which field of a product."""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache

from tillproof.desk.catalogue.currencies import without_currency
from tillproof.desk.catalogue.entries import Fault, listed, quoted
from tillproof.desk.catalogue.words import folded

REQUIRED = ("sku", "name", "price")

# Of two headings for one field, the one in an earlier group wins. `item` may be a sku or a name.
_HEADINGS = {
    "sku": (
        "sku",
        "variantsku skucode skuid productsku itemsku productcode itemcode articlecode stockcode "
        "partcode partnumber partno itemnumber itemno articlenumber articleno artno productnumber "
        "productno catalognumber cataloguenumber catno artikelnummer artikelnr artnr bestellnummer "
        "bestellnr produktnummer codearticle codeproduit refarticle refproduit codigoproducto "
        "codigodeproducto codigoarticulo ugs codicearticolo codiceprodotto artikelcode varenummer "
        "varenr kodproduktu urunkodu tuotenumero cikkszam артикул 商品コード 品番 货号 "
        "商品编号",
        "code cod kod код ref reference referenz referencia codigo codice productid itemid "
        "articleid",
        "id",
        "mpn ean gtin upc barcode number nummer numero no nr",
    ),
    "name": (
        "name productname itemname articlename partname nom nombre nome naam bezeichnung "
        "artikelbezeichnung produktbezeichnung artikelname produktname designation libelle "
        "nomduproduit nomproduit nombredelproducto nombreproducto denominacion "
        "nomeprodotto productnaam namn navn benamning nazwa nazev produktnamn produktnavn "
        "varenavn urunad\u0131 nimi megnevezes denumire "
        "наименование название 商品名 品名 名称 商品名称",
        "title producttitle titel titre titulo label",
    ),
    "item": (
        "item product article part artikel produkt produit articulo producto articolo "
        "prodotto produto",
    ),
    "price": (
        "price unitprice preis einzelpreis stuckpreis stueckpreis prix prixunitaire pu precio "
        "preciounitario prezzo prijs preco pris cena fiyat hinta ar pret цена 単価 価格 单价 价格",
        "salesprice sellingprice variantprice regularprice listprice itemprice productprice "
        "nettopreis bruttopreis listenpreis verkaufspreis einkaufspreis vkpreis ekpreis pvp tarif",
        "cost unitcost kosten cout coste costo rate",
    ),
    "stock": (
        "stock stocklevel stockquantity stockqty stockcount quantityinstock qtyinstock "
        "unitsinstock onhand qteenstock "
        "stockonhand qtyonhand quantityonhand inventory inventoryquantity "
        "variantinventoryqty bestand lagerbestand vorrat enstock quantiteenstock stockdisponible "
        "existencias inventario voorraad giacenza estoque lagersaldo stok stoc остаток 在庫 库存",
        "instock available "
        "quantityavailable qtyavailable availablequantity availablestock verfugbar auflager "
        "disponible disponibles",
        "quantity qty count menge anzahl lager quantite qte cantidad quantita quantidade aantal "
        "antal qta ilosc saldo unidades количество",
    ),
    "unit": (
        "unit uom unitofmeasure salesunit soldas soldby einheit mengeneinheit verpackungseinheit "
        "ve vpe unite unidad unita um eenheid enhet conditionnement",
        "pack packsize packaging packing gebinde formato",
    ),
    "description": (
        "description productdescription itemdescription desc beschreibung artikelbeschreibung "
        "produktbeschreibung descripcion descriptif descrizione omschrijving descricao "
        "beschrijving beskrivning opis",
        "shortdescription body details detail",
    ),
    "per": ("per priceunit priceper pricebasis preiseinheit pe",),
    "currency": ("currency currencycode ccy wahrung waehrung devise monnaie moneda divisa valuta",),
}
_KNOWN = {
    folded(heading): (field, rank)
    for field, groups in _HEADINGS.items()
    for rank, group in enumerate(groups)
    for heading in group.split()
}
_QUALIFIED = 4
_LAST_RANK = 9
_PRICE_WORD = re.compile(r"price|preis|prix|precio|prezzo|prijs|\b(preco|pris|cena|fiyat|цена)")
# A heading means the same without these, as `Internal reference` or `Libellé article`.
_QUALIFIERS = re.compile(
    r"\b(product|item|article|service|variant|internal|seller|supplier|vendor|our|your|current"
    r"|artikel|produkt|produit|producto|articulo|prodotto|articolo|produto|produktu|товара"
    r"|de|del|du|do|la|l|ht|ttc|net|netto|actual|actuel)\b"
)
_NOT_ONE_UNITS_PRICE = re.compile(
    r"cent|pence|minor|thousand|000|compare|shipping|\bold\b"
    r"|\b(ct|p)\)|(per|pro|je|par|por|/) ?\d|total|gesamt|list$|liste\b"
)


@lru_cache(maxsize=1024)
def _meaning(heading: str) -> tuple[str, int] | None:
    text = re.sub(r"n[°º]|#", "no", heading.lower())
    rest = folded(without_currency(text)[0])
    bare = re.sub(r"\(.*\)|\[.*\]", "", rest).replace("_", " ")
    for at, form in enumerate((folded(text), rest, bare, _QUALIFIERS.sub("", bare))):
        if known := _KNOWN.get(re.sub(r"[\W_]", "", form)):
            # Of a net and a gross price, neither may win by its wording.
            rank = _LAST_RANK if known[0] == "price" else known[1] + _QUALIFIED
            known = (known[0], rank) if at == 3 else known
            break
    if not known and _PRICE_WORD.search(rest) and len(rest) < 40:
        known = ("price", _LAST_RANK)
    return None if known and known[0] == "price" and _NOT_ONE_UNITS_PRICE.search(rest) else known


def fields_among(headings: Sequence[str]) -> set[str]:
    return {meaning[0] for heading in headings if (meaning := _meaning(heading[:100]))}


def find_columns(headings: Sequence[str], place: str) -> dict[str, int]:
    """Each field's position among the headings."""
    best: dict[str, list[int]] = {}
    meanings = [(known, at) for at, text in enumerate(headings) if (known := _meaning(text[:100]))]
    ranks: dict[str, int] = {}
    for (field, rank), at in sorted(meanings):
        if ranks.setdefault(field, rank) == rank:
            best.setdefault(field, []).append(at)
    if item := best.pop("item", None):
        if "sku" not in best and best.keys() & {"name", "description"}:
            best["sku"] = item
        else:
            best.setdefault("name", item)
    if "name" not in best and "description" in best:
        best["name"] = best.pop("description")
    for field, found in best.items():
        if len(found) > 1 and field not in ("unit", "description"):
            rivals = listed([quoted(headings[at]) for at in found])
            hint = f"Keep one of them under the heading “{field}”, and rename the others."
            raise Fault(place, f"more than one column could be the {field}: {rivals}.", hint)
    # A sku under a heading that is not known would stand before the name.
    if "sku" not in best and "name" in best and not any(headings[: best["name"][0]]):
        best["sku"] = best["name"]
    if missing := [field for field in REQUIRED if field not in best]:
        present = listed([quoted(heading) for heading in headings if heading], 12)
        raise Fault(
            place,
            f"there is no {' and no '.join(missing)} among {present or 'its fields'}.",
            "Every product needs a sku, a name and the price of one unit, under those headings.",
        )
    return {field: found[0] for field, found in best.items()}


def with_sku(cells: dict[str, str], columns: dict[str, int]) -> dict[str, str]:
    """A made sku stays the same while the name does, and shows a model nothing of that name."""
    if columns["sku"] != columns["name"]:
        return cells
    digest = hashlib.sha256(cells["name"].casefold().encode(errors="replace")).hexdigest()
    return cells | {"sku": f"P-{digest[:10].upper()}"}


def columns_note(headings: Sequence[str], columns: dict[str, int]) -> list[str]:
    """Says how the headings were taken, unless they leave no doubt."""
    lacks_skus = columns["sku"] == columns["name"]
    taken = [
        f"{quoted(headings[columns[field]])} as the {field}"
        for field in (*REQUIRED[lacks_skus:], "stock", "unit")
        if field in columns and folded(headings[columns[field]]) != field
    ]
    notes = [f"The reader took {listed(taken)}."] if taken else []
    notes += ["There are no skus, so one is made from each name."] if lacks_skus else []
    unused = [
        quoted(text) for at, text in enumerate(headings) if text and at not in columns.values()
    ]
    if not unused:
        return notes
    uncounted = "" if "stock" in columns else " None is headed “stock”, so stock is not counted."
    return [*notes, f"Columns that are not used: {listed(unused)}.{uncounted}"]
