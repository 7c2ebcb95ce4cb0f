// A person's keyboard, with the US layout. https://w3c.github.io/uievents/#events-keyboardevents

const host = require("../host");
const { MODIFIER_FIELDS, fireKind } = require("../dom/events.js");
const { afterKeyDown, afterKeyUp } = require("./key_effects.js");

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
 * The fields of a key's events while these modifiers are down.
 * @param {string} key
 * @param {string[]} held
 * @returns {Stroke}
 */
function strokeOf(key, held) {
  const [code, keyCode, shiftKey] = placeOf(key);
  const modifiers = Object.fromEntries(held.map((name) => [MODIFIER_FIELDS[name], true]));
  const flow = { bubbles: true, cancelable: true, composed: true, view: globalThis };
  return { key, code, keyCode, which: keyCode, location: +(key in MODIFIER_FIELDS), shiftKey, ...modifiers, ...flow };
}

/**
 * @param {string} chord Such as `Enter` or `Control+a`.
 * @returns {[key: string, held: string[]]}
 */
function keysOf(chord) {
  const held = chord.split(/\+(?=.)/);
  return [held.pop() ?? "", held];
}

/**
 * Presses and releases a key, which does what it does unless the page objects. Each event goes where the focus is by
 * then.
 * @param {Element} element
 * @param {string} chord
 * @returns {import("./pointer.js").Steps}
 */
function* pressKey(element, chord) {
  const [[key, held], focused] = [keysOf(chord), host.focused()];
  const hasStayed = () => host.focused() === focused && element.isConnected;
  const target = () => (hasStayed() ? element : (host.focused() ?? element.ownerDocument.body ?? element));
  const send = (/** @type {string} */ type, /** @type {Stroke} */ own) =>
    fireKind(target(), "KeyboardEvent", type, own);

  held.forEach((modifier, index) => send("keydown", strokeOf(modifier, held.slice(0, index + 1))));
  const stroke = strokeOf(key, key in MODIFIER_FIELDS ? [...held, key] : held);
  let isAllowed = send("keydown", stroke);
  if (isAllowed && makesCharacter(target(), stroke)) {
    const charCode = key === "Enter" ? NAMED.Enter : (key.codePointAt(0) ?? 0);
    isAllowed = send("keypress", { ...stroke, charCode, keyCode: charCode, which: charCode });
  }
  if (isAllowed) afterKeyDown(target(), stroke);
  yield;
  if (send("keyup", strokeOf(key, held)) && isAllowed && hasStayed()) afterKeyUp(element, stroke);
  while (held.length) send("keyup", strokeOf(held.pop() ?? "", held));
}

/**
 * @param {Element} element
 * @param {Stroke} stroke
 */
function makesCharacter(element, { key, ctrlKey, altKey, metaKey }) {
  if (ctrlKey || altKey || metaKey) return false;
  return key === "Enter" ? !element.matches("a[href], area[href]") : [...key].length === 1;
}

/**
 * @param {Element} element
 * @param {string} chord
 */
function releaseKey(element, chord) {
  fireKind(element, "KeyboardEvent", "keyup", strokeOf(...keysOf(chord)));
}

module.exports = { pressKey, releaseKey };
