// Calls the REST API from the twin's own origin, which the shop's connect-src cannot forbid.
linkToHost({
  async fetch({ path, ...options }) {
    const response = await fetch(location.origin + path, options);
    const debugId = response.headers.get("Paypal-Debug-Id");
    return { status: response.status, text: await response.text(), debugId };
  },
});
