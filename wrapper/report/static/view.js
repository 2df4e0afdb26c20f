"use strict";
// What the report and the highlighter share: a page in a sandboxed frame, and a few helpers.

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const shortName = (name) => name.split(/[\\/]/).filter(Boolean).pop() ?? name;

function showNotes(notes) {
  byId("warnings").replaceChildren(...notes.map((note) => element("p", { className: "note" }, note)));
}

function activatable(cell, action) {
  cell.tabIndex = 0;
  cell.onclick = action;
  cell.onkeydown = (event) => event.key === "Enter" && action();
  return cell;
}

function flipsPages(event, flip) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.altKey && !event.target.closest?.("input, select")) flip(step);
}

class PageView {
  constructor(frame, listeners) {
    this.frame = frame;
    this.listeners = listeners;
    this.loading = Promise.resolve();
  }

  get page() {
    return this.frame.contentDocument;
  }

  // The frame runs no script of its own; its events are heard from here.
  show(html, keepScroll = false) {
    const load = (done) => {
      const top = keepScroll ? this.frame.contentWindow.scrollY : null;
      this.frame.onload = () => {
        for (const [type, listener] of Object.entries(this.listeners)) this.page.addEventListener(type, listener);
        if (top === null) this.scrollToData();
        else this.frame.contentWindow.scrollTo(0, top);
        done();
      };
      this.frame.srcdoc = html;
    };
    return (this.loading = this.loading.then(() => new Promise(load)));
  }

  // Without its style sheets, a page may start with screens of menus.
  scrollToData() {
    const starts = ["h1[data-kind], h1 [data-kind]", "h1", "[data-kind~=content]", "[data-kind~=field], [data-kind~=value]"];
    const shown = starts.flatMap((start) => [...this.page.querySelectorAll(start)]).find((each) => each.offsetHeight);
    const top = shown?.getBoundingClientRect().top ?? 0;
    if (top > this.frame.clientHeight / 2) this.frame.contentWindow.scrollTo(0, top - 80);
  }

  outline(className, elements) {
    for (const each of this.page.querySelectorAll(`.${className}`)) each.classList.remove(className);
    for (const each of elements) each.classList.add(className);
  }

  reveal(mark, scroll) {
    const found = [...this.page.querySelectorAll(`[data-marks~="${mark}"]`)];
    const shown = found.find((each) => each.offsetHeight);
    this.outline("chosen", found);
    if (scroll) shown?.scrollIntoView({ block: "center" });
    return Boolean(shown);
  }
}
