// Rectangles. There is no layout, so every box stands at the top left, where it is in view.

const host = require("../host");
const { expose, perObject } = require("../webidl.js");

const FRAME = 16;

/** As shares of the font's size. */
const [LETTER_WIDTH, LINE_HEIGHT] = [0.4, 1.15];

class DOMRectReadOnly {
  constructor(x = 0, y = 0, width = 0, height = 0) {
    this.x = x;
    this.y = y;
    this.width = width;
    this.height = height;
  }

  /** @param {Input} [other] */
  static fromRect(other) {
    return new this(other?.x, other?.y, other?.width, other?.height);
  }

  get top() {
    return Math.min(this.y, this.y + this.height);
  }
  get right() {
    return Math.max(this.x, this.x + this.width);
  }
  get bottom() {
    return Math.max(this.y, this.y + this.height);
  }
  get left() {
    return Math.min(this.x, this.x + this.width);
  }

  toJSON() {
    const { x, y, width, height, top, right, bottom, left } = this;
    return { x, y, width, height, top, right, bottom, left };
  }
}

class DOMRect extends DOMRectReadOnly {}

/** @extends {Array<DOMRect>} */
class DOMRectList extends Array {
  static [Symbol.species] = Array;

  /** @param {number} index */
  item(index) {
    return this[index >>> 0] ?? null;
  }
}

const boxOf = (/** @type {Element} */ element, isInner = false) => new DOMRect(0, 0, ...host.size(element, isInner));
const scrollOf = perObject(() => ({ top: 0, left: 0, isDue: false }));

/**
 * Nothing moves, but a virtual list hears where it stands.
 * @param {Element} element
 * @param {Input} left
 * @param {Input} top
 */
function scroll(element, left, top) {
  const state = scrollOf(element);
  const next = { left: Math.max(0, +(left ?? state.left) || 0), top: Math.max(0, +(top ?? state.top) || 0) };
  const isRoot = element === element.ownerDocument.documentElement;
  if (next.top > state.top && host.mayAppeal()) require("./observers.js").reportAgain();
  if (next.top > 0 && element.isConnected) next.top = Math.min(next.top, element.scrollHeight - element.clientHeight);
  if (next.left === state.left && next.top === state.top) return;
  if (!state.isDue) {
    host.later(() => {
      const { fire } = require("../dom/event_target.js");
      state.isDue = false;
      for (const type of ["scroll", "scrollend"]) fire(isRoot ? element.ownerDocument : element, type, isRoot);
    }, FRAME);
  }
  Object.assign(state, next, { isDue: true });
  if (element === document.documentElement) {
    Object.assign(globalThis, { scrollX: next.left, scrollY: next.top, pageXOffset: next.left, pageYOffset: next.top });
  }
}

/** @type {(list: Input[]) => Input[]} The left and the top, from two numbers or from options. */
const toPlace = (list) => (list.length > 1 ? list : [list[0]?.left, list[0]?.top]);

/** @type {Members<Element>} */
const ElementMembers = {
  get scrollTop() {
    return scrollOf(this).top;
  },
  set scrollTop(top) {
    scroll(this, undefined, top);
  },
  get scrollLeft() {
    return scrollOf(this).left;
  },
  set scrollLeft(left) {
    scroll(this, left, undefined);
  },
  /** @param {Input[]} list */
  scrollTo(...list) {
    const [left, top] = toPlace(list);
    scroll(this, left, top);
  },
  /** @param {Input[]} list */
  scrollBy(...list) {
    const [left = 0, top = 0] = toPlace(list);
    scroll(this, scrollOf(this).left + +left, scrollOf(this).top + +top);
  },
  getBoundingClientRect() {
    return boxOf(this);
  },
  getClientRects() {
    return Object.assign(new DOMRectList(), this.checkVisibility() ? [boxOf(this)] : []);
  },
};
ElementMembers.scroll = ElementMembers.scrollTo;

/** @type {(method: string) => (...list: Input[]) => void} */
const ofRoot =
  (method) =>
  (...list) =>
    void (
      document.documentElement &&
      Reflect.apply(/** @type {Input} */ (ElementMembers)[method], document.documentElement, list)
    );

const WindowMembers = { scroll: ofRoot("scroll"), scrollBy: ofRoot("scrollBy"), scrollTo: ofRoot("scrollTo") };

expose(DOMRect, DOMRectList, DOMRectReadOnly);
module.exports = {
  DOMRect,
  DOMRectList,
  DOMRectReadOnly,
  Element: ElementMembers,
  LETTER_WIDTH,
  LINE_HEIGHT,
  WindowMembers,
  boxOf,
};
