// Reads a page as its accessibility tree shows it: roles, names and states, and how controls belong
// together. It only reports. What any of it means is decided in Python.
const FIELDS =
  "input:not([type=hidden],[type=submit],[type=button],[type=image],[type=reset]),select,textarea,[role=radio],[role=checkbox],[role=combobox]";
const BUTTONS =
  "button,input[type=submit],input[type=button],input[type=image],[role=button],[onclick],a:not([href]),a[href='#'],a[href^='javascript:']";
const CONTROLS = `${FIELDS},${BUTTONS},iframe,summary,[role=option],[role=tab]`;
const LINKS = "a[href],area[href],[role=link]";
const HEADINGS = "h1,h2,h3,h4,h5,legend,[role=heading]";
const LANDMARKS =
  "header,footer,nav,[role=banner],[role=contentinfo],[role=navigation],#header,#footer,#top,.navbar,.site-header,.site-footer,.page-footer";
const TRAIL = "[class*=breadcrumb i],[aria-label*=breadcrumb i]";
const DIALOGS = "dialog,[role=dialog],[role=alertdialog],[aria-modal=true]";
const COMPLAINTS = "[role=alert],[class*=error i],[class*=danger i],[class*=invalid-feedback],[class*=warning i]";
const PRICE = /\p{Sc}\s?\d|\d\s?\p{Sc}|\d[.,]\d\d(?!\d)|\d\s?(?:zł|kr|Kč|[A-Z]{3})(?!\p{L})|\b[A-Z]{3}\s?\d/u;
const MOST_CONTROLS = 1500;
const MOST_LINKS_IN_A_TILE = 7;

const numbers = new WeakMap();
const elements = [];
const numberOf = (element) => {
  if (!element) return -1;
  if (!numbers.has(element)) numbers.set(element, elements.push(new WeakRef(element)) - 1);
  return numbers.get(element);
};
const tidy = (text, most = 160) => String(text ?? "").replace(/\s+/g, " ").trim().slice(0, most);
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name) ?? "";
const parentOf = (node) => node.parentElement ?? node.getRootNode().host ?? null;
const all = (root, selector) => [...root.querySelectorAll(selector)];

function everywhere(selector, root = document) {
  const hosts = all(root, "*").filter((element) => element.shadowRoot);
  return [...all(root, selector), ...hosts.flatMap((host) => everywhere(selector, host.shadowRoot))];
}

function isShown(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  const isParked = box.right + scrollX < 0 || box.bottom + scrollY < -2000;
  return box.width > 0 && box.height > 0 && !isParked && !isFoldedAway(element, box);
}

// A closed drawer or accordion panel keeps its size, but lies outside what can be scrolled to.
function isFoldedAway(element, box) {
  for (let node = parentOf(element); node && node !== document.body; node = parentOf(node)) {
    if (node.clientHeight === 0 && getComputedStyle(node).overflowY === "hidden") return true;
  }
  return box.left >= innerWidth && Boolean(overlayOf(element));
}

function overlayOf(element) {
  for (let node = element; node && node !== document.body; node = parentOf(node)) {
    if (node.matches(DIALOGS)) return node;
    const { position, zIndex } = getComputedStyle(node);
    if (position === "fixed" || (position === "absolute" && zIndex >= 999)) return node;
    if (position === "sticky" && /cookie|consent/i.test(node.id + attribute(node, "class"))) return node;
  }
  return null;
}

function isFurniture(element) {
  if (element.closest(TRAIL)) return true;
  const landmark = element.closest(LANDMARKS);
  if (!landmark || landmark.querySelector("main,[role=main]")) return false;
  if (landmark === document.body || landmark === document.documentElement) return false;
  return !landmark.parentElement?.closest(`main,article,section,form,${DIALOGS}`);
}

function wordsIn(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("select,textarea,script,style")) return "";
  if (node.ariaHidden === "true") return "";
  const { display } = getComputedStyle(node);
  if (display === "none") return "";
  const inner = node.ariaLabel || (node.matches("img") ? node.alt : [...node.childNodes].map(wordsIn).join(""));
  return display === "inline" ? inner : ` ${inner} `;
}

