"use strict";
// The highlighter: the panel, with a picker that sends the user's marks to the server.

const CONFLICT = 409; // the server asks before it replaces something
let state = null;
let picked = null; // the element of the page that the picker is about
let queue = Promise.resolve();
let waiting = 0;
const otherTabs = new BroadcastChannel("highlighter");

const view = new PageView(byId("first"), {
  keydown,
  scrollend: () => remember({ scrolls: [view.scroll] }),
  mousemove: ({ target }) => view.outline("pointed", target === view.page.body ? [] : [target]),
  mouseup({ target, button }) {
    const selection = view.page.getSelection();
    if (button !== 0) return;
    if (selection.toString().trim()) {
      const range = selection.getRangeAt(0);
      cursor.node = range.endContainer;
      return pick(range.commonAncestorContainer, { selected: selection.toString() });
    }
    const node = selection.anchorNode;
    const isText = node?.nodeType === Node.TEXT_NODE && node.parentElement === target;
    cursor.node = isText ? node : target;
    pick(cursor.node, isText ? { offset: [...node.data.slice(0, selection.anchorOffset)].length } : {});
  },
  click: (event) => event.preventDefault(),
  dragstart: (event) => event.preventDefault(),
});
const cursor = new Cursor(view);

const panel = new Panel({
  open,
  reveal: (selection, scroll) =>
    view.reveal(selection ? view.marked(selection.mark, selection.row) : [], scroll),
  onSelect: drawTools,
});

const picker = new Picker({
  entries: () => state.entries,
  widen: () => pick(picked.parentElement),
  cancel: cancelPick,
  async mark(action, details) {
    picker.hide();
    const isDone = await act(action, details, () => {
      if (picker.form.hidden) picker.close();
      remember({ selected: { path: details.name } });
    });
    if (!isDone) picker.show();
    return isDone;
  },
});

const suggestions = new Suggestions({
  act,
  show: (numbers) =>
    view.reveal(
      numbers.flatMap((number) => view.page.querySelector(`[data-n="${number}"]`) ?? []),
      true,
    ),
});

async function ask(path, body) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The highlighter has stopped. Start it again: your marks are kept.");
  });
  const answer = await reply
    .json()
    .catch(() => ({ error: "That met a fault in wrapper. Your marks are as they were." }));
  if (reply.status === CONFLICT)
    return (await mayReplace(answer.error)) ? ask(path, { ...body, replace: true }) : null;
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}

function mayReplace(question) {
  const dialog = byId("question");
  byId("question-text").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((answered) => (dialog.onclose = () => answered(dialog.returnValue === "replace")));
}

// One request at a time, in the order of the user's acts. It gives what `work` gives, or false if that fails.
function inTurn(work) {
  waiting += 1;
  document.body.ariaBusy = "true";
  const run = async () => {
    byId("error").hidden = true;
    byId("status").textContent = "Working…";
    const outcome = await work().catch((error) => {
      Object.assign(byId("error"), { textContent: error.message, hidden: false });
      return false;
    });
    byId("status").textContent = byId("status").title = state?.message ?? "";
    document.body.ariaBusy = String(--waiting > 0);
    return outcome;
  };
  return (queue = queue.then(run));
}

// `beforeDrawing` is called only if the act succeeds.
function act(action, details = {}, beforeDrawing = () => {}) {
  const { page } = place;
  return inTurn(async () => {
    const answer = await ask("/act", { action, page, revision: state?.revision, ...details });
    if (!answer) return false;
    if (action !== "look" && answer.revision !== state.revision) otherTabs.postMessage("changed");
    if (["look", "undo", "redo"].includes(action) || answer.refused) followRename(answer);
    const isSamePage = answer.page === state?.page;
    const isSameView = isSamePage && answer.html === state.html;
    state = answer;
    if (page === place.page) remember({ page: state.page });
    if (!answer.refused) beforeDrawing();
    draw();
    if (!isSameView) await showPage(isSamePage);
    panel.showSelection(!isSamePage && !place.scrolls, ["set", "add"].includes(action));
    if (!picker.form.hidden && picked) view.outline("chosen", [picked]);
    else if (["set", "add"].includes(action) && document.activeElement === document.body) view.frame.focus();
    if (answer.refused) throw new Error(answer.refused);
    return true;
  });
}

// The selected value stays selected when its name changes by an act that was not typed here.
function followRename({ entries }) {
  const mark = state && panel.selection?.mark;
  const path = entries[mark]?.path;
  if (path && !state.entries.some((each) => each.path === path) && entries.length === state.entries.length)
    remember({ selected: { ...place.selected, path } });
}

async function showPage(isSamePage) {
  const { spot } = cursor;
  await view.show(state.html, isSamePage ? view.scroll : place.scrolls?.[0]);
  view.page.body.classList.add("picking");
  cursor.spot = isSamePage ? spot : null;
  picked &&= view.page.querySelector(`[data-n="${picked.dataset.n}"]`);
}

function open(page) {
  remember({ page, scrolls: null });
  picker.hide();
  return act("look");
}

