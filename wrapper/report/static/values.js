"use strict";
// Drawing the values of one page, or of two: a table of fields, and a table for each list. See panel.py.

const TROUBLES = ["lost", "moved", "new", "doubtful", "differs"];
const BADGES = { differs: "not as marked", restyled: "new markup" };
const FIELD_KINDS = ["field", "pair"];
const [SHORT_CHARS, LONG_CHARS] = [18, 110]; // a column's longest text decides how wide it is at least

const isTrouble = (account) => TROUBLES.includes(account.state);
const isEmpty = (value) =>
  value === undefined || value === null || (Array.isArray(value) && value.every(isEmpty));
const isSame = (one, other) =>
  (isEmpty(one) && isEmpty(other)) || JSON.stringify(one) === JSON.stringify(other);
const badge = (state) => element("span", { className: `badge ${state}` }, BADGES[state] ?? state);
const tick = () =>
  element("span", { className: "tick", role: "img", ariaLabel: "as marked", title: "As you marked it" }, "✓");
const stateOf = (account) => [
  account.state && account.state !== "absent" && badge(account.state),
  account.marked && tick(),
];

function drawValue(value) {
  if (Array.isArray(value))
    return value.map((each) => element("span", { className: "item" }, ...drawValue(each)));
  return [typeof value === "string" ? value : element("span", { className: "typed" }, JSON.stringify(value))];
}

// Why an optional value is absent is told only on request, so that a real loss stands out.
function valueCell(account, value = account.value) {
  const notes = account.state === "absent" ? [] : (account.notes ?? []);
  const blank = !isTrouble(account) && element("span", { className: "empty" }, "absent");
  const shown = isEmpty(value) ? [blank] : drawValue(value);
  const note = notes.length && element("small", {}, ...withCode(notes.join(" ")));
  return element("td", { className: account.state ?? "" }, ...stateOf(account), ...shown, note);
}

// A long name wraps after an underscore rather than inside a word.
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);

function widthOf(cells) {
  const longest = cells.reduce((most, cell) => Math.max(most, JSON.stringify(cell).length), 0);
  return longest <= SHORT_CHARS ? "short" : longest <= LONG_CHARS ? "long" : "prose";
}

// The texts that just one row of a column has, each with that row.
function soleRows(cells) {
  const rows = Map.groupBy(cells.keys(), (row) => JSON.stringify(cells[row]));
  const sole = [...rows].filter(([, own]) => own.length === 1 && !isEmpty(cells[own[0]]));
  return new Map(sole.map(([text, [row]]) => [text, row]));
}

class ValueTables {
  // `pages` are the one or two that are shown. `passes` says whether an entry is shown, by its mark.
  constructor({ entries, sheets }, pages, passes, hidesEqualRows = false) {
    Object.assign(this, { entries, sheets, pages, passes, hidesEqualRows, paired: new Map() });
  }

  marksOf(isWanted) {
    return [...this.entries.keys()].filter((mark) => isWanted(this.entries[mark]));
  }

  account(mark, page) {
    return this.sheets[page].accounts[mark];
  }

  draw() {
    const lists = this.marksOf(({ kind }) => kind === "list");
    return [
      this.fields(FIELD_KINDS),
      ...lists.flatMap((mark) => this.pages.map((page) => this.list(mark, page))),
      this.fields(["unknown", "content"]),
    ].filter(Boolean);
  }

  focusable(cell, mark, page, row = null) {
    Object.assign(cell.dataset, { mark, page }, row === null ? {} : { row });
    cell.tabIndex = -1;
    return cell;
  }

  // `side` says which of the two pages the row is of.
  differs(mark, row = null, side = 0) {
    if (this.pages.length < 2) return false;
    const values = this.pages.map((page) => this.account(mark, page).value);
    if (row !== null) return !isSame(values[side][row], values[1 - side][this.partner(mark, row, side)]);
    return this.entries[mark].kind === "column" ? this.differences(mark).length > 0 : !isSame(...values);
  }

  // The values that differ, each as its row and its side. Two rows that are one item count once.
  differences(mark) {
    if (this.entries[mark].kind !== "column") return this.differs(mark) ? [{ mark, row: null, side: 0 }] : [];
    const cells = this.pages.flatMap((page, side) =>
      this.account(mark, page).value.map((_, row) => ({ mark, row, side })),
    );
    return cells.filter(
      ({ row, side }) => this.differs(mark, row, side) && !(side && this.partner(mark, row, side) !== undefined),
    );
  }

  // The row of the other page that is the same item, if there is one. `mark` is a list or its column.
  partner(mark, row, side) {
    const { kind, parent } = this.entries[mark];
    return this.partners(kind === "list" ? mark : parent)[side].get(row);
  }

