// Local times, the theme switch, live updates and Ask in place. Every page works without it.
"use strict";

const main = document.querySelector("main");

function announce(text) {
  document.getElementById("news").textContent = text.replace(/\s+/g, " ").trim();
}

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Times

const parts = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" };
const clock = new Intl.DateTimeFormat("en-GB", parts);

function localise(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    if (Number.isNaN(moment.getTime())) continue;
    time.title = time.textContent;
    time.textContent = clock.format(moment);
  }
  return root;
}

async function load(address, options) {
  const response = await fetch(address, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { response, page: localise(page) };
}

// Live updates. The page is changed in place, and what holds the focus is never moved or removed.

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? (node.id || "")}`;
const holdsFocus = (node) => node.contains(document.activeElement);

function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue; // The viewer decides what is open.
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  updateChildren(old, fresh);
}

function updateChildren(old, fresh) {
  const spare = new Map();
  for (const node of old.childNodes) {
    if (!spare.has(keyOf(node))) spare.set(keyOf(node), []);
    spare.get(keyOf(node)).push(node);
  }
  const wanted = [...fresh.childNodes].map((node) => {
    const match = spare.get(keyOf(node))?.shift();
    if (match) update(match, node);
    return match ?? node;
  });
  for (const node of [...spare.values()].flat()) retire(node);

  // All are arranged around the focused one, or else around the first element that stays.
  const stays = wanted.filter((node) => node.parentNode === old && node instanceof Element);
  const anchor = stays.find(holdsFocus) ?? stays[0];
  if (!anchor) return old.append(...wanted);
  const at = wanted.indexOf(anchor);
  arrange(anchor, wanted.slice(0, at).reverse(), "previousSibling", "before");
  arrange(anchor, wanted.slice(at + 1), "nextSibling", "after");
}

function arrange(anchor, nodes, sibling, place) {
  for (const node of nodes) {
    // A stray text node is stepped over, since moving an element would reset its scrolling.
    while (anchor[sibling] && anchor[sibling] !== node && node.parentNode === anchor.parentNode) {
      if (anchor[sibling] instanceof Element) break;
      anchor[sibling].remove();
    }
    if (anchor[sibling] !== node) anchor[place](node);
    anchor = node;
  }
}

function retire(node) {
  if (!holdsFocus(node)) return node.remove();
  if (node.matches("form")) node.querySelector("button").ariaDisabled = "true";
  node.dataset.key = "retired";
  node.addEventListener("focusout", () => setTimeout(() => holdsFocus(node) || node.remove()));
}

const newsOf = (root) => root.querySelector("[data-news]")?.textContent ?? "";
const pause = (seconds) => new Promise((resume) => setTimeout(resume, seconds * 1000));

async function follow() {
  const offline = element("p", "offline note inconclusive", "The dashboard does not answer. Trying again…");
  let misses = 0;
  while (main.dataset.refresh) {
    await pause(Math.min(main.dataset.refresh * (1 + misses), 30));
    if (document.hidden) continue;
    const loaded = await load(location.href, { redirect: "error" }).catch(() => null);
    if (!loaded?.response.ok) {
      if (++misses === 2) {
        main.after(offline);
        announce(offline.textContent);
      }
      continue;
    }
    const fresh = loaded.page.querySelector("main");
    if (misses > 1 || newsOf(fresh) !== newsOf(main)) announce(newsOf(fresh));
    misses = 0;
    offline.remove();
    update(main, fresh);
  }
}

// Forms

function chooseTheme(form, chosen) {
  document.documentElement.dataset.theme = chosen.value;
  document.cookie = `tillproof-theme=${chosen.value}; path=/; max-age=31536000; samesite=lax`;
  for (const button of form.querySelectorAll("button")) button.ariaPressed = button === chosen;
}

async function ask(form) {
  const answer = document.getElementById("answer");
  const button = form.querySelector("button");
  button.ariaDisabled = "true";
  answer.replaceChildren(element("p", "lead", "Reading the evidence…"));
  announce(answer.textContent);
  const body = new URLSearchParams(new FormData(form));
  const loaded = await load(form.action, { method: "POST", body }).catch(() => null);
  const given = loaded?.page.getElementById("answer");
  if (given) {
    answer.replaceChildren(...given.childNodes);
  } else {
    const why = loaded?.page.querySelector("h1 + p")?.textContent ?? "The dashboard does not answer.";
    answer.replaceChildren(element("p", "refusal", why));
  }
  announce(loaded?.response.ok ? "The answer is below the question." : given ? "" : answer.textContent);
  button.ariaDisabled = null;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const isHeld = form.querySelector("[aria-disabled=true]");
  if (!(isHeld || form.matches(".themes, #ask"))) return;
  event.preventDefault();
  if (isHeld) return;
  if (form.matches("#ask")) ask(form);
  else chooseTheme(form, event.submitter);
});

localise(document);
document.getElementById("zone").textContent = clock.resolvedOptions().timeZone;
follow();
