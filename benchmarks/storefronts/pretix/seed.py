"""A live event with tickets, a shirt in sizes and a sold-out ticket; bank transfer and PayPal."""

from datetime import timedelta

import django

django.setup()

from django.utils.timezone import now  # noqa: E402
from django_scopes import scopes_disabled  # noqa: E402
from pretix.base.models import Organizer  # noqa: E402

SETTINGS = {
    "payment_banktransfer__enabled": True,
    "payment_banktransfer_bank_details_type": "other",
    "payment_banktransfer_bank_details": "Demo Bank, account 12345678",
    "payment_paypal__enabled": True,
    "payment_paypal_endpoint": "sandbox",
    "payment_paypal_client_id": "client",
    "payment_paypal_secret": "secret",
}

with scopes_disabled():
    organizer = Organizer.objects.create(
        name="Demo", slug="demo", plugins="pretix.plugins.banktransfer"
    )
    event = organizer.events.create(
        name="Fest",
        slug="fest",
        currency="EUR",
        date_from=now() + timedelta(days=365),
        plugins="pretix.plugins.banktransfer,pretix.plugins.paypal2",
        live=True,
    )
    event.set_defaults()  # As its set-up wizard does.
    for name, value in SETTINGS.items():
        event.settings.set(name, value)
    for name, price, size in (
        ("Early bird", "15.00", 0),
        ("Day ticket", "23.00", 5000),
        ("Festival pass", "310.00", 5000),
    ):
        ticket = event.items.create(name=name, default_price=price, admission=True)
        event.quotas.create(name=name, size=size).items.add(ticket)
    shirt = event.items.create(name="Shirt", default_price="19.95", position=1)
    quota = event.quotas.create(name="Shirts", size=5000)
    quota.items.add(shirt)
    quota.variations.set(shirt.variations.create(value=size) for size in ("S", "M", "L"))
