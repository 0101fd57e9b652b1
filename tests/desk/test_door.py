"""Who gets in, and whose forms count."""

import httpx2
import pytest
from desk.owner import at_the_desk


@pytest.fixture(scope="module")
def quoted(tmp_path_factory):
    with at_the_desk(tmp_path_factory.mktemp("door")) as owner:
        yield owner.ask("2 bells")


def test_nothing_is_shown_without_the_link(quoted):
    running = quoted.owner.running
    with httpx2.Client(base_url=running.url, trust_env=False, verify=False) as stranger:
        for path in ("/login", "/login?key=ü", "/", "/catalogue", f"/requests/{quoted.id}"):
            answer = stranger.get(path)
            assert answer.status_code == 403
            assert "token" not in answer.text
        address, fields = quoted.form("Approve")
        assert stranger.post(address, data=fields, headers={"origin": running.url}).is_client_error
        cookie = stranger.get(running.link).headers["set-cookie"].lower()
    assert {"httponly", "samesite=lax"} <= set(cookie.split("; "))
    assert quoted.anew().stage == "quoted"


@pytest.mark.parametrize(
    ("headers", "token", "status"),
    [
        ({"origin": "http://localhost:1"}, None, 403),
        ({"origin": "null"}, None, 403),
        ({"origin": ""}, None, 403),
        ({"sec-fetch-site": "same-site"}, None, 403),
        ({"host": "shop.example", "origin": "http://shop.example"}, None, 421),
        ({}, "", 403),
        ({}, "guessed", 403),
    ],
)
def test_a_form_from_elsewhere_does_nothing(quoted, headers, token, status):
    address, fields = quoted.form("Approve")
    fields |= {} if token is None else {"token": token}
    own = {"origin": quoted.owner.running.url}
    answer = quoted.owner.http.post(address, data=fields, headers=own | headers)
    assert (answer.status_code, quoted.anew().stage) == (status, "quoted")
    assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]


def test_odd_addresses_and_forms_get_a_page(quoted):
    owner, (address, fields) = quoted.owner, quoted.form("Approve")
    for path in (address, "/requests/%00", "/requests/nothing", "/static/..%2fdoor.py", "/?like=x"):
        assert owner.open(path).status == 404
    assert owner.open("/?page=99999999999999999999").status == 200
    assert owner.post(address, fields | {"quantity-0": "two"}).status == 400
    assert owner.post(address, fields | {"more": "x" * 300_000}).status == 413
    assert quoted.anew().stage == "quoted"
