// The card session of v6.
function createCardSession(api) {
  const listeners = {};
  const frames = new Map();
  const before = {};

  const form = createCardForm(api, (event, kind) => {
    const now = { ...form.stateOf(kind), brand: form.cards()[0]?.type };
    const was = before[kind] ?? { isEmpty: true, isValid: false };
    before[kind] = now;
    const events = [
      event,
      now.isEmpty !== was.isEmpty && (now.isEmpty ? "empty" : "notempty"),
      now.isValid !== was.isValid && "validitychange",
      kind === "number" && now.brand !== was.brand && "cardtypechange",
    ];
    const kinds = new Set(["number", "expiry", "cvv", ...frames.keys()]);
    const states = Object.fromEntries([...kinds].map((each) => [each, form.stateOf(each)]));
    const data = { cards: form.cards(), emittedBy: kind, ...states };
    for (const name of events) listeners[name]?.({ data, sender: kind });
  });

  return {
    createCardFieldsComponent({ type, placeholder }) {
      if (!CARD_CHECKS[type]) throw new Error(`There is no card field of the type ${type}.`);
      const frame = form.add(type, placeholder);
      frames.set(type, frame);
      return Object.assign(frame.element, { destroy: frame.remove });
    },
    on: async (name, listener) => void (listeners[name] = listener),
    update() {},
    destroy: () => frames.forEach((frame) => frame.remove()),
    async submit(orderId, details) {
      if (!orderId || typeof orderId !== "string") throw new Error("Expected an order id.");
      try {
        await form.check();
        const { cancelled, liabilityShift } = await form.pay(orderId, details);
        return { state: cancelled ? "canceled" : "succeeded", data: { orderId, liabilityShift } };
      } catch (error) {
        return { state: "failed", data: { orderId, message: error.message } };
      }
    },
  };
}
