// The global of v6.
const METHOD_KEYS = {
  paylater: "paypal_pay_later",
  credit: "paypal_credit",
  card: "basic_cards",
  applepay: "apple_pay",
  googlepay: "google_pay",
};

function eligibility({ eligible_methods: methods }) {
  const find = (name) => methods[METHOD_KEYS[name] ?? name];
  return {
    isEligible: (name) => Boolean(find(name)),
    getDetails: (name) => ({
      canBeVaulted: Boolean(find(name)?.can_be_vaulted),
      productCode: find(name)?.product_code,
      countryCode: find(name)?.country_code,
    }),
  };
}

function componentsFor(api) {
  const paying = (fundingSource) => (options) => createSession(fundingSource, options);
  const saving = (options) => createMissingSession(api.vault, options);
  return {
    "paypal-payments": {
      createPayPalOneTimePaymentSession: paying("paypal"),
      createPayLaterOneTimePaymentSession: paying("paylater"),
      createPayPalCreditOneTimePaymentSession: paying("credit"),
      createPayPalSavePaymentSession: saving,
      createPayPalCreditSavePaymentSession: saving,
    },
    "venmo-payments": {
      createVenmoOneTimePaymentSession: paying("venmo"),
      createVenmoSavePaymentSession: saving,
    },
    "paypal-guest-payments": { createPayPalGuestOneTimePaymentSession: paying("card") },
    "paypal-subscriptions": {
      createPayPalSubscriptionPaymentSession: (options) =>
        createMissingSession(api.subscribe, options),
    },
    "card-fields": {
      createCardFieldsOneTimePaymentSession: () => createCardSession(api),
      createCardFieldsSavePaymentSession: () => ({ ...createCardSession(api), submit: api.vault }),
    },
    "paypal-messages": {
      createPayPalMessages: () => ({
        fetchContent: async () => null,
        createLearnMore: () => ({ open() {}, close() {} }),
      }),
    },
  };
}

async function createInstance({ clientId, clientToken, components = ["paypal-payments"] } = {}) {
  if (Boolean(clientId) === Boolean(clientToken) || typeof (clientId || clientToken) !== "string") {
    throw sdkError("ERR_DEV_INVALID_CREDENTIALS", "Expected either a clientId or a clientToken.");
  }
  const api = createApi({ clientId, clientToken });
  const available = componentsFor(api);
  const instance = {
    async findEligibleMethods({ currencyCode = "USD", amount, paymentFlow } = {}) {
      const body = {
        purchase_units: [{ amount: { currency_code: currencyCode, value: amount } }],
        preferences: { payment_flow: paymentFlow },
      };
      return eligibility(await api.call("POST", "/v2/payments/find-eligible-methods", body));
    },
    hydrateEligibleMethods: eligibility,
    updateLocale() {},
    updateClientToken: (token) => void (api.token = token),
  };
  return Object.assign(instance, ...components.map((name) => available[name]));
}

window[scriptTag.dataset.namespace || "paypal"] = { version: "6.0.0-twin", createInstance };
