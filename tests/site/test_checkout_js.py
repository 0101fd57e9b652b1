SDK = "https://www.paypalobjects.com/api/checkout.js"


def render(shop, callback):
    shop.admitted += " https://www.paypalobjects.com"
    script = f"""paypal.Button.render({{
      env: "sandbox",
      client: {{sandbox: "made-up"}},
      payment: (data, actions) =>
        actions.payment.create({{transactions: [{{amount: {{total: "7.50", currency: "USD"}}}}]}}),
      onError: (error) => note(error.message),
      {callback}
    }}, "#pay")"""
    shop.open(script, SDK)


def test_a_v1_purchase(shop, wire):
    callback = """async onAuthorize({paymentID}, actions) {
      note((await actions.payment.execute()).state);
      note(await paypal.request.post("/form", {paymentID}));
    }"""
    render(shop, callback)
    shop.approve()
    assert shop.notes(2) == ["approved", {"taken": True}]
    [payment] = wire.twin.payments()
    assert (payment.status, str(payment.amount)) == ("settled", "7.50 USD")
    assert shop.posted == [f"paymentID={payment.id}"]


def test_the_shop_redirects_to_the_return_address(shop, wire):
    render(shop, "onAuthorize: (data, actions) => actions.redirect()")
    popup = shop.popup()
    popup.wait_for_url("**/checkoutnow?token=EC-*")
    popup.click("#payment-submit-btn")
    shop.page.wait_for_url("**PayerID=*")
    assert f"paymentId={wire.twin.payments()[0].id}&token=EC-" in shop.page.url
