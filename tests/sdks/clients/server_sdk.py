from paypalserversdk.http.auth.o_auth_2 import ClientCredentialsAuthCredentials
from paypalserversdk.models.amount_with_breakdown import AmountWithBreakdown
from paypalserversdk.models.money import Money
from paypalserversdk.models.order_request import OrderRequest
from paypalserversdk.models.purchase_unit_request import PurchaseUnitRequest
from paypalserversdk.models.refund_request import RefundRequest
from paypalserversdk.paypal_serversdk_client import PaypalServersdkClient

credentials = ClientCredentialsAuthCredentials("made-up", "made-up")
client = PaypalServersdkClient(client_credentials_auth_credentials=credentials)
unit = PurchaseUnitRequest(amount=AmountWithBreakdown(currency_code="USD", value="25.00"))
wanted = OrderRequest(intent="CAPTURE", purchase_units=[unit])
order = client.orders.create_order({"body": wanted}).body
input(f"approve {order.id}\n")
order = client.orders.capture_order({"id": order.id, "prefer": "return=representation"}).body
capture = order.purchase_units[0].payments.captures[0]
part = RefundRequest(amount=Money(currency_code="USD", value="10.00"))
refund = client.payments.refund_captured_payment({"capture_id": capture.id, "body": part}).body
print(capture.status, refund.status, sep="\n")
