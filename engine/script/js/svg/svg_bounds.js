// The boxes of SVG elements, which need no layout. https://svgwg.org/svg2-draft/coords.html#BoundingBoxes

const { DOMRect, LETTER_WIDTH, boxOf } = require("../cssom/geometry.js");
const { fontSize, matrixOf } = require("./svg_elements.js");
const { strokesOf } = require("./svg_outline.js");
const { numbersIn, productOf } = require("./svg_values.js");

/** @typedef {import("./svg_outline.js").Point} Point */

const SVG = "http://www.w3.org/2000/svg";

/** Above and below the baseline, as shares of the font's size. */
const [ASCENT, DESCENT] = [0.9, 0.25];

/** @type {Record<string, number>} How much of a line stands before its anchor. */
const ANCHORS = { middle: 0.5, end: 1 };

/** @type {(left: number, top: number, right: number, bottom: number) => Point[]} */
const corners = (left, top, right, bottom) => [
  [left, top],
  [right, top],
  [left, bottom],
  [right, bottom],
];

/**
 * The corners of the upright box around some points.
 * @param {Point[]} points
 */
function enclose(points) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  }
  return points.length > 0 ? corners(left, top, right, bottom) : [];
}

/** @type {(points: Point[], matrix: DOMMatrix) => Point[]} */
const moved = (points, { a, b, c, d, e, f }) => points.map(([x, y]) => [a * x + c * y + e, b * x + d * y + f]);

/**
 * The corners of each run of letters in a `text` element that is also in `part`.
 * @param {Element} part
 */
function cornersOfText(part) {
  /** @type {Point[]} */
  const points = [];
  const pen = { x: 0, y: 0 };
  /** @param {Element} element */
  const write = (element) => {
    const size = fontSize(element);
    /** @param {string} name */
    const length = (name) => {
      const text = element.getAttribute(name) ?? "";
      return text ? numbersIn(text)[0] * (text.endsWith("em") ? size : 1) : NaN;
    };
    for (const axis of /** @type {const} */ (["x", "y"])) {
      pen[axis] = (Number.isNaN(length(axis)) ? pen[axis] : length(axis)) + (length(`d${axis}`) || 0);
    }
    const before = ANCHORS[element.closest("[text-anchor]")?.getAttribute("text-anchor") ?? ""] ?? 0;
    for (const child of /** @type {Iterable<Input>} */ (element.childNodes)) {
      if (/^(tspan|textPath|a)$/.test(child.localName)) write(child);
      if (child.nodeType !== child.TEXT_NODE || !child.data.trim()) continue;
      const width = child.data.replace(/\s+/g, " ").length * size * LETTER_WIDTH;
      const left = pen.x - before * width;
      pen.x = left + width;
      if (part.contains(child)) points.push(...corners(left, pen.y - size * ASCENT, pen.x, pen.y + size * DESCENT));
    }
  };
  write(part.closest("text") ?? part);
  return points;
}

/**
 * Points that reach as far as an element does, in its own units. None if it draws nothing.
 * @param {Input} element
 * @returns {Point[]}
 */
function reachOf(element) {
  const name = element.namespaceURI === SVG ? element.localName : "";
  if (/^(text|tspan|textPath)$/.test(name)) return cornersOfText(element);
  if (/^(circle|ellipse|line|path|polygon|polyline)$/.test(name)) return strokesOf(element).flat();
  if (/^(rect|image|foreignObject|use)$/.test(name)) {
    const [x, y, width, height] = ["x", "y", "width", "height"].map((own) => element[own].baseVal.value);
    return width || height ? corners(x, y, x + width, y + height) : [];
  }
  if (!/^(g|a|svg|switch)$/.test(name)) return [];
  return [...element.children].flatMap((child) => {
    const reach = child.checkVisibility() ? enclose(reachOf(child)) : [];
    return reach.length > 0 && child.hasAttribute("transform")
      ? moved(reach, productOf(child.transform.baseVal))
      : reach;
  });
}

/** @param {Point[]} points */
function rectangleAround(points) {
  const [[left, top] = [0, 0], , , [right, bottom] = [0, 0]] = enclose(points);
  return new DOMRect(left, top, right - left, bottom - top);
}

/** @type {Members<SVGGraphicsElement>} */
const SVGGraphicsElement = {
  getBBox() {
    return rectangleAround(this.checkVisibility() ? reachOf(this) : []);
  },
  getBoundingClientRect() {
    if (!this.ownerSVGElement || !this.checkVisibility()) return boxOf(this);
    return rectangleAround(moved(enclose(reachOf(this)), matrixOf(this, true)));
  },
};

module.exports = { SVGGraphicsElement };
