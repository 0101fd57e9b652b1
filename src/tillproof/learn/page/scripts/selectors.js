// CSS selectors that may find an element again tomorrow, best first. Python keeps those that do.
const quoted = (text) => `'${text.replace(/['\\]/g, "\\$&")}'`;
// Counters, hashes and the ids that frameworks make up differ from one visit to the next.
const isMadeUp = (word) =>
  /\d{4}|[0-9a-f]{8}|(?=[a-z]*\d)[0-9a-z]{16}|^[:_«].*[:_»]$|(^|-)_r_|^(base-ui|radix|mui|react|ember|headlessui)|^(css|sc|jsx)-/i.test(
    word,
  );
const STATES =
  /^(active|selected|disabled|hover|focus|show|open|checked|loading|valid|invalid|is-|has-|ng-)/;

function ownSelectors(element) {
  const tag = element.localName;
  const has = (name) => {
    const value = attribute(element, name);
    return value && value.length < 120 && !isMadeUp(value) ? `[${name}=${quoted(value)}]` : "";
  };
  const isChoice = element.matches("[type=radio],[type=checkbox],button,[type=submit]");
  const id = has("id") && (/^[a-z][\w-]*$/i.test(element.id) ? `#${element.id}` : has("id"));
  const classes = [...element.classList].filter(
    (c) => /^[a-z][\w-]*$/i.test(c) && !isMadeUp(c) && !STATES.test(c),
  );
  const source = tag === "iframe" && URL.parse(element.src);
  const byAttribute = [
    has("name") && has("name") + (isChoice && element.type !== "checkbox" ? has("value") : ""),
    ...["for", "autocomplete", "href", "onclick", "data-action", "data-value", "title"].map(has),
    source?.host && `[src^=${quoted(source.origin)}]`,
  ];
  return [
    id,
    ...byAttribute
      .filter((part) => part && !/^\[(href='(#|javascript)|autocomplete='o(n|ff)')/.test(part))
      .map((part) => tag + part),
    classes.length && `${tag}.${classes.slice(-2).join(".")}`,
  ].filter(Boolean);
}

function selectorsFor(element, product) {
  const own = ownSelectors(element);
  const tag = element.localName;
  const plain =
    tag + (attribute(element, "type") ? `[type=${quoted(attribute(element, "type"))}]` : "");
  const labelled = tag === "label" && element.control ? ownSelectors(element.control) : [];
  const inner = labelled.map((selector) =>
    element.contains(element.control) ? `label:has(${selector})` : `${selector} + label`,
  );
  const form = element.closest("form");
  const action = form && attribute(form, "action").split(/[?#]/)[0];
  const anchors = [];
  for (let node = element.parentElement; node && anchors.length < 2; node = node.parentElement) {
    if (/^[a-z][\w-]*$/i.test(attribute(node, "id")) && !isMadeUp(attribute(node, "id")))
      anchors.push(`#${attribute(node, "id")}`);
  }
  if (action && !isMadeUp(action)) anchors.unshift(`form[action^=${quoted(action)}]`);
  const words = tidy(element.innerText, 60);
  const worded =
    words && !PRICE.test(words) ? [`${own.at(-1) ?? tag}:has-text(${quoted(words)})`] : [];
  const near = [own.at(-1), plain].filter(Boolean);
  // A class alone, such as "primary", may mark another button tomorrow.
  const isClassy = (selector) => selector.startsWith(`${tag}.`);
  const tile = tileOf(element);
  const named = product && blockNaming(element, product);
  const block = named || (tile && elements[tile.number].deref());
  const blockSelector =
    block && (ownSelectors(block).findLast((s) => s.includes(".")) ?? block.localName);
  // Within a tile, what is the same for every product comes first: a line's id changes.
  const inTile =
    block && block !== element && !block.querySelector("h1")
      ? [...worded, ...own.filter(isClassy), plain, ...own]
      : [];
  const within = () =>
    `${blockSelector}:has-text(${quoted((named ? product : tile.title).slice(0, 80))})`;
  return {
    testid: attribute(element, "data-testid"),
    // A drawer may repeat the whole list, which an ancestor's id then tells apart.
    in_tile: ["", ...anchors.slice(-1)].flatMap((anchor) =>
      inTile.map((s) => `${anchor} ${within()} ${s}`.trim()),
    ),
    own: [...own.filter((selector) => !isClassy(selector)), ...inner],
    placed: [
      ...anchors.flatMap((anchor) => [...near, ...worded].map((s) => `${anchor} ${s}`)),
      ...own.filter(isClassy),
      ...worded,
    ],
    by_position: byPosition(element),
  };
}

// The usual locators, without Playwright's engine, whose loading into each page would be a large
// part of a replay. Anything else, and anything in doubt, is left to it.
function plainlyFound(locator) {
  const [, kind, rest] = locator.match(/^(\w+):(.*)$/s);
  const [, role, name] = (kind === "role" && rest.match(/^(\w+):(.+)$/s)) || [];
  const ours = { combobox: "select", spinbutton: "textbox" }[role] ?? role;
  const fits = (element) => roleOf(element) === ours && nameOf(element) === name;
  const named = role ? all(document, `${CONTROLS},${LINKS}`).filter(fits).filter(isShown) : [];
  const found = kind === "css" ? matching([rest])[0].map((n) => elements[n].deref()) : named;
  return found.length === 1 ? found : [];
}

function matching(selectors) {
  return selectors.map((selector) => {
    try {
      return all(document, selector).filter(isShown).map(numberOf);
    } catch {
      return []; // It is in Playwright's own dialect.
    }
  });
}

function blockNaming(element, product) {
  let node = element.parentElement;
  while (node && !tidy(node.innerText, 2000).toLowerCase().includes(product.toLowerCase()))
    node = node.parentElement;
  return node && !node.matches("body,html,main") ? node : null;
}

function byPosition(element) {
  const parts = [];
  for (let node = element; parentOf(node) && node !== document.body; node = parentOf(node)) {
    const same = [...node.parentNode.children].filter((e) => e.localName === node.localName);
    parts.unshift(
      node.localName + (same.length > 1 ? `:nth-of-type(${same.indexOf(node) + 1})` : ""),
    );
  }
  return ["body", ...parts].join(" > ");
}
