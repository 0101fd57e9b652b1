// One element as the accessibility tree shows it: whether it is there, its role and its name.
// These files share one scope. They only report: what any of it means is decided in Python.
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
const COMPLAINTS =
  "[role=alert],[class*=error i],[class*=danger i],[class*=invalid-feedback],[class*=warning i]";
const PRICE =
  /\p{Sc}\s?\d|\d\s?\p{Sc}|\d[.,]\d\d(?!\d)|\d\s?(?:zł|kr|Kč|[A-Z]{3})(?!\p{L})|\b[A-Z]{3}\s?\d/u;
const MOST_CONTROLS = 1500;
const MOST_LINKS_IN_A_TILE = 7;

const numbers = new WeakMap();
const elements = [];
const numberOf = (element) => {
  if (!element) return -1;
  if (!numbers.has(element)) numbers.set(element, elements.push(new WeakRef(element)) - 1);
  return numbers.get(element);
};
const tidy = (text, most = 160) =>
  String(text ?? "")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, most);
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name) ?? "";
const parentOf = (node) => node.parentElement ?? node.getRootNode().host ?? null;
const all = (root, selector) => [...root.querySelectorAll(selector)];

function everywhere(selector, root = document) {
  const hosts = all(root, "*").filter((element) => element.shadowRoot);
  return [
    ...all(root, selector),
    ...hosts.flatMap((host) => everywhere(selector, host.shadowRoot)),
  ];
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
    if (position === "sticky" && /cookie|consent/i.test(node.id + attribute(node, "class")))
      return node;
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
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("select,textarea,script,style"))
    return "";
  if (node.ariaHidden === "true") return "";
  const { display } = getComputedStyle(node);
  if (display === "none") return "";
  const inner =
    node.ariaLabel || (node.matches("img") ? node.alt : [...node.childNodes].map(wordsIn).join(""));
  return display === "inline" ? inner : ` ${inner} `;
}

function nameOf(element) {
  const root = element.getRootNode();
  const named = attribute(element, "aria-labelledby")
    .split(/\s+/)
    .map((id) => root.getElementById(id));
  const isButton = element.matches("input[type=submit],input[type=button],input[type=image]");
  const sources = [
    named
      .filter(Boolean)
      .map((node) => node.textContent)
      .join(" "),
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
  field.matches("input,select") &&
  (field.nextElementSibling?.textContent.trim().startsWith("*") ||
    field.parentElement?.matches(".required")) === true;

// A field that no person can see is there to catch robots that fill in everything.
const isBait = (field) =>
  field.offsetWidth <= 2 ||
  (field.tabIndex < 0 && !field.checkVisibility({ opacityProperty: true }));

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
  const leadsAway =
    /^https?:/.test(element.href ?? "") && !attribute(element, "href").startsWith("#");
  return leadsAway && !element.matches("[onclick],[data-method]") ? "link" : "button";
}

// Many shops hide a radio or checkbox, and style its label.
function handleOf(element) {
  if (!element.matches("input[type=radio],input[type=checkbox]")) return element;
  const isPlain =
    isShown(element) && element.offsetWidth > 4 && getComputedStyle(element).opacity !== "0";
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
  for (
    let node = element.parentElement, depth = 0;
    node && depth < 3;
    node = node.parentElement, depth++
  ) {
    if (node.matches("form,body")) break;
    marks.push(attribute(node, "id"), attribute(node, "class"));
  }
  return tidy(marks.join(" "), 300);
}

function marksOf(element) {
  const data = [...element.attributes].filter(({ name }) =>
    /^data-(action|test|role|button|funding|qa)/.test(name),
  );
  const icon = element.querySelector("i,svg,img,span[class*=icon]");
  const own = ["id", "name", "class", "onclick"].map((name) => attribute(element, name));
  const picture = attribute(icon ?? element, "src")
    .split("/")
    .pop();
  const pictured = element.matches("iframe") ? [] : [icon ? attribute(icon, "class") : "", picture];
  return tidy([...own, ...data.map(({ value }) => value), ...pictured].join(" "), 400);
}

function hitAt(element) {
  const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
  return element.getRootNode().elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
}

const isOnTop = (element, hit = hitAt(element)) =>
  Boolean(hit) && (element.contains(hit) || hit.closest("label")?.control === element);

function isDisabled(element) {
  const isInert = element.closest("[aria-disabled=true]") || element.classList.contains("disabled");
  return element.matches(":disabled") || Boolean(isInert);
}
