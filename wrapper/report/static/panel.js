"use strict";
// The panel of both tools: the choice of page, that page's values, and the selected value on the other pages.

const SHOWN_CHARS = 120; // of a value on another page
const SHOWN_CELLS = 3;

class Panel {
  // `open(page)` shows another page. `reveal(selection, scroll)` outlines a value, and says whether it can be seen.
  constructor({ open, reveal, onSelect }) {
    Object.assign(this, { open, reveal, onSelect });
    this.data = { entries: [], sheets: [] };
    this.grid = new Grid(byId("values"), "[data-mark]", {
      focus: (cell) => this.selectCell(cell),
      activate: (cell) => {
        this.selectCell(cell);
        (byId("about").querySelector("input, td") ?? byId("close")).focus();
      },
    });
    this.others = new Grid(byId("others"), "td", {
      activate: (cell) => this.openOther(Number(cell.dataset.page)),
    });
    byId("page").onchange = ({ target }) => open(Number(target.value));
    byId("previous").onclick = () => this.flip(-1);
    byId("next").onclick = () => this.flip(1);
    addEventListener("hashchange", () => open(Math.min(pageInAddress(), this.data.sheets.length - 1)));
    byId("close").onclick = () => this.close();
    byId("scroll").addEventListener("scrollend", () => remember({ panelScroll: byId("scroll").scrollTop }));
  }

  // The selected entry's mark, with the page and the row. A name, unlike a mark, outlasts a change of the entries.
  get selection() {
    const { path, kind, nth = 0, row = null, side = 0 } = place.selected ?? {};
    const mark = this.namesakes(path, kind)[nth];
    if (mark === undefined) return null;
    const page = this.pages[side] ?? this.pages[0];
    return {
      mark,
      page,
      row: row !== null && row < this.data.sheets[page].accounts[mark].value?.length ? row : null,
    };
  }

  namesakes(path, kind) {
    const { entries } = this.data;
    return [...entries.keys()].filter(
      (mark) => entries[mark].path === path && (!kind || entries[mark].kind === kind),
    );
  }

  draw(data, pages, { passes = () => true, hidesEqualRows = false, nothing }) {
    const hadFocus = byId("values").contains(document.activeElement);
    const scrolls = new Map(this.lists().map(([name, box]) => [name, [box.scrollLeft, box.scrollTop]]));
    Object.assign(this, { data, pages });
    byId("page").replaceChildren(...this.pageOptions());
    byId("page").value = pages[0];
    const notes = pages.flatMap((page) =>
      data.sheets[page].notes.map((note) =>
        pages.length > 1 ? `${data.sheets[page].label}: ${note}` : note,
      ),
    );
    byId("warnings").replaceChildren(...[...notes, ...data.warnings].map((note) => element("p", {}, ...withCode(note))));
    const tables = new ValueTables(data, pages, passes, hidesEqualRows).draw();
    byId("values").replaceChildren(
      ...(tables.length ? tables : [element("p", { className: "nothing" }, nothing)]),
    );
    for (const [name, box] of this.lists()) box.scrollTo(...(scrolls.get(name) ?? [0, 0]));
    this.drawSelection();
    byId("scroll").scrollTop = place.panelScroll ?? 0;
    if (hadFocus) this.grid.stop?.focus({ preventScroll: true });
  }

  lists() {
    return [...byId("values").querySelectorAll(".rows")].map((box) => [box.firstChild.ariaLabel, box]);
  }

  isDoubtful(page) {
    const { status, accounts } = this.data.sheets[page];
    return status !== "ok" || accounts.some((account) => isTrouble(account) && account.state !== "new");
  }

  pageOptions() {
    return this.data.sheets.map(({ label, name }, page) =>
      element(
        "option",
        { value: page, title: name },
        `${page + 1}. ${label}${this.isDoubtful(page) ? " ⚠" : ""}`,
      ),
    );
  }

  // The button that leads to the page which most needs a look.
  offer(page, words) {
    byId("doubtful").hidden = page === null || page === this.pages[0];
    byId("doubtful").textContent = `${words} ${this.data.sheets[page]?.label}`;
    byId("doubtful").onclick = () => this.open(page);
  }

  flip(step) {
    const count = this.data.sheets.length;
    if (count) this.open((place.page + step + count) % count);
  }

  async openOther(page) {
    const hadFocus = byId("others").contains(document.activeElement);
    await this.open(page);
    if (hadFocus) this.others.stop?.focus();
  }

  selectCell({ dataset: { mark, page, row } }) {
    this.select(Number(mark), Number(page), row === undefined ? null : Number(row), true);
  }

