"use client";

async function buy(form) {
  const cart = [{ sku: form.get("sku"), quantity: 1 }];
  const body = JSON.stringify({ email: form.get("email"), cart });
  const answer = await fetch("/api/orders", { method: "POST", body });
  if (answer.ok) location.assign((await answer.json()).approve);
}

export default function Home() {
  return (
    <form action={buy}>
      <select name="sku" aria-label="Product">
        <option value="cap">Cap, $20.00</option>
        <option value="boot">Boot, $310.00</option>
        <option value="scarf">Scarf, $49.95</option>
      </select>
      <input name="email" type="email" aria-label="Email" required />
      <button>Pay with PayPal</button>
    </form>
  );
}
