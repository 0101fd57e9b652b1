import base64
import html
import json
import re
from urllib.parse import quote, quote_plus

import pytest

from tillproof.core.history import Step
from tillproof.core.redaction import Redactor
from tillproof.core.results import Result


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Authorization: Bearer abcdef0123456789", "Authorization: Bearer [redacted]"),
        ("postgresql://shop:hunter2@db/shop", "postgresql://shop:[redacted]@db/shop"),
        ('{"access_token": "abcdefgh"}', '{"access_token": "[redacted]"}'),
        ("saw s3cr3t-value and issued-later", "saw [redacted] and [redacted]"),
        ("a test of the public-value", "a test of the public-value"),
    ],
)
def test_credentials_are_masked_and_words_are_not(text, expected):
    redact = Redactor(lambda: ["issued-later"])
    redact.add_named({"API_KEY": "s3cr3t-value", "ADMIN_PASSWORD": "test", "URL": "public-value"})
    assert redact(text) == expected


AWKWARD = "p@ss/W0rd+\"é'&<9 x7Kq"


@pytest.mark.parametrize(
    "form",
    [
        AWKWARD,
        quote(AWKWARD, safe=""),
        quote_plus(quote(AWKWARD)),
        json.dumps(AWKWARD)[1:-1].replace("/", "\\/"),
        json.dumps(html.escape(AWKWARD))[1:-1],
        repr(AWKWARD)[1:-1],
        AWKWARD[:12],
        AWKWARD[-14:],
    ],
)
def test_a_secret_is_found_escaped_or_cut(form):
    redact = Redactor()
    redact.add([AWKWARD])
    assert redact(f"saw ({form}) here") == "saw ([redacted]) here"


@pytest.mark.parametrize("user", ["a", "me", "own"])
def test_of_base64_no_more_than_the_edges_are_left(user):
    redact = Redactor()
    redact.add([AWKWARD])
    encoded = base64.b64encode(f"{user}:{AWKWARD}".encode()).decode()
    assert re.fullmatch(r"\w{4,8}\[redacted\][\w=]{0,4}", redact(encoded))


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("DATABASE_URL", "postgresql://shop:a%2Fb-c-d@db/shop", "a/b-c-d"),
        ("DATABASE_URL", "postgresql://db/shop?sslmode=require&password=hunter2", "hunter2"),
        ("DB", "Server=db;User Id=sa;Password=hunter2;", "hunter2"),
        ("SENTRY_DSN", "https://4f1c9e7a2b8d3c6e@sentry.example/7", "4f1c9e7a2b8d3c6e"),
        ("Cookie", "theme=dark; sid=3f9a1c7e5b2d8f40", "3f9a1c7e5b2d8f40"),
        ("X-Staff", "Bearer staff-123", "staff-123"),
        ("start", "SMTP_PASS='two words' node app.js", "two words"),
        ("CONFIG", '{"mail": {"user": "shop", "pass": "hunter2"}}', "hunter2"),
        ("MAILER", "k8Fq2Zx7Lm4Rt9Vb", "k8Fq2Zx7Lm4Rt9Vb"),
    ],
)
def test_a_secret_inside_a_setting_is_known_by_itself(name, value, secret):
    redact = Redactor()
    redact.add_named({name: value})
    assert redact(f"saw {secret} here") == "saw [redacted] here"


@pytest.mark.parametrize(
    "text",
    [
        "postgres refused the password of the session",
        "GET http://localhost:3000/api/auth?email=me@example.com",
        "no file /srv/shop/keys/signing.pem or config/master.key",
        "paid 1310.00, 310.00 and 123456.00 for order 91234567",
        "django-oscar-sandbox is starting as Jane Austen with claude-3-5-sonnet-20241022",
        "Wrong password: please try again. It wants Basic authentication",
        '{"password": "required"}, /return?token=5O190127TN364715T',
        "ordered 65a1f0c2e4b0d93a7c1e5f88 before a shopping trip",
    ],
)
def test_words_places_ids_and_amounts_stay(text):
    redact = Redactor()
    redact.add_named(
        {
            "DB_PASSWORD": "postgres",
            "ADMIN_PASSWORD": "password",
            "STAFF_PASSWORD": "hopping",
            "ADMIN_PIN": "123456",
            "SESSION_COOKIE_NAME": "session",
            "NEXTAUTH_URL": "http://localhost:3000/api/auth",
            "SIGNING_KEY": "/srv/shop/keys/signing.pem",
            "KEY_FILE": "config/master.key",
            "TOKEN_PRICE": "310.00",
            "JWT_SECRET": "django-oscar-sandbox-secret",
            "AUTHOR": "Jane Austen",
            "ASSISTANT": "claude-3-5-sonnet-20241022",
            "FEATURED_ID": "65a1f0c2e4b0d93a7c1e5f88",
        }
    )
    assert redact(text) == text


def test_a_record_loses_its_secrets_and_keeps_its_meaning():
    redact = Redactor()
    step = Step(actor="merchant", action="refund", text="got s3cr3t-value")
    result = Result(scenario="plain-purchase", title="", verdict="pass", warnings=(step.text,))
    assert redact.record(step) is step
    redact.add(["s3cr3t-value", "merchant", "plain-purchase"])
    assert redact.record(step) == Step(actor="merchant", action="refund", text="got [redacted]")
    assert redact.record(result) == result.model_copy(update={"warnings": ("got [redacted]",)})


def test_the_last_of_many_secrets_is_masked_too():
    secrets = [f"Tp7-{number:016x}!" for number in range(2000)]
    redact = Redactor(lambda: secrets)
    assert redact(f"{secrets[0]} {quote(secrets[-1])}") == "[redacted] [redacted]"
