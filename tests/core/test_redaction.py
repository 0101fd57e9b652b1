import pytest

from tillproof.core.redaction import Redactor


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