function nameOf(element) {
  const root = element.getRootNode();
  const named = attribute(element, "aria-labelledby").split(/\s+/).map((id) => root.getElementById(id));
  const isButton = element.matches("input[type=submit],input[type=button],input[type=image]");
  const sources = [
    named.filter(Boolean).map((node) => node.textContent).join(" "),
    element.ariaLabel,
    isButton ? element.alt || element.value : [...(element.labels ?? [])].map(wordsIn).join(" "),
    element.matches("input,iframe,[role=combobox]") ? "" : wordsIn(element),
    attribute(element, "title") || attribute(element, "data-original-title"),
  ];
  return sources.map((source) => tidy(source)).find(Boolean) ?? "";
}

// The words that a person takes for a field's label where the page ties none to it.
function captionOf(field) {
  const isTick = field.matches("[type=radio],[type=checkbox],[role=radio],[role=checkbox]");
  for (let node = field, depth = 0; node && depth < 4; node = node.parentElement, depth++) {
    if (depth && all(node, FIELDS).filter(isShown).length > (isTick ? 1 : 3)) break;
    for (const way of isTick ? ["nextSibling", "previousSibling"] : ["previousSibling"]) {
      for (let near = node[way]; near; near = near[way]) {
        if (near.matches?.(FIELDS) || near.querySelector?.(FIELDS)) break;
        const words = tidy(wordsIn(near));
        if (/\p{L}/u.test(words)) return words;
      }
    }
  }
  return "";
}

const isStarred = (field) =>
  field.matches("input,select") && (field.nextElementSibling?.textContent.trim().startsWith("*") || field.parentElement?.matches(".required")) === true;

function roleOf(element) {
  const submits = element.form && ["submit", "image"].includes(element.type);
  const given = attribute(element, "role").split(" ")[0];
  if (submits) return "button";
  if (element.matches("select")) return "select";
  if (element.matches("iframe")) return "frame";
  if (element.matches("input,textarea")) {
    if (["radio", "checkbox"].includes(element.type)) return element.type;
    return ["submit", "button", "image", "reset"].includes(element.type) ? "button" : "textbox";
  }
  if (["radio", "checkbox", "combobox", "option"].includes(given)) return given;
  const leadsAway = /^https?:/.test(element.href ?? "") && !attribute(element, "href").startsWith("#");
  return leadsAway && !element.matches("[onclick],[data-method]") ? "link" : "button";
}

// Many shops hide a radio or checkbox, and style its label.
function handleOf(element) {
  if (!element.matches("input[type=radio],input[type=checkbox]")) return element;
  const isPlain = isShown(element) && element.offsetWidth > 4 && getComputedStyle(element).opacity !== "0";
  return isPlain ? element : ([...element.labels].find(isShown) ?? element);
}

function groupOf(element, isField) {
  const form = element.form ?? element.closest("form");
  if (form) return form;
  const partner = isField ? BUTTONS : FIELDS;
  let node = element.parentElement;
  while (node && node !== document.body && !all(node, partner).some((e) => isShown(handleOf(e)))) {
    node = node.parentElement;
  }
  return node;
}

function surroundingsOf(element) {
  const marks = [];
  for (let node = element.parentElement, depth = 0; node && depth < 3; node = node.parentElement, depth++) {
    if (node.matches("form,body")) break;
    marks.push(attribute(node, "id"), attribute(node, "class"));
  }
  return tidy(marks.join(" "), 300);
}

function marksOf(element) {
  const data = [...element.attributes].filter(({ name }) => /^data-(action|test|role|button|funding|qa)/.test(name));
  const icon = element.querySelector("i,svg,img,span[class*=icon]");
  const own = ["id", "name", "class", "onclick"].map((name) => attribute(element, name));
  const picture = attribute(icon ?? element, "src").split("/").pop();
  const pictured = element.matches("iframe") ? [] : [icon ? attribute(icon, "class") : "", picture];
  return tidy([...own, ...data.map(({ value }) => value), ...pictured].join(" "), 400);
}

function hitAt(element) {
  const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
  return element.getRootNode().elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
}

const isOnTop = (element, hit = hitAt(element)) =>
  Boolean(hit) && (element.contains(hit) || hit.closest("label")?.control === element);

