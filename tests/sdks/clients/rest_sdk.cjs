const { promisify } = require("util");
const paypal = require("paypal-rest-sdk");
const approve = require("./approve.cjs");

const call = (resource, method, ...args) => promisify(resource[method]).apply(resource, args);

async function main() {
  paypal.configure({ mode: "sandbox", client_id: "made-up", client_secret: "made-up" });
  const { id } = await call(paypal.payment, "create", {
    intent: "sale",
    payer: { payment_method: "paypal" },
    redirect_urls: { return_url: "http://localhost/return", cancel_url: "http://localhost/cart" },
    transactions: [{ amount: { total: "25.00", currency: "USD" } }],
  });
  const payment = await call(paypal.payment, "execute", id, { payer_id: await approve(id) });
  const { sale } = payment.transactions[0].related_resources[0];
  const amount = { total: "10.00", currency: "USD" };
  const refund = await call(paypal.sale, "refund", sale.id, { amount });
  console.log(`${sale.state}\n${refund.state}`);
}

main();
