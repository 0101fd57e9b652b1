from pathlib import PurePosixPath

import pytest
from support import need

from tillproof.wire.certificates import Certificates
from tillproof.wire.routing import Routing


@pytest.fixture
def other_roots(tmp_path):
    """A CA file that a client brings along, and that knows nothing of the front."""
    other = Certificates(tmp_path / "other", tmp_path / "other.pem")
    other.issue(["other.invalid"])
    return str(other.authority)


def test_php_curl_buys_and_refunds(buys_and_refunds):
    need("php")
    buys_and_refunds("php", "curl.php")


def test_php_is_routed_despite_roots_in_its_own_settings(buys_and_refunds, tmp_path, other_roots):
    need("php")
    (tmp_path / "zz-own.ini").write_text(f'curl.cainfo = "{other_roots}"')
    buys_and_refunds("php", "curl.php", PHP_INI_SCAN_DIR=f":{tmp_path}")


def test_ruby_net_http_buys_and_refunds(buys_and_refunds):
    need("ruby")
    buys_and_refunds("ruby", "net_http.rb")


def test_ruby_is_routed_with_no_proxy_and_its_own_roots(buys_and_refunds, other_roots):
    need("ruby")
    buys_and_refunds("ruby", "net_http.rb", DIRECT="1", CA_FILE=other_roots)


def test_the_ruby_shim_loads_no_library_ahead_of_the_shop(offline):
    need("ruby")
    seen = offline("ruby", "tcp_socket.rb")
    assert seen.lines == ["loaded early: []", "CN=tillproof front"], seen.errors


@pytest.mark.parametrize("client", ["HttpClient", "HttpURLConnection"])
def test_java_buys_and_refunds(buys_and_refunds, client):
    need("java", "javac")
    own = "-Djavax.net.ssl.trustStore=own.jks -Djavax.net.ssl.trustStorePassword=own"
    buys_and_refunds("java", "Purchase.java", client, JAVA_TOOL_OPTIONS=own)


@pytest.mark.parametrize(
    ("command", "without", "complaint"),
    [
        (["php", "curl.php"], ["PHP_INI_SCAN_DIR", "SSL_CERT_FILE"], "certificate"),
        (["ruby", "net_http.rb"], ["RUBYOPT", "SSL_CERT_FILE"], "certificate verify failed"),
        (["java", "Purchase.java", "HttpURLConnection"], ["JAVA_TOOL_OPTIONS"], "UnknownHost"),
    ],
)
def test_without_its_variables_a_client_reaches_nothing(offline, command, without, complaint):
    need(command[0])
    seen = offline(*command, without=without)
    assert seen.code != 0
    assert seen.calls == []
    assert complaint in seen.errors


def test_a_shops_own_settings_are_kept():
    own = {
        "JAVA_TOOL_OPTIONS": "-Xmx1g",
        "NO_PROXY": "db, .corp.example",
        "RUBYOPT": "-W0",
        "RUBYLIB": "lib",
    }
    variables = Routing("10.0.0.1", 1, 2).variables(PurePosixPath("/tillproof"), own)
    assert variables["JAVA_TOOL_OPTIONS"].startswith("-Xmx1g -D")
    assert variables["JAVA_TOOL_OPTIONS"].endswith("|[::1]|db|*.db|corp.example|*.corp.example")
    assert variables["RUBYOPT"] == "-rtillproof_shim -W0"
    assert variables["RUBYLIB"] == "/tillproof/ruby:lib"
    assert variables["PHP_INI_SCAN_DIR"] == ":/tillproof/php"


def test_certificates_without_a_trust_store_are_issued_again(tmp_path):
    certificates = Certificates(tmp_path / "shared", tmp_path / "front.pem")
    certificates.issue(["a.invalid"])
    assert certificates.cover(["a.invalid"])
    certificates.trust_store.unlink()
    assert not certificates.cover(["a.invalid"])
