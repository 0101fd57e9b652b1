SDK = "https://www.paypal.com/web-sdk/v6/core"


def session(shop, modes, options=""):
    script = f"""paypal.createInstance({{clientId: "made-up"}}).then((sdk) => {{
      const session = sdk.createPayPalOneTimePaymentSession({{
        onApprove: ({{orderId}}) => capture(orderId).then(captured),
        onCancel: () => note("cancelled"),
        onComplete: (data) => note(data.paymentSessionState),
        {options}
      }});
      if (session.hasReturned()) return session.resume();
      pay.append(document.createElement("paypal-button"));
      pay.onclick = async () => {{
        const order = create().then((orderId) => ({{orderId}}));
        for (const presentationMode of {modes}) {{
          try {{
            const autoRedirect = {{enabled: true}};
            return await session.start({{presentationMode, autoRedirect}}, order);
          }} catch (error) {{
            if (!error.isRecoverable) throw error;
          }}
        }}
      }};
    }})"""
    shop.open(script, SDK)
    return shop.page.locator("paypal-button")


def test_a_shop_walks_through_the_modes_to_a_modal(shop, wire):
    session(shop, ["payment-handler", "modal"]).click()
    shop.page.frame_locator("dialog iframe").locator("#payment-submit-btn").click()
    assert shop.notes(2) == ["COMPLETED", "approved"]
    assert wire.statuses() == ["settled"]


def test_a_session_resumes_after_a_redirect(shop, wire):
    session(shop, ["redirect"]).click()
    shop.page.click("#payment-submit-btn")
    assert shop.notes(2) == ["COMPLETED", "approved"]
    assert wire.statuses() == ["settled"]


def test_throwing_refuses_an_address_and_the_buyer_cancels(shop, wire):
    refuse = """onShippingAddressChange({shippingAddress, errors}) {
      if (shippingAddress.countryCode === "US") throw new Error(errors.COUNTRY_ERROR);
    }"""
    popup = shop.popup(session(shop, ["popup"], refuse))
    popup.click("#payment-submit-btn")
    assert popup.inner_text("#notice") == "The shop does not ship to this country."
    popup.click("#cancelLink")
    assert shop.notes(2) == ["cancelled", "canceled"]
    assert wire.statuses() == ["created"]
