// A person's mouse. https://w3c.github.io/pointerevents/#mapping-for-devices-that-support-hover

const host = require("../host");
const { MODIFIER_FIELDS, fireKind } = require("../dom/events.js");
const { focus, isFocusable, lineage, moveFocus } = require("../html/focus.js");
const { click, follow } = require("../html/interaction.js");
const { placeCaret } = require("./editing.js");

/** @typedef {Generator<void, void>} Steps Each `yield` is a pause of the hand, in which the page runs on. */

/** @typedef {{ button: number, count: number, modifiers: string[] }} Press */

/** @type {Press} */
const PLAIN = { button: 0, count: 1, modifiers: [] };

/** The bit of each button in `buttons`. */
const BUTTON_BITS = [1, 4, 2];

/** @type {[kind: string, prefix: string, noButton: number][]} */
const DEVICES = [
  ["PointerEvent", "pointer", -1],
  ["MouseEvent", "mouse", 0],
];

/**
 * The fields of an event in the middle of the element.
 * @param {Element} element
 */
function pointAt(element) {
  const [x, y] = host.size(element).map((length) => Math.floor(length / 2));
  const place = { x, y, clientX: x, clientY: y, pageX: x, pageY: y, screenX: x, screenY: y, offsetX: x, offsetY: y };
  const pointer = { pointerId: 1, pointerType: "mouse", isPrimary: true };
  return { ...place, ...pointer, view: globalThis, bubbles: true, cancelable: true, composed: true };
}

/**
 * Moves the pointer onto an element, from wherever it was.
 * @param {Element} element
 * @param {object} [fields] Those in which its events differ from a plain move's.
 */
function hover(element, fields) {
  const [previous, point] = [host.hovered(), { ...pointAt(element), ...fields }];
  const [before, after] = [lineage(previous), lineage(element)];
  const left = before.filter((own) => !after.includes(own));
  const entered = after.filter((own) => !before.includes(own)).reverse();
  const local = { ...point, bubbles: false, cancelable: false, composed: false };
  host.setHovered(element);
  for (const [kind, device, button] of previous === element ? [] : DEVICES) {
    const from = { button, relatedTarget: previous };
    const to = { button, relatedTarget: element };
    if (previous?.isConnected) fireKind(previous, kind, `${device}out`, { ...point, ...to });
    for (const own of left) fireKind(own, kind, `${device}leave`, { ...local, ...to });
    fireKind(element, kind, `${device}over`, { ...point, ...from });
    for (const own of entered) fireKind(own, kind, `${device}enter`, { ...local, ...from });
  }
  for (const [kind, device, button] of DEVICES) fireKind(element, kind, `${device}move`, { ...point, button });
}

/**
 * Gives a way to find what is at the element's place later on: itself, the look-alike that the page has put there, or
 * else what was around it.
 * @param {Element} element
 */
function spotOf(element) {
  const path = lineage(element);
  const places = path.map((own) => [...(own.parentNode?.children ?? [])].indexOf(own));
  const parents = path.map((own) => own.parentNode);
  return () => {
    let depth = path.findIndex((own) => own.isConnected);
    let found = path[depth] ?? element;
    while (depth-- > 0) {
      const inner = (parents[depth]?.isConnected ? parents[depth] : found).children[places[depth]];
      if (inner?.localName !== path[depth].localName || inner.textContent !== path[depth].textContent) break;
      found = inner;
    }
    return found;
  };
}

/**
 * Gives the focus to the nearest element that takes it, or to none.
 * @param {Element} element
 */
function focusAround(element) {
  const before = host.focused();
  const next = lineage(element).find((own) => isFocusable(own) || host.shadowRoot(own)?.delegatesFocus);
  if (next) focus(next);
  else moveFocus(null);
  const after = host.focused();
  if (after && after !== before && lineage(after).includes(next)) placeCaret(after);
}

/**
 * Presses a button. False if the page wants no mouse events beside the pointer's.
 * @param {() => Element} under
 * @param {Record<string, Input>} fields
 */
function pressDown(under, fields) {
  const down = { ...fields, buttons: BUTTON_BITS[fields.button ?? 0], pressure: 0.5 };
  const hasMouseEvents = fireKind(under(), "PointerEvent", "pointerdown", { ...down, detail: 0 });
  if (hasMouseEvents && fireKind(under(), "MouseEvent", "mousedown", down)) focusAround(under());
  return hasMouseEvents;
}

/**
 * Moves to an element, and presses and releases a button there.
 * @param {Element} element
 * @returns {Steps}
 */
function* press(element, { button, count, modifiers } = PLAIN) {
  const under = spotOf(element);
  const held = Object.fromEntries(modifiers.map((name) => [MODIFIER_FIELDS[name], true]));
  hover(element, held);
  for (let detail = 1; detail <= count; detail++) {
    yield;
    const fields = { ...pointAt(element), ...held, button, which: button + 1, detail };
    const pressed = under();
    const hasMouseEvents = pressDown(under, fields);
    if (button === 2) fireKind(under(), "PointerEvent", "contextmenu", { ...fields, detail: 0 });
    yield;
    if (host.topLayer().length > 0 || element.ownerDocument.querySelector("dialog[open]")) {
      require("../html/top_layer.js").lightDismiss(under());
    }
    fireKind(under(), "PointerEvent", "pointerup", { ...fields, detail: 0 });
    if (lineage(under()).some(host.isDisabledControl)) return;
    if (hasMouseEvents) fireKind(under(), "MouseEvent", "mouseup", fields);
    if (pressed.isConnected) (button === 0 ? click : clickOtherwise)(pressed, fields);
    if (detail === 2 && button === 0) fireKind(under(), "MouseEvent", "dblclick", fields);
  }
}

/**
 * @param {Element} element
 * @param {Record<string, Input>} fields
 */
function clickOtherwise(element, fields) {
  const link = lineage(element).find((own) => own.matches("a[href], area[href]"));
  const isAllowed = fireKind(element, "PointerEvent", "auxclick", fields);
  if (isAllowed && link && fields.button === 1) follow(link, link.getAttribute("href"), fields);
}

module.exports = { hover, pointAt, press, pressDown };
