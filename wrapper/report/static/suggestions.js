"use strict";
// What was found without examples, to be accepted, renamed or dropped.

class Suggestions {
  // `act(action, details)` sends an act, and `show(numbers)` outlines elements of the page.
  constructor({ act, show }) {
    Object.assign(this, { act, show });
    this.typed = new Map(); // names that were typed and not accepted yet
  }

  draw({ suggestions, dismissed }) {
    const { activeElement: focused } = document;
    const lineOf = (each) => [...byId("suggestions").children].indexOf(each.closest(".suggestion"));
    const at = {
      line: lineOf(focused),
      label: focused.ariaLabel,
      caret: [focused.selectionStart, focused.selectionEnd],
    };
    byId("suggestions").replaceChildren(...suggestions.map((each) => this.offered(each)));
    byId("dismissed").replaceChildren(...dismissed.map((each) => this.dropped(each)));
    byId("suggested").hidden = !suggestions.length;
    byId("dropped").hidden = !dismissed.length;
    if (at.line >= 0) this.refocus(at);
  }

  // The focus stays in its control or, if that suggestion has gone, moves to the one in its stead.
  refocus({ line, label, caret }) {
    const lines = [...byId("suggestions").children];
    const same = [...byId("suggestions").querySelectorAll("input, button")].find(
      (each) => each.ariaLabel === label,
    );
    (same ?? (lines[line] ?? lines.at(-1))?.querySelector("input"))?.focus({ preventScroll: true });
    same?.setSelectionRange?.(...caret);
  }

  // The second click of a double click would land on the line that has moved up.
  button(text, title, action, details) {
    const onclick = ({ detail }) => detail < 2 && this.act(action, details());
    return element("button", { type: "button", title, ariaLabel: title, onclick }, text);
  }

  line({ value, first_row: row, elements }, name, ...buttons) {
    const text = row ? `${value}: ${row}` : value;
    const preview = element("p", { title: text, onclick: () => this.show(elements) }, text);
    return element("div", { className: "suggestion" }, name, preview, ...buttons);
  }

  offered(suggestion) {
    const { name } = suggestion;
    const details = () => ({ name, to: input.value.trim() });
    const input = element("input", {
      value: this.typed.get(name) ?? name,
      ariaLabel: `Name for the suggestion ${name}`,
      className: this.typed.has(name) ? "" : "untouched",
      oninput: () => {
        this.typed.set(name, input.value);
        input.className = "";
      },
      onclick: () => this.show(suggestion.elements),
      onkeydown: (event) => {
        if (event.key === "Enter" && !event.isComposing && !event.repeat) this.act("accept", details());
      },
    });
    const accept = this.button("Accept", `Accept ${name}`, "accept", details);
    return this.line(
      suggestion,
      input,
      accept,
      this.button("Drop", `Drop the suggestion ${name}`, "dismiss", details),
    );
  }

  dropped(suggestion) {
    const { name } = suggestion;
    return this.line(
      suggestion,
      element("b", {}, name),
      this.button("Bring back", `Bring back ${name}`, "restore", () => ({ name })),
    );
  }
}
