// A person's keyboard, with the US layout. https://w3c.github.io/uievents/#events-keyboardevents

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { MODIFIER_FIELDS, fireKind } = require("../dom/events.js");
const { FOCUSABLE, click, endEdit, lineage, moveFocus } = require("../html/interaction.js");
const { choose, edit, isEditable, isTextField } = require("./editing.js");

/** @typedef {{ key: string, code: string, keyCode: number, which: number } & Record<string, Input>} Stroke */

/** @type {Record<string, number>} */
const NAMED = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
};

/** @type {[characters: string, code: string, keyCode: number][]} */
const PUNCTUATION = [
  [" ", "Space", 32],
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
];

const SHIFTED_DIGITS = ")!@#$%^&*(";

const BUTTON = "button, summary, input:is([type=submit i], [type=image i], [type=reset i], [type=button i])";
const CHECKABLE = "input:is([type=checkbox i], [type=radio i])";

/**
 * @param {string} key
 * @returns {[code: string, keyCode: number, isShifted?: boolean]}
 */
function placeOf(key) {
  if (key in NAMED) return [key in MODIFIER_FIELDS ? `${key}Left` : key, NAMED[key]];
  if (/^F\d+$/.test(key)) return [key, 111 + +key.slice(1)];
  if (/^[a-z]$/i.test(key)) return [`Key${key.toUpperCase()}`, key.toUpperCase().charCodeAt(0), key < "a"];
  const digit = `0123456789${SHIFTED_DIGITS}`.indexOf(key);
  if (digit >= 0) return [`Digit${digit % 10}`, 48 + (digit % 10), digit >= 10];
  const [characters, code, keyCode] = PUNCTUATION.find(([own]) => own.includes(key)) ?? ["", "", 0];
  return [code, keyCode, characters[1] === key];
}

/**
 * The fields of the events for a key such as `Enter` or `Control+a`.
 * @param {string} chord
 * @returns {Stroke}
 */
function strokeOf(chord) {
  const held = chord.split(/\+(?=.)/);
  const key = held.pop() ?? "";
  const [code, keyCode, shiftKey] = placeOf(key);
  const modifiers = Object.fromEntries(held.map((name) => [MODIFIER_FIELDS[name], true]));
  const flow = { bubbles: true, cancelable: true, composed: true, view: globalThis };
  return { key, code, keyCode, which: keyCode, shiftKey, ...modifiers, ...flow };
}

/**
 * Presses a key, and does what it does unless the page objects.
 * @param {Input} element
 * @param {string} chord
 */
function keyDown(element, chord) {
  const stroke = strokeOf(chord);
  if (!fireKind(element, "KeyboardEvent", "keydown", stroke)) return;
  const { key, ctrlKey, altKey, metaKey } = stroke;
  if (ctrlKey || altKey || metaKey) return;
  const isCharacter = [...key].length === 1;
  if (isCharacter || key === "Enter") {
    const charCode = isCharacter ? key.codePointAt(0) : NAMED.Enter;
    const fields = { ...stroke, charCode, keyCode: charCode, which: charCode };
    if (!fireKind(element, "KeyboardEvent", "keypress", fields)) return;
  }
  if (key === "Enter") enter(element);
  else if (key === "Tab") tab(element, stroke.shiftKey ? -1 : 1);
  else if (key === "Escape") escape(element);
  else if (key === "Backspace") edit(element, "deleteContentBackward", null, (text) => text.replace(/.$/su, ""));
  else if (key === " " && element.matches(`${BUTTON}, ${CHECKABLE}`)) click(element, {});
  else if (isCharacter) edit(element, "insertText", key, (text) => text + key);
  else if (element.type === "select-one" && /^Arrow(Up|Down)$/.test(key)) step(element, key === "ArrowUp" ? -1 : 1);
}

/**
 * @param {Element} element
 * @param {string} chord
 */
function keyUp(element, chord) {
  fireKind(element, "KeyboardEvent", "keyup", strokeOf(chord));
}

/** @param {Input} element */
function enter(element) {
  if (element.matches(`${BUTTON}, a[href], area[href]`)) return click(element, {});
  if (element.localName !== "input" && isEditable(element)) {
    return edit(element, isTextField(element) ? "insertLineBreak" : "insertParagraph", null, (text) => `${text}\n`);
  }
  endEdit(element);
  const form = element.localName === "form" ? element : element.form;
  if (form) submitImplicitly(form);
}

/**
 * https://html.spec.whatwg.org/#implicit-submission
 * @param {HTMLFormElement} form
 */
function submitImplicitly(form) {
  const button = defaultButtonOf(form);
  if (button) click(button, {});
  else require("../html/forms.js").requestSubmit(form, null);
}

/** @param {HTMLFormElement} form */
function defaultButtonOf(form) {
  return [...form.elements].find((/** @type {Input} */ control) => /^(submit|image)$/.test(control.type));
}

/**
 * Moves the focus to the next element, or the one before, in the order of the tree.
 * @param {Input} element
 * @param {number} direction
 */
function tab(element, direction) {
  const isStop = (/** @type {Input} */ own) =>
    own === element || (!host.attribute(own, "tabindex")?.startsWith("-") && own.checkVisibility());
  const stops = [...element.getRootNode().querySelectorAll(FOCUSABLE)].filter(isStop);
  moveFocus(stops[stops.indexOf(element) + direction] ?? null);
}

/** @param {Element} element */
function escape(element) {
  const dialog = lineage(element).find((own) => own.matches("dialog[open]"));
  if (dialog && fire(dialog, "cancel", false, true)) dialog.close();
}

/**
 * @param {HTMLSelectElement} select
 * @param {number} direction
 */
function step(select, direction) {
  const options = [...select.options].filter((option) => option.selected || !option.matches(":disabled"));
  const next = options[options.findIndex((option) => option.selected) + direction];
  if (next) choose(select, next);
}

module.exports = { keyDown, keyUp };
