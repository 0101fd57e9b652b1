"""Keeps one visitor's cookies the same in the browser and in plain requests."""

import contextlib
from http.cookiejar import Cookie, CookieJar

from playwright.sync_api import BrowserContext, Error


def into_browser(jar: CookieJar, context: BrowserContext) -> None:
    # One that the browser already has keeps its attributes, SameSite above all.
    held = {(cookie["name"], cookie["value"]) for cookie in context.cookies()}
    for cookie in jar:
        if (cookie.name, cookie.value) not in held:
            with contextlib.suppress(Error):  # The browser would have refused it as well.
                context.add_cookies(
                    [
                        {
                            "name": cookie.name,
                            "value": cookie.value or "",
                            "domain": cookie.domain.replace("localhost.local", "localhost"),
                            "path": cookie.path,
                            "secure": cookie.name.startswith(("__Host-", "__Secure-")),
                        }
                    ]
                )


def out_of_browser(context: BrowserContext, jar: CookieJar) -> None:
    jar.clear()
    for held in context.cookies():
        # A jar files a host that has no dot under a made-up ".local".
        domain = held["domain"] if "." in held["domain"] else f"{held['domain']}.local"
        cookie = Cookie(
            version=0,
            name=held["name"],
            value=held["value"],
            port=None,
            port_specified=False,
            domain=domain,
            domain_specified=domain.startswith("."),
            domain_initial_dot=domain.startswith("."),
            path=held["path"],
            path_specified=True,
            secure=False,
            expires=None,
            discard=True,
            comment=None,
            comment_url=None,
            rest={},
        )
        jar.set_cookie(cookie)
