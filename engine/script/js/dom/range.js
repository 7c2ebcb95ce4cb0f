// Ranges whose ends stay where they were put, and a selection of at most one. https://dom.spec.whatwg.org/#ranges

const host = require("../host");
const { expose } = require("../webidl.js");

/** @typedef {[node: Input, offset: number]} Point */

const hasData = (/** @type {Node} */ node) => node.nodeValue !== null;
const lengthOf = (/** @type {Node} */ node) => node.nodeValue?.length ?? node.childNodes.length;

/**
 * @param {Node} node
 * @returns {Point}
 */
function beside(node, distance = 0) {
  if (!node.parentNode) throw new DOMException("The node has no parent.", "InvalidNodeTypeError");
  return [node.parentNode, Array.prototype.indexOf.call(node.parentNode.childNodes, node) + distance];
}

/**
 * Negative if the first point comes before the second, and NaN if they are in different trees.
 * @param {Point} first
 * @param {Point} second
 */
function compare(first, second) {
  if (first[0].getRootNode() !== second[0].getRootNode()) return NaN;
  const [left, right] = [first, second].map(([node, offset]) => {
    const path = [offset];
    for (let own = node; own.parentNode; own = own.parentNode) path.unshift(beside(own)[1] + 0.5);
    return path;
  });
  const differs = left.findIndex((step, index) => step !== right[index]);
  return differs < 0 ? 0 : left[differs] - right[differs];
}

class Range {
  /** @type {Point} */
  #start = [globalThis.document, 0];
  #end = this.#start;

  get startContainer() {
    return this.#start[0];
  }
  get startOffset() {
    return this.#start[1];
  }
  get endContainer() {
    return this.#end[0];
  }
  get endOffset() {
    return this.#end[1];
  }
  get collapsed() {
    return compare(this.#start, this.#end) === 0;
  }

  get commonAncestorContainer() {
    let node = this.#start[0];
    while (node.parentNode && !node.contains(this.#end[0])) node = node.parentNode;
    return node;
  }

  /** @param {Point} point */
  setStart(...point) {
    this.#start = point;
    if (!(compare(point, this.#end) <= 0)) this.#end = point;
  }

  /** @param {Point} point */
  setEnd(...point) {
    this.#end = point;
    if (!(compare(this.#start, point) <= 0)) this.#start = point;
  }

  /** @param {Node} node */
  setStartBefore(node) {
    this.setStart(...beside(node));
  }
  /** @param {Node} node */
  setStartAfter(node) {
    this.setStart(...beside(node, 1));
  }
  /** @param {Node} node */
  setEndBefore(node) {
    this.setEnd(...beside(node));
  }
  /** @param {Node} node */
  setEndAfter(node) {
    this.setEnd(...beside(node, 1));
  }
  /** @param {Node} node */
  selectNode(node) {
    [this.#start, this.#end] = [beside(node), beside(node, 1)];
  }
  /** @param {Node} node */
  selectNodeContents(node) {
    [this.#start, this.#end] = [
      [node, 0],
      [node, lengthOf(node)],
    ];
  }
  collapse(toStart = false) {
    this.#start = this.#end = toStart ? this.#start : this.#end;
  }
  detach() {}

  cloneRange() {
    const range = new Range();
    [range.#start, range.#end] = [this.#start, this.#end];
    return range;
  }

  cloneContents() {
    return this.#take(false);
  }
  extractContents() {
    return this.#take(true);
  }
  deleteContents() {
    this.#take(true);
  }
  toString() {
    return this.#take(false).textContent;
  }

  /** @param {Node} node */
  insertNode(node) {
    const [container, offset] = this.#start;
    if (hasData(container)) container.splitText(offset).before(node);
    else container.insertBefore(node, container.childNodes[offset]);
  }

  /** @param {Input} html */
  createContextualFragment(html) {
    const [node] = this.#start;
    const context = hasData(node) ? node.parentNode : node;
    return host.parseFragment(context?.localName === "html" || !context ? globalThis.document : context, `${html}`);
  }

  getBoundingClientRect() {
    return new (host.global("DOMRect"))();
  }
  /** @returns {DOMRect[]} */
  getClientRects() {
    return [];
  }

  /**
   * Moves or copies what the range covers into a fragment.
   * @param {boolean} moves
   */
  #take(moves) {
    const fragment = globalThis.document.createDocumentFragment();
    const [[first, from], [last, to]] = [this.#start, this.#end];
    /** @type {(node: Input, into: Node) => void} */
    const takePart = (node, into) => {
      const [start, end] = [node === first ? from : 0, node === last ? to : lengthOf(node)];
      if (hasData(node)) {
        into.nodeValue = node.data.slice(start, end);
        if (moves) node.deleteData(start, end - start);
        return;
      }
      const children = [...node.childNodes].slice(start, end);
      const [head, tail] = [first, last].map((point) => children.findIndex((child) => child.contains(point)));
      for (const child of children.slice(Math.max(head, 0), tail < 0 ? undefined : tail + 1)) {
        if (child.contains(first) || child.contains(last)) takePart(child, into.appendChild(child.cloneNode()));
        else into.appendChild(moves ? child : child.cloneNode(true));
      }
    };
    const common = this.commonAncestorContainer;
    takePart(common, hasData(common) ? fragment.appendChild(common.cloneNode()) : fragment);
    if (moves) this.collapse(true);
    return fragment;
  }
}

class Selection {
  /** @type {Range | undefined} */
  #range;

  get rangeCount() {
    return this.#range ? 1 : 0;
  }
  get isCollapsed() {
    return this.#range?.collapsed ?? true;
  }
  get type() {
    return !this.#range ? "None" : this.isCollapsed ? "Caret" : "Range";
  }
  get anchorNode() {
    return this.#range?.startContainer ?? null;
  }
  get anchorOffset() {
    return this.#range?.startOffset ?? 0;
  }
  get focusNode() {
    return this.#range?.endContainer ?? null;
  }
  get focusOffset() {
    return this.#range?.endOffset ?? 0;
  }

  /** @param {number} index */
  getRangeAt(index) {
    if (index >= this.rangeCount) throw new DOMException("There is no such range.", "IndexSizeError");
    return this.#range;
  }

  /** @param {Range} range */
  addRange(range) {
    this.#range ??= range;
  }
  removeAllRanges() {
    this.#range = undefined;
  }
  empty() {
    this.#range = undefined;
  }
  toString() {
    return this.#range?.toString() ?? "";
  }
}

const selection = new Selection();
const getSelection = () => selection;

expose(Range, Selection);
module.exports = { Document: { createRange: () => new Range(), getSelection }, Range, Selection, getSelection };
