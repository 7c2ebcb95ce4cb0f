// The methods of SVG elements. Shapes are measured exactly enough; text is as wide as its letters are on average.

const host = require("../host");
const { LETTER_WIDTH } = require("../cssom/geometry.js");
const { perObject } = require("../webidl.js");
const { SVGLength, SVGTransform, SVGTransformList, pointsOf, productOf } = require("./svg_values.js");

/** @type {(name: string, ...rest: unknown[]) => Input} */
const make = (name, ...rest) => new (host.global(name))(...rest);

/**
 * From the user units inside an `svg` element to those around it.
 * @param {SVGSVGElement} root
 */
function viewOf(root) {
  const box = root.viewBox.baseVal;
  if (!(box.width > 0 && box.height > 0)) return make("DOMMatrix");
  const [width, height] = [root.width.baseVal.value, root.height.baseVal.value];
  const fit = Math.min(width / box.width, height / box.height);
  const isStretched = root.getAttribute("preserveAspectRatio") === "none";
  const [x, y] = isStretched ? [width / box.width, height / box.height] : [fit, fit];
  return make("DOMMatrix", [
    x,
    0,
    0,
    y,
    (width - box.width * x) / 2 - box.x * x,
    (height - box.height * y) / 2 - box.y * y,
  ]);
}

/**
 * @param {Input} element
 * @param {boolean} reachesScreen Whether it goes on past the nearest `svg` element.
 */
function matrixOf(element, reachesScreen) {
  let matrix = make("DOMMatrix");
  for (let own = element; own?.namespaceURI === element.namespaceURI; own = own.parentElement) {
    if (own.localName === "svg") matrix = viewOf(own).multiply(matrix);
    if (own.localName === "svg" && !reachesScreen) break;
    matrix = productOf(own.transform?.baseVal ?? []).multiply(matrix);
  }
  return matrix;
}

/** @type {Members<Element>} */
const SVGGraphicsElement = {
  getCTM() {
    return matrixOf(this, false);
  },
  getScreenCTM() {
    return matrixOf(this, true);
  },
};

/** @type {Members<Element>} */
const SVGGeometryElement = {
  getTotalLength() {
    return require("./svg_outline.js").totalLength(this);
  },
  /** @param {number} distance */
  getPointAtLength(distance) {
    return make("DOMPoint", ...require("./svg_outline.js").pointAt(this, +distance));
  },
};

const pointListOf = perObject(pointsOf);

/** @type {Members<Element>} */
const POINTS = {
  get points() {
    return pointListOf(this);
  },
  get animatedPoints() {
    return pointListOf(this);
  },
};

/** @param {Element} text */
const letterCount = (text) => text.textContent.replace(/\s+/g, " ").trim().length;

/** @param {Element} text */
function fontSize(text) {
  const stated = text.closest("[font-size]")?.getAttribute("font-size");
  const pixels = /^[\d.]+(px)?$/.test(stated ?? "") ? stated : host.global("getComputedStyle")(text).fontSize;
  return parseFloat(pixels) || 16;
}

/** @type {Members<Element>} */
const SVGTextContentElement = {
  getNumberOfChars() {
    return letterCount(this);
  },
  getComputedTextLength() {
    return letterCount(this) * fontSize(this) * LETTER_WIDTH;
  },
  getSubStringLength(start = 0, count = 0) {
    return Math.max(0, Math.min(count, letterCount(this) - start)) * fontSize(this) * LETTER_WIDTH;
  },
  getStartPositionOfChar(index = 0) {
    return make("DOMPoint", index * fontSize(this) * LETTER_WIDTH);
  },
  getEndPositionOfChar(index = 0) {
    return make("DOMPoint", (index + 1) * fontSize(this) * LETTER_WIDTH);
  },
  getExtentOfChar(index = 0) {
    const size = fontSize(this);
    return make("DOMRect", index * size * LETTER_WIDTH, -size, size * LETTER_WIDTH, size);
  },
};

const SVGSVGElement = {
  createSVGLength: () => new SVGLength(),
  createSVGMatrix: () => make("DOMMatrix"),
  createSVGPoint: () => make("DOMPoint"),
  createSVGRect: () => make("DOMRect"),
  createSVGTransform: () => new SVGTransform(),
  createSVGTransformFromMatrix: SVGTransformList.prototype.createSVGTransformFromMatrix,
};

module.exports = {
  SVGGeometryElement,
  SVGGraphicsElement,
  SVGPolygonElement: POINTS,
  SVGPolylineElement: POINTS,
  SVGSVGElement,
  SVGTextContentElement,
  fontSize,
  matrixOf,
};
