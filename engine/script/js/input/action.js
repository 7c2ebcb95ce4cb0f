// What the server can have a person do: three ways to fill a control, then a function for each gesture.

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { endEdit, focus, lineage } = require("../html/interaction.js");
const { choose, isTextField, type } = require("./editing.js");
const { keyDown, keyUp } = require("./keyboard.js");
const { hover, press } = require("./pointer.js");

/** @typedef {(element: Input, key: string, wasFilled: boolean) => unknown} Gesture */

/**
 * @param {HTMLInputElement} input
 * @param {boolean} isTicked
 */
function tick(input, isTicked) {
  if (input.checked !== isTicked) press(input);
}

/**
 * The element that keys go to once a person has turned to this one. The page may have passed the focus on.
 * @param {Element} element
 */
function recipient(element) {
  const before = host.focused();
  focus(element);
  const after = host.focused();
  return after && (after !== before || !element.isConnected) ? after : element;
}

/** @type {Record<string, Gesture>} */
const gestures = {
  hover,
  focus,

  click(element, _, wasFilled) {
    // Ticking or choosing was the click.
    if (!wasFilled || !/^(checkbox|radio|select-)/.test(element.type)) press(element);
  },

  input(element) {
    fireKind(element, "InputEvent", "input", { bubbles: true, composed: true });
  },

  change(element, _, wasFilled) {
    const isAnnounced = wasFilled && "form" in element && !isTextField(element);
    if (!isAnnounced && !endEdit(element)) fire(element, "change", true);
  },

  keydown: (element, key) => keyDown(recipient(element), key),
  keyup: (element, key) => keyUp(recipient(element), key),

  keypress(element, key) {
    const [target, before] = [recipient(element), host.focused()];
    keyDown(target, key);
    keyUp((host.focused() !== before && host.focused()) || target, key);
  },

  submit(element) {
    const form = element.form ?? lineage(element).find((own) => own.localName === "form");
    const focused = host.focused();
    if (focused) endEdit(focused);
    if (form) require("../html/forms.js").requestSubmit(form, /^(submit|image)$/.test(element.type) ? element : null);
  },
};

module.exports = { choose, tick, type, ...gestures };