function draw() {
  const nothing = "Nothing is marked yet. Click a value on the page and name it, or accept a suggestion.";
  panel.draw(state, [state.page], { nothing });
  panel.offer(state.doubtful, "Least sure of");
  suggestions.draw(state);
  byId("undo").disabled = !state.undoable;
  byId("redo").disabled = !state.redoable;
  byId("save").disabled = !state.fields.length;
}

// `node` is an element or a text. A marked or pointed stretch of text has an element only here, not in the page.
function pick(node, details = {}) {
  const target = node.closest ? node : node.parentElement;
  const owner = target.closest("[data-n]");
  if (!owner) return;
  const text =
    !details.selected && (node !== target || owner !== target) ? wholeText(node, details.offset ?? 0) : {};
  const { page } = state;
  inTurn(async () => {
    const { choices } = await ask("/pick", { page, element: Number(owner.dataset.n), ...details, ...text });
    if (page !== state.page || !choices.length) return;
    picked = view.page.querySelector(`[data-n="${owner.dataset.n}"]`);
    view.outline("chosen", [target.ownerDocument === view.page ? target : picked]);
    picker.open(choices);
  });
}

// The text as the page has it, between two of its own elements, and where in it the click was.
function wholeText(node, offset) {
  const isAdded = (each) => each && (each.nodeType === Node.TEXT_NODE || !each.dataset.n);
  while (isAdded(node.parentElement)) node = node.parentElement;
  let before = "";
  for (let each = node.previousSibling; isAdded(each); each = each.previousSibling)
    before = each.textContent + before;
  let text = before;
  for (let each = node; isAdded(each); each = each.nextSibling) text += each.textContent;
  return { text, offset: [...before].length + offset };
}

function cancelPick() {
  picker.close();
  panel.showSelection(false, false);
  view.frame.focus();
}

function drawTools(selection) {
  if (!selection) return;
  const { path, kind } = state.entries[selection.mark];
  const account = state.sheets[selection.page].accounts[selection.mark];
  const own =
    selection.row === null
      ? [account, ...Object.values(account.cells ?? {})]
      : [account.cells?.[selection.row] ?? {}];
  const where = selection.row === null ? "on this page" : "in this row";
  const rename = byId("rename");
  if (rename.dataset.path !== path) rename.value = rename.dataset.path = path;
  Object.assign(byId("absent"), { textContent: `Absent ${where}`, title: `${path} is absent ${where}` });
  byId("drop").title = `Drop ${path}`;
  byId("unmark").hidden = !own.some((each) => each.marked || each.state === "differs");
  rename.disabled = byId("absent").hidden = kind === "content";
}

let renaming = null;

// Gives whether the name is as it was typed.
function commitRename() {
  const { value, dataset } = byId("rename");
  const [name, to] = [dataset.path, value.trim()];
  if (renaming || !name || to === name) return renaming ?? true;
  const isSelected = () => place.selected?.path === name;
  const path = to.includes(".") ? to : name.slice(0, name.lastIndexOf(".") + 1) + to;
  renaming = act(
    "rename",
    { name, to },
    () => isSelected() && remember({ selected: { ...place.selected, path } }),
  );
  return renaming.finally(() => (renaming = null));
}

async function actOnSelection(action) {
  const { mark, row } = panel.selection;
  if (await commitRename()) act(action, { name: state.entries[mark].path, row });
}

// Whatever has been typed is taken first.
async function save() {
  const isNamed = await (picker.isReady ? picker.submit("set") : true);
  if (isNamed && (await commitRename())) act("save");
}

function keydown(event) {
  if (event.defaultPrevented || event.isComposing || byId("question").open) return;
  const isCommand = event.ctrlKey || event.metaKey;
  const isInPage = event.view !== window || !event.target.closest("aside, select");
  const step = isInPage && !isCommand && !event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (isCommand && event.key.toLowerCase() === "s") save();
  else if (isCommand && ["z", "y"].includes(event.key.toLowerCase())) return undoByKey(event);
  else if (step) {
    cursor.step(step);
    view.frame.focus();
  } else if (event.key === "Escape" && !picker.form.hidden) cancelPick();
  else if (event.key === "Enter" && event.view !== window && cursor.node) pick(cursor.node);
  else return panel.keydown(event);
  event.preventDefault();
}

// In a box, the browser's own undo could bring back a name that the field no longer has.
function undoByKey(event) {
  const { target, key, shiftKey } = event;
  const isName = target === byId("rename");
  if (isTyping(event) && !isName && !target.matches(".untouched")) return;
  event.preventDefault();
  if (isName && target.value !== target.dataset.path) target.value = target.dataset.path;
  else act(shiftKey || key === "y" ? "redo" : "undo");
}

byId("rename").onchange = commitRename;
byId("rename").onkeydown = ({ key, target }) => {
  if (key === "Escape") target.value = target.dataset.path;
};
for (const action of ["absent", "unmark", "drop"])
  byId(action).onclick = ({ detail }) => detail < 2 && actOnSelection(action);
byId("undo").onclick = () => act("undo");
byId("redo").onclick = () => act("redo");
byId("save").onclick = save;
otherTabs.onmessage = () => act("look");
document.addEventListener("visibilitychange", () => document.hidden || act("look"));
document.addEventListener("keydown", keydown);
act("look");
