// The custom elements of v6. The shop listens for their clicks itself.
const BUTTON_LABELS = {
  "paypal-button": "PayPal",
  "venmo-button": "Venmo",
  "paypal-pay-later-button": "Pay Later",
  "paypal-credit-button": "PayPal Credit",
  "paypal-basic-card-button": "Debit or credit card",
};

// A constructed sheet is not restricted by a shop's style-src.
const buttonSheet = new CSSStyleSheet();
buttonSheet.replaceSync(`
  :host { display: inline-block; min-width: 225px; }
  :host([hidden]) { display: none; }
  :host([disabled]) { opacity: 0.5; pointer-events: none; }
  button { width: 100%; height: 44px; border: 0; border-radius: 6px; background: #1f6b45;
    color: #fff; font: 600 15px system-ui, sans-serif; cursor: pointer; }
  small { margin-left: 6px; font-weight: 400; }
`);

const buttonClass = (text) =>
  class extends HTMLElement {
    static observedAttributes = ["disabled"];
    #button = document.createElement("button");

    constructor() {
      super();
      const mark = Object.assign(document.createElement("small"), { textContent: "test twin" });
      this.#button.append(`${text} `, mark);
      const root = this.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [buttonSheet];
      root.append(this.#button);
    }

    attributeChangedCallback() {
      this.#button.disabled = this.disabled;
    }

    get disabled() {
      return this.hasAttribute("disabled");
    }

    set disabled(value) {
      this.toggleAttribute("disabled", Boolean(value));
    }
  };

// The script may run twice in one page.
function define(name, definition) {
  if (!customElements.get(name)) customElements.define(name, definition);
}

for (const [name, text] of Object.entries(BUTTON_LABELS)) define(name, buttonClass(text));
define("paypal-basic-card-container", class extends HTMLElement {});
define(
  "paypal-message",
  class extends HTMLElement {
    setContent() {}
  },
);
