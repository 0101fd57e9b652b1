import { paypal } from "../../lib/paypal";
import { amountOf, database } from "../../lib/shop";

async function capture(order) {
  const path = `/v2/checkout/orders/${order.paypal_id}`;
  try {
    return await paypal("POST", `${path}/capture`, { requestId: `capture-${order.id}`, body: {} });
  } catch {
    return paypal("GET", path); // Only the answer may have been lost.
  }
}

function statusOf(order, taken) {
  if (taken?.status === "PENDING") return "pending";
  if (taken?.status !== "COMPLETED") return "open";
  const due = amountOf(order.cents);
  const matches = taken.amount.value === due.value && taken.amount.currency_code === due.currency_code;
  return matches ? "paid" : "review";
}

export async function GET(request) {
  const token = request.nextUrl.searchParams.get("token");
  const [order] = (await database.query("select * from orders where paypal_id = $1", [token])).rows;
  if (!order) return new Response("There is no such order.", { status: 404 });
  if (order.status !== "open") return new Response(`Your order is ${order.status}.`);

  const payment = await capture(order);
  const status = statusOf(order, payment.purchase_units[0].payments?.captures[0]);
  await database.query("update orders set status = $1 where id = $2 and status = 'open'", [status, order.id]);
  const wayBack = payment.links.find(({ rel }) => rel === "payer-action");
  return wayBack ? Response.redirect(wayBack.href, 303) : new Response(`Your order is ${status}.`);
}
