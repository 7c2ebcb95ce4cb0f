// A person's edits to fields and editable content. https://w3c.github.io/input-events/

const host = require("../host");
const { fireKind } = require("../dom/events.js");
const { announceChange, beginEdit, focus } = require("../html/interaction.js");

const TYPED = /^(text|search|url|tel|email|password|number|textarea)$/;

/** @type {WeakMap<Element, string>} The value that was selected in a field that shows scripts no selection. */
const selectedValues = new WeakMap();

/** @param {Input} element */
function isTextField(element) {
  return /^(input|textarea)$/.test(element.localName) && TYPED.test(element.type);
}

/** @param {Input} element */
function isEditable(element) {
  return isTextField(element) ? !element.readOnly : !!element.isContentEditable;
}

/**
 * @param {Input} field
 * @returns {[start: number, end: number]}
 */
function selectionOf(field) {
  const { value, selectionStart, selectionEnd } = field;
  if (selectionStart === null) return [selectedValues.get(field) === value ? 0 : value.length, value.length];
  return [Math.min(selectionStart, value.length), Math.min(selectionEnd, value.length)];
}

/**
 * Puts a field's caret at `offset`, or at the end. In editable content it goes to the end.
 * @param {Input} element
 * @param {number} [offset]
 */
function placeCaret(element, offset = element.value?.length) {
  selectedValues.delete(element);
  if (isTextField(element)) {
    if (element.selectionStart !== null) element.setSelectionRange(offset, offset);
  } else if (element.isContentEditable) {
    require("./rich_text.js").placeCaret(element);
  }
}

/**
 * Turns to a control and selects all that it holds.
 * @param {Input} element
 */
function selectAll(element) {
  focus(element);
  if (isTextField(element)) {
    selectedValues.set(element, element.value);
    element.select();
  } else if (element.isContentEditable) {
    require("./rich_text.js").selectAll(element);
  }
}

/**
 * Makes an edit at the selection, unless the page refuses it, or makes it itself as rich editors do.
 * @param {Input} element
 * @param {string} inputType
 * @param {string | null} [data]
 * @param {boolean} [replacesAll]
 */
function edit(element, inputType, data = null, replacesAll = false) {
  const init = { bubbles: true, composed: true, view: globalThis, inputType, data };
  if (!isEditable(element) || !fireKind(element, "InputEvent", "beforeinput", { ...init, cancelable: true })) return;
  const change = isTextField(element) ? editField : require("./rich_text.js").edit;
  if (change(element, inputType, data ?? "", replacesAll)) fireKind(element, "InputEvent", "input", init);
}

/**
 * False if there was nothing to do.
 * @param {Input} field
 * @param {string} inputType
 * @param {string} data
 * @param {boolean} replacesAll
 */
function editField(field, inputType, data, replacesAll) {
  const { value, maxLength } = field;
  const [start, end] = replacesAll ? [0, value.length] : selectionOf(field);
  let [before, after] = [value.slice(0, start), value.slice(end)];
  if (start === end && inputType === "deleteContentBackward") before = before.replace(/.$/su, "");
  if (start === end && inputType === "deleteContentForward") after = after.replace(/^./su, "");
  const kept = before.length + after.length;
  const room = maxLength >= 0 && field.type !== "number" ? Math.max(maxLength - kept, 0) : Infinity;
  const text = (inputType === "insertLineBreak" ? "\n" : data).slice(0, room);
  if (!text && kept === value.length && !replacesAll) return false;
  beginEdit(field);
  host.setValue(field, before + text + after);
  placeCaret(field, before.length + text.length);
  return true;
}

/**
 * Replaces all that a control holds, in one edit.
 * @param {Input} element
 * @param {string} text
 */
function type(element, text) {
  if (/^(input|textarea)$/.test(element.localName) && !(isTextField(element) && isEditable(element))) {
    // What cannot be typed, such as a date or a colour, is picked, and that is final at once.
    host.setValue(element, text);
    return announceChange(element);
  }
  edit(element, text ? "insertText" : "deleteContentBackward", text || null, true);
}

/**
 * Picks an option. In a list of several, it joins or leaves those that are picked.
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement} option
 */
function choose(select, option) {
  focus(select);
  host.setSelected(option, !select.multiple || !option.selected);
  announceChange(select);
}

module.exports = { choose, edit, isEditable, isTextField, placeCaret, selectAll, selectionOf, type };
