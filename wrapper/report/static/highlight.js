"use strict";

let state = null;
let current = Number(location.hash.slice(1)) || 0;
let picked = null; // the element, and what could be taken from it
let pointed = null;
let queue = Promise.resolve();

const view = new PageView(byId("first"), {
  keydown,
  click: (event) => event.preventDefault(),
  mouseover: (event) => point(event.target),
  mouseup(event) {
    const selection = view.page.getSelection();
    if (selection.toString().trim()) {
      const inside = selection.getRangeAt(0).commonAncestorContainer;
      return pick(inside.closest ? inside : inside.parentElement, { selected: selection.toString() });
    }
    const node = selection.anchorNode;
    const isText = node?.nodeType === Node.TEXT_NODE && node.parentElement === event.target;
    pick(event.target, isText ? { text: node.data, offset: [...node.data.slice(0, selection.anchorOffset)].length } : {});
  },
});

async function ask(path, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The highlighter has stopped. Start it again: your marks are kept.");
  });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}

// One request at a time, in the order of the user's acts.
function inTurn(work) {
  const run = async () => {
    document.body.ariaBusy = "true";
    await work().catch((error) => {
      byId("status").textContent = "";
      showNotes([error.message]);
    });
    document.body.ariaBusy = "false";
  };
  return (queue = queue.then(run));
}

function act(action, details = {}, keepScroll = true) {
  const page = current;
  return inTurn(async () => {
    byId("status").textContent = "Working…";
    state = await ask("/act", { action, page, ...details });
    current = state.page;
    closePicker();
    draw();
    await view.show(state.html, keepScroll);
    view.page.body.classList.add("picking");
  });
}

function open(index) {
  current = index;
  history.replaceState(null, "", `#${index}`);
  return act("look", {}, false);
}

const flip = (step) => open((current + step + state.pages.length) % state.pages.length);

function point(target) {
  pointed = target;
  view.outline("pointed", target === view.page.body ? [] : [target]);
}

function walk(step) {
  const hasText = (each) => [...each.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const stops = [...view.page.body.querySelectorAll("*")].filter((each) => each.offsetHeight && (each.matches("img") || hasText(each)));
  const at = stops.indexOf(pointed);
  const next = at < 0 ? stops.find((each) => each.getBoundingClientRect().top >= 0) : stops[at + step];
  if (next) point(next);
  next?.scrollIntoView({ block: "nearest" });
}

function pick(target, details) {
  const owner = target.closest("[data-n]");
  if (!owner) return;
  // A marked stretch of text has an element only here, not in the page.
  if (owner !== target && !details.selected) details = { offset: 0, ...details, text: target.textContent };
  inTurn(async () => {
    picked = { owner, ...(await ask("/pick", { page: current, element: Number(owner.dataset.n), ...details })) };
    view.outline("chosen", [target]);
    byId("choices").replaceChildren(...picked.choices.map(choiceLine));
    byId("picker").hidden = !picked.choices.length;
    byId("name").select();
    byId("name").focus();
  });
}

function choiceLine(choice, value) {
  const texts = choice.values.map((each) => each.$text).join(" | ");
  const radio = element("input", { type: "radio", name: "choice", value, checked: value === 0 });
  return element("label", { title: texts }, radio, element("b", {}, ` ${choice.title}: `), texts);
}

function closePicker() {
  picked = pointed = null;
  byId("picker").hidden = true;
  byId("name").value = "";
  byId("name").blur();
}

function mark(action) {
  if (!picked || !byId("picker").reportValidity()) return;
  const choice = picked.choices[new FormData(byId("picker")).get("choice")];
  act(action, { name: byId("name").value.trim(), values: choice.values, many: choice.many });
}

function keydown(event) {
  const isTyping = event.target.closest?.("input, select");
  const command = (event.ctrlKey || event.metaKey) && { s: "save", z: !isTyping && "undo" }[event.key];
  const step = !isTyping && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (command) act(command);
  else if (step) walk(step);
  else if (event.key === "Escape") closePicker();
  else if (event.key === "Enter" && event.shiftKey) mark("add");
  else if (event.key === "Enter" && pointed && !event.target.closest("input, button, summary, td[tabindex]")) pick(pointed, {});
  else return flipsPages(event, flip);
  event.preventDefault();
}

const button = (text, title, onclick) => element("button", { title, onclick }, text);

function fieldRow(field) {
  const { name } = field;
  const rename = element("input", { value: name, ariaLabel: `Name of ${name}` });
  rename.onchange = () => act("rename", { name, to: rename.value.trim() });
  const cells = field.values.map((value, index) => {
    const className = `${field.marked[index] ? "marked" : ""} ${value === null ? "absent" : ""} ${index === current ? "current" : ""}`;
    const cell = element("td", { className, title: value ?? "" }, value ?? "absent");
    return activatable(cell, async () => {
      if (index !== current) await open(index);
      view.reveal(field.mark, true);
    });
  });
  const absent = button("Absent", `${name} is absent on this page`, () => act("absent", { name }));
  const tools = element("td", {}, absent, button("Drop", `Drop ${name}`, () => act("drop", { name })));
  return element("tr", {}, element("th", {}, rename), tools, ...cells);
}

function suggestionRow({ name, value }) {
  const rename = element("input", { value: name, ariaLabel: `Name for the suggestion ${name}` });
  const accept = button("Accept", `Accept ${name}`, () => act("accept", { name, to: rename.value.trim() }));
  const dismiss = button("Drop", `Drop the suggestion ${name}`, () => act("dismiss", { name }));
  return element("tr", {}, element("td", {}, rename), element("td", {}, accept, dismiss), element("td", { title: value }, value));
}

function draw() {
  byId("page").replaceChildren(...state.pages.map((name, value) => element("option", { value }, `${value + 1}. ${shortName(name)}`)));
  byId("page").value = current;
  byId("status").textContent = state.message;
  byId("undo").disabled = !state.undoable;
  byId("save").disabled = !state.fields.length;
  byId("doubtful").hidden = state.doubtful === null;
  byId("doubtful").textContent = `Least sure of ${shortName(state.pages[state.doubtful] ?? "")}`;
  byId("names").replaceChildren(...state.fields.map(({ name }) => element("option", { value: name })));
  const heads = ["name", "", ...state.pages.map(shortName)].map((text) => element("th", {}, text));
  byId("values").replaceChildren(...(state.fields.length ? [element("tr", {}, ...heads)] : []), ...state.fields.map(fieldRow));
  byId("suggestions").replaceChildren(...state.suggestions.map(suggestionRow));
  byId("suggested").hidden = !state.suggestions.length;
  showNotes(state.warnings);
}

byId("picker").onsubmit = (event) => {
  event.preventDefault();
  mark("set");
};
byId("add").onclick = () => mark("add");
byId("wider").onclick = () => pick(picked.owner.parentElement, {});
byId("page").onchange = (event) => open(Number(event.target.value));
byId("previous").onclick = () => flip(-1);
byId("next").onclick = () => flip(1);
byId("doubtful").onclick = () => open(state.doubtful);
byId("undo").onclick = () => act("undo");
byId("save").onclick = () => act("save");
document.addEventListener("keydown", keydown);
open(current);
