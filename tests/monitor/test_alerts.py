"""Alerts arrive at a real SMTP server and a real webhook, and secrets stay at home."""

import base64
import io
import logging

import pytest
from monitor.watching import DOWN, PICTURE, UP, seen

from tillproof.core.errors import InputError
from tillproof.monitor import heartbeat, outbox, recipients
from tillproof.monitor.wording import Message

MARKUP = '<img src=x onerror="alert(1)">\r\nBcc: thief@example.com \x1b[2J @everyone'


def alert_to(watch, *urls):
    watch.change(recipients={url: recipients.label_of(url) for url in urls})


def deliver(watch):
    while parcels := outbox.take(watch.database, watch.now, 8):
        for parcel in parcels:
            error = recipients.send(parcel.url, parcel.message, parcel.screenshot)
            outbox.record(watch.database, parcel, error, watch.now)


@pytest.mark.parametrize("form", ["", "&format=html"])
def test_an_alert_brings_its_screenshot_and_the_shops_text_stays_text(watch, mailbox, hook, form):
    alert_to(watch, mailbox.url + form, hook.url)
    watch.play(*[seen("down", MARKUP)] * 2)
    deliver(watch)
    [letter], [post] = mailbox.letters, hook.posts
    assert letter["Subject"] == post["title"] == "[tillproof] shop: the checkout is down"
    assert (letter["To"], letter["Bcc"]) == ("owner@example.com", None)
    parts = {part.get_content_type(): part for part in letter.walk()}
    assert parts["image/jpeg"].get_content() == PICTURE
    assert base64.b64decode(post["attachments"][0]["base64"]) == PICTURE
    line = 'Cause: <img src=x onerror="alert(1)"> Bcc: thief@example.com \ufffd[2J @\u200beveryone'
    assert line in post["message"].splitlines()
    if form:
        assert "&lt;img" in parts["text/html"].get_content()
        assert "<img" not in parts["text/html"].get_content()
    else:
        assert "text/html" not in parts
        assert line in parts["text/plain"].get_content().splitlines()


def test_a_failed_delivery_is_shown_and_retried_for_that_recipient_in_order(watch, mailbox, hook):
    alert_to(watch, mailbox.url, hook.url)
    mailbox.refusal = "451 Try later"
    watch.play(DOWN, DOWN, UP, UP)
    deliver(watch)
    assert (len(mailbox.letters), len(hook.posts), watch.shown().undelivered) == (0, 2, 1)
    [failed] = [delivery for delivery in watch.shown().deliveries if delivery.error]
    assert (failed.recipient, failed.attempts) == ("E-Mail to owner@example.com", 1)
    assert "451" in failed.error
    mailbox.refusal = ""
    deliver(watch)
    assert mailbox.letters == []
    watch.clock.advance(15)
    deliver(watch)
    assert mailbox.subjects() == ["the checkout is down", "the checkout is up again"]
    assert (len(hook.posts), watch.shown().undelivered) == (2, 0)


def test_an_alert_whose_sender_died_is_taken_over_and_one_that_always_fails_is_given_up(
    watch, monkeypatch
):
    monkeypatch.setattr(outbox, "MOST_ATTEMPTS", 4)
    watch.change(recipients={"json://127.0.0.1:1": "JSON"})
    watch.play(DOWN, DOWN)
    assert len(outbox.take(watch.database, watch.now, 8)) == 1
    assert outbox.take(watch.database, watch.now + outbox.HOLD, 8) == []
    for _ in range(outbox.MOST_ATTEMPTS - 1):
        watch.clock.advance(900)
        [parcel] = outbox.take(watch.database, watch.now, 8)
        outbox.record(watch.database, parcel, "Refused.", watch.now)
    assert (watch.shown().deliveries[0].state, watch.shown().undelivered) == ("abandoned", 1)


def test_a_new_recipient_hears_of_the_open_incident_and_the_others_not_again(watch, mailbox, hook):
    alert_to(watch, hook.url)
    watch.play(DOWN, DOWN)
    deliver(watch)
    alert_to(watch, hook.url, mailbox.url)
    deliver(watch)
    assert (len(hook.posts), mailbox.subjects()) == (1, ["the checkout is down"])


@pytest.mark.parametrize(
    ("url", "label"),
    [
        ("mailtos://me:SECRET@example.com?to=you@example.com", "E-Mail to you@example.com"),
        ("jsons://me:SECRET@example.com/SECRET?+Key=SECRET", "JSON at example.com"),
        ("https://hooks.slack.com/services/TSECRET/BSECRET/SECRETSECRET", "Slack"),
        ("ntfy://SECRET", "ntfy"),
        ("{env.WHOLE}", "JSON with {env.WHOLE}"),
        ("json://me:{env.PART}@example.com:81/", "JSON with {env.PART} at example.com:81"),
    ],
)
def test_a_label_holds_no_secret(url, label, monkeypatch):
    monkeypatch.setenv("WHOLE", "json://example.com/SECRET")
    monkeypatch.setenv("PART", "SE/CR@ET")
    assert recipients.label_of(url) == label


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("", "not an address"),
        ("nope://SECRET", r"\(nope://...\) is not an address"),
        ("slack://SECRET", "not an address"),
        ("https://example.com/SECRET", "write jsons://"),
        ("json://example.com/{env.NOT_SET_HERE}", "NOT_SET_HERE, which is not set"),
        ("json://me:{SECRET}@example.com/", "placeholder"),
        ("json://example.com/SECRET\nx", "line break"),
        ("mailto://me:SECRET@example.com?to=nobody", "names nobody"),
    ],
)
def test_a_bad_address_is_refused_without_its_secret(url, words, monkeypatch):
    log = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log)])
    with pytest.raises(InputError, match=words) as raised:
        recipients.label_of(url)
    assert "SECRET" not in str(raised.value) + log.getvalue()


def test_a_secret_that_a_server_echoes_is_masked(mailbox):
    mailbox.refusal = "550 No mail for sesame/1"
    error = recipients.send(f"{mailbox.url}&+X-Key=sesame%2F1", Message("info", "title", "body"))
    assert "550" in error
    assert "sesame" not in error


def test_a_heartbeat_that_fails_is_said_once_and_shown_without_its_token(watch, hook):
    url, monitor_id = f"http://{hook.address}/ping/token", watch.next_job().monitor_id
    watch.change(heartbeat=url)
    hook.status = 503
    said = [heartbeat.beat(watch.database, monitor_id, url, watch.now) for _ in range(2)]
    assert list(map(len, said)) == [1, 0]
    assert watch.shown().heartbeat_error == f"The heartbeat at {hook.address} answered 503."
    assert "token" not in watch.shown().model_dump_json()
    hook.status = 200
    heartbeat.beat(watch.database, monitor_id, url, watch.now)
    assert (hook.pings, watch.shown().heartbeat_error) == (["/ping/token"], "")
