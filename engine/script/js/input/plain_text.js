// The caret of an `<input>` or `<textarea>`, and edits at it.

const host = require("../host");
const { beginEdit } = require("../html/focus.js");

/** @typedef {{ text: string, anchor: number, caret: number }} View What a person sees in a field. */

/**
 * Email and number fields show scripts no selection, and not all of their text. Each view holds while the value does.
 * @type {WeakMap<Element, View & { value: string }>}
 */
const hiddenViews = new WeakMap();

/** @type {Record<string, [behind: RegExp, ahead: RegExp]>} What a caret passes over in one move. */
const UNITS = {
  character: [/.$/su, /^./su],
  word: [/(?<![\p{L}\p{N}])[\p{L}\p{N}]+[^\p{L}\p{N}]*$/u, /^[^\p{L}\p{N}]*[\p{L}\p{N}]*/u],
  line: [/(?<=^|\n).*$/, /^.*/],
};

/**
 * @param {Input} field
 * @returns {View}
 */
function viewOf(field) {
  const { value: text, selectionStart, selectionEnd } = field;
  if (selectionStart === null) {
    const hidden = hiddenViews.get(field);
    return hidden && hidden.value === text ? hidden : { text, anchor: text.length, caret: text.length };
  }
  const ends = [selectionStart, selectionEnd].map((offset) => Math.min(offset, text.length));
  const [anchor, caret] = field.selectionDirection === "backward" ? ends.reverse() : ends;
  return { text, anchor, caret };
}

/**
 * @param {Input} field
 * @param {View} view
 */
function show(field, view) {
  const { anchor, caret } = view;
  if (field.selectionStart === null) return void hiddenViews.set(field, { ...view, value: field.value });
  field.setSelectionRange(Math.min(anchor, caret), Math.max(anchor, caret), caret < anchor ? "backward" : "forward");
}

/**
 * Where the caret gets in one move.
 * @param {View} view
 * @param {string} unit
 * @param {boolean} isBackward
 */
function reach({ text, caret }, unit, isBackward) {
  const [behind, ahead] = UNITS[unit];
  if (isBackward) return caret - (behind.exec(text.slice(0, caret))?.[0].length ?? caret);
  return caret + (ahead.exec(text.slice(caret))?.[0].length ?? 0);
}

/** @param {Element} field */
function placeCaret(field) {
  const { text } = viewOf(field);
  show(field, { text, anchor: text.length, caret: text.length });
}

/** @param {Element} field */
function selectAll(field) {
  const { text } = viewOf(field);
  show(field, { text, anchor: 0, caret: text.length });
}

/**
 * @param {Element} field
 * @param {string} unit
 * @param {boolean} isBackward
 * @param {boolean} isSelecting
 */
function moveCaret(field, unit, isBackward, isSelecting) {
  const view = viewOf(field);
  const onlyCollapses = view.anchor !== view.caret && unit === "character" && !isSelecting;
  const edge = Math[isBackward ? "min" : "max"](view.anchor, view.caret);
  const caret = onlyCollapses ? edge : reach(view, unit, isBackward);
  show(field, { text: view.text, anchor: isSelecting ? view.anchor : caret, caret });
}

/**
 * Makes an edit at the selection. False if there was nothing to do.
 * @param {Input} field
 * @param {string} inputType
 * @param {string} data
 * @param {boolean} replacesAll
 */
function edit(field, inputType, data, replacesAll) {
  const [view, isNumber] = [viewOf(field), field.type === "number"];
  if (isNumber && /[^\d.eE+-]/.test(data)) return false;
  const ends = replacesAll ? [0, view.text.length] : [view.anchor, view.caret];
  if (ends[0] === ends[1] && inputType.startsWith("delete")) {
    ends[1] = reach(view, inputType.includes("Word") ? "word" : "character", inputType.endsWith("Backward"));
  }
  const [before, after] = [view.text.slice(0, Math.min(...ends)), view.text.slice(Math.max(...ends))];
  const kept = before.length + after.length;
  const room = field.maxLength >= 0 && !isNumber ? Math.max(field.maxLength - kept, 0) : Infinity;
  const lines = (inputType === "insertLineBreak" ? "\n" : data).split(/\r\n?|\n/);
  const typed = lines.join(field.localName === "input" ? " " : "\n").slice(0, room);
  if (!typed && kept === view.text.length && !replacesAll) return false;
  const [text, caret] = [before + typed + after, before.length + typed.length];
  beginEdit(field);
  host.enterValue(field, isNumber ? text.replace(/\.$/, "") : text);
  show(field, { text, anchor: caret, caret });
  return true;
}

module.exports = { edit, moveCaret, placeCaret, selectAll };
