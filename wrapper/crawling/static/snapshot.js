// The page's HTML, or null if it is too long, and the encoding that its source was read in.
([url, maxChars]) => {
  // A copy is made in a document with no window, where nothing loads and no custom element runs.
  const inert = document.implementation.createHTMLDocument("");

  // What a web component shows lies in its shadow tree, with its own children at the slots.
  const shownChildren = (node) => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
  };
  const flattened = (node) => {
    const copy = inert.importNode(node, node instanceof HTMLTemplateElement);
    if (node.localName === "noscript") copy.innerHTML = node.textContent; // its markup was kept as text
    else for (const child of shownChildren(node)) copy.appendChild(flattened(child));
    return copy;
  };
  const root = flattened(document.documentElement);

  // A script may have changed the page's address, and relative links start from the new one.
  const folder = (address) => new URL(".", address).href;
  if (folder(document.baseURI) !== folder(url) && !root.querySelector("base[href]")) {
    const base = inert.createElement("base");
    base.setAttribute("href", document.baseURI);
    root.querySelector("head")?.prepend(base);
  }
  const html = (document.doctype ? "<!DOCTYPE html>" : "") + root.outerHTML;
  return [html.length > maxChars ? null : html, document.characterSet];
}
