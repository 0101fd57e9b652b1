"""Made-up secrets, a shop that is given them, and a search of all that a command has left."""

import base64
import html
import io
import re
import shutil
import sqlite3
import subprocess
import zipfile
import zlib
from contextlib import closing, suppress
from urllib.parse import quote, unquote

from model_servers import without_models
from support import ROOT, TILLPROOF, copy_shop, environment

SECRETS = {
    "written": 'Wq7"x/K2+m&9Zr<4 é8Lp',
    "borrowed": "b8Tn3Xc6Vd1Rk5Hs9Jf2",
    "database": "D4g/7@hY2+u6Wm1qS8",
    "service": "s5Ew8Qz2Nb7Ck3Gx",
    "command": "c3Um7Ai1Po5Ly9Tr",
    "dotenv": "e9Fk2Bv6Zs4Md8Xh1Qa",
    "webhook": "w6Jr1Dn5Yt9Gc3Kb7Vu2",
    "header": "h2Lx8Sa4Ie6Oq1Wz5Ny",
    "form": "f7Pc&3Ht=9Rm+5Ub 1Ek",
    "hard-coded": "k1Zo5Mg9Cy3Tw7Af2Di6",
    "unlent": "u4Vh8Nj2Xe6Bs1Lq5Rp9",
    "model": "m3Gd7Kw1Sz5Fo9Yi4Ct8",
    "alert": "a5Qb9Ur3Hm7Ex1Jv6Pn2",
    "dashboard": "t8Ys2Wf6Ol4Ak9Zg3Mc7Xr1D",
    "access": "p6Ci1Tq5Rv9Nd3Bh7Sx2",
    "git": "g2Ma6Iy4Ju8Ep1Ko5Fw9",
    "store": "r9Xl3Oc7Db1Vt5Gq8Hz4",
}
CONTROL = "plain-as-the-day-is-long"
"""It is no secret, and goes wherever they go. A search that misses it could not find them."""
USERS_VARIABLES = {"LENT": SECRETS["borrowed"], "DEPLOY_TOKEN": SECRETS["unlent"]}
_TELLING_CHARACTERS = 12
_SETTINGS = f"""[shop.env]
MOOD = ""
MOTTO = "{CONTROL}"
MAIL_PASSWORD = '{SECRETS["written"]}'
LICENCE = "{{env.LENT}}"
REPORTS = "postgresql://shop:{quote(SECRETS["database"], safe="")}@localhost:{{port}}/reports"
"""
_MORE = f"""
[merchant]
login = [{{ post = "/login", form = {{ user = "owner", pass = "{SECRETS["form"]}" }} }}]
headers = {{ Authorization = "Token {SECRETS["header"]}" }}

[services.cache]
start = "echo $CACHE_URL | tr ':@' '  '; sleep 600"
ready = "true"
env = {{ CACHE_URL = "redis://:{SECRETS["service"]}@localhost" }}
"""
_OVER_HTTP = (
    'database = "sqlite:///{data}/kiosk.db"\nsql =',
    'http = "/orders?of={buyer.email}"\n#',
)


def plant(shop, mood="", *edits, append=""):
    """The kiosk, inside a program that tells all it knows."""
    start = ("{python} app.py", f"{{python}} blabber.py --api-key {SECRETS['command']}")
    settings = ("[shop.env]\n", "settle_s = 0\n" + _SETTINGS.replace('""', f'"{mood}"', 1))
    copy_shop("shops/kiosk", shop, start, settings, _OVER_HTTP, *edits, append=_MORE + append)
    shutil.copy(ROOT / "tests/shops/blabber.py", shop)
    hook = f"https://hooks.example/services/T0/{SECRETS['webhook']}"
    (shop / ".env").write_text(f"export SIGNING_SALT='{SECRETS['dotenv']}'\nCHAT_WEBHOOK={hook}\n")
    (shop / "config.py").write_text(f'API_KEY = "{SECRETS["hard-coded"]}"\n')


def variables(folder, **more):
    """Results are stored, as they are for a user."""
    own = {"TILLPROOF_NO_STORE": "0", **USERS_VARIABLES, **more}
    return without_models(environment(folder / "out")) | own


def run(folder, *arguments, env=None, program=TILLPROOF):
    """Runs a command in `out`, where all that it prints and writes ends up."""
    (folder / "out").mkdir(exist_ok=True)
    done = subprocess.run(
        [*program, *map(str, arguments)],
        cwd=folder / "out",
        env=variables(folder, **(env or {})),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
        check=False,
    )
    with (folder / "out/terminal").open("a") as terminal:
        terminal.write(done.stdout)
    return done


def sweep(folder, **more):
    """For each name of a secret, the files under `out` that give it away. Likewise `control`."""
    wanted, found = {**SECRETS, "control": CONTROL, **more}, {}
    for path in sorted(path for path in (folder / "out").rglob("*") if path.is_file()):
        text = "\n".join(_readings(b"\n".join(_contents(path))))
        for name, secret in wanted.items():
            starts = range(max(len(secret) - _TELLING_CHARACTERS, 0) + 1)
            if any(secret[at : at + _TELLING_CHARACTERS] in text for at in starts):
                found.setdefault(name, set()).add(path.name)
    return found


def _contents(path):
    yield (data := path.read_bytes())
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from map(archive.read, archive.namelist())
    elif data.startswith(b"SQLite format"):
        with closing(sqlite3.connect(path)) as database:
            tables = database.execute("select name from sqlite_master where type = 'table'")
            rows = [
                r for (t,) in tables.fetchall() for r in database.execute(f'select * from "{t}"')
            ]
        for cell in (cell for row in rows for cell in row):
            yield from _unpacked(cell) if isinstance(cell, bytes) else [str(cell).encode()]


def _unpacked(blob):
    with suppress(zlib.error):
        blob = zlib.decompress(blob)
    yield blob
    if blob.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(blob)) as archive:
            yield from map(archive.read, archive.namelist())


def _readings(data):
    """The text with its escapes and base64 undone, by other means than the product's."""
    text = data.decode(errors="replace")
    yield text
    for _ in range(3):
        text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text)
        yield (text := html.unescape(unquote(re.sub(r"""\\([\\/"'])""", r"\1", text))))
    yield text.replace("+", " ")
    for encoded in set(re.findall(r"[A-Za-z0-9+/]{16,4000}", text)):
        for rest in (encoded[skipped:] for skipped in range(4)):
            yield base64.b64decode(rest[: len(rest) // 4 * 4]).decode(errors="replace")
