import { paypal } from "../../../lib/paypal";
import { CENTS, amountOf, database } from "../../../lib/shop";

const isForSale = ({ sku, quantity }) =>
  CENTS.has(sku) && Number.isInteger(quantity) && quantity > 0 && quantity < 1000;

export async function POST(request) {
  const { email, cart } = await request.json();
  if (!cart.length || !cart.every(isForSale)) {
    return Response.json({ error: "This cart cannot be bought." }, { status: 400 });
  }
  const id = crypto.randomUUID();
  const cents = cart.reduce((sum, line) => sum + CENTS.get(line.sku) * line.quantity, 0);
  const home = process.env.BASE_URL;
  const experience_context = { return_url: `${home}/return`, cancel_url: home };
  const payment = await paypal("POST", "/v2/checkout/orders", {
    requestId: `create-${id}`,
    body: {
      intent: "CAPTURE",
      purchase_units: [{ amount: amountOf(cents) }],
      payment_source: { paypal: { experience_context } },
    },
  });
  await database.query(
    "insert into orders (id, email, cents, paypal_id) values ($1, $2, $3, $4)",
    [id, email, cents, payment.id],
  );
  return Response.json({ approve: payment.links.find(({ rel }) => rel === "payer-action").href });
}
