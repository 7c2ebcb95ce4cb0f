// What the server can have a person do: the ways to fill a control, then a function for each gesture.

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { endEdit, focus, lineage, moveFocus } = require("../html/interaction.js");
const { choose, isEditable, isTextField, placeCaret, selectAll, type } = require("./editing.js");
const { pressKey, releaseKey } = require("./keyboard.js");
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
  if (after && after !== before) placeCaret(after);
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
    // A person commits typed text by leaving its field, and many pages wait for that.
    if (isEditable(element) && host.focused() === element) moveFocus(null);
  },

  keydown: (element, key) => pressKey(recipient(element), key),
  keypress: (element, key) => pressKey(recipient(element), key),
  keyup: (element, key) => releaseKey(recipient(element), key),

  submit(element) {
    const form = element.form ?? lineage(element).find((own) => own.localName === "form");
    const focused = host.focused();
    if (focused) endEdit(focused);
    if (form) require("../html/forms.js").requestSubmit(form, /^(submit|image)$/.test(element.type) ? element : null);
  },
};

module.exports = { choose, selectAll, tick, type, ...gestures };
