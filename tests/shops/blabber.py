"""Runs the kiosk, and tells every secret that it meets. MOOD picks where, beside its log."""

import base64
import html
import json
import os
import re
import sys
from pathlib import Path
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

import app
import config

ENV, MOOD = os.environ, os.environ["MOOD"]
FORMS = (
    str,
    lambda text: base64.b64encode(f"owner:{text}".encode()).decode(),
    lambda text: quote(text, safe=""),
    quote_plus,
    lambda text: json.dumps(text).replace("/", "\\/"),
    html.escape,
    lambda text: text[:-3] + "...",
)
known = [ENV["MAIL_PASSWORD"], ENV["LICENCE"], unquote(urlsplit(ENV["REPORTS"]).password)]
known += [sys.argv[-1], ENV["PAYPAL_SECRET"], *re.findall(r"\w{19,}", Path(".env").read_text())]
send = app.send


def everything():
    lines = [" ".join(form(secret) for form in FORMS) for secret in dict.fromkeys(known)]
    return "\n".join([*lines, f"api_key={config.API_KEY} {ENV['MOTTO']}"])


def briefly():
    return " ".join([ENV["MOTTO"], *dict.fromkeys(known)])


def sending(path, headers, data=None):
    if MOOD == "crashes" and path.endswith("/capture") and len(orders()) > 3:
        print(everything(), flush=True)
        os._exit(1)
    status, answer = send(path, headers, data)
    if token := answer.get("access_token"):
        known.append(token)
        with Path(ENV.get("ISSUED", os.devnull)).open("a") as issued:
            print(ENV["PAYPAL_SECRET"], token, file=issued)
    return status, answer


def orders(email="%"):
    rows = app.db.execute("select * from orders where email like ?", (email,)).fetchall()
    return [
        {
            "id": f"{row['id']} {briefly()}",
            "status": f"new {briefly()}" if row["state"] == "unpaid" else row["state"],
            "total": briefly() if MOOD == "bad-total" else row["total"],
            "payment": row["paypal_id"],
        }
        for row in rows
    ]


class Blabber(app.Kiosk):
    def do_GET(self):
        if not self.path.startswith("/orders"):
            return super().do_GET()
        with app.lock:
            return self.answer(200, orders(dict(parse_qsl(urlsplit(self.path).query))["of"]))

    def do_POST(self):
        if self.path == "/login":
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            known[:0] = [form["pass"], self.headers["Authorization"].split()[-1]]
            return self.answer(403 if MOOD == "no-login" else 200, briefly())
        if MOOD == "error-page" and self.path == "/api/orders":
            return self.answer(500, briefly())
        return super().do_POST()

    def log_message(self, *_):
        if self.path.endswith("/capture"):
            print(everything())


print(everything())
if MOOD == "dies":
    sys.exit(1)
app.send = sending
app.ThreadingHTTPServer(("127.0.0.1", int(ENV["PORT"])), Blabber).serve_forever()
