"""Which values of a shop file count as secrets."""

from planted import SECRETS, USERS_VARIABLES, plant

from tillproof import load_shop
from tillproof.shop.secrets import secrets_of

PRODUCT, CARRIER = "65a1f0c2e4b0d93a7c1e5f88", "7d3b9f1e5c2a8d4f6b0e"


def test_secrets_are_found_and_ids_and_places_are_not(tmp_path, monkeypatch):
    lent = {"PHRASE": "two-plain-words", "DB_NAME": "shop_development", "TO": "owner@example.com"}
    for name, value in (USERS_VARIABLES | lent).items():
        monkeypatch.setenv(name, value)
    more = "".join(f'{name} = "{{env.{name}}}"\n' for name in lent)
    plant(
        tmp_path,
        "",
        ("MOTTO =", f'{more}FEATURED = "{PRODUCT}"\nMOTTO ='),
        ('sku = "radio"', f'sku = "{PRODUCT}"'),
        (
            '"{buyer.email}" } }',
            f'"{{buyer.email}}", by = "{CARRIER}" }}, save.token = "json:id" }}',
        ),
    )
    (tmp_path / ".env.example").write_text("API_KEY=your-key-here\n")
    (tmp_path / ".env.venv").mkdir()
    given = ("written", "borrowed", "database", "service", "command", "dotenv", "webhook", "form")
    expected = {*(SECRETS[name] for name in (*given, "header")), "two-plain-words"}
    found = secrets_of(load_shop(tmp_path))
    assert {secret for secret in found if not secret.startswith(("Token", "D4g%"))} == expected
