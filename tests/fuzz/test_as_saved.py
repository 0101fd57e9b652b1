"""Files as people save and type them, and files at and beyond their limits."""

import os
import threading
from pathlib import Path

import pytest
from support import ROOT

from tillproof.core.errors import InputError, ReaderError
from tillproof.desk.catalogue import read_catalogue
from tillproof.engine import load_shop, scenarios_of
from tillproof.learn import path_file
from tillproof.repair.patches import read_patch
from tillproof.scan import baseline
from tillproof.shop.extraction import DEEPEST_ANSWER, TooDeepError, parse_json
from tillproof.shop.readers.rows import to_orders
from tillproof.system import user_files

CLUB = (ROOT / "tests/club/tillproof.toml").read_text("utf-8").replace('"club"', '"Café"')
PATH = """url = "https://shop.example/"
steps.add = { click = "text:Café" }
expect.order_button = "text:Pay"
"""
SCENARIO = '[[scenario]]\nid = "mine"\ntitle = "Café"\nsteps = [{ do = "add", quantity = 2 }]\n'
TEXTS = {
    "shop": (CLUB, lambda file: load_shop(file).spec),
    "path": (PATH, path_file.load),
    "scenarios": (SCENARIO, lambda file: scenarios_of(None, [file])[-1]),
    "catalogue": ("sku,name,price\nA,Café,5.90\n", read_catalogue),
}
READERS = {name: read for name, (_, read) in TEXTS.items()}
READERS |= {"patch": read_patch, "baseline": lambda file: baseline.read(file, "Make one.")}
ENCODINGS = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
posix = pytest.mark.skipif(os.name != "posix", reason="It needs pipes and devices in the tree.")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "tillproof.toml"


def refusal(read, file, text=None):
    if text is not None:
        file.write_text(text, encoding="utf-8")
    with pytest.raises(InputError) as raised:
        read(file)
    return str(raised.value)


@pytest.mark.parametrize("kind", TEXTS)
def test_every_way_of_saving_reads_the_same(file, kind):
    text, read = TEXTS[kind]
    file.write_bytes(text.encode())
    clean = read(file)
    forms = [text.replace("\n", "\r\n").encode(encoding) for encoding in ENCODINGS]
    forms += [text.replace("\n", "\r").encode(), f"```toml\n{text}```\n".encode()]
    forms += [f"\ufeff\ufeff{text}\x1a".encode(), text.replace(' = "', '\t=\t"').encode()]
    for data in forms:
        file.write_bytes(data)
        assert read(file) == clean


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_what_is_appended_is_in_the_files_own_encoding(file, encoding, mark):
    before = f"{mark}a\r\n".encode(encoding)
    file.write_bytes(before + user_files.to_append("é\n", before))
    assert user_files.read_text(file, 100) == "a\né\n"


@pytest.mark.parametrize("kind", TEXTS)
def test_what_is_no_plain_text_is_named(file, kind):
    text, read = TEXTS[kind]
    assert "rich text" in refusal(read, file, f"{{\\rtf1 {text}}}")
    assert "not a text file" in refusal(read, file, f"{text}\0a")


@pytest.mark.parametrize("name", ["Tillproof.toml", "tillproof.toml.txt", "tillproof.toml.toml"])
def test_a_file_under_nearly_the_right_name_is_pointed_out(tmp_path, file, name):
    (tmp_path / name).write_text(CLUB, encoding="utf-8")
    if file.exists():
        pytest.skip("This file system does not mind letter case.")
    assert f"There is a file '{name}': rename it" in refusal(load_shop, tmp_path)


@posix
@pytest.mark.parametrize("kind", READERS)
def test_what_would_never_end_is_refused(tmp_path, file, kind, monkeypatch):
    read = READERS[kind]
    monkeypatch.setattr(user_files, "WAIT_FOR_A_WRITER_S", 0)
    os.mkfifo(tmp_path / "pipe")
    assert "a pipe that nothing writes to" in refusal(read, tmp_path / "pipe")
    assert "a device" in refusal(read, Path("/dev/zero"))
    assert "too long" in refusal(read, tmp_path / ("x" * 300))
    file.mkdir()
    assert "a folder" in refusal(read, tmp_path)
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(10**9)
    assert "0 MB, which is the limit" in refusal(read, tmp_path / "huge")


@posix
def test_a_pipe_is_read_up_to_the_limit():
    def through_a_pipe(data, largest):
        reading, writing = os.pipe()
        writer = threading.Timer(0.01, lambda: (os.write(writing, data), os.close(writing)))
        writer.start()
        try:
            return user_files.read_bytes(Path(f"/dev/fd/{reading}"), largest)
        finally:
            writer.join()
            os.close(reading)

    assert through_a_pipe(b"12345", 5) == b"12345"
    assert through_a_pipe(b"", 5) == b""
    with pytest.raises(InputError, match="larger than 4 bytes"):
        through_a_pipe(b"12345", 4)


