const facts = JSON.parse(document.body.dataset.facts);
const hostWindow = facts.hosted && (parent === window ? opener : parent);

// Links this page to the SDK that opened it. Null for a buyer who came by redirect.
function linkToHost(handlers = {}) {
  if (!hostWindow) return null;
  const { port1, port2 } = new MessageChannel();
  hostWindow.postMessage("tillproof-link", "*", [port2]);
  return link(port1, handlers);
}
