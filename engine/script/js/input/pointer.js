// A person's mouse. https://w3c.github.io/pointerevents/#mapping-for-devices-that-support-hover

const host = require("../host");
const { fireKind } = require("../dom/events.js");
const { FOCUSABLE, click, lineage, moveFocus } = require("../html/interaction.js");
const { placeCaret } = require("./editing.js");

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
 */
function hover(element) {
  const [previous, point] = [host.hovered(), pointAt(element)];
  const [before, after] = [lineage(previous), lineage(element)];
  const left = before.filter((own) => !after.includes(own));
  const entered = after.filter((own) => !before.includes(own)).reverse();
  const local = { ...point, bubbles: false, cancelable: false, composed: false };
  host.setHovered(element);
  for (const [kind, device] of previous === element ? [] : DEVICES) {
    if (previous) fireKind(previous, kind, `${device}out`, { ...point, relatedTarget: element });
    for (const own of left) fireKind(own, kind, `${device}leave`, { ...local, relatedTarget: element });
    fireKind(element, kind, `${device}over`, { ...point, relatedTarget: previous });
    for (const own of entered) fireKind(own, kind, `${device}enter`, { ...local, relatedTarget: previous });
  }
  for (const [kind, device] of DEVICES) fireKind(element, kind, `${device}move`, point);
}

const DEVICES = [
  ["PointerEvent", "pointer"],
  ["MouseEvent", "mouse"],
];

/**
 * Presses and releases the main button over an element.
 * @param {Element} element
 */
function press(element) {
  hover(element);
  const path = lineage(element);
  // If a handler takes the element away, the rest of the press lands on what was around it.
  const under = () => path.find((own) => own.isConnected) ?? element;
  const up = { ...pointAt(element), which: 1 };
  const down = { ...up, buttons: 1, pressure: 0.5 };
  const hasMouseEvents = fireKind(under(), "PointerEvent", "pointerdown", down);
  if (!hasMouseEvents || fireKind(under(), "MouseEvent", "mousedown", { ...down, detail: 1 })) {
    const [before, next] = [host.focused(), path.find((own) => own.isConnected && own.matches(FOCUSABLE)) ?? null];
    moveFocus(next);
    if (next && next !== before && next === host.focused()) placeCaret(next);
  }
  fireKind(under(), "PointerEvent", "pointerup", up);
  if (hasMouseEvents) fireKind(under(), "MouseEvent", "mouseup", { ...up, detail: 1 });
  click(under(), { ...up, detail: 1 });
}

module.exports = { hover, press };
