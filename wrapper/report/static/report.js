"use strict";
// The report: the panel, with a summary that filters it and a second page beside the first.

const SUMMARY = ["lost", "moved", "new", "doubtful"];
const data = JSON.parse(byId("data").textContent);
const allMarks = [...data.entries.keys()];
const shownPages = () => [place.page, place.beside].filter((page) => data.sheets[page]);

const views = ["first", "second"].map((id, side) => {
  const markAt = ({ target }) => target.closest?.("[data-marks]")?.dataset.marks.split(" ");
  const view = new PageView(byId(id), {
    keydown: (event) => panel.keydown(event),
    scroll: () => sideBySide.follow(view),
    scrollend: () => remember({ scrolls: views.map((each) => each.scroll) }),
    click(event) {
      const [mark, cell = ""] = markAt(event) ?? [];
      if (mark)
        panel.select(
          Number(mark),
          shownPages()[side],
          cell.startsWith(`${mark}.`) ? Number(cell.split(".")[1]) : null,
          false,
        );
    },
    mouseover(event) {
      const [mark] = markAt(event) ?? [];
      if (mark) event.target.title = data.entries[mark].path;
    },
  });
  return view;
});
const sideBySide = new SideBySide(views);

const panel = new Panel({
  open: (page) => go({ page, scrolls: null }),
  reveal(selection, scroll) {
    const pages = shownPages();
    const shown = pages.map((_, side) => views[side].reveal(selection ? markedOn(side, selection) : [], scroll));
    if (scroll) sideBySide.hold();
    return shown[pages.indexOf(selection?.page)];
  },
});

let tables = null; // of the pages that are shown

// On the page beside it, a row stands for the one that is the same item.
function markedOn(side, { mark, page, row }) {
  const own = shownPages().indexOf(page);
  const partner = row === null || side === own ? row : tables.partner(mark, row, own);
  return partner === undefined ? [] : views[side].marked(mark, partner);
}

const COMPARED = ["field", "pair", "column", "content"];
const differences = () =>
  allMarks.filter((mark) => COMPARED.includes(data.entries[mark].kind)).flatMap((mark) => tables.differences(mark));

function selectFirstDifference() {
  const isOutsideList = ({ row }) => row === null;
  const all = shownPages().length > 1 ? differences() : [];
  const first = all.find(isOutsideList) ?? all.sort((one, other) => one.row - other.row)[0];
  if (first) panel.select(first.mark, shownPages()[first.side], first.row, true);
}

