// A document's selection: at most one live range, and its direction. https://w3c.github.io/selection-api/

const host = require("../host");
const { expose, needs, refuseConstruction } = require("../webidl.js");
const { fire } = require("./event_target.js");

/** @typedef {[node: Node, offset: number]} Point */

/** @type {typeof Range} */
const LiveRange = host.global("Range");

const ENDS = /** @type {const} */ (["startContainer", "startOffset", "endContainer", "endOffset"]);

/** @type {Range | null} */
let range = null;
let isBackward = false;
let isAnnouncementDue = false;

/** @param {Range | null} chosen */
function select(chosen, backward = false) {
  // Pages answer `selectionchange` by selecting the same again.
  const isSame =
    range && chosen ? backward === isBackward && ENDS.every((end) => range?.[end] === chosen[end]) : range === chosen;
  [range, isBackward] = [chosen, backward];
  if (isSame || isAnnouncementDue) return;
  isAnnouncementDue = true;
  host.queueTask(() => {
    isAnnouncementDue = false;
    fire(globalThis.document, "selectionchange");
  });
}

/**
 * The empty range at a point. It throws if there is no such point.
 * @param {Point} point
 */
function rangeAt(...point) {
  const made = new LiveRange();
  made.setStart(...point);
  made.collapse(true);
  return made;
}

/**
 * @param {Point} anchor
 * @param {Point} focus
 */
function selectBetween(anchor, focus) {
  const [made, end] = [rangeAt(...anchor), rangeAt(...focus)];
  if (!isOnPage(anchor[0]) || !isOnPage(focus[0])) return;
  if (anchor[0].getRootNode() !== focus[0].getRootNode()) return select(end);
  const backward = made.comparePoint(...focus) < 0;
  if (backward) made.setStart(...focus);
  else made.setEnd(...focus);
  select(made, backward);
}

/** @param {Node} node */
function isOnPage(node) {
  return node.getRootNode({ composed: true }) === globalThis.document;
}

function current() {
  if (!range) throw new DOMException("Nothing is selected.", "InvalidStateError");
  return range;
}

/**
 * @param {boolean} isStart
 * @returns {Point}
 */
function endOf(isStart) {
  const { startContainer, startOffset, endContainer, endOffset } = current();
  return isStart ? [startContainer, startOffset] : [endContainer, endOffset];
}

/**
 * The point, or the one beside the host of each shadow tree that hides it.
 * @param {boolean} isStart
 * @param {Node[]} shownRoots
 * @returns {Point}
 */
function composedEnd(isStart, shownRoots) {
  let point = endOf(isStart);
  for (;;) {
    const root = /** @type {ShadowRoot} */ (point[0].getRootNode());
    if (!host.isInShadowTree(root) || shownRoots.includes(root) || !root.host.parentNode) return point;
    const beside = new LiveRange();
    beside.selectNode(root.host);
    point = [beside.startContainer, isStart ? beside.startOffset : beside.endOffset];
  }
}

class Selection {
  constructor() {
    refuseConstruction();
  }

  get rangeCount() {
    return range ? 1 : 0;
  }
  get isCollapsed() {
    return range?.collapsed ?? true;
  }
  get type() {
    return !range ? "None" : range.collapsed ? "Caret" : "Range";
  }
  get direction() {
    return !range || range.collapsed ? "none" : isBackward ? "backward" : "forward";
  }
  get anchorNode() {
    return range && endOf(!isBackward)[0];
  }
  get anchorOffset() {
    return range ? endOf(!isBackward)[1] : 0;
  }
  get focusNode() {
    return range && endOf(isBackward)[0];
  }
  get focusOffset() {
    return range ? endOf(isBackward)[1] : 0;
  }

  /** @param {number} index */
  getRangeAt(index) {
    needs(1, arguments);
    if (!range || index >>> 0 !== 0) throw new DOMException("There is no such range.", "IndexSizeError");
    return range;
  }

  /** @param {{ shadowRoots?: Iterable<Node> }} [options] */
  getComposedRanges(options = undefined) {
    if (!range) return [];
    const roots = [...(options?.shadowRoots ?? [])];
    const [[startContainer, startOffset], [endContainer, endOffset]] = [
      composedEnd(true, roots),
      composedEnd(false, roots),
    ];
    return [new (host.global("StaticRange"))({ startContainer, startOffset, endContainer, endOffset })];
  }

