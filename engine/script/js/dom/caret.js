// Where a caret goes. Text never wraps, so a line is what stands between two breaks or blocks.
// https://w3c.github.io/selection-api/#dom-selection-modify

const host = require("../host");

/** @typedef {[node: Input, offset: number]} Point */

/** A character with its marks and all that is joined to it. */
const CHARACTER = /\p{RI}{2}|.(?:\p{M}|\p{Emoji_Modifier}|\u200d.)*/gsu;

/** @param {Input} node */
function endsLine(node) {
  if (node.nodeType !== node.ELEMENT_NODE) return false;
  return node.localName === "br" || !/^(inline|contents|none|ruby)/.test(host.global("getComputedStyle")(node).display);
}

/**
 * The text nodes of the editor or document that a node is in, line by line. An empty line holds its `br`.
 * @param {Input} node
 */
function linesAround(node) {
  let root = node.nodeType === node.ELEMENT_NODE ? node : (node.parentElement ?? node);
  const isEditable = root.isContentEditable;
  while (root.parentElement && (!isEditable || root.parentElement.isContentEditable)) root = root.parentElement;
  /** @type {Input[][]} */
  const lines = [[]];
  /** @param {Input} own */
  const visit = (own) => {
    const line = lines[lines.length - 1];
    if (own.nodeType === own.TEXT_NODE) return void ((line.length > 0 || own.data.trim()) && line.push(own));
    if (own.checkVisibility?.() === false) return;
    const isBoundary = endsLine(own);
    if (own.localName === "br" && line.length === 0) line.push(own);
    if (isBoundary) lines.push([]);
    own.childNodes.forEach(visit);
    if (isBoundary) lines.push([]);
  };
  visit(root);
  return lines.filter((line) => line.length > 0);
}

const textOf = (/** @type {Input[]} */ line) => line.map((node) => node.data ?? "").join("");

/**
 * The line that a point is in, and how many code units stand before it there.
 * @param {Input[][]} lines
 * @param {Point} point
 */
function locate(lines, [node, offset]) {
  const caret = new (host.global("Range"))();
  caret.setStart(node, offset);
  caret.collapse(true);
  const isPassed = (/** @type {Input} */ own) => own === node || caret.comparePoint(own, 0) < 0;
  const row = lines.findLastIndex(([first]) => isPassed(first));
  // At the start of an element, the caret is in the line that begins there.
  if (row < 0 || (offset === 0 && node.contains(lines[row + 1]?.[0] ?? null))) return [row + 1, 0];
  const passed = textOf(lines[row].filter((own) => own !== node && isPassed(own))).length;
  return [row, passed + (lines[row].includes(node) ? offset : 0)];
}

/**
 * @param {Input[]} line
 * @param {number} column
 * @returns {Point}
 */
function pointIn(line, column) {
  const last = line[line.length - 1];
  if (last.localName === "br") return [last.parentNode, [...last.parentNode.childNodes].indexOf(last)];
  for (const node of line) {
    if (column <= node.length) return [node, column];
    column -= node.length;
  }
  return [last, last.length];
}

/**
 * The point that is one unit on from another, or back.
 * @param {Point} point
 * @param {string} unit
 * @param {boolean} goesBack
 * @returns {Point}
 */
function step(point, unit, goesBack) {
  const lines = linesAround(point[0]);
  if (lines.length === 0) return point;
  const [row, column] = locate(lines, point);
  const [next, edge] = [lines[goesBack ? row - 1 : row + 1], goesBack ? 0 : Infinity];
  if (unit === "documentboundary") return pointIn(lines[goesBack ? 0 : lines.length - 1], edge);
  if (/^(line|paragraph|sentence)boundary$/.test(unit)) return pointIn(lines[row], edge);
  if (/^(line|paragraph|sentence)$/.test(unit)) return next ? pointIn(next, column) : pointIn(lines[row], edge);
  if (unit !== "character" && unit !== "word") return point;
  const text = textOf(lines[row]);
  const ahead = goesBack ? text.slice(0, column) : text.slice(column);
  if (!ahead) return next ? pointIn(next, goesBack ? Infinity : 0) : point;
  const word = goesBack ? /[\p{L}\p{N}]+[^\p{L}\p{N}]*/gu : /[^\p{L}\p{N}]*[\p{L}\p{N}]+/gu;
  const { length } = ahead.match(unit === "word" ? word : CHARACTER)?.at(goesBack ? -1 : 0) ?? ahead;
  return pointIn(lines[row], goesBack ? column - length : column + length);
}

module.exports = { step };
