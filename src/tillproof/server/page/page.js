// Whatever a shop wrote reaches the page as a text node, never as markup.
const POLL_MS = 1000;
const SHOWN_LINES = 25;
const NO_ANSWER = "The twin does not answer.";
const TONES = { settled: "good", pending: "wait", authorized: "wait", declined: "bad" };
const PAYMENT_ACTIONS = {
  created: [["Approve", "approve"]],
  pending: [["Complete", "resolve", { succeeds: true }], ["Deny", "resolve", { succeeds: false }]],
  settled: [["Refund", "refund"], ["Dispute", "dispute"], ["Reverse", "reverse"]],
};
const EVENT_ACTIONS = ["Release", "Repeat", "Forge", "Drop"];

const byId = (id) => document.getElementById(id);
let faults = [];
let latestRequest = 0;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child != null));
  return made;
}
const cell = (...children) => element("td", "", ...children);
const code = (text) => element("code", "", text);
const small = (...parts) => element("small", "", parts.filter(Boolean).join(" · "));

function button(label, subject, route, body = {}) {
  const made = element("button", "", label);
  made.ariaLabel = `${label} ${subject}`;
  Object.assign(made.dataset, { post: route, body: JSON.stringify(body) });
  return made;
}

function statusCell(status, ...notes) {
  const tone = status && status < 400 ? "good" : "bad";
  return cell(element("span", tone, status ?? "none"), small(...notes));
}

function describe(fault) {
  const what = { error: `error ${fault.status}`, outcome: fault.outcome }[fault.effect];
  const wait = fault.wait_s ? ` ${fault.wait_s} s` : "";
  return `${what ?? fault.effect}${wait}${fault.when === "after" ? ", after it is done" : ""}`;
}

function paymentCells({ id, api, invoice, status, amount, refunded }) {
  const actions = PAYMENT_ACTIONS[status] ?? [];
  return [
    cell(code(id), small(api, invoice)),
    element("td", TONES[status], status),
    element("td", "sum", `${amount.amount} ${amount.currency}`),
    element("td", "sum", /[1-9]/.test(refunded) ? refunded : ""),
    cell(...actions.map(([label, verb, body]) => button(label, id, `${verb}/${id}`, body))),
  ];
}

function heldCells({ event, kind, payment, url }) {
  const act = (label) => button(label, kind, `webhooks/${label.toLowerCase()}`, { only: event });
  return [cell(code(kind), small(payment)), cell(code(url)), cell(...EVENT_ACTIONS.map(act))];
}

function callCells(call) {
  if (call.host) return [cell(code(call.host)), element("td", "bad", call.treatment), cell()];
  const lacking = call.missing_api && `The twin lacks ${call.missing_api}.`;
  return [
    cell(code(`${call.method} ${call.path}`)),
    statusCell(call.status, call.code, call.detail, lacking),
    element("td", "wait", call.fault && describe(call.fault)),
  ];
}

function attemptCells({ kind, payment, forged, url, status, problem }) {
  const event = cell(code(kind), small(payment, forged && "forged"));
  return [event, cell(code(url)), statusCell(status, problem)];
}

function faultCells(fault) {
  const when = fault.occurrence === "always" ? "every call" : `call ${fault.occurrence}`;
  return [cell(fault.operation, small(when)), element("td", "wait", describe(fault))];
}

// Rows stay in place and only changed cells are replaced, so the focus and any selection stay too.
function show(id, items, cellsOf, keyOf = (_item, index) => index) {
  const body = byId(id);
  const hadFocus = body.contains(document.activeElement);
  const wanted = new Map(items.map((item, index) => [String(keyOf(item, index)), item]));
  for (const row of [...body.rows]) if (!wanted.has(row.dataset.key)) row.remove();
  const rows = new Map([...body.rows].map((row) => [row.dataset.key, row]));
  const focusedRow = document.activeElement.closest("tr");
  [...wanted].forEach(([key, item], index) => {
    const row = rows.get(key) ?? body.insertRow(index);
    row.dataset.key = key;
    cellsOf(item).forEach((fresh, column) => {
      const old = row.cells[column];
      if (!old) row.append(fresh);
      else if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
    });
  });
  if (hadFocus && !body.contains(document.activeElement)) {
    // The focused button is gone. Its row holds the place, where Enter does nothing by accident.
    const place = focusedRow ?? body.closest("section").querySelector("h2");
    place.tabIndex = -1;
    place.focus({ preventScroll: true });
  }
}

function say(tone, ...parts) {
  byId("notice").replaceChildren(element("span", tone, ...parts));
}

async function refresh() {
  const request = ++latestRequest;
  let state;
  try {
    state = await (await fetch("/_twin/glance")).json();
  } catch {
    if (byId("notice").textContent !== NO_ANSWER) say("bad", NO_ANSWER);
    return;
  }
  if (request !== latestRequest) return;
  if (byId("notice").textContent === NO_ANSWER) say("");
  faults = state.faults;
  byId("now").textContent = `${state.now.slice(0, 19).replace("T", " ")} UTC`;
  byId("hold").checked = state.holding;
  show("ledger", state.payments.reverse(), paymentCells, ({ id }) => id);
  show("held", state.held, heldCells, ({ event, url }) => `${event} ${url}`);
  byId("more-held").textContent = state.more_held ? `And ${state.more_held} more.` : "";
  show("calls", state.calls.slice(-SHOWN_LINES).reverse(), callCells);
  show("attempts", state.attempts.slice(-SHOWN_LINES).reverse(), attemptCells);
  show("faults", faults, faultCells);
}

function wayBack(url) {
  if (!/^https?:\/\//i.test(url)) return null;
  const link = element("a", "", "Return to the shop");
  return Object.assign(link, { href: url, target: "_blank", rel: "noopener" });
}

async function post(label, route, body = "{}") {
  latestRequest++;
  try {
    const response = await fetch(`/_twin/${route}`, { method: "POST", body });
    const answer = await response.json();
    if (response.ok) say("good", `${label}: done. `, wayBack(answer.return_url));
    else say("bad", answer.error);
  } catch {
    say("bad", NO_ANSWER);
  }
  await refresh();
}

document.addEventListener("click", ({ target }) => {
  const { post: route, body } = target.dataset;
  if (route) post(target.ariaLabel ?? target.textContent, route, body);
});
byId("hold").addEventListener("change", ({ target }) =>
  target.checked ? post("Hold", "webhooks/hold") : post("Resume", "webhooks/resume"),
);
byId("reset").addEventListener("click", () => {
  if (confirm("Forget every payment, event and fault?")) post("Reset", "reset");
});
byId("fault").addEventListener("submit", (event) => {
  event.preventDefault();
  const operation = byId("operation").value;
  const occurrence = byId("always").checked ? "always" : 1;
  const fault = { operation, occurrence, ...JSON.parse(byId("effect").value) };
  const others = faults.filter((other) => other.operation !== operation);
  post("Add fault", "faults", JSON.stringify([...others, fault]));
});

byId("base").textContent = location.origin;
(async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MS);
})();
