"""A damaged catalogue is read or refused. tests/desk/catalogue has the property of sound ones."""

import json

import pytest
from fuzz.mutating import changed, nested, seeded, spliced
from hypothesis import given
from hypothesis import strategies as st

from tillproof.core.errors import InputError
from tillproof.core.money import minor_unit
from tillproof.desk.catalogue import read_catalogue

TABLES = [
    "sku,name,price,currency,stock,unit\nA,Cap,5.90,EUR,3,each\n"
    'B,"Tube, 26""",1234.50,EUR,,box of 10\n',
    "Preise\n\nArt.-Nr.;Bezeichnung;Preis (€);Bestand\n"
    "A;Müsli;1.234,50;10+\nB;Tee;5,-;nein\nSumme;;9;\n",
    "Handle,Title,Option1 Value,Variant SKU,Variant Price\ncap,Cap,S,A,5.90\ncap,,M,B,6.90\n",
    "ID,Type,SKU,Name,Regular price,Parent\n1,variable,A,Cap,,\n2,variation,,Cap - S,5.90,id:1\n",
]
DOCUMENT = {
    "currency": "EUR",
    "hats": [
        {"sku": "A", "name": "Cap", "price": {"value": "5.90", "currency": "EUR"}, "stock": 3}
    ],
    "more": [{"title": "Tube", "variants": [{"sku": "B", "title": "S", "price": 2.5}]}],
    "keyed": {"C": {"name": "Bell", "price": 7, "description": "<b>Loud</b>"}},
}
TEXTS = [
    *",;\t|\"\n\r\0-.€$¥='²",
    "",
    "sep=",
    "sep=\n",
    "sku",
    "price",
    "1e999",
    "9" * 50,
    "<![",
    "&#",
]
KEY = st.sampled_from(["sku", "name", "price", "stock", "variants", "currency", "value", "", "per"])
ODD = [*TEXTS, None, True, -1, 0, 1e308, 1e-320, float("nan"), 10**40, "\ud800"]
PIECE = st.sampled_from([*TEXTS, *"[]{}\\", "/*", "e9999999999999999999"]).map(str.encode)
SOUND = [text.encode() for text in (*TABLES, json.dumps(DOCUMENT))]
FILES = st.sampled_from(SOUND).flatmap(lambda data: spliced(data, PIECE | st.binary(max_size=2)))
FILES |= changed(DOCUMENT, nested(st.sampled_from(ODD), KEY), KEY).map(json.dumps).map(str.encode)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "catalogue"


@pytest.mark.parametrize("data", SOUND, ids=range(len(SOUND)))
def test_the_samples_are_sound(file, data):
    file.write_bytes(data)
    assert read_catalogue(file).products


@seeded(400)
@given(FILES, st.sampled_from([None, None, ",", "."]))
def test_a_damaged_catalogue(file, data, decimal):
    file.write_bytes(data)
    try:
        catalogue = read_catalogue(file, decimal=decimal)
    except InputError as error:
        assert error.message.startswith(str(file))
        assert error.hint
        return
    for product in catalogue.products:
        assert catalogue.get(product.sku) == product
        assert 0 <= product.price <= 10**9
        assert product.price % minor_unit(catalogue.currency) == 0
        assert product.stock is None or product.stock >= 0
        assert product.name
        assert (product.sku + product.name + product.unit + product.description).isprintable()
