// A person's edits to fields and editable content. https://w3c.github.io/input-events/

const host = require("../host");
const { fireKind } = require("../dom/events.js");
const { announceChange, beginEdit, focus } = require("../html/interaction.js");

const TYPED = /^(text|search|url|tel|email|password|number|textarea)$/;

/** @param {Input} element */
function isTextField(element) {
  return /^(input|textarea)$/.test(element.localName) && TYPED.test(element.type);
}

/** @param {Input} element */
function isEditable(element) {
  return isTextField(element) ? !element.readOnly : !!element.isContentEditable;
}

/**
 * Makes an edit unless the page refuses it, or makes it itself as rich editors do.
 * @param {Input} element
 * @param {string} inputType
 * @param {string | null} data
 * @param {(text: string) => string} change
 */
function edit(element, inputType, data, change) {
  const init = { bubbles: true, composed: true, view: globalThis, inputType, data };
  if (!isEditable(element) || !fireKind(element, "InputEvent", "beforeinput", { ...init, cancelable: true })) return;
  if (isTextField(element)) {
    beginEdit(element);
    host.setValue(element, change(element.value).slice(0, element.maxLength < 0 ? undefined : element.maxLength));
    element.setSelectionRange(element.value.length, element.value.length);
  } else {
    element.innerText = change(element.innerText);
  }
  fireKind(element, "InputEvent", "input", init);
}

/**
 * Replaces all that a control holds, in one edit.
 * @param {Input} element
 * @param {string} text
 */
function type(element, text) {
  focus(element);
  if (element.localName === "input" && !isTextField(element)) {
    // A date, a colour or a slider is picked, and that is final at once.
    host.setValue(element, text);
    return announceChange(element);
  }
  if (isTextField(element)) element.select();
  else selectContents(element);
  edit(element, text ? "insertText" : "deleteContentBackward", text || null, () => text);
}

/** @param {Element} element */
function selectContents(element) {
  const { Range, getSelection } = require("../dom/range.js");
  const range = new Range();
  range.selectNodeContents(element);
  getSelection().removeAllRanges();
  getSelection().addRange(range);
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

module.exports = { choose, edit, isEditable, isTextField, type };
