"""A catalogue as people save it reads as a clean one does, or the message names the cause."""

import csv
import io
import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tillproof.core.errors import InputError
from tillproof.desk.catalogue import bundled_catalogue, files, read_catalogue, reading

GOODS = [("A-1", "Café crème", Decimal("1234.50"), 1200), ("007", "Müsli", Decimal("5.90"), None)]
CLEAN = "sku,name,price,stock\nA-1,Café crème,1234.50,1200\n007,Müsli,5.90,\n"
GERMAN = "Art.-Nr.;Bezeichnung;Preis (€);Bestand\nA-1;Café crème;1.234,50;1.200\n007;Müsli;5,9;\n"
HEAD = "sku;name;price;stock\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="goods.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_catalogue(path, **options)

    return read


def goods(catalogue):
    return [(one.sku, one.name, one.price, one.stock) for one in catalogue.products]


SAVED = {
    "clean": CLEAN,
    "excel utf-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "excel unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "windows": GERMAN.encode("cp1252"),
    "sep line": f"sep=;\n{GERMAN}",
    "title and empty rows": f'Price list, "spring;;;\n\n;;;\n{GERMAN}\n;;;\n',
    "trailing separators": GERMAN.replace("\n", ";;\n"),
    "total and footer": f"{GERMAN}Summe;;1.240,40;1.200\n\nAlle Preise netto\n",
    "repeated headings and rows": CLEAN + CLEAN,
    "each line one cell": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "french": (
        "Référence;Désignation;Prix unitaire HT;Quantité\n"
        'A-1;"Café\ncrème";1\u202f234,50\u00a0€;1\u00a0200\n="007";Müsli;5,90 €;-\n'
    ),
    "american": (
        'QTY, Item # , PRODUCT NAME ,Unit Price\n"1,200",A-1,Café crème,"$1,234.50"\n'
        "n/a,'007,Müsli, $5.90 \n"
    ),
    "swiss": f"{HEAD}A-1;Café crème;CHF 1'234.50;1200 Stk\n007;Müsli;Fr. 5.90\n",
    "float noise": CLEAN.replace("5.90", "5.8999999999999995").replace("1200", "1200.0"),
    "qualified headings": CLEAN.replace(
        "sku,name,price,stock", "Internal Reference,Libellé article,P.U. HT,Current stock"
    ),
    "russian headings": CLEAN.replace("sku,name,price,stock", "Артикул,Название,Цена,Остаток"),
    "markdown": f"|{CLEAN.replace(',', '|')}".replace("\n", "|\n|").replace("\n", "\n|-|-|\n", 1),
    "json in categories": json.dumps(
        {
            "categories": [
                {"name": "Any", "items": [{"sku": s, "name": n, "price": str(p), "stock": c}]}
                for s, n, p, c in GOODS
            ]
        }
    ),
    "json with variants": json.dumps(
        [
            {
                "title": n,
                "variants": [{"sku": s, "price": str(p), "qty": c}],
            }
            for s, n, p, c in GOODS
        ]
    ),
    "json by hand": (
        '// ours\n{"Products": [{"SKU": "A-1", "Name": "Café crème", "Price": 1234.5, '
        '"Stock": 1200},\n{"sku": "007", "name": "Müsli", "price": "5,90", '
        '"stock": null,}, /* more */\n]}'
    ),
    "json by sku, fenced": (
        '```json\n{"A-1": {"name": "Café crème", "price": 1.2345e3, "stock": 1200}, '
        '"007": {"name": "Müsli", "price": {"value": "5.90", "currency_code": "EUR"}}}\n```'
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_reads_the_same(read, form):
    assert goods(read(SAVED[form], "goods.json" if "json" in form else "goods.csv")) == GOODS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Велосипедная цепь", "Тормозные колодки", "Камера для колеса"]),
        ("cp1250", ["Łańcuch rowerowy", "Dętka szosowa wzmocniona", "Śruba mocująca koło"]),
        ("cp1252", ["Größe süß", "Señal año", "Œillet à côté"]),
    ],
)
def test_windows_encodings_are_told_apart_and_named(read, encoding, names):
    text = HEAD + "".join(f"A{at};{name};5,90;1\n" for at, name in enumerate(names))
    catalogue = read(text.encode(encoding))
    assert [product.name for product in catalogue.products] == names
    assert f"read as {encoding}" in " ".join(catalogue.notes)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Kod;Nazwa;Cena;Ilość\nA1;Żarówka;12,99 zł;5\n"),
        ("cp1250", "Kod;Nazwa;Cena (ZŁ);Ilość\nA1;Kawa;12,99;5\n"),
        ("cp1250", "Kód;Název;Cena (Kč)\nA1;Čaj zelený;35,50\n"),
        ("cp1251", "sku;name;price\nA1;USB;350\u0440\u0443\u0431.\n"),
        ("gb18030", "sku;name;price\nA1;4K全景摄像机高清家用;3.00\nA2;无线网络路由器;4.00\n"),
        ("cp1252", "sku;name;price\nA1;Kèfir, sakè;3,00 €\n"),
    ],
)
def test_a_currency_sign_in_a_code_page_reads_as_in_utf_8(read, encoding, text):
    saved, clean = read(text.encode(encoding)), read(text)
    assert (saved.currency, goods(saved)) == (clean.currency, goods(clean))


