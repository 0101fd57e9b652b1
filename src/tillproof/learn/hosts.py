"""Whose a request is: the shop's, a payment provider's or a tracker's."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from tillproof.learn.page.words import spoken
from tillproof.learn.path import Means

PROVIDERS: dict[Means, tuple[str, ...]] = {
    "stripe": ("stripe.com", "stripe.network"),
    "braintree": ("braintreegateway.com", "braintree-api.com"),
    "paypal": ("paypal.com", "paypalobjects.com"),
    "adyen": ("adyen.com", "adyenpayments.com", "adyen.link"),
    "card-fields": (
        *("mollie.com", "squareup.com", "squarecdn.com", "checkout.com", "authorize.net"),
        *("klarna.com", "worldpay.com", "redsys.es", "payone.com", "shopifycs.com"),
    ),
}
_TRACKERS = """
google-analytics.com analytics.google.com googletagmanager.com googleadservices.com doubleclick.net
googlesyndication.com adservice.google.com facebook.com facebook.net hotjar.com hotjar.io clarity.ms
bat.bing.com segment.com segment.io mixpanel.com amplitude.com heapanalytics.com fullstory.com
mouseflow.com crazyegg.com analytics.tiktok.com ct.pinterest.com tr.snapchat.com sc-static.net
ads-twitter.com analytics.twitter.com ads.linkedin.com snap.licdn.com criteo.com criteo.net
taboola.com outbrain.com adnxs.com adroll.com amazon-adsystem.com scorecardresearch.com
quantserve.com nr-data.net newrelic.com sentry.io browser-intake-datadoghq.com plausible.io
matomo.cloud cloudflareinsights.com stats.wp.com pixel.wp.com klaviyo.com hs-analytics.net
posthog.com omtrdc.net demdex.net mc.yandex.ru monorail-edge.shopifysvc.com r.stripe.com
m.stripe.com q.stripe.com t.paypal.com c.paypal.com b.stats.paypal.com
""".split()  # noqa: SIM905
_TRACKING_PATHS = re.compile(r"/(?:g|j|ccm)/collect$|^/pagead/|^/cdn-cgi/rum|/xoplatform/logger/")
_SESSION_KEYS = re.compile(r"(?i)(?:php|j)?sess(?:ion)?_?id|oscsid|zenid|xtcsid|(?:force_|_+)?sid")


def host_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def origin_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        usual = parts.port in (None, {"http": 80, "https": 443}.get(parts.scheme))
    except ValueError:
        return ""
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    return f"{parts.scheme}://{host}" + ("" if usual else f":{parts.port}")


def is_same_site(url: str, other: str) -> bool:
    return host_of(url).removeprefix("www.") == host_of(other).removeprefix("www.")


def provider_of(url: str) -> Means | None:
    return next((name for name, hosts in PROVIDERS.items() if _is_under(url, hosts)), None)


def is_tracker(url: str) -> bool:
    try:
        path = urlsplit(url).path
    except ValueError:  # A script's complaint may quote anything as an address.
        return False
    return _is_under(url, _TRACKERS) or bool(_TRACKING_PATHS.search(path))


def without_session(url: str) -> str:
    """The address as another visitor would be given it."""
    parts = urlsplit(url)
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    kept = [(key, value) for key, value in pairs if not _SESSION_KEYS.fullmatch(key)]
    return parts._replace(
        path=re.sub(r"(?i);jsessionid=[^/]*", "", parts.path),
        query=parts.query if kept == pairs else urlencode(kept, safe="/"),
        fragment=parts.fragment if parts.fragment.startswith(("/", "!")) else "",
    ).geturl()


def words_of(url: str) -> str:
    """What its path and query say."""
    return spoken(urlsplit(url)._replace(scheme="", netloc="").geturl(), is_code=True)


def _is_under(url: str, domains: tuple[str, ...] | list[str]) -> bool:
    # A local stand-in for a host goes by its name under .localhost.
    host = "." + host_of(url).removesuffix(".localhost")
    return any(host.endswith(f".{domain}") for domain in domains)
