// What the server can have a person do: the ways to fill a control, then a function for each gesture.

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { endEdit, focus, lineage, moveFocus } = require("../html/focus.js");
const { announceChange } = require("../html/interaction.js");
const { choose, chooseOnly, isTextField, placeCaret, selectAll, type } = require("./editing.js");
const { pressKey, releaseKey } = require("./keyboard.js");
const { hover, press } = require("./pointer.js");

/** @typedef {import("./pointer.js").Steps} Steps */
/** @typedef {(element: Input, detail: Input, wasFilled: boolean) => Steps | void} Gesture */

/**
 * Goes on to the next pause. False if there is none.
 * @param {Steps | void} steps What one of the functions below has given.
 */
function advance(steps) {
  return !!steps && !steps.next().done;
}

/**
 * @param {HTMLInputElement} input
 * @param {boolean} isTicked
 */
function* tick(input, isTicked) {
  if (input.checked !== isTicked) yield* press(input);
}

/** @param {[name: string, type: string, bytes: ArrayBuffer][]} picked */
function toFiles(picked) {
  const { File } = require("../file.js");
  return /** @type {Input[]} */ (picked.map(([name, type, bytes]) => new File([bytes], name, { type })));
}

/**
 * @param {HTMLInputElement} input
 * @param {Parameters<typeof toFiles>[0]} picked
 */
function attach(input, picked) {
  require("../html/forms.js").setFiles(input, toFiles(picked));
  announceChange(input);
}

/** @param {HTMLInputElement} input */
function cancelChooser(input) {
  fire(input, "cancel", true);
}

/**
 * Calls a function that the server has sent, and tells it what comes of that.
 * @param {() => Promise<string>} task
 * @param {Element | undefined} element
 * @param {number} number
 */
async function evaluate(task, element, number) {
  try {
    host.giveResult(number, false, await task.call(element));
  } catch (thrown) {
    host.giveResult(number, true, String(thrown));
  }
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
  hover: (element) => hover(element),
  press: (element, how) => press(element, how),
  drag: (start, end) => require("./dragging.js").drag(start, end),
  drop: (element, { files, data }) => require("./dragging.js").drop(element, toFiles(files), data),
  focus: (element) => void recipient(element),

  *click(element, _, wasFilled) {
    // Ticking or choosing was the click.
    if (!wasFilled || !/^(checkbox|radio|select-)/.test(element.type)) yield* press(element);
  },

  input(element) {
    fireKind(element, "InputEvent", "input", { bubbles: true, composed: true });
  },

  change(element, _, wasFilled) {
    const isAnnounced = wasFilled && "form" in element && !isTextField(element);
    if (!isAnnounced && !endEdit(element)) fire(element, "change", true);
    // A person commits a value by leaving its field, and many pages wait for that.
    if (host.focused() === element) moveFocus(null);
  },

  keydown: (element, key) => pressKey(recipient(element), key),
  keypress: (element, key) => pressKey(recipient(element), key),
  keyup: (element, key) => releaseKey(recipient(element), key),

  *typing(element, text) {
    const first = recipient(element);
    for (const key of text) yield* pressKey(host.focused() ?? first, key === "\n" ? "Enter" : key);
  },

  submit(element) {
    const form = element.form ?? lineage(element).find((own) => own.localName === "form");
    const focused = host.focused();
    if (focused) endEdit(focused);
    if (form) require("../html/forms.js").requestSubmit(form, /^(submit|image)$/.test(element.type) ? element : null);
  },
};

module.exports = { advance, attach, cancelChooser, choose, chooseOnly, evaluate, selectAll, tick, type, ...gestures };
