// The controls in one product's line of a basket that also holds another product.
([name, other, placeholder]) => {
  const tidy = (text) => String(text ?? "").replace(/\s+/g, " ").trim();
  const says = (node, words) => tidy(node.textContent).toLowerCase().includes(words.toLowerCase());
  const isShown = (node) => {
    const box = node.getBoundingClientRect();
    return node.checkVisibility({ visibilityProperty: true }) && box.width > 0 && box.left < innerWidth;
  };
  const everything = [...document.body.querySelectorAll(":not(script,style,option)")];
  const whole = (words) => everything.filter((node) => tidy(node.textContent) === words);
  const isExact = whole(name).length > 0 && whole(other).length > 0;
  const innermost = (words) =>
    (isExact ? whole(words) : everything.filter((node) => says(node, words)))
      .filter((node) => ![...node.children].some((child) => says(child, words)));
  const [own, others] = [innermost(name), innermost(other)];
  const holds = (node, titles) => titles.some((title) => node.contains(title));
  const isPlain = (word) => /^[a-z][a-z_-]*$/i.test(word) && !/active|odd|even|first|last|focus/.test(word);
  const kindOf = (node) => node.localName + [...node.classList].filter(isPlain).slice(-3).map((c) => `.${c}`).join("");
  const naming = isExact ? `:has(:text-is("${placeholder}"))` : `:has-text("${placeholder}")`;
  const CONTROLS = "a,button,input:not([type=hidden]),select,[onclick],[role=button]";

  function selectorOf(control, line) {
    const attribute = (key) => control.getAttribute(key) ?? "";
    const stem = (key) => attribute(key).match(/^[\w/.:=?-]*?[a-z]{3}[a-z/_-]*/i)?.[0];
    const kind = kindOf(control) + (attribute("type") ? `[type=${JSON.stringify(attribute("type"))}]` : "");
    const words = tidy(control.innerText).replace(new RegExp(name.replace(/\W/g, "\\$&"), "i"), "").trim();
    const ways = [
      [kind, (node) => node.matches(kind)],
      ...["name", "formaction", "href", "onclick", "value", "aria-label", "title"].filter(stem).map((key) => {
        const selector = `${kind}[${key}^=${JSON.stringify(stem(key))}]`;
        return [selector, (node) => node.matches(selector)];
      }),
      [`${kind}:has-text(${JSON.stringify(words)})`, (node) => words && node.matches(kind) && says(node, words)],
    ];
    const all = [...line.querySelectorAll("*")].filter(isShown);
    return ways.find(([, fits]) => all.filter(fits).length === 1 && fits(control))?.[0];
  }

  const found = [];
  for (const title of own.filter(isShown)) {
    let line = title;
    while (line.parentElement !== document.body && !holds(line.parentElement, others)) line = line.parentElement;
    const ways = [kindOf(line), `${kindOf(line.parentElement)} > ${kindOf(line)}`];
    const isMixed = (node) => holds(node, own) && holds(node, others);
    const kind = ways.find((way) => ![...document.querySelectorAll(way)].some(isMixed));
    for (const control of kind ? [...line.querySelectorAll(CONTROLS)].filter(isShown) : []) {
      const selector = selectorOf(control, line);
      const marks = [control, ...control.children].flatMap((node) => [...node.attributes].map((a) => a.value));
      if (!selector) continue;
      found.push({
        locator: `css:${kind}${naming} ${selector}`,
        type: control.matches("input,select") ? control.type : "button",
        words: tidy(control.innerText || control.value),
        marks: tidy([...marks, control.form?.getAttribute("action"), control.labels?.[0]?.innerText].join(" ")),
      });
    }
  }
  return found;
}
