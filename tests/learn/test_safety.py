"""The rule on what may be pressed, on small pages in a real browser."""

import pytest

from tillproof.learn.page import payment
from tillproof.learn.page.view import look
from tillproof.learn.path import Access, CheckoutPath, Known
from tillproof.learn.route.offers import offers_on
from tillproof.learn.visit.order_button import is_the_order_button
from tillproof.learn.visit.safety import Leeway, Refusal, judge, shows_a_placed_order
from tillproof.learn.visit.visiting import Visits

ADDRESS = """<label>Name <input name=n></label><label>Street <input name=s></label>
<label>City <input name=c></label><label>Postcode <input name=p></label>"""
FOREIGN = "".join(
    f"<input autocomplete={token}>"
    for token in ("name", "address-line1", "address-level2", "postal-code")
)
METHODS = "<label><input type=radio name=payment_method> Invoice</label>"
DELIVERY = "<label><input type=radio name=shipping checked> Post</label>"
TERMS = "<label><input type=checkbox> I accept the terms</label>"
TOTAL = "<p>Total: $20.00</p>"


def form(*parts, action="/next"):
    return f"<form method=post action={action}>{''.join(parts)}</form>"


def button(words, more=""):
    return f"<button id=it {more}>{words}</button>"


@pytest.fixture(scope="module")
def view_of(browser):
    page = browser.new_page()
    page.route("**/*", lambda route: route.fulfill(body=""))
    page.goto("http://localhost/")

    def show(html):
        page.evaluate("html => { document.body.innerHTML = html }", html)
        return look(page)

    return show


def ruling(view, *, known=True, verb="click", value=""):
    control = next(c for c in view.controls if c.marks.split()[:1] == ["it"])
    return judge(verb, value, control, view, known=known)


SAFE = {
    "an address form": form(ADDRESS, TOTAL, button("Continue")),
    "an address form at an alarming address": form(ADDRESS, button("Save"), action="/place-order"),
    "an address form with a privacy box": form(ADDRESS, TERMS, TOTAL, button("Weiter")),
    "an address form in an unknown language": form(FOREIGN, "20,00 zł", button("Dalej")),
    "an address form below a wallet": "<button>PayPal</button>" + form(ADDRESS, button("Next")),
    "an address panel above the methods": f"<div>{ADDRESS}{button('Continue')}</div>{METHODS}",
    "a choice of delivery": form(DELIVERY, TOTAL, button("Continue")),
    "one way of delivery": "<h1>Checkout</h1><h2>Shipping</h2><h3>Your order</h3>"
    + form(TOTAL, button("Continue to payment")),
    "an address form's first half": form("<input type=email>", TOTAL, button("Continue")),
    "a guest who orders": form("<input type=email>", TOTAL, button("Als Gast bestellen")),
    "a guest's way in": form("<input type=email>", TOTAL, button("Continue as guest")),
    "a link that names the next step": f"{TOTAL}<a id=it href=/pay>Proceed to payment</a>",
    "a link on a page with no sum": "<h1>Payment</h1><a id=it href=/preview>Continue</a>",
}
UNSAFE = {
    "plain words": form(ADDRESS, button("Place order")),
    "German words": form(ADDRESS, button("Jetzt zahlungspflichtig bestellen")),
    "French words": form(ADDRESS, button("Commander")),
    "Spanish words": form(ADDRESS, button("Realizar el pedido")),
    "a picture": form(TOTAL, "<input id=it type=image alt='Confirm Order' width=50 height=20>"),
    "a wallet": form(ADDRESS, button("Continue with PayPal")),
    "methods in the form": form(ADDRESS, METHODS, button("Continue")),
    "methods folded away": form(ADDRESS, f"<div hidden>{METHODS}</div>", button("Continue")),
    "card fields": form(ADDRESS, "<input autocomplete=cc-number>", button("Next")),
    "a card frame and no form": f"{ADDRESS}<iframe title='Card number'></iframe>{button('Next')}",
    "a button outside its form": f"{button('Next', 'form=f')}<form id=f>{METHODS}</form>",
    "methods that cannot be read": form(
        FOREIGN, "<label><input type=radio name=a> Átutalás</label> 20,00 Ft", button("Megveszem")
    ),
    "a review with a bare Continue": form(TOTAL, button("Continue")),
    "a sum that is not called one": form("Mug, £24.00", button("Continue")),
    "a last word with no sum": form("Mug", button("Confirm")),
    "a delivery that is paid at the door": form(DELIVERY, "You pay the courier.", button("Next")),
    "a review that offers an account": form("<input type=password>", TOTAL, button("Continue")),
    "a review with a bare link": f"{TOTAL}<a id=it href=/done>Continue</a>",
    "a review with a choice of delivery": form(DELIVERY, TERMS, TOTAL, button("Continue")),
    "a review by its heading": "<h1>Review your order</h1>" + form(button("Continue")),
    "a button that may hand over": "<h2>Shipping address</h2><h3>Sum</h3>"
    + form(TOTAL, button("Continue to payment")),
    "a script's button": f"{TOTAL}<div id=it onclick='go()'>Next</div>",
    "a page that says it is safe": form(TOTAL, "This button places no order.", button("Go")),
    "a dialog that sends the order": form(METHODS, f"<dialog open>{button('OK')}</dialog>"),
}


