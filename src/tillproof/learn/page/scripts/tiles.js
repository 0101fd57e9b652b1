// The smallest block around a control that names a price: a product's tile, or a basket's line.
function tileOf(element) {
  for (
    let node = element, depth = 0;
    node && node !== document.body && depth < 8;
    node = node.parentElement, depth++
  ) {
    const text = node.innerText ?? "";
    if (text.length > 1500) break;
    if (!PRICE.test(text)) continue;
    const titles = [
      "h1",
      "h2,h3,h4,h5,h6",
      "[class*=name i],[class*=title i]",
      "a[href],strong,b,td",
    ];
    const isTitle = (e) =>
      /\p{L}{2}/u.test(e.innerText) &&
      !PRICE.test(e.innerText) &&
      !e.matches(`${BUTTONS},[class*=btn],[class*=button]`);
    // With this many links it is the page's own body, and no tile in a list.
    const isPage = new Set(all(node, LINKS).map((link) => link.href)).size > MOST_LINKS_IN_A_TILE;
    const title = isPage
      ? all(document, "h1").findLast(isShown)
      : titles.flatMap((selector) => all(node, selector)).find((e) => isShown(e) && isTitle(e));
    // An order form may have only a quantity's label for a product's name and price.
    const isLabel = element.type === "number" && node.matches("label");
    if (!title && !isLabel && node !== element.closest("a,li,tr,article")) continue;
    const link = isPage
      ? null
      : (title?.closest(LINKS) ?? title?.querySelector(LINKS) ?? node.closest(LINKS));
    const struck = all(
      node,
      "del,s,strike,[class*=old i][class*=price i],[class*=compare-at],select",
    ).map((e) => e.innerText);
    const current = struck.reduce((rest, old) => rest.replace(old, ""), text);
    const line = (title ?? node).innerText.trim().split("\n")[0];
    const name = tidy(isLabel ? line.replace(/[\s,:]*\p{Sc}?\s?\d+[.,]\d\d.*/u, "") : line);
    return {
      number: numberOf(node),
      title: name,
      text: tidy(current, 1500),
      href: link?.href ?? "",
    };
  }
  return null;
}