// The smallest block around a control that names a price: a product's tile, or a basket's line.
function tileOf(element) {
  for (let node = element, depth = 0; node && node !== document.body && depth < 8; node = node.parentElement, depth++) {
    const text = node.innerText ?? "";
    if (text.length > 1500) break;
    if (!PRICE.test(text)) continue;
    const titles = ["h1", "h2,h3,h4,h5,h6", "[class*=name i],[class*=title i]", "a[href],strong,b,td"];
    const isTitle = (e) => /\p{L}{2}/u.test(e.innerText) && !PRICE.test(e.innerText) && !e.matches(`${BUTTONS},[class*=btn],[class*=button]`);
    // With this many links it is the page's own body, and no tile in a list.
    const isPage = new Set(all(node, LINKS).map((link) => link.href)).size > MOST_LINKS_IN_A_TILE;
    const title = isPage ? all(document, "h1").findLast(isShown) : titles.flatMap((selector) => all(node, selector)).find((e) => isShown(e) && isTitle(e));
    if (!title && node !== element.closest("a,li,tr,article")) continue;
    const link = isPage ? null : title?.closest(LINKS) ?? title?.querySelector(LINKS) ?? node.closest(LINKS);
    const struck = all(node, "del,s,strike,[class*=old i][class*=price i],[class*=compare-at],select").map((e) => e.innerText);
    const current = struck.reduce((rest, old) => rest.replace(old, ""), text);
    const name = tidy((title ?? node).innerText.trim().split("\n")[0]);
    return { number: numberOf(node), title: name, text: tidy(current, 1500), href: link?.href ?? "" };
  }
  return null;
}

function isDisabled(element) {
  const isInert = element.closest("[aria-disabled=true]") || element.classList.contains("disabled");
  return element.matches(":disabled") || Boolean(isInert);
}

function describe(element, headings, whole) {
  const role = roleOf(element);
  const isField = !["button", "link", "frame", "option"].includes(role);
  const handle = handleOf(element);
  const shown = isShown(handle);
  const form = element.form ?? element.closest("form");
  const overlay = shown && !isField ? overlayOf(element) : null;
  const name = nameOf(element);
  const before = (node) => node.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  const group = role === "link" || !(shown || form) ? form : groupOf(element, isField);
  const control = {
    number: numberOf(element),
    handle: numberOf(handle),
    role,
    name,
    shown,
    tag: element.localName,
    type: attribute(element, "type").toLowerCase(),
    key: attribute(element, "name"),
    marks: marksOf(element),
    around: surroundingsOf(element),
    heading: tidy(headings.findLast(before)?.innerText),
    is_title: Boolean(element.closest(`${HEADINGS},summary,[role=tab]`) ?? element.querySelector(HEADINGS)),
    disabled: isDisabled(element),
    furniture: isFurniture(element),
    group: numberOf(group),
    form: numberOf(form),
    href: String(element.href ?? (role === "frame" ? element.src : "")).slice(0, 2000),
    checked: element.checked ?? [element.ariaChecked, element.ariaPressed, element.ariaSelected].includes("true"),
  };
  if (overlay) {
    control.overlay = tidy(overlay.innerText, 1000) || "overlay";
    control.on_top = isOnTop(element);
  }
  if (isField) {
    const radios = role === "radio" && !control.key ? element.closest("[role=radiogroup]") : null;
    Object.assign(control, {
      key: control.key || (radios ? `group ${numberOf(radios)}` : ""),
      caption: /\p{L}/u.test(name) ? "" : captionOf(element),
      placeholder: element.options?.[0]?.value === "" ? tidy(element.options[0].label) : attribute(element, "placeholder"),
      autocomplete: attribute(element, "autocomplete").toLowerCase(),
      value: element.type === "password" ? "*".repeat(element.value.length) : tidy(role === "combobox" ? element.innerText : element.value),
      required: Boolean(element.required) || element.ariaRequired === "true" || isStarred(element),
      invalid: element.ariaInvalid === "true" || element.validity?.valid === false,
      readonly: Boolean(element.readOnly),
      options: [...(element.options ?? [])].map((o) => [tidy(o.label), o.value, o.disabled, o.selected]),
    });
  } else if (role === "button") {
    control.submits = Boolean(form) && ["submit", "image"].includes(element.type);
    control.fields = group ? all(group, FIELDS).map(numberOf) : [];
  }
  if (form && !isField) {
    const action = attribute(element, "formaction") || attribute(form, "action");
    control.action = URL.parse(action, document.baseURI)?.href ?? "";
    control.posts = (attribute(element, "formmethod") || attribute(form, "method")).toLowerCase() === "post";
  }
  if (whole && shown) {
    control.tile = control.furniture ? null : tileOf(element);
    control.row = numberOf(element.closest("ul,ol,fieldset,[role=group]") ?? element.parentElement);
  }
  return control;
}

