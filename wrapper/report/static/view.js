"use strict";
// A sample page in a sandboxed frame, and the helpers that all the scripts share.

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const isTyping = (event) => Boolean(event.target.closest?.("input, select"));
const isDrawn = (each) =>
  each.getClientRects().length > 0 && each.checkVisibility({ visibilityProperty: true });

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Advice sets a command between backticks.
const withCode = (text) =>
  text.split(/`(wrapper [^`]+|--[^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));

const pageInAddress = () => Math.max(0, parseInt(location.hash.slice(1)) || 0);

// Where the user is. The browser keeps it with the history entry, so a reload comes back to it.
const place = { ...history.state, page: pageInAddress() };

function remember(changes) {
  history.replaceState(Object.assign(place, changes), "", `#${place.page}`);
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

  get window() {
    return this.frame.contentWindow;
  }

  get scroll() {
    return [this.window.scrollX, this.window.scrollY];
  }

  // The frame runs no script of its own; its events are heard from here. `html` may be a promise.
  show(html, scroll) {
    const load = async () => {
      const source = await html;
      await new Promise((loaded) => Object.assign(this.frame, { onload: loaded, srcdoc: source }));
      for (const [type, listener] of Object.entries(this.listeners))
        this.page.addEventListener(type, listener);
      for (const image of this.page.images) if (!image.naturalWidth) image.removeAttribute("src");
      // The page's own controls do nothing here, so Tab passes over them.
      for (const control of this.page.querySelectorAll("button, summary")) control.tabIndex = -1;
      if (scroll) this.window.scrollTo(...scroll);
      else this.scrollToData();
    };
    return (this.loading = this.loading.then(load));
  }

  // Without its style sheets, a page may start with screens of menus.
  scrollToData() {
    const starts = [
      "h1[data-kind], h1 [data-kind]",
      "h1",
      "[data-kind~=content]",
      "[data-kind~=field], [data-kind~=value]",
    ];
    const shown = starts.flatMap((start) => [...this.page.querySelectorAll(start)]).find(isDrawn);
    const top = shown?.getBoundingClientRect().top ?? 0;
    if (top > this.frame.clientHeight / 2) this.window.scrollTo(0, top - this.frame.clientHeight / 8);
  }

  outline(className, elements) {
    for (const each of this.page.querySelectorAll(`.${className}`)) each.classList.remove(className);
    for (const each of elements) each.classList.add(className);
  }

  // The elements of an entry, or of one of its rows.
  marked(mark, row = null) {
    return [...this.page.querySelectorAll(`[data-marks~="${row === null ? mark : `${mark}.${row}`}"]`)];
  }

  // Says whether any of the elements can be seen.
  reveal(elements, scroll) {
    const shown = elements.find(isDrawn);
    this.outline("chosen", elements);
    const box = shown?.getBoundingClientRect();
    if (scroll && box) {
      const isInView = box.top >= 0 && Math.min(box.bottom, box.top + 40) <= this.frame.clientHeight;
      const block = isInView ? "nearest" : box.height > this.frame.clientHeight ? "start" : "center";
      shown.scrollIntoView({ block, inline: "nearest" });
    }
    return Boolean(shown);
  }
}
