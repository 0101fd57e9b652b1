import pytest

ORDER = "/v2/checkout/orders/NOSUCHORDER"
SIGNED_IN = (404, "INVALID_RESOURCE_ID")


def test_asking_again_gives_the_same_token_with_less_time(paypal):
    first = paypal.token()
    paypal.clock.advance(400)
    second = paypal.token()
    assert (first.status, first["token_type"], first["expires_in"]) == (200, "Bearer", 32400)
    assert second.json == first.json | {"expires_in": 32000}
    assert first["access_token"] in paypal.twin.secrets()


def test_a_token_lasts_nine_hours(paypal):
    old = f"Bearer {paypal.token()['access_token']}"
    paypal.clock.advance(32399)
    assert paypal.get(ORDER, authorization=old).brief == SIGNED_IN
    paypal.clock.advance(1)
    stale = paypal.get(ORDER, authorization=old)
    assert stale.brief == (401, "invalid_token")
    assert set(stale.json) == {"error", "error_description"}
    new = f"Bearer {paypal.token()['access_token']}"
    assert paypal.get(ORDER, authorization=new).brief == SIGNED_IN


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"form": b"", "query": "?grant_type=client_credentials"}, (200, None)),
        ({"form": b"grant_type=client_credentials&response_type=token\n"}, (200, None)),
        (
            {
                "form": b"grant_type=client_credentials&client_id=a&client_secret=b",
                "authorization": None,
            },
            (200, None),
        ),
        ({"form": b"grant_type=password"}, (400, "unsupported_grant_type")),
        ({"form": b"\xff"}, (400, "unsupported_grant_type")),
        ({"authorization": None}, (401, "invalid_client")),
        ({"authorization": "Basic Og=="}, (401, "invalid_client")),
        ({"authorization": "Basic é"}, (401, "invalid_client")),
    ],
)
def test_token_requests(paypal, options, expected):
    assert paypal.token(**options).brief == expected


@pytest.mark.parametrize(
    ("authorization", "code"),
    [
        (None, "AUTHENTICATION_FAILURE"),
        ("Bearer ", "AUTHENTICATION_FAILURE"),
        ("Bearer undefined", "invalid_token"),
    ],
)
def test_calls_need_credentials(paypal, authorization, code):
    assert paypal.get(ORDER, authorization=authorization).brief == (401, code)


def test_a_twin_can_be_held_to_one_client(new_paypal):
    paypal = new_paypal(only=("id", "right"))
    assert paypal.token().status == 200
    assert paypal.token(authorization=paypal.basic("id", "wrong")).brief == (401, "invalid_client")


@pytest.mark.parametrize(("honoured", "status"), [(True, 404), (False, 401)])
def test_tokens_of_an_earlier_twin(paypal, new_paypal, honoured, status):
    bearer = f"Bearer {paypal.token()['access_token']}"
    later = new_paypal(seed=2, earlier_tokens=honoured)
    assert later.get(ORDER, authorization=bearer).status == status
