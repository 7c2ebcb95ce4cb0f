// Rectangles. There is no layout, so every box stands at the top left, where it is in view.

const host = require("../host");
const { expose, perObject } = require("../webidl.js");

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

const boxOf = (/** @type {Element} */ element) => new DOMRect(0, 0, ...host.size(element));
const scrollOf = perObject(() => ({ top: 0, left: 0 }));

/** @type {Members<Element>} */
const ElementMembers = {
  get scrollTop() {
    return scrollOf(this).top;
  },
  set scrollTop(top) {
    scrollOf(this).top = Math.max(0, +top || 0);
  },
  get scrollLeft() {
    return scrollOf(this).left;
  },
  set scrollLeft(left) {
    scrollOf(this).left = Math.max(0, +left || 0);
  },
  getBoundingClientRect() {
    return boxOf(this);
  },
  getClientRects() {
    return this.checkVisibility() ? [boxOf(this)] : [];
  },
};

/** @type {Members<Element>} */
const SVGGraphicsElement = {
  getBBox() {
    return boxOf(this);
  },
};

expose(DOMRect, DOMRectReadOnly);
module.exports = { DOMRect, DOMRectReadOnly, Element: ElementMembers, SVGGraphicsElement, boxOf };
