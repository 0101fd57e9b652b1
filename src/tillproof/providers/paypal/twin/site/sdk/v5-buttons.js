// paypal.Buttons of v5.
function checkOrderId(id) {
  if (!id || typeof id !== "string") throw new Error("Expected an order id to be passed");
  if (/^PAY(ID)?-/.test(id)) {
    throw new Error("Do not pass PAY-XXX or PAYID-XXX into createOrder. Pass the EC-XXX token.");
  }
  return id;
}

function expectSetting(name, wanted, found) {
  if (found.toLowerCase() === wanted.toLowerCase()) return;
  const remedy = `Pass ${name}=${found} in the address of the SDK's script.`;
  throw new Error(`Expected ${name} of the order to be ${wanted}, got ${found}. ${remedy}`);
}

async function createOrderInBrowser({ api, intent, currency }, body) {
  expectSetting("intent", intent, body.intent ?? intent);
  const units = body.purchase_units.map((unit) => {
    const currency_code = unit.amount.currency_code ?? currency;
    expectSetting("currency", currency, currency_code);
    return { ...unit, amount: { ...unit.amount, currency_code } };
  });
  const order = { ...body, intent: intent.toUpperCase(), purchase_units: units };
  return (await api.call("POST", "/v2/checkout/orders", order)).id;
}

function approvalActions({ api, intent }, { token, paymentId, payerId }, restart) {
  const reopenOrThrow = (error) => {
    if (REOPENING_ISSUES.includes(error.issue)) return restart();
    throw error;
  };
  const finish = (verb) => async () => {
    if (intent !== verb) throw new Error(`Use intent=${verb} to use client-side ${verb}`);
    return api.order("POST", token, `/${verb}`, {}).catch(reopenOrThrow);
  };
  const order = {
    capture: finish("capture"),
    authorize: finish("authorize"),
    get: () => api.order("GET", token),
    patch: (operations) => api.order("PATCH", token, "", operations),
  };
  const payment = paymentId && {
    get: () => api.payment("GET", paymentId),
    execute: () =>
      api.payment("POST", paymentId, "/execute", { payer_id: payerId }).catch(reopenOrThrow),
  };
  return { order, payment, restart, redirect };
}

function createButtons(sdk, given = {}) {
  let options = given;
  const { api } = sdk;
  const fundingSource = options.fundingSource ?? FUNDING.PAYPAL;
  const create = (body) => createOrderInBrowser(sdk, body);

  const button = createButton(fundingSource, api, {
    options: () => options,
    async create() {
      if (options.createSubscription) return api.subscribe();
      if (options.createVaultSetupToken) return api.vault();
      if (options.createBillingAgreement) {
        return api.call("POST", "/v1/billing-agreements/agreement-tokens", {});
      }
      if (!options.createOrder) return create({ purchase_units: [{ amount: { value: "0.01" } }] });
      const data = { paymentSource: fundingSource };
      return checkOrderId(await options.createOrder(data, { order: { create } }));
    },
    onReady({ intent, amount, paymentId }) {
      if (!paymentId) expectSetting("intent", sdk.intent, intent);
      expectSetting("currency", sdk.currency, amount.currency_code);
    },
    approved(order, restart) {
      const actions = approvalActions(sdk, order, restart);
      if (!options.onApprove) return (actions.payment?.execute ?? actions.order[sdk.intent])();
      const data = {
        orderID: order.token,
        payerID: order.payerId,
        paymentID: order.paymentId,
        billingToken: null,
        facilitatorAccessToken: api.token,
        paymentSource: fundingSource,
      };
      return options.onApprove(data, actions);
    },
    cancelled: ({ token }) => options.onCancel?.({ orderID: token }, { redirect }),
  });

  let closed = false;
  return {
    isEligible: () => sdk.isEligible(fundingSource),
    hasReturned: () => false,
    resume() {},
    async render(target) {
      if (!sdk.isEligible(fundingSource)) throw new Error(`${fundingSource} is not eligible`);
      const container = await findContainer(target);
      if (closed) return;
      await button.render(container, () => void options.onInit?.({}, button.switches));
    },
    async close() {
      closed = true;
      button.close();
    },
    updateProps: async (more) => void (options = { ...options, ...more }),
  };
}