START = 'start = "{python} app.py"'
SLIPS = [
    (START, r'start = "venv\bin\flask run"', r"line 5, shop.start: In double quotes, the \b"),
    (START, r'start = "python scripts\run.py"', r"the \r of \run is a return"),
    (START, r'start = ["C:\node\node.exe", "a"]', r"the \n of \node is a line break"),
    (START, r'start = "C:\Users\me\app.exe"', "backslashes in 'single quotes'"),
    (START, f'{START}\ncwd = "app\\tools"', r"shop.cwd: In double quotes, the \t of \tools"),
    (START, f'{START}\ncwd = "a\\u0000"', "NUL"),
    ('QUIRK = ""', r'QUIRK = "{data}\test.db"', r"the \t of \test"),
    ("json:session.token", r"regex:\btoken=(.+)", r"the \b of \btoken is a backspace"),
    (
        START,
        'start = "python\u00a0app.py"',
        "shop.start: This holds an invisible character, U+00A0",
    ),
    ("select id,", "select\u00a0id,", "orders.sql: This holds an invisible character"),
    ('"/health"', '"/health\u200b"', "U+200B"),
    ("ready = ", "ready\u202f= ", "invisible character"),
    ('"EUR"', "„EUR“", "curly quotes"),
    ('"EUR"', "EUR", "Put text in quotes"),
    ('"EUR"', '"EUR" "“', "curly quotes"),
    ('"ball"', "007", "Put text in quotes"),
    ('"{port}"', "{port}", "Put text in quotes"),
    ('"4.95"', "4,95", "with a point"),
    ('"4.95"', "1.204,95  # each", "with a point"),
    ("settle_s = 0", "cards = True", "small letters"),
    ("settle_s = 0", "settle_s: 0", "in place of the colon"),
    ("settle_s = 0", "// quick", "A comment starts with #"),
    ("settle_s = 0", "<<<<<<< HEAD", "merge conflict"),
    ('{ post = "/checkout" }', '{\npost = "/checkout" }', "must end on its own line"),
    ('"{port}"', '"{data:int}"', "{data:int} is not a whole number"),
    ("number = 1", f"number = {'[' * 101}{']' * 101}", "The limit is 100 levels"),
    ("number = 1", f"number = {'{a=' * 5000}1{'}' * 5000}", "The limit is 100 levels"),
    ("number = 1", f"{'a.' * 500_000}a = 1", "line 21: This is nested too deeply"),
    ("number = 1", f"number = {'9' * 5000}", "The limit is 100 digits"),
    ("number = 1", f"number = 0x{'f' * 5000}", "The limit is 100 digits"),
    ("number = 1", "number = 1e99999999999999999999", "The limit is 100 digits"),
    ("settle_s = 0", "local_ports = 1e999999999", "The limit is 100 digits"),
    ("number = 1", "number = nan", "products[0].number: NaN is not a number"),
    ("[buyer]", "[pricing]\ntax_percent = 1900\n[buyer]", "less than or equal to 1000"),
    (CLUB, "# Nothing yet.\n", "is empty"),
    (CLUB, PATH, "is a path, not a shop file"),
]


@pytest.mark.parametrize(("old", "new", "said"), SLIPS, ids=range(len(SLIPS)))
def test_a_slip_is_named(file, old, new, said):
    assert said in refusal(load_shop, file, CLUB.replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (START, r"start = 'venv\bin\python scripts\run.py'"),
        (START, r'''start = "make\npython app.py | cut -d'\t' -f1"'''),
        (START, 'start = """\nmake\npython\tapp.py --name "Café\u00a0club"\n"""'),
        ('QUIRK = ""', r'QUIRK = "BEGIN\nkey\r\nEND\tnow"'),
        (":email", ":email and state <> 'on\u00a0hold'"),
        ("number = 1", f"number = 1\ntree = {'[' * 90}{']' * 90}"),
    ],
    ids=range(6),
)
def test_what_may_be_meant_still_loads(file, old, new):
    file.write_text(CLUB.replace(old, new, 1), encoding="utf-8")
    assert load_shop(file).spec.shop.name == "Café"


def test_a_status_listed_with_a_stray_space_still_matches(file):
    file.write_text(CLUB.replace('["paid"]', '["paid\u00a0"]'), encoding="utf-8")
    shop, row = load_shop(file), {"id": 1, "status": "paid", "total": 5}
    assert to_orders([row], shop, "buyer")[0].standing == "paid"
    with pytest.raises(ReaderError, match="effects"):
        to_orders([row | {"effects": "1e999999999"}], shop, "buyer")


def test_too_many_steps_and_goods_are_refused_with_the_limit(file):
    read = READERS["scenarios"]
    assert f"limit is {10**20:,}." in refusal(read, file, SCENARIO.replace("2", "9" * 30))
    assert "limit is 1,000." in refusal(
        read, file, SCENARIO.replace("[{", "[" + '"add",' * 1000 + "{")
    )
    steps = "[" + '{ goto = "/" },' * 201 + "]"
    many = PATH.replace('{ click = "text:Café" }', steps)
    assert "The limit is 200" in refusal(path_file.load, file, many)


def test_an_answer_is_read_to_its_deepest_level_and_no_further():
    assert parse_json("[" * DEEPEST_ANSWER + "]" * (DEEPEST_ANSWER - 1) + ",[]]")
    for levels in (DEEPEST_ANSWER + 1, 100_000):
        with pytest.raises(TooDeepError, match="The limit is 200 levels"):
            parse_json("[" * levels + "]" * levels)


def test_a_price_that_its_comma_may_have_split(file):
    def notes(rows):
        file.write_text(f"sku,name,price,stock\n{rows}", encoding="utf-8")
        return " ".join(read_catalogue(file).notes)

    assert "“5,90” (line 3) is taken as a price of 5" in notes("A,Hat,7.50,3\nB,Cap,5,90")
    assert "“5,90” (line 3) is taken as a price of 5" in notes("A,Hat,7\nB,Cap,5,90")
    assert "5,90" not in notes("A,Hat,7,3\nB,Cap,5,90")
    with pytest.raises(InputError, match="line 3: the price may be “5,90”"):
        notes('A,Hat,"7,50",3\nB,Cap,5,90')
