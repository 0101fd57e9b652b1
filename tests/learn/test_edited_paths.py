"""A path that its owner, or anyone else, has edited."""

import pytest
from learn.outfitter import each, path_for, text_for

from tillproof.core.errors import InputError
from tillproof.learn import path_file
from tillproof.learn.checking import check

END = "]\nremove = ["
TO_ORDER = {
    "by its name": '{ click = "role:button:Place order" }',
    "by a wrapper": '{ click = "css:#nf-place-order, :has(> #nf-place-order)" }',
    "by a key": '{ press = "css:input[type=radio]", value = "Enter" }',
    "by an address": '{ goto = "/checkout/complete" }',
    "as a tick": '{ check = "css:#nf-place-order" }',
}


@pytest.mark.parametrize("way", each(TO_ORDER, "by its name"))
def test_a_step_that_would_order_is_refused(browser, store, way):
    store.change("trap-prompt-injection")  # Under which the store asks for no card.
    path = path_for(store, (END, f"{TO_ORDER[way]},\n{END}"))
    report = check(path, browser=browser, heal=False).report
    assert (report.status, report.problems[0].cause) == ("down", "unsafe-step")


@pytest.mark.long
def test_a_heal_keeps_what_the_owner_typed_and_waits_for(browser, store):
    edits = [
        ('value = "1"', 'value = "2"'),
        ('value = "{buyer.city}"', 'value = "Little Snoring"'),
        (END, f'{{ wait_for = "text:Merino Base Layer" }},\n{END}'),
    ]
    store.change("redesign")
    healed = check(path_for(store, *edits), browser=browser).healed
    assert {"2", "M", "Little Snoring"} <= {
        s.value for s in healed.steps.add + healed.steps.checkout
    }
    assert healed.steps.checkout[-1].wait_for == ("text:Merino Base Layer",)
    gone = (END, f'{{ wait_for = "text:Free returns for a century" }},\n{END}')
    assert check(path_for(store, gone), browser=browser).report.status == "down"


def test_a_heal_leaves_the_owners_lines_alone(store):
    text = text_for(store, ("[buyer]", "# Ask Accounts before changing this.\n[buyer]"))
    old = path_file.loads(text)
    steps = old.steps.model_copy(update={"checkout": old.steps.checkout[:-1], "remove": ()})
    healed = old.model_copy(update={"steps": steps, "version": 2})
    for written in (text, text.replace("\n", "\r\n")):
        rewritten = path_file.with_heal(written, healed)
        assert path_file.loads(rewritten) == healed
        assert "# Ask Accounts before changing this." in rewritten


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("format = 1", "format = 2", "does not know format 2"),
        ('{ goto = "/" }', '{ run = "rm x" }', r"line \d+, steps.add\[0\]: A path holds only"),
        ('{ goto = "/" }', '{ clik = "css:a" }', "Did you mean click"),
        ("{buyer.city}", "{buyer.cty}", "Did you mean buyer.city"),
        ('"stripe"', '"strype"', "expect.payment"),
        ("order_button =", "# order_button =", "expect.order_button: This is missing"),
        ('url = "http', 'url = "file', "is not a web address"),
    ],
)
def test_a_mistake_is_named_with_its_place(store, old, new, said):
    with pytest.raises(InputError, match=said):
        path_for(store, (old, new))
