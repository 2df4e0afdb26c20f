"use strict";
// Two pages side by side: what differs between them is coloured, and they scroll together.

class SideBySide {
  constructor(views) {
    this.views = views;
    this.anchors = null; // pairs of elements, one in each page, that hold the same entry
    this.expected = new Map(); // where a view was scrolled to from here, so that it doesn't lead in turn
  }

  // `tables` knows the two pages' values.
  compare(tables) {
    const firsts = this.views.map((view, side) => {
      const first = new Map();
      view.page.body.classList.add("compared");
      for (const each of view.page.querySelectorAll("[data-marks]")) {
        const names = each.dataset.marks.split(" ");
        each.classList.toggle(
          "unequal",
          each.dataset.kind !== "key" && names.some((name) => this.differs(tables, name, side)),
        );
        for (const name of names) if (!first.has(name)) first.set(name, each);
      }
      return first;
    });
    this.anchors = [...firsts[0]]
      .map(([name, each]) => [each, firsts[1].get(this.counterpart(tables, name))])
      .filter(([, other]) => other);
  }

  // What the second page calls the same value. A whole list or column has no one place to go by.
  counterpart(tables, name) {
    const [mark, row = null] = name.split(".").map(Number);
    if (row !== null) return `${mark}.${tables.partner(mark, row, 0)}`;
    return ["list", "column"].includes(tables.entries[mark].kind) ? null : name;
  }

  // A name is an entry's mark, followed by a row's number in a list.
  differs(tables, name, side) {
    const [mark, row = null] = name.split(".").map(Number);
    const { kind } = tables.entries[mark];
    const isCompared =
      kind === "column" ? row !== null : ["field", "pair", "varies", "unknown"].includes(kind);
    return isCompared && tables.differs(mark, row, side);
  }

  stop() {
    this.anchors = null;
    this.views[0].page.body.classList.remove("compared");
  }

  // Leaves both views where they are now.
  hold() {
    for (const view of this.views) this.expected.set(view, String(view.scroll));
  }

  follow(leader) {
    if (!this.anchors || this.expected.get(leader) === String(leader.scroll)) return;
    const from = this.views.indexOf(leader);
    const follower = this.views[1 - from];
    const [left, top] = leader.scroll;
    const points = this.points(from);
    const next = Math.max(
      1,
      points.findIndex(([y]) => y >= top),
    );
    const [[y0, to0], [y1, to1]] = points.slice(next - 1);
    follower.window.scrollTo(left, to0 + ((top - y0) * (to1 - to0)) / (y1 - y0 || 1));
    this.hold();
  }

  // Scroll positions at which the pages correspond: the top, each shared entry that is in order, and the bottom.
  points(from) {
    const views = [this.views[from], this.views[1 - from]];
    const ends = views.map(
      ({ page }) => page.documentElement.scrollHeight - page.documentElement.clientHeight,
    );
    const tops = this.anchors
      .filter((pair) => pair.every(isDrawn))
      .map((pair) =>
        [pair[from], pair[1 - from]].map(
          (each, at) => each.getBoundingClientRect().top + views[at].window.scrollY,
        ),
      )
      .sort((one, other) => one[0] - other[0]);
    const points = [[0, 0]];
    for (const top of tops) if (top.every((y, at) => y > points.at(-1)[at] && y < ends[at])) points.push(top);
    return [...points, [ends[0] + 1, ends[1] + 1]];
  }
}
