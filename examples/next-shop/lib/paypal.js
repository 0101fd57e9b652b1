const API = "https://api-m.sandbox.paypal.com";

async function accessToken() {
  const answer = await fetch(`${API}/v1/oauth2/token`, {
    method: "POST",
    headers: {
      Authorization: `Basic ${btoa(`${process.env.PAYPAL_CLIENT_ID}:${process.env.PAYPAL_SECRET}`)}`,
    },
    body: new URLSearchParams({ grant_type: "client_credentials" }),
  });
  return (await answer.json()).access_token;
}

export async function paypal(method, path, { body, requestId } = {}) {
  const answer = await fetch(API + path, {
    method,
    cache: "no-store",
    headers: {
      Authorization: `Bearer ${await accessToken()}`,
      "Content-Type": "application/json",
      ...(requestId && { "PayPal-Request-Id": requestId }),
    },
    body: body && JSON.stringify(body),
  });
  if (!answer.ok) throw new Error(`PayPal answered ${answer.status}`);
  return answer.json();
}
