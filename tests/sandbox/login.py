"""Has the sandbox buyer go through a login in two steps, on pages that are served from here."""

import sys
from urllib.parse import parse_qs

from tillproof.browser.chromium import launch
from tillproof.core.errors import SandboxError
from tillproof.providers.paypal.sandbox.account import Account
from tillproof.providers.paypal.sandbox.approval import Approver

PAGES = {
    "start": """<form method=post action=/email><input id=email name=email>
        <input id=password hidden><button id=btnNext>Next</button></form>""",
    "email": """<form method=post action=/login><input id=password name=password type=password>
        <button id=btnLogin>Log in</button></form>""",
    "login": """<button id=payment-submit-btn
        onclick="location = 'http://localhost:8700/back?PayerID=PAYER7'">Pay</button>""",
}
EXPECTED = {"email": {"email": ["b@example.com"]}, "login": {"password": ["right"]}}


def serve(route):
    step = route.request.url.rpartition("/")[2]
    accepted = parse_qs(route.request.post_data or "") == EXPECTED.get(step, {})
    route.fulfill(content_type="text/html", body=PAGES.get(step, "") if accepted else "Wrong.")


with launch("", "") as chromium:
    context = chromium.browser.new_context()
    context.route("https://www.sandbox.paypal.com/*", serve)
    for password, wait_s in zip(sys.argv[1:], (30, 2), strict=True):
        approver = Approver(context, Account("", "", "b@example.com", password, wait_s))
        try:
            print(approver.approve("https://www.sandbox.paypal.com/start", lambda: None))
        except SandboxError as error:
            print(error)
