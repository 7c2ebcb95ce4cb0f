// The outline of a shape, as short straight strokes. https://svgwg.org/svg2-draft/paths.html#PathData

const { numbersIn } = require("./svg_values.js");

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {[from: Point, to: Point]} Stroke
 */

/** How many numbers each command takes. */
const ARITY = { A: 7, C: 6, H: 1, L: 2, M: 2, Q: 4, S: 4, T: 2, V: 1 };

/** How far along a curve each of its strokes ends. */
const STEPS = Array.from({ length: 64 }, (_, index) => (index + 1) / 64);

/** The two flags of an arc need nothing between them and what follows. */
const ARC =
  /((?:[\s,]*[-+]?[\d.]+(?:e[-+]?\d+)?){3})[\s,]*([01])[\s,]*([01])((?:[\s,]*[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?){2})/gi;

/** @param {Input} shape */
function pathOf(shape) {
  const length = (/** @type {string} */ name) => shape[name].baseVal.value;
  /** @type {(rx: number, ry: number) => string} */
  const oval = (rx, ry) =>
    `M${length("cx") + rx} ${length("cy")}a${rx} ${ry} 0 0 1 ${-2 * rx} 0a${rx} ${ry} 0 0 1 ${2 * rx} 0`;
  switch (shape.localName) {
    case "circle":
      return oval(length("r"), length("r"));
    case "ellipse":
      return oval(length("rx"), length("ry"));
    case "line":
      return `M${["x1", "y1", "x2", "y2"].map(length)}`;
    case "polygon":
      return `M${shape.getAttribute("points")}z`;
    case "polyline":
      return `M${shape.getAttribute("points")}`;
    case "rect":
      return `M${length("x")} ${length("y")}h${length("width")}v${length("height")}h${-length("width")}z`;
    default:
      return shape.getAttribute("d") ?? "";
  }
}

/**
 * @param {Point[]} controls
 * @param {number} along
 * @returns {Point}
 */
function onCurve(controls, along) {
  if (controls.length === 1) return controls[0];
  /** @type {Point[]} */
  const between = controls.slice(1).map(([x, y], index) => {
    const [fromX, fromY] = controls[index];
    return [fromX + (x - fromX) * along, fromY + (y - fromY) * along];
  });
  return onCurve(between, along);
}

/**
 * https://svgwg.org/svg2-draft/implnote.html#ArcConversionEndpointToCenter
 * @param {Point} from
 * @param {number[]} shape
 * @param {Point} to
 * @returns {Point[]}
 */
function onArc(from, [radiusX, radiusY, degrees, isLarge, isClockwise], to) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  const [halfX, halfY] = [(from[0] - to[0]) / 2, (from[1] - to[1]) / 2];
  // Where the start is on the circle of radius 1 that the ellipse is made from, seen from the middle of the chord.
  const [x, y] = [(cos * halfX + sin * halfY) / Math.abs(radiusX), (cos * halfY - sin * halfX) / Math.abs(radiusY)];
  const reach = Math.hypot(x, y);
  if (!(reach > 0 && reach < Infinity)) return [to];
  const growth = Math.max(1, reach);
  const away = (!isLarge === !isClockwise ? -1 : 1) * Math.sqrt(Math.max(0, 1 / reach ** 2 - 1));
  const [centerX, centerY] = [away * y, -away * x];
  const start = Math.atan2(y - centerY, x - centerX);
  const turn = (Math.atan2(-y - centerY, -x - centerX) - start + 4 * Math.PI) % (2 * Math.PI);
  return STEPS.map((along) => {
    const angle = start + along * (isClockwise ? turn : turn - 2 * Math.PI);
    const u = (centerX + Math.cos(angle)) * Math.abs(radiusX) * growth;
    const v = (centerY + Math.sin(angle)) * Math.abs(radiusY) * growth;
    return [cos * u - sin * v + (from[0] + to[0]) / 2, sin * u + cos * v + (from[1] + to[1]) / 2];
  });
}

/**
 * @param {Element} shape
 * @returns {Stroke[]}
 */
function strokesOf(shape) {
  /** @type {Stroke[]} */
  const strokes = [];
  /** @type {Point} */
  let pen = [0, 0];
  let [start, lastControl] = [pen, pen];
  const drawTo = (/** @type {Point} */ point) => strokes.push([pen, (pen = point)]);
  for (const [, letter, text] of pathOf(shape).matchAll(/([achlmqstvz])([^achlmqstvz]*)/gi)) {
    const [command, isRelative] = [letter.toUpperCase(), letter >= "a"];
    const numbers = numbersIn(command === "A" ? text.replace(ARC, "$1 $2 $3 $4") : text);
    if (command === "Z") drawTo((lastControl = start));
    for (let at = 0, arity = Reflect.get(ARITY, command); at + arity <= numbers.length; at += arity) {
      const own = numbers.slice(at, at + arity);
      const [baseX, baseY] = isRelative ? pen : [0, 0];
      /** @type {(index: number) => Point} */
      const point = (index) => [baseX + own[index], baseY + own[index + 1]];
      /** @type {Point[]} */
      const controls = "ST".includes(command) ? [[2 * pen[0] - lastControl[0], 2 * pen[1] - lastControl[1]]] : [];
      if (command === "M" && at === 0) start = pen = point(0);
      else if (command === "H") drawTo([baseX + own[0], pen[1]]);
      else if (command === "V") drawTo([pen[0], baseY + own[0]]);
      else if (command === "A") onArc(pen, own, point(5)).forEach(drawTo);
      else if ("LM".includes(command)) drawTo(point(0));
      else {
        for (let index = 0; index < arity; index += 2) controls.push(point(index));
        STEPS.map((along) => onCurve([pen, ...controls], along)).forEach(drawTo);
      }
      lastControl = controls.at(-2) ?? pen;
    }
  }
  return strokes;
}

/** @param {Stroke} stroke */
const lengthOf = ([from, to]) => Math.hypot(to[0] - from[0], to[1] - from[1]);

/** @param {Element} shape */
const totalLength = (shape) => strokesOf(shape).reduce((total, stroke) => total + lengthOf(stroke), 0);

/**
 * @param {Element} shape
 * @param {number} distance
 * @returns {Point}
 */
function pointAt(shape, distance) {
  const strokes = strokesOf(shape);
  for (const stroke of strokes) {
    const length = lengthOf(stroke);
    if (distance < length) return onCurve(stroke, Math.max(0, distance) / length || 0);
    distance -= length;
  }
  return strokes.at(-1)?.[1] ?? [0, 0];
}

module.exports = { pointAt, strokesOf, totalLength };
