// The global of v5, made from the script's address and its tag.
const setting = (name, otherwise) => scriptUrl.searchParams.get(name) || otherwise;
if (!setting("client-id")) throw new Error("Expected client-id in the address of the SDK's script");

const disabledFunding = setting("disable-funding", "").split(",");
const sdk = {
  api: createApi({ clientId: setting("client-id") }),
  intent: setting("intent", "capture").toLowerCase(),
  currency: setting("currency", "USD"),
  isEligible: (source) =>
    [FUNDING.PAYPAL, FUNDING.PAYLATER, FUNDING.CARD].includes(source) &&
    !disabledFunding.includes(source),
};

const label = (text) => () => ({
  isEligible: () => true,
  async render(target) {
    const span = Object.assign(document.createElement("span"), { textContent: text });
    (await findContainer(target)).replaceChildren(span);
  },
});

const COMPONENTS = {
  buttons: { Buttons: (options) => createButtons(sdk, options) },
  "card-fields": { CardFields: (options) => createCardFields(sdk, options) },
  marks: { Marks: label("PayPal (test twin)") },
  messages: { Messages: label("Pay Later message (test twin)") },
  "hosted-fields": {
    HostedFields: {
      isEligible: () => false,
      render: () => Promise.reject(new Error("The twin does not imitate HostedFields.")),
    },
  },
};

window[scriptTag.dataset.namespace || "paypal"] = Object.assign(
  {
    version: "5.0.0-twin",
    FUNDING,
    getFundingSources: () => Object.values(FUNDING),
    isFundingEligible: sdk.isEligible,
    rememberFunding() {},
  },
  ...setting("components", "buttons").split(",").map((name) => COMPONENTS[name]),
);
