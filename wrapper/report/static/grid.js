"use strict";
// Tables that are one tab stop together. The arrow keys move from cell to cell, and from table to table.

const ROWS_A_PAGE = 10;

class Grid {
  // `cells` is the selector of what can be focused. Each lies in a table row, or is a line by itself.
  constructor(container, cells, { focus, activate }) {
    this.container = container;
    this.cells = cells;
    this.activate = activate;
    container.addEventListener("keydown", (event) => this.keydown(event));
    container.addEventListener("focusin", ({ target }) => target.matches(cells) && this.stopAt(target));
    container.addEventListener("click", ({ target }) => {
      const cell = this.cellsOf(target.closest("tr") ?? target).find(
        (each, _, all) => each.contains(target) || all.length === 1,
      );
      (cell ?? target.closest(cells))?.focus({ preventScroll: true });
      if (document.activeElement.matches(cells)) (focus ?? activate)(document.activeElement);
    });
    this.onMove = focus;
  }

  // Call it after the cells have been drawn anew.
  stopAt(cell = this.container.querySelector(this.cells)) {
    if (this.stop) this.stop.tabIndex = -1;
    this.stop = cell;
    if (cell) cell.tabIndex = 0;
  }

  cellsOf(line) {
    return line.matches(this.cells) ? [line] : [...line.querySelectorAll(this.cells)];
  }

  keydown(event) {
    const cell = event.target;
    if (!cell.matches(this.cells) || event.altKey || event.metaKey) return;
    if (event.key === "Enter") this.activate(cell);
    else {
      const next = this.destination(cell, event);
      if (!next) return; // Tab, F5 and Ctrl+F are the browser's
      next.focus({ preventScroll: true });
      next.scrollIntoView({ block: "nearest", inline: "nearest" });
      this.onMove?.(next);
    }
    event.preventDefault();
  }

  destination(cell, { key, ctrlKey }) {
    const lines = [
      ...new Set([...this.container.querySelectorAll(this.cells)].map((each) => each.closest("tr") ?? each)),
    ];
    const line = lines.indexOf(cell.closest("tr") ?? cell);
    const column = this.cellsOf(lines[line]).indexOf(cell);
    const moves = ctrlKey
      ? { Home: [0, 0], End: [Infinity, Infinity] }
      : {
          ArrowUp: [line - 1, column],
          ArrowDown: [line + 1, column],
          ArrowLeft: [line, column - 1],
          ArrowRight: [line, column + 1],
          PageUp: [line - ROWS_A_PAGE, column],
          PageDown: [line + ROWS_A_PAGE, column],
          Home: [line, 0],
          End: [line, Infinity],
        };
    const nearest = (list, index) => list[Math.max(0, Math.min(index, list.length - 1))];
    return moves[key] && nearest(this.cellsOf(nearest(lines, moves[key][0])), moves[key][1]);
  }
}