function unpack(page) {
  const bytes = Uint8Array.from(atob(data.views[page]), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

// A column counts as lost if one of its cells is. A doubtful value may have moved too.
const hasState = ({ state, cells = {}, has_moved: hasMoved }, wanted) =>
  state === wanted ||
  (wanted === "moved" && Boolean(hasMoved)) ||
  (wanted === "lost" && Object.values(cells).some((cell) => cell.state === wanted));
const pagesWith = (state) =>
  [...data.sheets.keys()].filter((page) => data.sheets[page].accounts.some((each) => hasState(each, state)));

function filterButton(filter, count, words) {
  const isOn = place.filter === filter;
  const onclick = async () => {
    const pages = pagesWith(filter);
    const page = isOn || !pages.length || pages.includes(place.page) ? place.page : pages[0];
    const going = go({
      filter: isOn ? null : filter,
      page,
      panelScroll: 0,
      ...(page !== place.page && { scrolls: null }),
    });
    byId("summary").querySelector(`.${filter}`).focus();
    await going;
    if (!isOn && panel.grid.stop)
      panel.selectCell(byId("values").querySelector(`[data-mark].${filter}`) ?? panel.grid.stop);
  };
  return element(
    "button",
    { className: filter, ariaPressed: isOn, disabled: !count && !isOn, onclick },
    `${count} ${words}`,
  );
}

// It counts names, over all pages.
function drawSummary() {
  const parts = [];
  if (data.against) {
    for (const state of SUMMARY) {
      const count = allMarks.filter((mark) =>
        data.sheets.some(({ accounts }) => hasState(accounts[mark], state)),
      ).length;
      parts.push(
        Object.assign(filterButton(state, count, state), {
          title: `On ${counted(pagesWith(state).length, "page")}`,
        }),
      );
    }
  }
  if (shownPages().length > 1) parts.push(filterButton("unequal", differences().length, "differ"));
  const restyled = data.sheets[place.page].accounts.filter(({ state }) => state === "restyled").length;
  const statuses = Object.entries(Object.groupBy(data.sheets, ({ status }) => status)).map(
    ([status, own]) => `${own.length} ${status}`,
  );
  const remarks = [
    data.against && data.sheets.length > 1 && `Pages: ${statuses.join(", ")}.`,
    restyled && `In place, but in new markup: ${restyled} on this page.`,
  ].filter(Boolean);
  byId("summary").replaceChildren(...parts, ...(remarks.length ? [element("p", {}, remarks.join(" "))] : []));
}

function drawCaption(id, page) {
  const { name, label, status, fit } = data.sheets[page];
  byId(id).replaceChildren(
    element("b", { title: name }, label),
    badge(status),
    element("small", {}, `fit ${fit.toFixed(2)}`),
  );
}

function draw(pages) {
  const { filter } = place;
  const isInState = (mark) => pages.some((page) => hasState(data.sheets[page].accounts[mark], filter));
  const passes = (mark) => !filter || (filter === "unequal" ? tables.differs(mark) : isInState(mark));
  const nothing =
    filter === "unequal"
      ? "These two pages have the same values."
      : `Nothing is ${filter ?? "returned"} on this page.`;
  panel.draw(data, pages, { passes, hidesEqualRows: filter === "unequal", nothing });
  drawSummary();
  pages.forEach((page, side) => drawCaption(["status", "other-status"][side], page));
  const later = [...data.sheets.keys()].map((step) => (place.page + step + 1) % data.sheets.length);
  const wanted = SUMMARY.includes(filter)
    ? pagesWith(filter)
    : later.filter((page) => panel.isDoubtful(page));
  panel.offer(later.find((page) => wanted.includes(page)) ?? null, "Next to check:");
  byId("beside").replaceChildren(byId("beside").firstChild, ...panel.pageOptions());
  byId("beside").value = pages[1] ?? "";
  byId("other").hidden = byId("other-legend").hidden = pages.length < 2;
  byId("legend").hidden = pages.length > 1;
}

let loaded = []; // the page in each frame
let turns = 0;

async function go(changes) {
  const turn = ++turns;
  document.body.ariaBusy = "true";
  remember(changes);
  const pages = shownPages();
  const { scrolls } = place;
  if (pages.length < 2 && place.filter === "unequal") remember({ filter: null });
  tables = new ValueTables(data, pages);
  draw(pages);
  sideBySide.stop();
  pages.forEach((page, side) => loaded[side] !== page && views[side].show(unpack(page), scrolls?.[side]));
  loaded = pages;
  await Promise.all(views.map((view) => view.loading));
  if (turn !== turns) return;
  if (pages.length > 1) sideBySide.compare(tables);
  sideBySide.hold();
  panel.showSelection(!scrolls, !scrolls);
  document.body.ariaBusy = "false";
}

byId("beside").onchange = async ({ target }) => {
  await go({ beside: target.value === "" ? null : Number(target.value), scrolls: null });
  if (!panel.selection) selectFirstDifference();
};
document.addEventListener("keydown", (event) => panel.keydown(event));
// A report that was written anew under the same name must not inherit the old one's filter.
if (place.report !== data.id) remember({ report: data.id, filter: null, selected: null, scrolls: null });
go({ page: data.sheets[place.page] ? place.page : 0 });