REFUSED = [
    (f"{HEAD}A;Frame;1.234;1", "line 2: the price “1.234” could mean 1234 or 1.234.*--decimal"),
    (f"{HEAD}A;Frame;1,250;1\nB;Cap;5.90;1\nC;Bell;5,90;1", "line 2.*could mean"),
    (f"{HEAD}A;Cap;5.90;1\nB;Frame;1.234;1", "line 3.*more decimals than USD"),
    ("sku,name,price,stock\nA,Cap,5,90,3", "line 2: the price may be “5,90”"),
    ("sku,name,price,stock\nA,Cap,5.90,3\nB,Frame,1,234.50", "line 3: the price may be"),
    ("sku,name,price\nA,Cap, red,5.90", "line 2: it has 4 cells"),
    (f"{HEAD}A;Cap;1.23E+03;1", "scientific notation"),
    (f"{HEAD}A;Cap;#REF!;1", "“#REF!” is not a number"),
    (f"{HEAD}A;Cap;05. Sep;1", "is not a number"),
    (f"{HEAD}A;Cap;-5,90;1", "is negative"),
    (f"{HEAD}A;Cap;;1", "line 2: “Cap” has no price"),
    (f"{HEAD}A;Cap;5;1,5", "not a whole number"),
    (f"{HEAD}A;Cap;5;1\na;Cap;6;1", "line 3: the sku “a” is also on line 2"),
    (f"{HEAD}A;Cap;5 €;1\nB;Bell;£6;1", "line 3: the currency is £, but line 2 has EUR"),
    (f"{HEAD}4,00638E+12;Cap;5;1", "a spreadsheet has rounded"),
    (f'{HEAD}A;"Cap;5;1\nB;Bell;6;1', "line 2: a quote is not closed"),
    ("sku;name;net price;gross price\nA;Cap;5;6", "more than one column could be the price"),
    ("sku;name;price (cents)\nA;Cap;590", "there is no price"),
    ("sku;name;Preis;Preiseinheit\nA;Bolt;5,90;100", "line 2: the price “5,90” is for 100 units"),
    (f"All prices in cents\n{HEAD}A;Cap;590;1", "its title says “prices in cents”"),
    ("A;Cap;5", "no row of headings"),
    (HEAD, "no products"),
    ("", "it is empty"),
    ("```", "no row of headings|it is empty"),
    (b"PK\x03\x04\x14\0", r"a workbook \(.xlsx.*Save As"),
    ("[{'sku': 'A'}]", "line 1: the JSON is not valid"),
    ('[{"sku": "A", "name": "Cap", "price": NaN}]', "product 1.*not a number"),
    ('[{"sku": "A", "name": "Cap", "price": 1e999999}]', "out of range"),
    ('[{"sku": "A", "name": "Cap", "price": 1, "price": 2}]', "“price” twice"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED)
def test_the_message_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ('{"a": [{"sku": "A", "name": "Cap", "price": 1}], "b": [{"sku": "B"}]}', "price: “b”"),
        ("sku,name,price,stock\nA,Cap,5,90", "“5,90” (line 2) is taken as a price of 5"),
        ("sku,name,RRP price,cost\nA,Cap,9,5", "“cost” as the price"),
        (f"{HEAD}A;Cap;0;1", "free of charge: line 2"),
        (f"{HEAD}Hats;;;\nA;Cap;5;1", "line 2 (“Hats”)"),
    ],
)
def test_what_is_assumed_or_left_out_is_said(read, content, note):
    assert note in " ".join(read(content).notes)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.csv: it cannot be read"):
        read_catalogue(tmp_path / "none.csv")
    with pytest.raises(InputError, match="a folder"):
        read_catalogue(tmp_path)


