const { pages, marks } = JSON.parse(byId("data").textContent);
let current = 0;
let selected = null;

const markAt = (event) => event.target.closest?.("[data-marks]");
const firstMark = (marked) => Number(marked.dataset.marks.split(" ")[0]);
const keydown = (event) => flipsPages(event, flip);
const listeners = {
  keydown,
  click(event) {
    event.preventDefault();
    if (markAt(event)) select(firstMark(markAt(event)), false);
  },
  mouseover(event) {
    const marked = markAt(event);
    if (marked) marked.title = describe(marks[firstMark(marked)]);
  },
};
const [first, second] = ["first", "second"].map((id) => new PageView(byId(id), listeners));

function describe(mark) {
  const having = mark.values.filter((value) => value !== null).length;
  return `${mark.name}: on ${having} of ${pages.length} pages. ${mark.why}`;
}

function select(number, fromTable) {
  selected = number;
  const isShown = first.reveal(number, fromTable);
  if (!second.frame.hidden) second.reveal(number, true);
  const unseen = !isShown && marks[number].values[current] !== null ? " It is not in the visible page." : "";
  byId("about").textContent = describe(marks[number]) + unseen;
  document.querySelector("tr.selected")?.classList.remove("selected");
  byId(`mark-${number}`)?.classList.add("selected");
  if (!fromTable) byId(`mark-${number}`)?.scrollIntoView({ block: "nearest" });
}

async function open(index) {
  current = index;
  byId("page").value = index;
  byId("status").textContent = pages[index].status;
  showNotes(pages[index].warnings);
  for (const cell of document.querySelectorAll("td")) cell.classList.toggle("current", cell.cellIndex === index + 1);
  await first.show(pages[index].html);
  if (selected !== null) select(selected, true);
}

function flip(step) {
  open((current + step + pages.length) % pages.length);
}

function row(mark, number) {
  const cells = mark.values.map((value, index) => {
    const state = mark.states[index] || (value === null ? "absent" : "");
    const cell = element("td", { className: state, title: value ?? "" }, value ?? state);
    return activatable(cell, () => {
      selected = number;
      if (index === current) select(number, true);
      else open(index);
    });
  });
  const name = element("th", { title: mark.name, onclick: () => select(number, true) }, mark.name);
  return element("tr", { id: `mark-${number}` }, name, ...cells);
}

const heads = pages.map((page) => element("th", { title: page.name }, shortName(page.name)));
byId("values").append(
  element("tr", {}, element("th", {}, "name"), ...heads),
  ...marks.flatMap((mark, number) => (mark.listed ? [row(mark, number)] : [])),
);
for (const id of ["page", "beside"]) {
  byId(id).append(...pages.map((page, value) => element("option", { value }, `${value + 1}. ${shortName(page.name)}`)));
}
byId("page").onchange = (event) => open(Number(event.target.value));
byId("previous").onclick = () => flip(-1);
byId("next").onclick = () => flip(1);
byId("beside").onchange = async ({ target: { value } }) => {
  second.frame.hidden = value === "";
  if (value !== "") await second.show(pages[value].html);
  if (selected !== null) select(selected, true);
};
document.addEventListener("keydown", keydown);
open(0);
