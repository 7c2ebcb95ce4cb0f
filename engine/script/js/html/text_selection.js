// What is selected in a text field. https://html.spec.whatwg.org/#textFieldSelection

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { needs } = require("../webidl.js");

/** The fields that are due a `select` event. */
const announcing = new WeakSet();

/** @param {Element} field */
function selectionOf(field) {
  const selection = host.textSelection(field);
  if (!selection) throw new DOMException("This type of input has no selection.", "InvalidStateError");
  return { start: selection[0][0], end: selection[0][1], isBackward: selection[1] };
}

/**
 * @param {Element} field
 * @param {number} start
 * @param {number} end
 * @param {boolean} isBackward
 */
function setRange(field, start, end, isBackward) {
  const before = `${host.textSelection(field)}`;
  host.setTextSelection(field, start, end, isBackward);
  if (before === `${host.textSelection(field)}` || announcing.has(field)) return;
  announcing.add(field);
  host.queueTask(() => {
    announcing.delete(field);
    fire(field, "selectionchange", true);
    fire(field, "select", true);
  });
}

/** @type {Members<Element>} */
const TextControl = {
  get selectionStart() {
    return host.textSelection(this)?.[0][0] ?? null;
  },
  set selectionStart(/** @type {Input} */ start) {
    const { end, isBackward } = selectionOf(this);
    setRange(this, start >>> 0, Math.max(end, start >>> 0), isBackward);
  },
  get selectionEnd() {
    return host.textSelection(this)?.[0][1] ?? null;
  },
  set selectionEnd(/** @type {Input} */ end) {
    const { start, isBackward } = selectionOf(this);
    setRange(this, start, end >>> 0, isBackward);
  },
  get selectionDirection() {
    const selection = host.textSelection(this);
    return selection && (selection[1] ? "backward" : "forward");
  },
  set selectionDirection(direction) {
    const { start, end } = selectionOf(this);
    setRange(this, start, end, `${direction}` === "backward");
  },

  select() {
    setRange(this, 0, host.shownValue(this).length, false);
  },

  /**
   * @param {number} start
   * @param {number} end
   */
  setSelectionRange(start, end, direction = "") {
    needs(2, arguments);
    selectionOf(this);
    setRange(this, start >>> 0, end >>> 0, `${direction}` === "backward");
  },

  /**
   * @param {Input} text
   * @param {Input[]} rest Nothing, or the start, the end, and what to select afterwards.
   */
  setRangeText(text, ...rest) {
    needs(rest.length > 0 ? 3 : 1, arguments);
    const [replacement, mode] = [`${text}`, `${rest[2] === undefined ? "preserve" : rest[2]}`];
    if (!/^(select|start|end|preserve)$/.test(mode)) throw new TypeError(`"${mode}" is not a selection mode.`);
    const [before, value] = [selectionOf(this), host.value(this)];
    const range = rest.length > 0 ? [rest[0] >>> 0, rest[1] >>> 0] : [before.start, before.end];
    if (range[0] > range[1]) throw new DOMException("The start is after the end.", "IndexSizeError");
    const [start, end] = range.map((place) => Math.min(place, value.length));
    host.setValue(this, value.slice(0, start) + replacement + value.slice(end));
    host.setTextSelection(this, before.start, before.end, before.isBackward);
    const newEnd = start + replacement.length;
    /** @type {(place: number, ifInside: number) => number} */
    const moved = (place, ifInside) => (place > end ? place + newEnd - end : place > start ? ifInside : place);
    if (mode === "preserve") setRange(this, moved(before.start, start), moved(before.end, newEnd), false);
    else setRange(this, mode === "end" ? newEnd : start, mode === "start" ? start : newEnd, false);
  },
};

module.exports = { TextControl };
