// Reads a whole page: its controls, how they belong together, and its words.
function describe(element, headings, whole) {
  const role = roleOf(element);
  const isField = !["button", "link", "frame", "option"].includes(role);
  const handle = handleOf(element);
  const shown = isShown(handle) && !(role === "textbox" && isBait(element));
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
    is_title: Boolean(
      element.closest(`${HEADINGS},summary,[role=tab]`) ?? element.querySelector(HEADINGS),
    ),
    disabled: isDisabled(element),
    furniture: isFurniture(element),
    group: numberOf(group),
    form: numberOf(form),
    href: String(element.href ?? (role === "frame" ? element.src : "")).slice(0, 2000),
    checked:
      element.checked ??
      [element.ariaChecked, element.ariaPressed, element.ariaSelected].includes("true"),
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
      placeholder:
        element.options?.[0]?.value === ""
          ? tidy(element.options[0].label)
          : attribute(element, "placeholder"),
      autocomplete: attribute(element, "autocomplete").toLowerCase(),
      value:
        element.type === "password"
          ? "*".repeat(element.value.length)
          : tidy(role === "combobox" ? element.innerText : element.value),
      required: Boolean(element.required) || element.ariaRequired === "true" || isStarred(element),
      invalid: element.ariaInvalid === "true" || element.validity?.valid === false,
      readonly: Boolean(element.readOnly),
      options: [...(element.options ?? [])].map((o) => [
        tidy(o.label),
        o.value,
        o.disabled,
        o.selected,
      ]),
    });
  } else if (role === "button") {
    control.submits = Boolean(form) && ["submit", "image"].includes(element.type);
    control.fields = group ? all(group, FIELDS).map(numberOf) : [];
  }
  if (form && !isField) {
    const action = attribute(element, "formaction") || attribute(form, "action");
    control.action = URL.parse(action, document.baseURI)?.href ?? "";
    control.posts =
      (attribute(element, "formmethod") || attribute(form, "method")).toLowerCase() === "post";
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
    .filter(
      (e) => points(e) && !points(e.parentElement) && !e.closest(`${CONTROLS},${LINKS},label`),
    )
    .filter((e) => e.textContent.trim().length < 80 && !e.querySelector(`${CONTROLS},${LINKS}`));
}

function mainText() {
  const furniture = all(document, `${LANDMARKS},${TRAIL}`).filter(
    (e) => isFurniture(e) && isShown(e),
  );
  const text = furniture.reduce(
    (rest, e) => rest.replace(e.innerText ?? "", "\n"),
    document.body.innerText,
  );
  return text.slice(0, 50000);
}

function stepsAhead() {
  const bars = "[class*=step i],[class*=progress i],[class*=checkout-flow],[class*=wizard i],ol";
  const steps = all(document, `:is(${bars}) :is(li,a,span)`).filter(
    (e) => isShown(e) && !e.closest("footer"),
  );
  const current = steps.findIndex((e) =>
    e.matches("[aria-current],[class*=active],[class*=current]"),
  );
  return steps.slice(current + 1, current + 30).map((e) => tidy(e.innerText));
}

// `whole` adds what only discovery needs. `target` is what a step is about to use.
function read(whole, target) {
  if (!document.body) return { url: location.href };
  const found = new Set(everywhere(whole ? `${CONTROLS},${LINKS}` : CONTROLS));
  for (const element of whole ? scriptedButtons() : []) found.add(element);
  if (target) found.add(target);
  const headings = all(document, HEADINGS).filter((e) => isShown(e) && !isFurniture(e));
  const inOrder = (a, b) =>
    a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
  const isLink = (e) => roleOf(e) === "link" && e !== target;
  const kept = [...found].filter((e) => e === target || e.matches(FIELDS) || isShown(e));
  const links = kept.filter(isLink).slice(0, MOST_CONTROLS);
  const isLeaf = (e) => isShown(e) && !e.querySelector(`${FIELDS},${COMPLAINTS}`);
  return {
    url: location.href,
    title: tidy(document.title),
    language: document.documentElement.lang.toLowerCase(),
    headings: headings.map((e) => [e.localName, tidy(e.innerText)]),
    folded_links: whole
      ? all(document, "a[href]")
          .filter((e) => !isShown(e))
          .slice(0, 300)
          .map((e) => [tidy(e.textContent), String(e.href)])
      : [],
    text: mainText(),
    steps: stepsAhead(),
    complaints: all(document.body, COMPLAINTS)
      .filter(isLeaf)
      .map((e) => tidy(e.innerText, 200))
      .filter(Boolean),
    controls: [...kept.filter((e) => !isLink(e)), ...links]
      .sort(inOrder)
      .map((e) => describe(e, headings, whole)),
    target: numberOf(target),
  };
}

async function sitemap(address = "/sitemap.xml", depth = 0) {
  const answer = await fetch(address, { signal: AbortSignal.timeout(5000) });
  const listed = [...(await answer.text()).matchAll(/<loc>\s*([^<\s]+)/g)].map((found) =>
    found[1].replaceAll("&amp;", "&"),
  );
  const inner = listed.find((url) => /product.*\.xml/.test(url) && url.startsWith(location.origin));
  return inner && !depth ? sitemap(inner, 1) : listed.slice(0, 200);
}

// A step's locator may name a wrapper, a label or a word. What counts is what a click would reach.
function aim(element) {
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
  // The gesture must reach the element that was judged, and never its namesake on the next page.
  const mark = `${performance.timeOrigin}-${numberOf(element)}`;
  element.setAttribute("data-tillproof", mark);
  return { ...read(false, target), pin: `[data-tillproof="${mark}"]`, covered: covered || fades };
}
