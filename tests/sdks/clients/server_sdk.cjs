const sdk = require("@paypal/paypal-server-sdk");
const approve = require("./approve.cjs");

const client = new sdk.Client({
  environment: sdk.Environment.Sandbox,
  clientCredentialsAuthCredentials: { oAuthClientId: "made-up", oAuthClientSecret: "made-up" },
});
const dollars = (value) => ({ amount: { currencyCode: "USD", value } });
// The SDK checks each answer against its schema, so the full ones are asked for.
const prefer = "return=representation";

async function main() {
  const orders = new sdk.OrdersController(client);
  const body = { intent: "CAPTURE", purchaseUnits: [dollars("25.00")] };
  const { id } = (await orders.createOrder({ body, prefer })).result;
  await approve(id);
  const order = (await orders.captureOrder({ id, prefer })).result;
  const [capture] = order.purchaseUnits[0].payments.captures;
  const refund = await new sdk.PaymentsController(client).refundCapturedPayment({
    captureId: capture.id,
    body: dollars("10.00"),
    prefer,
  });
  console.log(`${capture.status}\n${refund.result.status}`);
}

main();