def test_the_option_settles_the_decimal_mark_and_is_never_overruled(read):
    text = f"{HEAD}A;Frame;1.250;1"
    assert [read(text, decimal=mark).products[0].price for mark in ",."] == [1250, Decimal("1.25")]
    with pytest.raises(InputError, match="does not have the decimal comma"):
        read(CLEAN, decimal=",")


def test_a_mark_that_is_inferred_is_said(read):
    catalogue = read(f"{HEAD}A;Frame;1.250;1\nB;Cap;5,90;1")
    assert catalogue.products[0].price == 1250
    assert "“1.250” (line 2) is taken as 1250" in " ".join(catalogue.notes)


def test_the_currency_comes_from_the_file_or_the_option(read):
    assert (read(GERMAN).currency, read(CLEAN, currency="gbp").currency) == ("EUR", "GBP")
    assert read(SAVED["american"], currency="CAD").currency == "CAD"
    assert "prices are taken as USD" in " ".join(read(CLEAN).notes)
    with pytest.raises(InputError, match="--currency says USD"):
        read(GERMAN, currency="USD")


def test_a_shopify_export(read):
    catalogue = read(
        "Handle,Title,Body (HTML),Type,Option1 Name,Option1 Value,Variant SKU,Variant Grams,"
        "Variant Inventory Qty,Variant Price,Variant Compare At Price,Variant Barcode,Image Src,"
        "Variant Weight Unit,Cost per item,Price / International\n"
        "cap,Cap,<p>Wool &amp; silk</p><!-- x -->,Hat,Size,S,CAP-S,80,4,19.00,25.00,,a.jpg,g,7,\n"
        "cap,,,,,L,CAP-L,90,-2,21.00,,,,g,8,\n"
        "cap,,,,,,,,,,,,b.jpg,,,\n"
        "bell,Bell,,,Title,Default Title,,50,,9.50,,,,g,,\n"
    )
    assert goods(catalogue) == [
        ("CAP-S", "Cap, S", 19, 4),
        ("CAP-L", "Cap, L", 21, 0),
        ("bell", "Bell", Decimal("9.50"), None),
    ]
    assert catalogue.get("cap-l").description == "Wool & silk"


def test_a_woocommerce_export(read):
    catalogue = read(
        'ID,Type,SKU,Name,Published,"Short description",Description,"In stock?",Stock,'
        '"Low stock amount","Date sale price starts","Sale price","Regular price",Parent\n'
        "1,variable,cap,Cap,1,,,1,,,,,,\n"
        '2,variation,cap-s,"Cap - S",1,,,1,4,,,15,19,cap\n'
        "3,simple,,Bell,1,,,0,,,,,9.5,\n"
    )
    assert goods(catalogue) == [("cap-s", "Cap - S", 19, 4), ("id-3", "Bell", Decimal("9.50"), 0)]
    assert "not the sale's: line 3" in " ".join(catalogue.notes)


def test_the_limits_are_named(read, monkeypatch):
    monkeypatch.setattr(reading, "MOST_PRODUCTS", 1)
    with pytest.raises(InputError, match="2 products, and the limit is 1"):
        read(CLEAN)
    monkeypatch.setattr(files, "LARGEST_FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than"):
        read(CLEAN)


