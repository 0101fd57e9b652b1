"""Recognises a bot wall, and says how its owner lets us through. None is ever evaded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from tillproof.learn.page.view import Control, View
from tillproof.learn.page.words import ASIDE, Words, spoken

HOW_TO_ALLOW = (
    "Ask the shop's owner to let these checks through: by a secret header (access.secret), or by "
    "the fixed address of a proxy (access.proxy)."
)
_ADVICE = {
    "Cloudflare": "On Cloudflare an IP Allow rule is not enough: add a WAF custom rule that "
    "matches the header or the address, with the action Skip for the bot products.",
    "Wordfence": "Wordfence needs an entry of its own, whatever a CDN before it allows: add the "
    "address to its firewall's allowlisted IP addresses.",
}
_HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "x-sucuri-block": "Sucuri",
    "sg-captcha": "SiteGround",
}
_VENDORS = {
    "Wordfence": r"wordfence|your access to this site has been limited",
    "Cloudflare": r"cloudflare|\bray id\b|^just a moment|<title>just a moment|cf-chl",
    "DataDome": r"datadome|captcha-delivery",
    "HUMAN": r"perimeterx|px-captcha|press (?:&|and) hold",
    "Imperva": r"incapsula|imperva|pardon our interruption",
    "Sucuri": r"sucuri",
    "Akamai": r"edgesuite|akamai|reference #\d+\.\w+\.",
}
_CHALLENGE = Words(
    r"(?:verify\w*|confirm|prove|sure)(?: that)? you a?re (?:not )?(?:a )?(?:human|robot|bot)",
    "are you (?:a )?(?:human|robot)|not a robot|unusual traffic|security check|bot detect\\w+",
    "checking (?:your browser|if the site connection)|enable javascript and cookies to continue",
    "automated (?:access|traffic|requests|browser)|you have been blocked|press (?:and )?hold",
    "access to this site has been limited|pardon our interruption|incapsula incident",
    "kein roboter|ein mensch sind|pas un robot|etes (?:un )?humain|no (?:eres|soy) un robot",
)
_CAPTCHA_FRAME = re.compile(r"(?i)captcha|turnstile|challenges\.cloudflare|security challenge")
_REFUSALS = (401, 403, 405, 406, 429, 503)
_LONGEST_WALL = 1500


@dataclass(frozen=True)
class Wall:
    vendor: str = ""

    @property
    def message(self) -> str:
        whose = f"A bot wall ({self.vendor})" if self.vendor else "A bot wall or rate limit"
        return f"{whose} keeps tillproof out. Buyers may well get through."

    @property
    def hint(self) -> str:
        advice = [_ADVICE[self.vendor]] if self.vendor in _ADVICE else _ADVICE.values()
        return " ".join([HOW_TO_ALLOW, *advice])


def wall_in_answer(status: int, headers: Mapping[str, str], text: str) -> Wall | None:
    """`text` is what the answer shows. A vendor's page for a shop that is down is no wall."""
    if vendor := next((name for header, name in _HEADERS.items() if header in headers), None):
        return Wall(vendor)
    vendor = next((name for name, sign in _VENDORS.items() if re.search(sign, text, re.I)), "")
    is_challenge = _CHALLENGE(spoken(text[:5000]))
    if status in _REFUSALS:
        names_a_wall = vendor and (
            status != 503 or re.search(r"(?i)wordfence|(?:^|<title>)just a moment", text)
        )
        names_bots = status == 403 and re.search(r"(?i)\b(?:bots?|captcha|firewall)\b", text)
        return Wall(vendor) if status == 429 or is_challenge or names_a_wall or names_bots else None
    return Wall(vendor) if is_challenge and status < 500 and len(text) < _LONGEST_WALL else None


def wall_on(view: View, status: int, headers: Mapping[str, str]) -> Wall | None:
    """Asked only when the way is barred, so a captcha in a form counts as the reason."""
    frames = [control for control in view.content if control.role == "frame"]
    sources = " ".join(f"{frame.href} {frame.name}" for frame in frames)
    if wall := wall_in_answer(status, headers, f"{view.title}\n{view.text}\n{sources}"):
        return wall
    asking = [
        f for f in frames if _CAPTCHA_FRAME.search(f.href + f.name) and "invisible" not in f.href
    ]
    fields = (c for c in view.content if c.is_field and "captcha" in f"{c.words} {c.marked}")
    # One in a form for reviews or a newsletter bars nobody from buying.
    if any(not _is_in_a_side_form(control, view) for control in (*asking, *fields)):
        return Wall("Cloudflare" if "cloudflare" in sources.lower() else "a captcha")
    return None


def _is_in_a_side_form(control: Control, view: View) -> bool:
    buttons = [c.words for c in view.content if c.submits and c.form == control.form]
    return bool(buttons) and all(map(ASIDE, buttons))
