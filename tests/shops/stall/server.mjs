// A redirecting shop on Payments v1 that writes an order only once PayPal has a sale for it.
// BUG switches on one mistake.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const { BUG, PORT, BASE_URL, STATE_FILE, PAYPAL_CLIENT_ID, PAYPAL_SECRET } = process.env;
const PAYPAL = "https://api-m.sandbox.paypal.com";
const CURRENCY = "USD";
const CENTS = new Map([["rug", 42000], ["lamp", 4995], ["mug", 1999]]);

// `checkouts` holds what each payment is for, by payment id.
const state = existsSync(STATE_FILE)
  ? JSON.parse(readFileSync(STATE_FILE, "utf8"))
  : { carts: {}, checkouts: {}, orders: [] };
const finishing = new Map();

function save() {
  writeFileSync(`${STATE_FILE}.new`, JSON.stringify(state));
  renameSync(`${STATE_FILE}.new`, STATE_FILE);
}

function totalOf(cart) {
  const cents = Object.entries(cart).reduce((sum, [sku, count]) => sum + CENTS.get(sku) * count, 0);
  return `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`;
}

// Status 0 stands for an answer that was lost or cannot be read.
async function paypal(path, body) {
  try {
    const grant = await fetch(`${PAYPAL}/v1/oauth2/token`, {
      method: "POST",
      headers: { Authorization: `Basic ${btoa(`${PAYPAL_CLIENT_ID}:${PAYPAL_SECRET}`)}` },
      body: new URLSearchParams({ grant_type: "client_credentials" }),
    });
    const { access_token: token } = await grant.json();
    const answer = await fetch(`${PAYPAL}/v1/payments/payment${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
    return { status: answer.status, body: await answer.json() };
  } catch {
    return { status: 0, body: {} };
  }
}

const saleOf = (payment) => payment.transactions?.[0].related_resources?.[0]?.sale;
const page = (status, body) => ({ status, body, headers: { "Content-Type": "text/plain" } });
const redirect = (to) => ({ status: 303, headers: { Location: to } });

function add(session, form) {
  const [sku, quantity] = [form.get("sku"), Number(form.get("quantity"))];
  if (!CENTS.has(sku) || !Number.isInteger(quantity) || quantity < 1) {
    return page(400, "Unknown product or bad quantity.");
  }
  const cart = (state.carts[session] ??= {});
  cart[sku] = (cart[sku] ?? 0) + quantity;
  save();
  return page(200, "Added.");
}

function remove(session, form) {
  delete state.carts[session]?.[form.get("sku")];
  save();
  return page(200, "Removed.");
}

async function checkout(session, form) {
  const cart = state.carts[session] ?? {};
  if (!Object.keys(cart).length) return page(400, "The cart is empty.");
  const total = totalOf(cart);
  const { status, body } = await paypal("", {
    intent: "sale",
    payer: { payment_method: "paypal" },
    transactions: [{ amount: { total, currency: CURRENCY } }],
    redirect_urls: { return_url: `${BASE_URL}/return`, cancel_url: `${BASE_URL}/cancel` },
  });
  if (status !== 201) return page(502, "PayPal is not answering. Try again.");
  const approval = body.links.find((link) => link.rel === "approval_url").href;
  state.checkouts[body.id] = { session, email: form.get("email"), total, approval };
  save();
  return redirect(approval);
}

function statusFor(sale, total) {
  if (sale.state !== "completed" && BUG !== "ignores-sale-state") {
    return sale.state === "pending" ? "pending" : "declined";
  }
  const agrees = sale.amount.total === total && sale.amount.currency === CURRENCY;
  return agrees || ["totals-the-cart", "any-payment"].includes(BUG) ? "paid" : "review";
}

// Writes the order if PayPal's copy of the payment has a sale.
function conclude(paymentId, bought, payment) {
  const sale = saleOf(payment);
  bought.executing = false;
  if (sale) {
    const total = BUG === "totals-the-cart" ? totalOf(state.carts[bought.session] ?? {}) : bought.total;
    const status = statusFor(sale, total);
    const id = state.orders.length + 1;
    const row = { id, status, total, currency: CURRENCY, payment: paymentId };
    state.orders.push({ ...row, email: bought.email, effects: status === "paid" ? 1 : 0 });
    if (status !== "declined") delete state.carts[bought.session];
  }
  save();
}

async function lookUp(paymentId, bought) {
  const { status, body } = await paypal(`/${paymentId}`);
  if (status === 200) conclude(paymentId, bought, body);
}

async function execute(paymentId, bought, payerId) {
  // Written first, so that the next start knows which payments a crash interrupted.
  bought.executing = true;
  save();
  const { status, body } = await paypal(`/${paymentId}/execute`, { payer_id: payerId });
  if (status === 200) conclude(paymentId, bought, body);
  else if (BUG !== "never-looks-up") await lookUp(paymentId, bought);
}

async function finish(session, query) {
  const paymentId = query.get("paymentId") ?? "";
  let bought = Object.hasOwn(state.checkouts, paymentId) && state.checkouts[paymentId];
  if (BUG === "any-payment") {
    bought = Object.values(state.checkouts).findLast((one) => one.session === session);
  }
  if (!bought) return page(404, "No such checkout.");
  const order = () => state.orders.find((one) => one.payment === paymentId);
  if (!order() || BUG === "orders-again") {
    if (!finishing.has(paymentId) || BUG === "no-lock") {
      const work = execute(paymentId, bought, query.get("PayerID"));
      finishing.set(paymentId, work.finally(() => finishing.delete(paymentId)));
    }
    await finishing.get(paymentId);
  }
  if (order()) return page(200, `Order ${order().id} is ${order().status}.`);
  if (bought.executing) return page(502, "PayPal has not answered. Reload this page.");
  return page(402, `Nothing was paid. Try again at ${bought.approval}`);
}

function listOrders(query) {
  const rows = state.orders.filter((order) => order.email === query.get("email"));
  return { status: 200, body: JSON.stringify(rows), headers: { "Content-Type": "application/json" } };
}

const routes = new Map([
  ["GET /health", () => page(200, "Up.")],
  ["POST /cart", add],
  ["POST /cart/remove", remove],
  ["POST /checkout", checkout],
  ["GET /return", finish],
  ["GET /cancel", () => page(200, "Cancelled. Your cart is as you left it.")],
  ["GET /admin/orders", (_, query) => listOrders(query)],
]);

async function serve(request, response) {
  const url = new URL(request.url, BASE_URL);
  const session = /\bsession=([0-9a-f-]{36})/.exec(request.headers.cookie)?.[1] ?? randomUUID();
  const fields = request.method === "POST" ? new URLSearchParams(await text(request)) : url.searchParams;
  const route = routes.get(`${request.method} ${url.pathname}`) ?? (() => page(404, "Not found."));
  const { status, headers, body } = await route(session, fields);
  response.writeHead(status, { ...headers, "Set-Cookie": `session=${session}; Path=/; HttpOnly` });
  response.end(body);
}

for (const [paymentId, bought] of Object.entries(state.checkouts)) {
  if (bought.executing) await lookUp(paymentId, bought);
}
createServer(serve).listen(Number(PORT), "127.0.0.1");
