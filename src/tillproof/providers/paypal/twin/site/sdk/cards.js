// Card fields, for v5 and v6: their frames, their state, and paying an order with them.
const CARD_BRANDS = [
  [/^4/, "visa", "Visa"],
  [/^(5[1-5]|2[2-7])/, "master-card", "Mastercard"],
  [/^3[47]/, "american-express", "American Express"],
  [/^3[0689]/, "diners-club", "Diners Club"],
  [/^6(011|5)/, "discover", "Discover"],
  [/^(5[06-9]|6)/, "maestro", "Maestro"],
];
const cardDigits = (text) => text.replace(/[\s-]/g, "");

function passesLuhn(number) {
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  const terms = [...number].reverse().map((digit, at) => (at % 2 ? doubled[digit] : +digit));
  return terms.reduce((sum, term) => sum + term, 0) % 10 === 0;
}

// As YYYY-MM. Whether it has passed is for the twin's clock to say, not the browser's.
function cardExpiry(text) {
  const match = /^(0?[1-9]|1[0-2])\/?(?:20)?(\d\d)$/.exec(text.replace(/\s/g, ""));
  return match && `20${match[2]}-${match[1].padStart(2, "0")}`;
}

// For each field: whether a text is valid, and what the start of a valid one looks like.
const CARD_CHECKS = {
  number: [
    (text) => /^\d{13,19}$/.test(cardDigits(text)) && passesLuhn(cardDigits(text)),
    /^(\d[\s-]*){0,15}$/,
  ],
  expiry: [(text) => Boolean(cardExpiry(text)), /^\d{0,2}\s*\/?\s*\d{0,3}$/],
  cvv: [(text) => /^\d{3,4}$/.test(text), /^\d{0,3}$/],
  name: [(text) => text.trim() !== "", /^/],
};

function createCardForm(api, onEvent) {
  const fields = new Map();
  const valueOf = (kind) => fields.get(kind)?.value ?? "";

  function stateOf(kind) {
    const [check, start] = CARD_CHECKS[kind];
    const value = valueOf(kind);
    return {
      isValid: check(value),
      isEmpty: value === "",
      isFocused: Boolean(fields.get(kind)?.focused),
      isPotentiallyValid: check(value) || start.test(value),
    };
  }

  function cards() {
    const [, type, niceType] = CARD_BRANDS.find(([start]) => start.test(valueOf("number"))) ?? [];
    const code = type === "american-express" ? { name: "CID", size: 4 } : { name: "CVV", size: 3 };
    return type ? [{ type, niceType, code }] : [];
  }

  // The name is optional.
  const errors = () =>
    ["number", "expiry", "cvv"]
      .filter((kind) => !stateOf(kind).isValid)
      .map((kind) => `INVALID_${kind.toUpperCase()}`);

  function add(kind, placeholder = "") {
    const url = pageUrl("/checkoutweb/card-field", { type: kind, placeholder });
    const field = createFrame(url, `paypal_card_${kind}_field`, { height: "44px" }, {
      event({ event, ...content }) {
        Object.assign(field, content);
        onEvent(event, kind);
      },
    });
    fields.set(kind, field);
    return field;
  }

  async function read() {
    for (const field of fields.values()) {
      Object.assign(field, field.element.isConnected ? await field.ask("read") : { value: "" });
    }
  }

  async function check() {
    await read();
    if (errors().length) throw new Error(errors()[0]);
  }

  async function pay(orderId, { name, billingAddress: billing } = {}) {
    const card = {
      number: cardDigits(valueOf("number")),
      expiry: cardExpiry(valueOf("expiry")),
      security_code: valueOf("cvv"),
      name: valueOf("name") || name || undefined,
      billing_address: billing?.countryCode
        ? {
            address_line_1: billing.addressLine1 || billing.streetAddress || undefined,
            address_line_2: billing.addressLine2 || undefined,
            admin_area_1: billing.adminArea1 || billing.state || undefined,
            admin_area_2: billing.adminArea2 || billing.city || undefined,
            postal_code: billing.postalCode || undefined,
            country_code: billing.countryCode,
          }
        : undefined,
    };
    const body = { payment_source: { card } };
    const order = await api.order("POST", orderId, "/confirm-payment-source", body);
    if (order.status !== "PAYER_ACTION_REQUIRED") {
      return { liabilityShift: order.payment_source?.card?.authentication_result?.liability_shift };
    }
    // The link names PayPal's host, which is not the twin's when it is served from loopback.
    const { pathname, search } = new URL(order.links.find(({ rel }) => rel === "payer-action").href);
    const { outcome, liabilityShift } = await openOverlay().show(`${ORIGIN}${pathname}${search}&sdk=1`);
    return { cancelled: outcome === "cancelled", liabilityShift };
  }

  return { add, read, check, pay, stateOf, cards, errors };
}
