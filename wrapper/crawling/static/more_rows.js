// Presses and scrolls for more rows, and remembers each row, since a page may remove the earlier ones.
(() => {
  const NUMBER = "data-wrapper-number";
  const seen = new Map(); // a copy of each row, by its key
  let elements, rowSelector, control;

  const words = (element) =>
    (element.textContent.trim() || element.value || element.ariaLabel || "").replace(/[\d\s]+/g, " ");
  const selectorOf = (alike) => {
    const shared = [...alike[0].classList].filter((name) => alike.every((one) => one.classList.contains(name)));
    return CSS.escape(alike[0].localName) + shared.slice(0, 1).map((name) => `.${CSS.escape(name)}`);
  };
  // A page may draw its whole list anew, so the rows are found by their path each time.
  const pathTo = (element) => {
    if (!element.parentElement) return ":root";
    const like = [...element.parentElement.children].filter((one) => one.localName === element.localName);
    const step = element.id ? selectorOf([element]) + `#${CSS.escape(element.id)}` : null;
    return step ?? `${pathTo(element.parentElement)} > ${selectorOf([element])}:nth-of-type(${like.indexOf(element) + 1})`;
  };

  // A linked row stays the same when a count or an age in it changes.
  const shownRows = () => {
    const rows = new Map();
    for (const row of document.querySelectorAll(rowSelector)) {
      const links = [row, ...row.querySelectorAll("a")].map((link) => link.getAttribute("href") ?? "").join("");
      let key = /[^#]/.test(links) ? links + words(row) : row.textContent.trim();
      if (!key) continue; // a placeholder
      while (rows.has(key)) key += "\n";
      rows.set(key, row);
    }
    return rows;
  };
  const lastRow = () => [...shownRows().values()].at(-1);
  const collect = () => {
    for (const [key, row] of shownRows()) seen.set(key, row.cloneNode(true));
    return seen.size;
  };

  const canBePressed = (element, last) => {
    const sendsForm = element.form && ["submit", "image"].includes(element.type);
    const isOff = element.closest(":disabled, .disabled, [aria-disabled=true]") || !element.checkVisibility();
    const isAfterList = last.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_FOLLOWING;
    return isAfterList && !sendsForm && !isOff;
  };
  const refuse = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  window[Symbol.for("wrapper.rows")] = {
    numbered(snapshot) {
      elements = [...document.querySelectorAll("*")];
      elements.forEach((element, number) => element.setAttribute(NUMBER, number));
      const result = snapshot();
      for (const element of elements) element.removeAttribute(NUMBER);
      return result;
    },
    begin(plan) {
      const rows = plan.rows.map((number) => elements[number]);
      const parents = rows.map((row) => row.parentElement);
      // Each batch of rows may come in a block of its own, beside the first.
      const hasName = parents[0].classList.length && parents[0].parentElement;
      const blocks = hasName ? `${pathTo(parents[0].parentElement)} > ${selectorOf(parents)}` : pathTo(parents[0]);
      rowSelector ??= `${blocks} > ${selectorOf(rows)}`;
      const chosen = elements[plan.control];
      control = chosen && { selector: selectorOf([chosen]), words: words(chosen) };
      addEventListener("submit", refuse, true);
      return collect();
    },
    collect,
    // Each action says whether there is anything to wait for.
    press() {
      const last = lastRow();
      const like = [...document.querySelectorAll(control.selector)].filter((one) => words(one) === control.words);
      const button = last && like.find((one) => canBePressed(one, last));
      button?.click();
      return Boolean(button);
    },
    // A list that draws only the rows in view would skip some, if it were scrolled further at once.
    scroll() {
      const last = lastRow();
      last?.scrollIntoView({ block: "start", behavior: "instant" });
      return Boolean(last);
    },
    scrollToEnd() {
      let hasMoved = false;
      for (let outer = lastRow(); outer; outer = outer.parentElement) {
        const before = outer.scrollTop;
        outer.scrollTo({ top: outer.scrollHeight, behavior: "instant" });
        hasMoved ||= outer.scrollTop !== before;
      }
      return hasMoved;
    },
    finish(name, ending) {
      const shown = [...shownRows().values()];
      if (shown.length && shown.length < seen.size) {
        shown[0].before(...seen.values());
        for (const row of shown) row.remove();
      }
      const lacksRows = !shown.length && seen.size;
      const content = lacksRows ? "the page removed its list" : ending;
      document.head.append(Object.assign(document.createElement("meta"), { name, content }));
    },
  };
})();
