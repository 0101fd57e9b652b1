// The global of checkout.js, whose payments are those of Payments v1.
if (window.paypal?.Button) throw new Error("checkout.js is already loaded on this page");

// The shop's own server is the usual target. `data` goes as a form, `json` as JSON.
async function request({ url, method = "get", headers = {}, data, json, body }) {
  const form = data && new URLSearchParams(data);
  const response = await fetch(url, {
    method: method.toUpperCase(),
    headers: {
      Accept: "application/json",
      ...(json && { "Content-Type": "application/json" }),
      ...headers,
    },
    body: json ? JSON.stringify(json) : (body ?? form),
  });
  const text = await response.text();
  if (!response.ok) {
    throw new Error(`Request to ${method} ${url} failed with ${response.status} error.\n\n${text}`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    if (response.headers.get("Content-Type")?.includes("json")) throw error;
    return text;
  }
}
request.get = (url, more) => request({ ...more, url });
request.post = (url, data, more) => request({ ...more, url, method: "post", data });

async function createPayment(api, given) {
  const payment = {
    intent: "sale",
    payer: { payment_method: "paypal" },
    redirect_urls: { return_url: location.href, cancel_url: location.href },
    ...(given.payment ?? given),
  };
  return (await api.call("POST", "/v1/payments/payment", payment)).id;
}

function checkoutFlow(options, api) {
  const withClient = (call) => async (body) => {
    if (options.client?.[options.env ?? "production"]) return call(body);
    throw new Error(`Client ID not found for env: ${options.env ?? "production"}`);
  };
  const idsOf = ({ token, paymentId, intent }) => ({
    paymentToken: token,
    orderID: token,
    paymentID: paymentId,
    intent,
  });
  // The older form of redirect takes a window first.
  const redirectOr = (usual) => (...given) =>
    redirect(given.find((argument) => typeof argument === "string") ?? usual);

  return {
    options: () => options,
    async create() {
      const createOrder = async (body) => {
        const order = { intent: "CAPTURE", ...(body.order ?? body) };
        return (await api.call("POST", "/v2/checkout/orders", order)).id;
      };
      const actions = {
        request,
        payment: { create: withClient((body) => createPayment(api, body)) },
        order: { create: withClient(createOrder) },
      };
      const id = await new Promise((resolve, reject) => {
        // The oldest shops take the two arguments as resolve and reject, and return nothing.
        const second = Object.assign((error) => reject(error), actions);
        const result = options.payment.call({ props: options }, (id) => resolve(id), second);
        if (result !== undefined) resolve(result);
      });
      if (!id || typeof id !== "string") throw new Error("No value passed to payment");
      return id;
    },
    approved(order, restart) {
      const { token, paymentId, payerId, url } = order;
      const reopenOrThrow = (error) => {
        if (error.issue === "INSTRUMENT_DECLINED") return restart();
        throw error;
      };
      const execute = () => api.payment("POST", paymentId, "/execute", { payer_id: payerId });
      const actions = {
        request,
        restart,
        redirect: redirectOr(url),
        payment: {
          get: withClient(() => api.payment("GET", paymentId)),
          execute: withClient(() => execute().catch(reopenOrThrow)),
        },
        order: {
          get: withClient(() => api.order("GET", token)),
          capture: withClient(() => api.order("POST", token, "/capture", {}).catch(reopenOrThrow)),
        },
      };
      const data = { ...idsOf(order), payerID: payerId, returnUrl: url };
      return (options.onAuthorize ?? options.onApprove)(data, actions);
    },
    cancelled(order) {
      const data = { ...idsOf(order), cancelUrl: order.cancelUrl };
      return options.onCancel?.(data, { redirect: redirectOr(order.cancelUrl) });
    },
  };
}

async function renderButton(options, target) {
  if (!options.payment) throw new Error("Expected payment to be passed");
  if (!options.onAuthorize && !options.onApprove) throw new Error("Expected onAuthorize");
  const api = createApi({ clientId: options.client?.[options.env ?? "production"] });
  const button = createButton(FUNDING.PAYPAL, api, checkoutFlow(options, api));
  const container = await findContainer(document.getElementById(target) ?? target);
  await button.render(container, () => void options.validate?.(button.switches));
}

window.paypal = window.PAYPAL = window.ppxo = {
  version: "4.0.0-twin",
  Button: { render: renderButton },
  FUNDING,
  Promise,
  request,
  rest: {
    payment: {
      create: (env, client, payment) => createPayment(createApi({ clientId: client[env] }), payment),
    },
  },
};
