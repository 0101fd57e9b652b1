from paypalcheckoutsdk.core import PayPalHttpClient, SandboxEnvironment
from paypalcheckoutsdk.orders import OrdersCaptureRequest, OrdersCreateRequest
from paypalcheckoutsdk.payments import CapturesRefundRequest


def dollars(value):
    return {"amount": {"currency_code": "USD", "value": value}}


client = PayPalHttpClient(SandboxEnvironment("made-up", "made-up"))
wanted = {"intent": "CAPTURE", "purchase_units": [dollars("25.00")]}
order = client.execute(OrdersCreateRequest().request_body(wanted)).result
input(f"approve {order.id}\n")
order = client.execute(OrdersCaptureRequest(order.id)).result
capture = order.purchase_units[0].payments.captures[0]
refund = client.execute(CapturesRefundRequest(capture.id).request_body(dollars("10.00"))).result
print(capture.status, refund.status, sep="\n")
