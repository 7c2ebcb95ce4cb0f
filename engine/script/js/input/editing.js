// A person's edits to fields and editable content. https://w3c.github.io/input-events/

const host = require("../host");
const { dispatch, stateOf } = require("../dom/event_target.js");
const { fireKind, makeEvent } = require("../dom/events.js");
const { focus } = require("../html/focus.js");
const { announceChange } = require("../html/interaction.js");

const TYPED = /^(text|search|url|tel|email|password|number|textarea)$/;
const FLOW = { bubbles: true, composed: true, view: globalThis };

/** @param {Input} element */
function isTextField(element) {
  return /^(input|textarea)$/.test(element.localName) && TYPED.test(element.type);
}

/** @param {Input} element */
function isEditable(element) {
  return isTextField(element) ? !element.readOnly : !!element.isContentEditable;
}

/** @param {Input} element */
function editorOf(element) {
  if (isTextField(element)) return require("./plain_text.js");
  return element.isContentEditable ? require("./rich_text.js") : null;
}

/**
 * Puts the caret at the end of the text.
 * @param {Element} element
 */
function placeCaret(element) {
  editorOf(element)?.placeCaret(element);
}

/**
 * Turns to a control and selects all that it holds.
 * @param {Element} element
 */
function selectAll(element) {
  focus(element);
  editorOf(element)?.selectAll(element);
}

/**
 * Tells the page of an edit to come. False if it refuses, or makes the edit itself as rich editors do.
 * @param {Element} element
 * @param {string} inputType
 * @param {string | null} [data]
 */
function propose(element, inputType, data = null) {
  return fireKind(element, "InputEvent", "beforeinput", { ...FLOW, cancelable: true, inputType, data });
}

/**
 * The same by the older event, on which React's `onBeforeInput` stands.
 * @param {Element} element
 * @param {string} data
 */
function proposeText(element, data) {
  /** @type {Input} */
  const event = makeEvent("TextEvent", "textInput");
  Object.assign(stateOf(event), FLOW, { cancelable: true, data });
  return dispatch(element, event);
}

/**
 * Makes an edit at the selection, if the page lets it.
 * @param {Element} element
 * @param {string} inputType
 * @param {string | null} [data]
 * @param {boolean} [replacesAll]
 */
function edit(element, inputType, data = null, replacesAll = false) {
  if (!isEditable(element) || !propose(element, inputType, data)) return;
  if (inputType.startsWith("insert") && !proposeText(element, data ?? "\n")) return;
  if (!editorOf(element)?.edit(element, inputType, data ?? "", replacesAll)) return;
  fireKind(element, "InputEvent", "input", { ...FLOW, inputType, data });
}

/**
 * Replaces all that a control holds, in one edit.
 * @param {Input} element
 * @param {string} text
 */
function type(element, text) {
  if (/^(input|textarea)$/.test(element.localName) && !(isTextField(element) && isEditable(element))) {
    // What cannot be typed, such as a date or a colour, is picked, and that is final at once.
    host.enterValue(element, text);
    announceChange(element);
    return;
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

/**
 * Picks these options, and no others.
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} options
 */
function chooseOnly(select, options) {
  focus(select);
  if (select.multiple) for (const option of [...select.selectedOptions]) host.setSelected(option, false);
  for (const option of options) host.setSelected(option, true);
  announceChange(select);
}

module.exports = { choose, chooseOnly, edit, editorOf, isEditable, isTextField, placeCaret, propose, selectAll, type };
