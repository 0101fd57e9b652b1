// paypal.CardFields of v5.
const FIELD_NAMES = { name: "Name", number: "Number", expiry: "Expiry", cvv: "Cvv" };
const INPUT_EVENTS = {
  change: "onChange",
  focus: "onFocus",
  blur: "onBlur",
  inputsubmit: "onInputSubmitRequest",
};

function createCardFields({ api }, options = {}) {
  const fieldEvents = {};
  const form = createCardForm(api, (event, kind) => {
    const name = INPUT_EVENTS[event];
    const listener = fieldEvents[kind]?.[name] ?? options.inputEvents?.[name];
    listener?.({ ...state(), emittedBy: kind });
  });

  function state() {
    const fields = Object.entries(FIELD_NAMES).map(([kind, name]) => [
      `card${name}Field`,
      form.stateOf(kind),
    ]);
    const errors = form.errors();
    const isFormValid = errors.length === 0;
    return { cards: form.cards(), errors, isFormValid, fields: Object.fromEntries(fields) };
  }

  const field = (kind) => (own = {}) => {
    const frame = form.add(kind, own.placeholder);
    frame.element.style.margin = "6px 0";
    fieldEvents[kind] = own.inputEvents;
    let closed = false;
    return {
      async render(target) {
        const container = await findContainer(target);
        if (!closed) container.append(frame.element);
        await frame.linked;
      },
      async close() {
        closed = true;
        frame.remove();
      },
      clear: () => frame.ask("clear"),
      focus: () => frame.ask("focus"),
      addClass: (name) => frame.ask("addClass", name),
      removeClass: (name) => frame.ask("removeClass", name),
      setAttribute: (name, value) => frame.ask("setAttribute", [name, value]),
      removeAttribute: (name) => frame.ask("removeAttribute", name),
      setMessage: (message) => frame.ask("setAttribute", ["aria-description", message]),
    };
  };

  return {
    isEligible: () => true,
    getState: () => form.read().then(state),
    NameField: field("name"),
    NumberField: field("number"),
    ExpiryField: field("expiry"),
    CVVField: field("cvv"),
    async submit(details) {
      await form.check();
      try {
        if (options.createVaultSetupToken) await api.vault();
        const orderID = checkOrderId(await options.createOrder({ paymentSource: "card" }));
        const { cancelled, liabilityShift } = await form.pay(orderID, details);
        if (cancelled) await options.onCancel?.({ orderID });
        else await options.onApprove({ orderID, liabilityShift }, {});
      } catch (error) {
        options.onError?.(error);
        throw error;
      }
    },
  };
}