  /** @param {Range} added */
  addRange(added) {
    if (isOnPage(Reflect.get(LiveRange.prototype, "commonAncestorContainer", added)) && !range) select(added);
  }
  /** @param {Range} removed */
  removeRange(removed) {
    if (!range || removed !== range) throw new DOMException("The range is not selected.", "NotFoundError");
    select(null);
  }
  removeAllRanges() {
    select(null);
  }

  /** @param {Node | null} node */
  collapse(node, offset = 0) {
    needs(1, arguments);
    if (node == null) select(null);
    else selectBetween([node, offset], [node, offset]);
  }
  collapseToStart() {
    select(rangeAt(...endOf(true)));
  }
  collapseToEnd() {
    select(rangeAt(...endOf(false)));
  }
  /** @param {Node} node */
  extend(node, offset = 0) {
    selectBetween(endOf(!isBackward), [node, offset]);
  }

  /**
   * @param {Node} anchorNode
   * @param {number} anchorOffset
   * @param {Node} focusNode
   * @param {number} focusOffset
   */
  setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset) {
    needs(4, arguments);
    selectBetween([anchorNode, anchorOffset], [focusNode, focusOffset]);
  }
  /** @param {Node} node */
  selectAllChildren(node) {
    selectBetween([node, 0], [node, node.childNodes.length]);
  }
  modify(alter = "", direction = "", granularity = "") {
    const [how, way, unit] = [alter, direction, granularity].map((word) => `${word}`.toLowerCase());
    if (!range || !/^(move|extend)$/.test(how) || !/^(forward|backward|left|right)$/.test(way)) return;
    const goesBack = way === "backward" || way === "left";
    const onlyCollapses = how === "move" && unit === "character" && !range.collapsed;
    const focus = onlyCollapses ? endOf(goesBack) : require("./caret.js").step(endOf(isBackward), unit, goesBack);
    selectBetween(how === "move" ? focus : endOf(!isBackward), focus);
  }
  deleteFromDocument() {
    range?.deleteContents();
  }

  /** @param {Node} node */
  containsNode(node, allowsPart = false) {
    const inside = new LiveRange();
    inside.selectNodeContents(node);
    if (!range || range.startContainer.getRootNode() !== node.getRootNode()) return false;
    const [start, end] = [range.comparePoint(node, 0), range.comparePoint(node, inside.endOffset)];
    return allowsPart ? start <= 0 && end >= 0 : start === 0 && end === 0;
  }

  toString() {
    return range ? host.shownText(range) : "";
  }
}

const ALIASES = {
  baseNode: "anchorNode",
  baseOffset: "anchorOffset",
  empty: "removeAllRanges",
  extentNode: "focusNode",
  extentOffset: "focusOffset",
  setPosition: "collapse",
};
const members = Object.getOwnPropertyDescriptors(Selection.prototype);
for (const [alias, name] of Object.entries(ALIASES)) Object.defineProperty(Selection.prototype, alias, members[name]);

const selection = Object.create(Selection.prototype);

/** @type {Members<Node>} */
const DocumentOrShadowRoot = {
  getSelection() {
    return (this.ownerDocument ?? this) === globalThis.document ? selection : null;
  },
};

/**
 * Without layout, a range is as large as the element that holds it, or as its letters if it is within one text.
 * It calls none of the element's methods, since editors replace those with the range's own.
 * @param {Range} own
 */
function boxesOf({ commonAncestorContainer: node, startOffset, endOffset }) {
  const { DOMRect, DOMRectList, LETTER_WIDTH, LINE_HEIGHT, boxOf } = require("../cssom/geometry.js");
  const holder = node.nodeType === node.ELEMENT_NODE ? /** @type {Element} */ (node) : node.parentElement;
  if (!holder?.checkVisibility()) return new DOMRectList();
  if (holder === node) return DOMRectList.of(boxOf(holder));
  const size = parseFloat(host.computedValue(holder, "font-size", null) ?? "");
  const letter = size * LETTER_WIDTH;
  return DOMRectList.of(new DOMRect(startOffset * letter, 0, (endOffset - startOffset) * letter, size * LINE_HEIGHT));
}

/** @type {Members<Range>} */
const RangeMembers = {
  getBoundingClientRect() {
    return boxesOf(this)[0] ?? new (host.global("DOMRect"))();
  },
  getClientRects() {
    return boxesOf(this);
  },
};

expose(Selection);
module.exports = { DocumentOrShadowRoot, Range: RangeMembers, Selection, getSelection: () => selection };
