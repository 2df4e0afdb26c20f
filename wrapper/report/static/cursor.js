"use strict";
// The highlighter's pointer in the page. The keyboard moves it over every text and image, in the page's order.

class Cursor {
  constructor(view) {
    this.view = view;
    this.node = null; // a text, an image or, after a hover, any element
  }

  // A bare text gets an element of its own, so that it can be outlined.
  elementOf(node) {
    if (node.nodeType !== Node.TEXT_NODE) return node;
    if (node.parentElement.childNodes.length === 1) return node.parentElement;
    const span = this.view.page.createElement("span");
    node.replaceWith(span);
    span.append(node);
    return span;
  }

  moveTo(node) {
    this.node = node;
    this.view.outline("pointed", node && node !== this.view.page.body ? [this.elementOf(node)] : []);
  }

  isStop(node) {
    if (node.nodeType !== Node.TEXT_NODE) return node.matches("img") && isDrawn(node);
    return /[\p{L}\p{N}\p{Sc}]/u.test(node.data) && isDrawn(node.parentElement);
  }

  walker(from) {
    const { page } = this.view;
    const accepts = (node) => (this.isStop(node) ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP);
    const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, accepts);
    walker.currentNode = from;
    return walker;
  }

  step(direction) {
    const isPlaced = this.node?.ownerDocument === this.view.page;
    const walker = this.walker(isPlaced ? this.node : this.view.page.body);
    let next = isPlaced && direction < 0 ? walker.previousNode() : walker.nextNode();
    while (!isPlaced && next && this.box(next).bottom < 0) next = walker.nextNode();
    if (!next) return;
    this.moveTo(next);
    this.elementOf(next).scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  box(node) {
    const range = this.view.page.createRange();
    range.selectNode(node);
    return range.getBoundingClientRect();
  }

  // Where it is, in terms that outlast a reload of the frame: marks change the page's elements, but not its text.
  get spot() {
    const { node } = this;
    const owner = (node?.parentElement && (node.closest ? node : node.parentElement))?.closest("[data-n]");
    if (!owner || node.ownerDocument !== this.view.page) return null;
    const range = this.view.page.createRange();
    range.selectNodeContents(owner);
    if (node !== owner) range.setEndAfter(node);
    return { number: owner.dataset.n, end: range.toString().length };
  }

  set spot(spot) {
    const owner = spot && this.view.page.querySelector(`[data-n="${spot.number}"]`);
    this.node = owner;
    const texts = owner && this.view.page.createTreeWalker(owner, NodeFilter.SHOW_TEXT);
    for (let length = 0; owner && length < spot.end && texts.nextNode(); length += texts.currentNode.length) {
      if (this.isStop(texts.currentNode)) this.node = texts.currentNode;
    }
  }
}
