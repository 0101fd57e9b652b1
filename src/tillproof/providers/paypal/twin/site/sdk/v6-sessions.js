// The payment sessions of v6.
const REDIRECT_KEY = "tillproof-redirect";

const sdkError = (code, message, isRecoverable = false) =>
  Object.assign(new Error(message), { code, isRecoverable });

function openFor(mode) {
  if (mode === "modal") return openOverlay();
  if (mode === "auto") return openPopup() ?? openOverlay();
  if (mode === "popup") {
    const popup = openPopup();
    if (popup) return popup;
    throw sdkError("ERR_DEV_UNABLE_TO_OPEN_POPUP", "The browser blocked the popup.", true);
  }
  const message = `The twin has no presentation mode ${mode}.`;
  const known = ["payment-handler", "direct-app-switch"].includes(mode);
  throw sdkError("ERR_FLOW_UNSUPPORTED_PRESENTATION_MODE", message, known);
}

function createSession(fundingSource, options = {}) {
  let view;
  let destroyed = false;

  async function orderIdOf(promise) {
    const orderId = (await promise)?.orderId ?? options.orderId;
    if (orderId && typeof orderId === "string") return orderId;
    throw sdkError("ERR_DEV_INVALID_ORDER", "Expected a promise of an object with an orderId.");
  }

  async function onShipping(change, { token }) {
    try {
      await shippingCallback(options, change)?.({ orderId: token, ...shippingData(change) });
    } catch (error) {
      return error?.message || SHIPPING_REFUSED;
    }
  }

  async function finish({ outcome, token: orderId, payerId }) {
    if (destroyed) return;
    const approved = outcome === "approved";
    if (approved) await options.onApprove?.({ orderId, payerId, fundingSource });
    else await options.onCancel?.({ orderId });
    options.onComplete?.({ paymentSessionState: approved ? "approved" : "canceled" });
  }

  async function reporting(work) {
    try {
      return await work();
    } catch (cause) {
      view?.close();
      const error = cause?.code ? cause : sdkError("ERR_FLOW_FAILED", cause?.message ?? cause);
      options.onError?.(error);
      options.onComplete?.({ paymentSessionState: "error" });
      throw error;
    }
  }

  async function leave(promise, autoRedirect) {
    const token = await orderIdOf(promise);
    const redirectURL = pageUrl("/checkoutnow", { token });
    sessionStorage.setItem(REDIRECT_KEY, `${fundingSource} ${token}`);
    if (autoRedirect?.enabled) location.assign(redirectURL);
    return { redirectURL };
  }

  const query = () => new URLSearchParams(location.search);
  const hasReturned = () =>
    sessionStorage.getItem(REDIRECT_KEY) === `${fundingSource} ${query().get("token")}`;

  return {
    async start({ presentationMode = "auto", autoRedirect } = {}, promise) {
      if (typeof promise === "function") {
        throw sdkError("ERR_DEV_INVALID_ORDER", "Expected a promise of the order, not a function.");
      }
      if (presentationMode === "redirect") return reporting(() => leave(promise, autoRedirect));
      view = openFor(presentationMode);
      const listens = options.onShippingAddressChange || options.onShippingOptionsChange;
      return reporting(async () => {
        const token = await orderIdOf(promise);
        await finish(await askApproval(view, token, { onShipping: listens && onShipping }));
      });
    },
    hasReturned,
    async resume() {
      if (!hasReturned()) return;
      sessionStorage.removeItem(REDIRECT_KEY);
      const payerId = query().get("PayerID");
      const outcome = payerId ? "approved" : "cancelled";
      await reporting(() => finish({ outcome, token: query().get("token"), payerId }));
    },
    cancel: () => view?.close(),
    destroy() {
      destroyed = true;
      view?.close();
    },
  };
}

// A session that needs an API which the twin lacks: `call` has the twin report it.
function createMissingSession(call, options = {}) {
  return {
    start: () =>
      call().catch((error) => {
        options.onError?.(error);
        throw error;
      }),
    hasReturned: () => false,
    cancel() {},
    destroy() {},
  };
}