  // For each side, the row on the other that is the same item: the one that shares most text that no
  // other row has. If the lists have nothing in common, rows go by their number.
  partners(list) {
    if (this.paired.has(list)) return this.paired.get(list);
    const votes = new Map();
    for (const mark of this.marksOf(({ kind, parent }) => kind === "column" && parent === list)) {
      const [ours, theirs] = this.pages.map((page) => soleRows(this.account(mark, page).value));
      for (const [text, row] of ours) {
        const pair = `${row} ${theirs.get(text)}`;
        if (theirs.has(text)) votes.set(pair, (votes.get(pair) ?? 0) + text.length);
      }
    }
    const sides = [new Map(), new Map()];
    const join = (one, other) => {
      if (!sides[0].has(one) && !sides[1].has(other)) [sides[0].set(one, other), sides[1].set(other, one)];
    };
    for (const [pair] of [...votes].sort((a, b) => b[1] - a[1])) join(...pair.split(" ").map(Number));
    if (!votes.size) for (const row of this.account(list, this.pages[0]).value.keys()) join(row, row);
    return this.paired.set(list, sides).get(list);
  }

  compared(cell, mark, row = null, side = 0) {
    if (this.differs(mark, row, side))
      Object.assign(cell, { className: `${cell.className} unequal`, ariaDescription: "differs" });
    return cell;
  }

  fields(kinds) {
    const isHere = (mark) =>
      this.entries[mark].kind !== "unknown" || this.pages.some((page) => this.account(mark, page).value);
    const marks = kinds
      .flatMap((kind) => this.marksOf((entry) => entry.kind === kind))
      .filter((mark) => isHere(mark) && this.passes(mark));
    const heads = ["name", ...this.pages.map((page) => this.sheets[page].label)].map((text) =>
      element("th", { scope: "col" }, text),
    );
    const head = this.pages.length > 1 && element("thead", {}, element("tr", {}, ...heads));
    const body = element("tbody", {}, ...marks.map((mark) => this.fieldRow(mark)));
    return (
      marks.length && element("table", { className: "fields", role: "grid", ariaLabel: "Values" }, head, body)
    );
  }

  fieldRow(mark) {
    const name = element(
      "div",
      {},
      ...breakable(this.entries[mark].path),
      this.differs(mark) && element("span", {}, "\u00a0≠"),
      this.elsewhere([mark]),
    );
    const cells = this.pages.map((page) =>
      this.compared(this.focusable(valueCell(this.account(mark, page)), mark, page), mark),
    );
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  }

  // How many of the other pages have trouble with these entries.
  elsewhere(marks) {
    const troubled = this.sheets.filter(
      (sheet, page) => !this.pages.includes(page) && marks.some((mark) => isTrouble(sheet.accounts[mark])),
    );
    return troubled.length && element("small", {}, `⚠ ${counted(troubled.length, "other page")}`);
  }

  list(mark, page) {
    const { path } = this.entries[mark];
    const columns = this.marksOf(({ kind, parent }) => kind === "column" && parent === mark);
    if (![mark, ...columns].some(this.passes)) return null;
    const account = this.account(mark, page);
    const count =
      counted(account.value.length, "row") + (this.pages.length > 1 ? ` on ${this.sheets[page].label}` : "");
    const heading = element(
      "h2",
      {},
      path,
      element("span", {}, count),
      ...stateOf(account),
      this.elsewhere([mark, ...columns]),
    );
    const notes = [mark, ...columns].map((each) => this.listNote(each, page, each !== mark));
    const table = account.value.length && this.rows(mark, columns, page);
    return element("section", { className: "list" }, this.focusable(heading, mark, page), ...notes, table);
  }

  listNote(mark, page, isColumn) {
    const account = this.account(mark, page);
    const name = isColumn && element("b", {}, this.columnName(mark));
    return (
      isTrouble(account) &&
      account.notes &&
      element("p", {}, name, isColumn && badge(account.state), ...withCode(account.notes.join(" ")))
    );
  }

  columnName(mark) {
    const { path, parent } = this.entries[mark];
    return path.slice(this.entries[parent].path.length + 1);
  }

  rows(list, columns, page) {
    const heads = columns.map((mark) => {
      const account = this.account(mark, page);
      const head = element(
        "th",
        { scope: "col" },
        isTrouble(account) && badge(account.state),
        this.columnName(mark),
      );
      return this.focusable(head, mark, page);
    });
    const widths = columns.map((mark) => widthOf(this.account(mark, page).value));
    const rows = this.account(list, page).value.map((number, row) => {
      const cells = columns.map((mark, at) => {
        const { value, cells: accounts } = this.account(mark, page);
        const cell = valueCell(accounts?.[row] ?? {}, value[row]);
        cell.querySelector(".empty")?.replaceChildren("–");
        cell.classList.add(widths[at]);
        return this.compared(this.focusable(cell, mark, page, row), mark, row, this.pages.indexOf(page));
      });
      const isHidden = this.hidesEqualRows && !cells.some((cell) => cell.matches(".unequal"));
      return !isHidden && element("tr", {}, element("th", { scope: "row" }, number), ...cells);
    });
    const head = element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "#"), ...heads));
    const table = element(
      "table",
      { role: "grid", ariaLabel: this.entries[list].path },
      head,
      element("tbody", {}, ...rows),
    );
    return element("div", { className: "rows", tabIndex: -1 }, table);
  }
}