@pytest.mark.long
def test_a_hundred_thousand_products_are_read_and_found(read):
    rows = ({"sku": f"P-{n}", "name": f"Bolt {n} mm", "price": 2} for n in range(100_000))
    assert read(json.dumps([*rows])).search("bolt 99999", 1)[0].sku == "P-99999"


def test_the_bundled_catalogue_needs_no_notes_and_can_be_searched():
    catalogue = bundled_catalogue()
    assert (catalogue.currency, catalogue.notes) == ("USD", ())
    assert catalogue.search("700c tires")[0].sku == "TYRE-700-28"
    assert catalogue.search("lube-dry", 1) == [catalogue.get("LUBE-DRY")]


HEADINGS = [
    ("sku", "name", "price", "stock"),
    ("Art.-Nr.", "Bezeichnung", "Stückpreis", "Bestand"),
    ("Référence", "Désignation", "Prix HT", "Quantité"),
]


@st.composite
def saved(draw):
    names = st.text('abé,;" \n', min_size=1, max_size=6).map(lambda text: f"Cap{text}x")
    cents = st.integers(1, 10**8) | st.integers(1, 2000).map(lambda whole: whole * 100)
    products = draw(st.lists(st.tuples(names, cents), min_size=1, max_size=3))
    mark, gap = draw(st.sampled_from([".,", ",.", ", ", ",\u00a0", ".'", (".", ""), (",", "")]))
    sign, is_short = draw(st.sampled_from(["{}", "€{}", "{} EUR"])), draw(st.booleans())
    headings = draw(st.sampled_from(HEADINGS))
    rows = [[*map(draw(st.sampled_from([str.upper, str.title, str.lower])), headings)]]
    for at, (name, price) in enumerate(products):
        part = f"{mark}{price % 100:02}"
        part = part.rstrip("0").rstrip(mark) if is_short else part
        rows += [[f"A{at}", name, sign.format(f"{price // 100:,}".replace(",", gap) + part), at]]
    order = draw(st.permutations(range(4)))
    rows = [[row[at] for at in order] for row in rows]
    text, form = io.StringIO(), draw(st.sampled_from([*",;\t|", "json"]))
    if form == "json":
        objects = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
        json.dump(objects, text, ensure_ascii=False)
    else:
        writer = csv.writer(text, delimiter=form, lineterminator="\r\n")
        writer.writerows(draw(st.sampled_from([[], [["Prices, spring"], []]])))
        for row in rows:
            writer.writerows([row, *draw(st.sampled_from([[], [[]], [[""] * 4]]))])
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return text.getvalue().encode(encoding), mark, products


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(saved())
def test_no_price_is_misread_and_no_row_lost(tmp_path_factory, case):
    reads_as_it_was_meant(tmp_path_factory, case)


@pytest.mark.long
@settings(max_examples=3000, derandomize=True, deadline=None, database=None)
@given(saved())
def test_nor_in_many_more_files(tmp_path_factory, case):
    reads_as_it_was_meant(tmp_path_factory, case)


def reads_as_it_was_meant(tmp_path_factory, case):
    data, mark, products = case
    path = tmp_path_factory.getbasetemp() / "generated-catalogue.csv"
    path.write_bytes(data)
    try:
        catalogue = read_catalogue(path)
    except InputError as error:
        assert "--decimal" in error.hint
        catalogue = read_catalogue(path, decimal=mark)
    expected = [(" ".join(name.split()), Decimal(cents) / 100) for name, cents in products]
    assert [(one.name, one.price) for one in catalogue.products] == expected
    assert [one.stock for one in catalogue.products] == [*range(len(products))]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Price\nRoses,2.50\nTulips,1.20\nTotal,3.70\n",
        '[{"name": "Roses", "price": 2.50}, {"name": "Tulips", "price": 1.20}]',
    ],
)
def test_a_list_of_names_and_prices_gets_skus(tmp_path, text):
    (file := tmp_path / "list").write_text(text)
    catalogue = read_catalogue(file)
    assert [(each.sku[:2], each.name, str(each.price)) for each in catalogue.products] == [
        ("P-", "Roses", "2.50"),
        ("P-", "Tulips", "1.20"),
    ]
    assert any("no skus" in note for note in catalogue.notes)
