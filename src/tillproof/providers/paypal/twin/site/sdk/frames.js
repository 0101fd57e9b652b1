// The twin's origin, and the frames that show its pages inside the shop's.
const scriptTag = document.currentScript;
const scriptUrl = new URL(scriptTag.src);
const ORIGIN =
  scriptUrl.hostname === "www.paypalobjects.com" ? "https://www.paypal.com" : scriptUrl.origin;
const LINK_WAIT_MS = 10000;

const pageUrl = (path, query = {}) => `${ORIGIN}${path}?${new URLSearchParams(query)}`;

// Links to each page of the twin that loads in a window. Returns a function that stops listening.
function acceptLinks(windowOf, handlers, onLink = () => {}) {
  const listener = ({ source, origin, data, ports }) => {
    if (data === "tillproof-link" && origin === ORIGIN && source === windowOf()) {
      onLink(link(ports[0], handlers));
    }
  };
  addEventListener("message", listener);
  return () => removeEventListener("message", listener);
}

// Styles go through the object model, which a shop's style-src does not restrict.
function createFrame(url, title, style, handlers = {}) {
  const element = Object.assign(document.createElement("iframe"), { src: url, title });
  Object.assign(element.style, { border: "0", display: "block", width: "100%" }, style);
  let latest, stop, release;
  const linked = new Promise((resolve, reject) => {
    release = resolve;
    const onLink = (ask) => {
      latest = ask;
      resolve();
    };
    stop = acceptLinks(() => element.contentWindow, handlers, onLink);
    const blocked = new Error(`A frame from ${ORIGIN} did not load. Does frame-src admit it?`);
    element.addEventListener("load", () => setTimeout(reject, LINK_WAIT_MS, blocked));
  });
  return {
    element,
    linked,
    async ask(name, data) {
      await linked;
      if (!element.isConnected) throw new Error(`The frame "${title}" has left the page.`);
      return latest(name, data);
    },
    remove() {
      stop();
      release();
      element.remove();
    },
  };
}

async function findContainer(target) {
  const find = () => (typeof target === "string" ? document.querySelector(target) : target);
  if (!find() && document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  if (!find()) throw new Error(`Document is ready and element ${target} does not exist`);
  return find();
}

// With no onError, the error surfaces in the page as an uncaught one.
function tellError(options, error) {
  if (options.onError) options.onError(error);
  else reportError(error);
}