  select(mark, page, row, scrollPage) {
    const { path, kind } = this.data.entries[mark];
    remember({
      selected: {
        path,
        kind,
        nth: this.namesakes(path, kind).indexOf(mark),
        row,
        side: this.pages.indexOf(page),
      },
    });
    this.drawSelection();
    this.showSelection(scrollPage);
  }

  close() {
    const hadFocus = byId("about").contains(document.activeElement);
    if (hadFocus) this.grid.stop?.focus({ preventScroll: true });
    remember({ selected: null });
    this.drawSelection(this.grid.stop);
    this.reveal(null, false);
  }

  drawSelection(stop) {
    const { selection } = this;
    const row = selection?.row === null ? ":not([data-row])" : `[data-row="${selection?.row}"]`;
    const cell =
      selection &&
      byId("values").querySelector(`[data-mark="${selection.mark}"][data-page="${selection.page}"]${row}`);
    for (const each of byId("values").querySelectorAll(".selected")) each.classList.remove("selected");
    cell?.classList.add("selected");
    cell?.closest(".fields tr")?.classList.add("selected");
    this.grid.stopAt(cell ?? stop);
    byId("about").hidden = !selection;
    if (selection) this.drawAbout(selection);
    this.onSelect?.(selection);
  }

  // Call it once the page is in its frame: only then is it known whether the value can be seen.
  showSelection(scrollPage, scrollPanel = true) {
    const { selection } = this;
    const isShown = this.reveal(selection, scrollPage);
    if (!selection) return;
    const { value } = this.data.sheets[selection.page].accounts[selection.mark];
    const isHidden = !isShown && !isEmpty(selection.row === null ? value : value[selection.row]);
    const unseen = isHidden
      ? ["It stands in the page's head, in a script or in a hidden part, so it has no mark."]
      : [];
    byId("reasons").replaceChildren(...withCode([...this.reasons(selection), ...unseen].join(" ")));
    if (scrollPanel)
      byId("values")
        .querySelector(".selected[data-mark]")
        ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  reasons({ mark, page, row }) {
    const { sheets } = this.data;
    const { state, notes = [], reasons = [], value, cells } = sheets[page].accounts[mark];
    // A column's evidence is that of its first value, and says nothing of an empty cell.
    if (row !== null && isEmpty(value[row])) return cells?.[row]?.notes ?? ["Nothing was read in this row."];
    const having = sheets.filter(({ accounts }) => !isEmpty(accounts[mark].value)).length;
    return [
      ...(state === "absent" ? notes : []),
      ...reasons,
      `It is on ${having} of ${counted(sheets.length, "page")}.`,
    ];
  }

  drawAbout(selection) {
    const { mark, page: current, row } = selection;
    const { entries, sheets } = this.data;
    const { path, kind, parent } = entries[mark];
    const numbers = sheets[current].accounts[kind === "list" ? mark : parent]?.value;
    byId("about-name").textContent = row === null ? path : `${path}, row ${numbers[row]}`;
    byId("reasons").replaceChildren(...withCode(this.reasons(selection).join(" ")));
    const rows = sheets.map(({ label, accounts }, page) => {
      const { state, value, marked, cells = {} } = accounts[mark];
      const isMarked =
        marked || (!isTrouble(accounts[mark]) && Object.values(cells).some((each) => each.marked));
      const cell = valueCell({ state, marked: isMarked }, isEmpty(value) ? null : inBrief(value, kind));
      cell.tabIndex = -1;
      cell.dataset.page = page;
      return (
        page !== current &&
        element("tr", {}, element("th", { scope: "row", title: label }, `${page + 1}. ${label}`), cell)
      );
    });
    const table = element(
      "table",
      { className: "fields", role: "grid", ariaLabel: "On the other pages" },
      element("tbody", {}, ...rows),
    );
    byId("others").replaceChildren(table);
    this.others.stopAt();
  }

  // The keys that both tools have. In a page or a table, ← and → belong to that page or table.
  keydown(event) {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const hasArrows = event.view === window && !event.target.closest("aside");
    const step = { n: 1, p: -1, ...(hasArrows && { arrowright: 1, arrowleft: -1 }) }[event.key.toLowerCase()];
    if (event.key === "Escape") this.close();
    else if (step && !isTyping(event)) this.flip(step);
  }
}

function inBrief(value, kind) {
  if (kind === "list") return counted(value.length, "row");
  if (kind === "column") {
    const filled = value.filter((cell) => !isEmpty(cell));
    return `${filled.length} of ${counted(value.length, "row")}: ${inBrief(filled.slice(0, SHOWN_CELLS).flat())}`;
  }
  const texts = [value].flat().map((each) => (typeof each === "string" ? each : JSON.stringify(each)));
  const characters = [...texts.join(" | ").replace(/\s+/g, " ")];
  return characters.slice(0, SHOWN_CHARS).join("") + (characters.length > SHOWN_CHARS ? "…" : "");
}
