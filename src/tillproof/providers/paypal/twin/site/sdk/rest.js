// Calls to the REST API, made by a hidden frame of the twin.
let relay;

async function send(method, path, headers, body) {
  if (!relay?.element.isConnected) {
    relay = createFrame(pageUrl("/checkoutweb/relay"), "Test twin relay", { display: "none" });
    (document.body ?? document.documentElement).append(relay.element);
  }
  const { status, text, debugId } = await relay.ask("fetch", { method, path, headers, body });
  if (status < 400) return status === 204 ? {} : JSON.parse(text);
  const data = text.startsWith("{") ? JSON.parse(text) : {};
  const issue = (path.startsWith("/v2/") && data.details?.[0]?.issue) || data.name || data.error;
  const message = `${path} returned status ${status} (Corr ID: ${debugId}).\n\n${text}`;
  throw Object.assign(new Error(message), { status, issue, data });
}

function createApi({ clientId, clientToken }) {
  const api = {
    token: clientToken,
    async call(method, path, body) {
      api.token ??= await grant();
      const headers = {
        Authorization: `Bearer ${api.token}`,
        "Content-Type": "application/json",
        Prefer: "return=representation",
      };
      try {
        return await send(method, path, headers, body && JSON.stringify(body));
      } catch (error) {
        if (error.status === 401 && clientId) api.token = undefined;
        throw error;
      }
    },
    order: (method, id, verb = "", body = undefined) =>
      api.call(method, `/v2/checkout/orders/${encodeURIComponent(id)}${verb}`, body),
    payment: (method, id, verb = "", body = undefined) =>
      api.call(method, `/v1/payments/payment/${encodeURIComponent(id)}${verb}`, body),
    // The twin has neither API. The call is made so that it reports which one the shop needs.
    subscribe: () => api.call("POST", "/v1/billing/subscriptions", {}),
    vault: () => api.call("POST", "/v3/vault/setup-tokens", {}),
  };

  async function grant() {
    const headers = {
      Authorization: `Basic ${btoa(`${clientId}:`)}`,
      "Content-Type": "application/x-www-form-urlencoded",
    };
    const answer = await send("POST", "/v1/oauth2/token", headers, "grant_type=client_credentials");
    return answer.access_token;
  }

  return api;
}
