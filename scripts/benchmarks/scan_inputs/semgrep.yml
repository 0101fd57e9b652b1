# tillproof's rules as nearly as semgrep can state them, for timing. They do less than tillproof's:
# none follows a value into another function. They name literals, so that semgrep too can pass
# over most files without parsing them.
rules:
  - id: deprecated-server-sdk.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: require("paypal-rest-sdk")
      - pattern: require("@paypal/checkout-server-sdk")
      - pattern: import $X from "paypal-rest-sdk"
      - pattern: import $X from "@paypal/checkout-server-sdk"
  - id: deprecated-server-sdk.python
    languages: [python]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: import paypalrestsdk
      - pattern: import paypalcheckoutsdk
  - id: deprecated-server-sdk.php
    languages: [php]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: use PayPal\Api\Payment;
      - pattern: use PayPalCheckoutSdk\Core\PayPalHttpClient;
  - id: deprecated-server-sdk.ruby
    languages: [ruby]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: require "paypal-sdk-rest"
      - pattern: require "paypal-checkout-sdk"
  - id: deprecated-server-sdk.java
    languages: [java]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: import com.paypal.base.rest.APIContext;
      - pattern: import com.paypal.core.PayPalHttpClient;
  - id: deprecated-server-sdk.csharp
    languages: [csharp]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: using PayPal.Api;
      - pattern: using PayPalCheckoutSdk.Core;

  - id: v1-payments-api.url
    languages: [javascript, typescript, python, php, ruby, java, go, csharp]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern-regex: /v1/payments/(payment|sale|authorization|capture|refund)
      - pattern-inside: '"..."'
  - id: v1-payments-api.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    pattern: paypal.payment.$CALL(...)
  - id: v1-payments-api.python
    languages: [python]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: paypalrestsdk.Payment(...)
      - pattern: paypalrestsdk.Payment.find(...)
  - id: v1-payments-api.php
    languages: [php]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern-inside: |
          $E = new PaymentExecution();
          ...
      - pattern: $P->execute($E, ...)
  - id: v1-payments-api.java
    languages: [java]
    severity: WARNING
    message: PayPal
    pattern: $P.execute($C, (PaymentExecution $E))
  - id: classic-api
    languages: [javascript, typescript, python, php, ruby, java, go, csharp]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern-regex: cgi-bin/webscr|_notify-validate|SetExpressCheckout|api-3t\.
      - pattern-inside: '"..."'
  - id: classic-api.page
    languages: [generic]
    severity: WARNING
    message: PayPal
    paths: {include: ["*.html", "*.vue", "*.svelte", "*.erb", "*.cshtml", "*.hbs"]}
    pattern: paypal.com/cgi-bin/webscr
  - id: checkout-js-v4.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    pattern: paypal.Button.render(...)
  - id: checkout-js-v4.page
    languages: [generic]
    severity: WARNING
    message: PayPal
    paths: {include: ["*.html", "*.vue", "*.svelte", "*.erb", "*.cshtml", "*.hbs"]}
    pattern: paypalobjects.com/api/checkout.js
  - id: js-sdk-v5.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: paypal.Buttons(...)
      - pattern: <PayPalButtons />
      - pattern: <PayPalScriptProvider>...</PayPalScriptProvider>
  - id: js-sdk-v5.page
    languages: [generic]
    severity: WARNING
    message: PayPal
    paths: {include: ["*.html", "*.vue", "*.svelte", "*.erb", "*.cshtml", "*.hbs"]}
    pattern-either:
      - pattern: paypal.com/sdk/js
      - pattern: paypal.Buttons(

  - id: browser-capture.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: actions.order.capture(...)
      - pattern: actions.payment.execute(...)
  - id: browser-capture.page
    languages: [generic]
    severity: WARNING
    message: PayPal
    paths: {include: ["*.html", "*.vue", "*.svelte", "*.erb", "*.cshtml", "*.hbs"]}
    pattern: actions.order.capture(
  - id: client-supplied-amount.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    mode: taint
    pattern-sources: [pattern: $REQ.body, pattern: $REQ.query]
    pattern-sinks: [pattern: "({purchase_units: ...})"]
  - id: client-supplied-amount.python
    languages: [python]
    severity: WARNING
    message: PayPal
    mode: taint
    pattern-sources: [pattern: request.POST, pattern: request.GET]
    pattern-sinks: [pattern: paypalrestsdk.Payment(...), pattern: '{"purchase_units": ...}']
  - id: client-supplied-amount.php
    languages: [php]
    severity: WARNING
    message: PayPal
    mode: taint
    pattern-sources: [pattern: $_POST, pattern: $R->input(...)]
    pattern-sinks: [pattern: $A->setTotal(...)]
  - id: client-supplied-amount.ruby
    languages: [ruby]
    severity: WARNING
    message: PayPal
    mode: taint
    pattern-sources: [pattern: params]
    pattern-sinks: [pattern: $R.request_body(...)]
  - id: client-asserted-payment
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern: |
          $ID = $REQ.query.PayerID;
          ...
          $ORDER.status = "paid";
  - id: amount-unchecked.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern: new paypal.orders.OrdersCaptureRequest(...)
      - pattern-not-inside: function $F(...) { ... if (<... $C.amount.value ...>) {...} ... }
  - id: amount-unchecked.php
    languages: [php]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern: new PaymentExecution()
      - pattern-not-inside: function $F(...) { ... if (<... $A->getTotal() ...>) {...} ... }
  - id: amount-without-currency
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern-inside: |
          $C = $A.purchase_units[0].payments.captures[0];
          ...
      - pattern: $C.amount.value === $TOTAL
      - pattern-not-inside: if (<... $C.amount.currency_code ...>) {...}
  - id: capture-status-unchecked.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    pattern: $ORDER.status === "COMPLETED"
  - id: capture-status-unchecked.python
    languages: [python]
    severity: WARNING
    message: PayPal
    pattern: $ORDER["status"] == "COMPLETED"
  - id: capture-status-unchecked.ruby
    languages: [ruby]
    severity: WARNING
    message: PayPal
    pattern: $R.result.status == "COMPLETED"
  - id: capture-status-unchecked.typed
    languages: [go, csharp]
    severity: WARNING
    message: PayPal
    pattern: $ORDER.Status == "COMPLETED"
  - id: capture-status-unchecked.java
    languages: [java]
    severity: WARNING
    message: PayPal
    pattern: $P.getState().equals("approved")
  - id: no-request-id.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern: fetch(`...${$ID}/capture`, ...)
      - pattern-not: 'fetch($URL, {headers: {"PayPal-Request-Id": $K}})'
  - id: no-request-id.python
    languages: [python]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern: requests.post(f"...{$ID}/capture", ...)
      - pattern-not: 'requests.post(..., headers={"PayPal-Request-Id": $K}, ...)'
  - id: no-request-id.csharp
    languages: [csharp]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern: var $R = new OrdersCaptureRequest(...);
      - pattern-not-inside: |
          ...
          $R.PayPalRequestId(...);
  - id: random-request-id-per-retry
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: '({"PayPal-Request-Id": $MAKE()})'
      - pattern: $R.payPalRequestId($MAKE())
  - id: float-money
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    mode: taint
    pattern-sources: [pattern: $A * $B]
    pattern-sanitizers: [pattern: $X.toFixed(...)]
    pattern-sinks: [pattern: "({purchase_units: ...})"]
  - id: webhook-unverified.js
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern: $E.event_type === "PAYMENT.CAPTURE.COMPLETED"
      - pattern-not-inside: if (<... $V.verification_status ...>) {...}
  - id: webhook-unverified.python
    languages: [python]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern: $E["event_type"] == "PAYMENT.CAPTURE.COMPLETED"
      - pattern-not-inside: |
          if <... $W.verify(...) ...>:
              ...
  - id: webhook-no-dedupe
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    patterns:
      - pattern-inside: if ($E.event_type === "PAYMENT.CAPTURE.COMPLETED") {...}
      - pattern: $TABLE.create(...)
      - pattern-not-inside: if (<... $TABLE.findOne(...) ...>) {...}
  - id: secret-in-client
    languages: [javascript, typescript]
    severity: WARNING
    message: PayPal
    pattern-either:
      - pattern: process.env.NEXT_PUBLIC_PAYPAL_SECRET
      - pattern: process.env.REACT_APP_PAYPAL_SECRET