// Scripts make any element a button, and only its pointer gives it away.
function scriptedButtons() {
  const points = (element) => getComputedStyle(element).cursor === "pointer";
  return all(document.body, "div,span,li,td,img")
    .slice(0, 5000)
    .filter((e) => points(e) && !points(e.parentElement) && !e.closest(`${CONTROLS},${LINKS},label`))
    .filter((e) => e.textContent.trim().length < 80 && !e.querySelector(`${CONTROLS},${LINKS}`));
}

function mainText() {
  const furniture = all(document, `${LANDMARKS},${TRAIL}`).filter((e) => isFurniture(e) && isShown(e));
  const text = furniture.reduce((rest, e) => rest.replace(e.innerText ?? "", "\n"), document.body.innerText);
  return text.slice(0, 50000);
}

function stepsAhead() {
  const bars = "[class*=step i],[class*=progress i],[class*=checkout-flow],[class*=wizard i],ol";
  const steps = all(document, `:is(${bars}) :is(li,a,span)`).filter((e) => isShown(e) && !e.closest("footer"));
  const current = steps.findIndex((e) => e.matches("[aria-current],[class*=active],[class*=current]"));
  return steps.slice(current + 1, current + 30).map((e) => tidy(e.innerText));
}

// `whole` adds what only discovery needs. `target` is what a step is about to use.
function read(whole, target) {
  if (!document.body) return { url: location.href };
  const found = new Set(everywhere(whole ? `${CONTROLS},${LINKS}` : CONTROLS));
  for (const element of whole ? scriptedButtons() : []) found.add(element);
  if (target) found.add(target);
  const headings = all(document, HEADINGS).filter((e) => isShown(e) && !isFurniture(e));
  const inOrder = (a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);
  const isLink = (e) => roleOf(e) === "link" && e !== target;
  const kept = [...found].filter((e) => e === target || e.matches(FIELDS) || isShown(e));
  const links = kept.filter(isLink).slice(0, MOST_CONTROLS);
  const isLeaf = (e) => isShown(e) && !e.querySelector(`${FIELDS},${COMPLAINTS}`);
  return {
    url: location.href,
    title: tidy(document.title),
    language: document.documentElement.lang.toLowerCase(),
    headings: headings.map((e) => [e.localName, tidy(e.innerText)]),
    folded_links: whole ? all(document, "a[href]").filter((e) => !isShown(e)).slice(0, 300).map((e) => [tidy(e.textContent), String(e.href)]) : [],
    text: mainText(),
    steps: stepsAhead(),
    complaints: all(document.body, COMPLAINTS).filter(isLeaf).map((e) => tidy(e.innerText, 200)).filter(Boolean),
    controls: [...kept.filter((e) => !isLink(e)), ...links].sort(inOrder).map((e) => describe(e, headings, whole)),
    target: numberOf(target),
  };
}

async function sitemap(address = "/sitemap.xml", depth = 0) {
  const answer = await fetch(address, { signal: AbortSignal.timeout(5000) });
  const listed = [...(await answer.text()).matchAll(/<loc>\s*([^<\s]+)/g)].map((found) => found[1].replaceAll("&amp;", "&"));
  const inner = listed.find((url) => /product.*\.xml/.test(url) && url.startsWith(location.origin));
  return inner && !depth ? sitemap(inner, 1) : listed.slice(0, 200);
}

// A step's locator may name a wrapper, a label or a word. What counts is what a click would reach.
function aim(element, whole) {
  const box = element.getBoundingClientRect();
  const isTyped = element.matches("select,textarea") || roleOf(element) === "textbox";
  if (!isTyped && (box.top < 0 || box.bottom > innerHeight || !isOnTop(element))) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  }
  const hit = hitAt(element);
  const covered = !isTyped && !isOnTop(element, hit);
  const reached = !isTyped && hit && element.contains(hit) ? hit : element;
  const nearest = reached.closest(`${CONTROLS},${LINKS},label`) ?? element;
  const target = nearest.control ?? nearest;
  const fades = !target.matches(FIELDS) && !target.checkVisibility({ opacityProperty: true });
  return { ...read(whole, target), covered: covered || fades };
}