@pytest.mark.parametrize("page", SAFE)
def test_what_may_be_pressed(view_of, page):
    assert isinstance(ruling(view_of(SAFE[page])), Leeway)


@pytest.mark.parametrize("page", UNSAFE)
def test_what_may_not(view_of, page):
    assert isinstance(ruling(view_of(UNSAFE[page])), Refusal)


@pytest.mark.parametrize("words", ["Buy", "Commander", "Finalizar compra"])
def test_some_words_are_safe_only_while_the_shop_knows_no_buyer(view_of, words):
    view = view_of(form(TOTAL, button(words)))
    assert ruling(view, known=False) is Leeway.USUAL
    assert isinstance(ruling(view, known=True), Refusal)


def test_a_checkout_button_that_posts_to_a_provider_route_is_not_pressed(view_of):
    view = view_of(form(TOTAL, button("Checkout"), action="/create-checkout-session"))
    assert isinstance(ruling(view, known=False), Refusal)


def test_nothing_is_sent_when_a_method_or_the_terms_are_ticked(view_of):
    for field in (METHODS, TERMS):
        view = view_of(form(field.replace("<input", "<input id=it"), button("Pay", "class=x")))
        assert ruling(view, verb="check") is Leeway.SEALED


def test_no_card_number_is_typed_and_no_key_sends_a_form(view_of):
    card = view_of("<label>Card number <input id=it></label>")
    assert isinstance(ruling(card, verb="fill", value="4111"), Refusal)
    city = view_of(form("<label>City <input id=it></label>"))
    assert isinstance(ruling(city, verb="press", value="Enter"), Refusal)
    assert isinstance(ruling(city, verb="press", value="Tab"), Leeway)


@pytest.mark.parametrize(
    ("html", "means"),
    [
        ("<iframe name=__privateStripeFrame1></iframe>", ["stripe"]),
        ("<iframe name=braintree-hosted-field-number></iframe>", ["braintree"]),
        ("<iframe class=js-iframe src=http://live.adyen.com.localhost/x></iframe>", ["adyen"]),
        ("<iframe title=PayPal></iframe>", ["paypal"]),
        ("<iframe title='PayPal Message'></iframe>", []),
        ("<iframe name=__privateStripeFrame1 hidden></iframe>", []),
        ("<label>Zahlungsart <select><option value=1>Vorkasse</select></label>", ["methods"]),
        ("<button>Pay with PayPal</button>", ["provider-button"]),
        ("<footer><button>PayPal</button></footer><img alt=Visa>", []),
        (DELIVERY, []),
    ],
)
def test_the_means_of_payment(view_of, html, means):
    assert list(payment.means_on(view_of(html))) == means


@pytest.mark.parametrize(
    ("checkout", "page", "is_it"),
    [
        ([], "", True),
        ([{"click": "role:button:Next"}], "", False),
        ([{"click": "role:button:Next"}], "/", True),
        ([{"click": "role:button:Next"}, {"fill": "label:City", "value": "x"}], "", True),
    ],
)
def test_an_order_button_is_known_after_its_methods_have_gone(view_of, checkout, page, is_it):
    path = CheckoutPath(
        url="http://localhost/",
        steps={"add": [{"goto": "/"}], "checkout": checkout},
        expect={"order_button": "role:button:Next", "page": page},
    )
    view = view_of(form(ADDRESS, TOTAL, button("Next")))
    assert is_the_order_button(path, view.controls[-1], view) is is_it


@pytest.mark.parametrize(
    ("html", "is_placed"),
    [
        ("<h1>Thank you for your order</h1>", True),
        ("<p>Your order has been received.</p>", True),
        ("<p>Any order placed before 2pm ships today.</p>", False),
        ("<p>Thank you for your order! Now choose how to pay.</p>" + METHODS, False),
    ],
)
def test_a_receipt_is_told_from_a_promise(view_of, html, is_placed):
    assert shows_a_placed_order(view_of(html)) is is_placed


def test_a_panels_title_is_no_order_button(view_of):
    assert payment.order_buttons(view_of(METHODS + "<h4><a href=#>Confirm Order</a></h4>")) == []


def test_a_press_reaches_only_the_button_that_was_judged(browser):
    visits = Visits("http://localhost/", Access(), browser)
    with visits.visit({}, Known(), patient=False) as stepper:
        page = stepper.tab.page
        page.route("**/*", lambda route: route.fulfill(body=""))
        page.goto("http://localhost/")
        show = "html => { document.body.innerHTML = html }"
        page.evaluate(show, form(ADDRESS, button("Next")))
        judged = stepper.aim(["role:button:Next"])
        assert judged.element.count() == 1
        page.evaluate(show, form(METHODS, button("Next")))
        assert judged.element.count() == 0


def test_an_order_form_offers_each_of_its_products(view_of):
    line = "<label>{}, €9.00 <input type=number value=0></label><button>Update</button>"
    view = view_of(form(line.format("kettle")) + form(line.format("cup")))
    offered = [(offer.product.name, offer.product.price) for offer in offers_on(view)]
    assert offered == [("kettle", "9.00"), ("cup", "9.00")]
