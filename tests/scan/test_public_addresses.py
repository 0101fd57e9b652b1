"""Which addresses a web user may give. No socket is connected here."""

from ipaddress import ip_address

import pytest

from tillproof.core.errors import InputError
from tillproof.scan import checkpoint
from tillproof.scan.networks import is_public
from tillproof.scan.public import checked_address

PUBLIC = "93.184.216.34"
PRIVATE = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254
    172.16.0.1 192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1
    255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1
    64:ff9b:1::93.184.216.34 100::1 2001::1 2001:db8::1 2002:7f00:1:: 2002:a9fe:a9fe::1 3fff::1
    2606:4700::5efe:10.0.0.1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff0e::1
""".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def no_connection(monkeypatch):
    monkeypatch.setattr(checkpoint, "connect", lambda *to: pytest.fail(f"Connected to {to}."))
    monkeypatch.setattr(checkpoint, "resolve", lambda name: pytest.fail(f"Resolved {name}."))
    monkeypatch.setattr(checkpoint, "getproxies_environment", dict)


def refusal(url, allow_private=False):
    with pytest.raises(InputError) as raised:
        checked_address(url, allow_private=allow_private)
    return str(raised.value)


def is_refused(host):
    with checkpoint.Checkpoint(allow_private=False, most_bytes=1) as point:
        return point.reach(host, 80) is None and point.refused


def test_what_is_not_globally_routable_is_private(monkeypatch):
    assert [number for number in PRIVATE if is_public(ip_address(number))] == []
    public = (PUBLIC, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}", "2002:5db8:d822::", "2606:4700::1")
    assert [number for number in public if not is_public(ip_address(number))] == []
    with checkpoint.Checkpoint(allow_private=False, most_bytes=1) as point:
        for number in PRIVATE:
            url = f"http://[{number}]/r" if ":" in number else f"http://{number}/r"
            assert "not on the public internet" in refusal(url)
            assert checked_address(url, allow_private=True)
            monkeypatch.setattr(checkpoint, "resolve", lambda _, it=number: [PUBLIC, it])
            assert point.reach("one-of-two.test", 80) is None
        assert point.refused


@pytest.mark.parametrize(
    "host",
    [
        *("2130706433", "0x7f000001", "0177.0.0.1", "127.1", "0x7F.1", "0", "127.0.0.1."),
        "\uff11\uff12\uff17\u3002\uff10\u3002\uff10\u3002\uff11",
        *("localhost", "LOCALHOST.", "a.localhost", "intranet", "git.internal", "nas.local"),
    ],
)
def test_other_spellings_of_private_hosts_are_refused(host):
    assert "not on the public internet" in refusal(f"https://{host}/r")
    assert is_refused(host)


def test_the_servers_own_public_address_is_refused(monkeypatch):
    assert ip_address("127.0.0.1") in checkpoint.own_numbers()
    monkeypatch.setattr(checkpoint, "own_numbers", lambda: {ip_address(PUBLIC)})
    assert is_refused(PUBLIC)
    assert is_refused(f"::ffff:{PUBLIC}")


@pytest.mark.parametrize(
    ("cause", "urls"),
    [
        ("missing", ["", "  "]),
        ("Only an http", [".", "/etc", "file:///etc", "ssh://a.test/r", "git@a.test:r", "--x=y"]),
        ("Only an http", ["git://a.test/r", "ext::sh", "https::a.test", "https:/a.test"]),
        ("a space", ["https://a.test/r --x", "https://a.test\\@b.test/", "https://a.test/\n/r"]),
        ("a space", ["https://a.test/\0", "https://a.test/\ud800", "https://a.test/\u202e"]),
        ("a login", ["https://ann:phrase@a.test/r", "https://phrase@a.test", "http://a.test#@b"]),
        ("valid host", ["https://ann:phrase/x@a.test/r", "https:///r", "http://a.test:99999/r"]),
        ("valid host", ["http://%31.test/", "http://[fe80::1%25a]/", "http://1.2.3.4.5/"]),
        ("valid host", ["http://-a.test/", "http://a..test/", "http://[::1/", "http://08.0.0.1"]),
        ("longer than", [f"https://a.test/{'r' * 500}"]),
        ("not the name of a branch", ["github.com/o/r/tree/--upload-pack=x"]),
    ],
)
def test_only_a_plain_web_address_is_taken(cause, urls):
    for url in urls:
        assert cause in refusal(url, allow_private=True), url
        assert "phrase" not in refusal(url)


@pytest.mark.parametrize(
    ("pasted", "kept"),
    [
        (" github.com/o/r\n", "https://github.com/o/r"),
        ("HTTPS://GitHub.com:443/O/R.git/", "https://github.com/O/R.git"),
        ("https://github.com/o/r?tab=readme&token=x#top", "https://github.com/o/r"),
        ("www.github.com/o/r/tree/main/a%20b", "https://www.github.com/o/r/tree/main/a%20b"),
        ("http://bücher.test:3000/~a/ä", "http://xn--bcher-kva.test:3000/~a/%C3%A4"),
        ("https://a.test:8443/@team/r", "https://a.test:8443/@team/r"),
        ("https://[2606:4700::1]/@team/r", "https://[2606:4700::1]/@team/r"),
        ("http://0x5db8d822/r", f"http://{PUBLIC}/r"),
    ],
)
def test_a_pasted_address_is_kept_in_one_form(pasted, kept):
    assert checked_address(pasted, allow_private=False) == kept
    assert checked_address(kept, allow_private=False) == kept
