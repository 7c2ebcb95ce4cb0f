// A person's drag. https://html.spec.whatwg.org/#drag-and-drop-processing-model

const host = require("../host");
const { fireKind } = require("../dom/events.js");
const { DataTransfer } = require("../html/files.js");
const { lineage } = require("../html/focus.js");
const { hover, pointAt, pressDown } = require("./pointer.js");

/** @typedef {import("./pointer.js").Steps} Steps */

const DRAGGABLE = "[draggable=true i], :is(a[href], img):not([draggable=false i])";

/** Every box stands at the same place, so a drag ends this far from there: past the threshold of any page. */
const DISTANCE = 40;

/**
 * The fields of an event that is some way from the middle of the element.
 * @param {Element} element
 * @param {number} distance
 */
function pointBeside(element, distance) {
  const entries = Object.entries(pointAt(element));
  return Object.fromEntries(
    entries.map(([name, value]) => [name, /[xy]$/i.test(name) && typeof value === "number" ? value + distance : value]),
  );
}

/**
 * Carries something onto an element, and lets it go if the page will have it. True if it would.
 * @param {Element} element
 * @param {Input} dataTransfer
 * @returns {Generator<void, boolean>}
 */
function* release(element, dataTransfer) {
  const send = (/** @type {string} */ type) =>
    fireKind(element, "DragEvent", type, { ...pointAt(element), dataTransfer });
  dataTransfer.dropEffect = /^(link)?move$/i.test(dataTransfer.effectAllowed) ? "move" : "copy";
  send("dragenter");
  yield;
  const isTaken = !send("dragover") && dataTransfer.dropEffect !== "none";
  yield;
  if (!isTaken) dataTransfer.dropEffect = "none";
  send(isTaken ? "drop" : "dragleave");
  return isTaken;
}

/**
 * @param {Element} start
 * @param {Element} end
 * @returns {Steps}
 */
function* drag(start, end) {
  hover(start);
  const hasMouseEvents = pressDown(() => start, { ...pointAt(start), which: 1, detail: 1 });
  yield;
  const source = lineage(start).find((own) => own.matches(DRAGGABLE));
  const dataTransfer = Object.assign(new DataTransfer(), { effectAllowed: "uninitialized" });
  const send = (/** @type {string} */ type) =>
    fireKind(source, "DragEvent", type, { ...pointAt(source), dataTransfer });
  if (source?.href) dataTransfer.setData("text/uri-list", source.href);
  if (source && send("dragstart")) {
    fireKind(start, "PointerEvent", "pointercancel", pointAt(start));
    yield;
    send("drag");
    yield* release(end, dataTransfer);
    return void send("dragend");
  }
  // The page follows the pointer by itself.
  for (const [element, distance] of /** @type {const} */ ([
    [start, DISTANCE / 4],
    [end, DISTANCE / 2],
    [end, DISTANCE],
  ])) {
    hover(element, { ...pointBeside(element, distance), buttons: 1, which: 1 });
    yield;
  }
  const up = { ...pointBeside(end, DISTANCE), which: 1 };
  fireKind(end, "PointerEvent", "pointerup", up);
  if (hasMouseEvents) fireKind(end, "MouseEvent", "mouseup", up);
}

/**
 * Drops what comes from outside the page.
 * @param {Element} element
 * @param {File[]} files
 * @param {Pair[]} data
 * @returns {Steps}
 */
function* drop(element, files, data) {
  const dataTransfer = Object.assign(new DataTransfer(), { effectAllowed: "all" });
  for (const [type, text] of data) dataTransfer.setData(type, text);
  for (const file of files) dataTransfer.items.add(file);
  if (!(yield* release(element, dataTransfer))) host.complain("The element does not take what was dropped on it.");
}

module.exports = { drag, drop };
