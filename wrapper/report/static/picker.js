"use strict";
// The form that asks what to take from a picked part of the page, and under which name.

class Picker {
  // `entries()` gives those of the panel, and `mark(action, details)` sends the answer.
  constructor({ entries, mark, widen, cancel }) {
    Object.assign(this, { entries, mark });
    this.form = byId("picker");
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.submit("set");
    };
    this.form.oninput = ({ target }) => this.update(target);
    this.form.onkeydown = (event) => {
      if (event.key !== "Enter" || !event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.submit("add");
    };
    byId("add").onclick = () => this.submit("add");
    byId("wider").onclick = widen;
    byId("cancel").onclick = cancel;
  }

  get name() {
    return byId("name").value.trim();
  }

  get isReady() {
    return !this.form.hidden && Boolean(this.name);
  }

  get choice() {
    return this.choices[new FormData(this.form).get("choice")];
  }

  // A name that has been typed stays, so that another part can be picked for it.
  open(choices) {
    this.choices = choices;
    this.isTicked = false;
    const lines = choices.map((choice, value) => {
      const texts = choice.values.map((each) => each.$text).join(" | ");
      const radio = element("input", { type: "radio", name: "choice", value, checked: value === 0 });
      return element("label", { title: texts }, radio, element("b", {}, ` ${choice.title}: `), texts);
    });
    byId("choices").replaceChildren(...lines);
    const paths = this.entries().map(({ path, kind }) => (kind === "list" ? `${path}.` : path));
    byId("names").replaceChildren(...paths.map((value) => element("option", { value })));
    this.update();
    this.show();
  }

  show() {
    this.form.hidden = false;
    byId("name").select();
    byId("name").focus();
  }

  hide() {
    this.form.hidden = true;
  }

  close() {
    this.hide();
    byId("name").value = "";
  }

  update(changed) {
    const many = byId("many");
    const known = this.entries().find(({ path }) => path === this.name);
    if (changed === many) this.isTicked = many.checked;
    many.disabled = this.choice.many || Boolean(known?.many);
    many.checked = many.disabled || this.isTicked;
    const [list, ...column] = known?.kind === "field" ? [] : this.name.split(".");
    byId("hint").textContent = column.length
      ? `A cell of the list “${list}”. Mark its other columns, and the same cell in a second row, in any order.`
      : "For rows with columns, write list.column, such as offers.price.";
  }

  submit(action) {
    if (this.form.hidden || !this.form.reportValidity()) return null;
    return this.mark(action, { name: this.name, values: this.choice.values, many: byId("many").checked });
  }
}
