"""PayPal's host names. The twin answers for the live ones too, so that none is ever reached."""

_SERVICES = ("api-m", "api", "www", "api-3t", "api-aa-3t", "svcs", "ipnpb")

HOSTS = (
    *(f"{service}.sandbox.paypal.com" for service in _SERVICES),
    *(f"{service}.paypal.com" for service in _SERVICES),
    "sandbox.paypal.com",
    "paypal.com",
    "www.paypalobjects.com",
    "c.paypal.com",
)
SANDBOX_HOSTS = tuple(host for host in HOSTS if "sandbox." in host)
LIVE_API_HOST = "api-m.paypal.com"
SANDBOX_API_HOST = "api-m.sandbox.paypal.com"
SANDBOX_SITE_HOST = "www.sandbox.paypal.com"
STATIC_HOST = "www.paypalobjects.com"
"""Scripts, styles and pictures, for the sandbox and the live site alike."""


def domain_of(host: str) -> str:
    """The domain that links in an answer name: live for a live call, otherwise the sandbox."""
    live = host in HOSTS and "sandbox." not in host
    return "paypal.com" if live else "sandbox.paypal.com"
