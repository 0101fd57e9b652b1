"""Where PayPal is known to differ from its OpenAPI files, and the twin follows PayPal.

One more is made as the files are read: they fix the sentences in an error's `message` and
`description`, and the twin has its own. The files themselves warn that a description can change.
"""

import re

DEPARTURES = {
    r"/v1/payments/.* body.links\[\].method: 'REDIRECT' breaks enum": (
        "The approval link of a v1 payment has this method (recorded, v1-01.1)."
    ),
    r"/v1/payments/.*items\[\].quantity: \d+ breaks type": (
        "v1 gives a quantity back as a number (recorded, v1-01.1)."
    ),
    r"/v1/payments/.*items\[\].price: '-[\d.]+' breaks pattern": (
        "A v1 discount is an item with a negative price (PayPal's staff, on its PHP SDK's tracker)."
    ),
    r"/v2/.*\.custom_id: .* breaks maxLength": (
        "The limit is now 255 characters, not 127 (PayPal's Python server SDK)."
    ),
    r"(/refund|\.refunds\[\]).*\.custom_id: .* breaks pattern": (
        "A refund inherits any custom_id, also one with a colon (recorded, v2-refund-01.3)."
    ),
    r"POST /v2/payments/\w+/\{id\}/(refund|capture|reauthorize) 200 status: is not listed": (
        "A replay is answered with 200 (two write-ups of sandbox runs, for refund and capture)."
    ),
    r"POST /v1/payments/(payment|authorization/\{id\}/(capture|reauthorize)) 200 status:": (
        "A replay is answered with 200. That is recorded for v2, and listed for v1's refunds alone."
    ),
    r"/orders/\{id\}/capture 422 .*'ACTION_DOES_NOT_MATCH_INTENT' breaks enum": (
        "Capturing an order that is meant for authorizing gives it (PayPal's Postman collection)."
    ),
    r"/v2/checkout/orders\S* 422 .*'DECIMALS_NOT_SUPPORTED' breaks enum": (
        "The files list it for payments alone. That orders use it too is unverified."
    ),
    r"/reauthorize 422 .*'REAUTHORIZATION_TOO_SOON' breaks enum": (
        "Reauthorizing in the first three days gives it (several reports of sandbox runs)."
    ),
    r"PATCH /v2/checkout/orders/\{id\} 422 .*'PAYEE_ACCOUNT_INVALID' breaks enum": (
        "The files let a patch change the payee, and list this for a bad payee on other calls."
    ),
    r"\.(brand|network): 'DINERS' breaks enum": (
        "The list of card brands has grown (PayPal's Python server SDK, 2.4.0)."
    ),
    r" 403 body: is not JSON": (
        "A mock code that is foreign to the call gives an empty 403 (a write-up of a sandbox run)."
    ),
    r" 429 body: 'RATE_LIMIT_REACHED' breaks oneOf": (
        "The files have no 429, which PayPal's page on rate limiting describes."
    ),
}


def unexplained(breaches):
    return [each for each in breaches if not any(re.search(d, str(each)) for d in DEPARTURES)]
