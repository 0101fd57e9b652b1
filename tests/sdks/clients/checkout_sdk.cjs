const { core, orders, payments } = require("@paypal/checkout-server-sdk");
const approve = require("./approve.cjs");

const client = new core.PayPalHttpClient(new core.SandboxEnvironment("made-up", "made-up"));
const send = async (request, body) => (await client.execute(request.requestBody(body))).result;
const dollars = (value) => ({ amount: { currency_code: "USD", value } });

async function main() {
  const wanted = { intent: "CAPTURE", purchase_units: [dollars("25.00")] };
  const { id } = await send(new orders.OrdersCreateRequest(), wanted);
  await approve(id);
  const order = await send(new orders.OrdersCaptureRequest(id), {});
  const [capture] = order.purchase_units[0].payments.captures;
  const refund = await send(new payments.CapturesRefundRequest(capture.id), dollars("10.00"));
  console.log(`${capture.status}\n${refund.status}`);
}

main();
