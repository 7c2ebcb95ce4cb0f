// What a browser does about a key that the page has let through.

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { endEdit, focus, isFocusable, moveFocus } = require("../html/focus.js");
const { announceChange, click } = require("../html/interaction.js");
const { choose, edit, isEditable, isTextField, propose, selectAll } = require("./editing.js");

/** @typedef {{ key: string } & Record<string, Input>} Stroke */

const BUTTON = "button, summary, input:is([type=submit i], [type=image i], [type=reset i], [type=button i])";
const CHECKABLE = "input:is([type=checkbox i], [type=radio i])";

/** The fields of a click that no pointer has made. */
const BY_KEY = { pointerId: -1, which: 1 };

/** @type {Record<string, number>} How far each key goes through a list. */
const MOVES = {
  ArrowUp: -1,
  ArrowLeft: -1,
  ArrowDown: 1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

/**
 * @param {Input} element
 * @param {Stroke} stroke
 */
function afterKeyDown(element, stroke) {
  const { key, ctrlKey, altKey, metaKey, shiftKey } = stroke;
  const unit = ctrlKey || altKey ? "Word" : "Content";
  if (key === "Backspace") edit(element, `delete${unit}Backward`);
  else if (key === "Delete") edit(element, `delete${unit}Forward`);
  else if (key in MOVES) move(element, stroke);
  else if (ctrlKey || altKey || metaKey) {
    if (!altKey && /^a$/i.test(key)) selectAll(element);
  } else if (key === "Enter") enter(element, shiftKey);
  else if (key === "Tab") tab(element, shiftKey ? -1 : 1);
  else if (key === "Escape") escape(element);
  else if ([...key].length === 1 && element.localName === "select") seekOption(element, key);
  else if ([...key].length === 1) edit(element, "insertText", key);
}

/**
 * @param {Element} element
 * @param {Stroke} stroke
 */
function afterKeyUp(element, { key }) {
  if (key === " " && element.matches(`${BUTTON}, ${CHECKABLE}`)) click(element, BY_KEY);
}

/** @param {Input} element */
function isSearchField(element) {
  return element.localName === "input" && element.type === "search";
}

/**
 * @param {Input} element
 * @param {boolean} isShifted
 */
function enter(element, isShifted) {
  if (element.matches(`${BUTTON}, a[href], area[href]`)) return click(element, BY_KEY);
  if (element.localName !== "input" && isEditable(element)) {
    return edit(element, isShifted || isTextField(element) ? "insertLineBreak" : "insertParagraph");
  }
  if (isEditable(element) && !propose(element, "insertLineBreak")) return;
  endEdit(element);
  const form = element.localName === "form" ? element : element.form;
  if (form) submitImplicitly(form);
  if (isSearchField(element)) host.queueTask(() => fire(element, "search", true));
}

/**
 * https://html.spec.whatwg.org/#implicit-submission
 * @param {HTMLFormElement} form
 */
function submitImplicitly(form) {
  const controls = /** @type {Input} */ (form.getRootNode()).querySelectorAll("button, input");
  const button = [...controls].find((control) => control.form === form && /^(submit|image)$/.test(control.type));
  if (button) click(button, BY_KEY);
  else require("../html/forms.js").requestSubmit(form, null);
}

/**
 * Moves the focus to the next stop, or the one before. https://html.spec.whatwg.org/#sequential-focus-navigation
 * @param {Input} element
 * @param {number} direction
 */
function tab(element, direction) {
  const indexOf = (/** @type {Element} */ own) => parseInt(host.attribute(own, "tabindex") ?? "") || 0;
  const rank = (/** @type {Element} */ own) => (indexOf(own) > 0 ? indexOf(own) : 2 ** 31);
  const order = composedElements(element.ownerDocument).sort((first, second) => rank(first) - rank(second));
  if (direction < 0) order.reverse();
  const isStop = (/** @type {Element} */ own) =>
    isFocusable(own) && indexOf(own) >= 0 && own.localName !== "dialog" && !isPassedOver(own, element);
  const next = order.slice(order.indexOf(element) + 1).find(isStop) ?? null;
  moveFocus(next);
  if (next?.localName === "input" && host.focused() === next) selectAll(next);
}

/**
 * A group of radio buttons is one stop, at the one that is checked.
 * @param {Input} element
 * @param {Element} from
 */
function isPassedOver(element, from) {
  const group = element.localName === "input" && element.type === "radio" ? groupOf(element) : [];
  return group.includes(from) || group.some((radio) => radio !== element && radio.checked);
}

/**
 * @param {Input} radio
 * @returns {Input[]}
 */
function groupOf(radio) {
  return host.radioGroup(radio).filter((other) => !host.isDisabledControl(other));
}

/**
 * In the order in which they are shown, through shadow roots and slots.
 * @param {Input} root
 */
function composedElements(root) {
  /** @type {Element[]} */
  const found = [];
  const waiting = [...root.children].reverse();
  for (let element; (element = waiting.pop());) {
    found.push(element);
    const assigned = element.localName === "slot" ? element.assignedElements() : [];
    const children = assigned.length ? assigned : [...(element.shadowRoot ?? element).children];
    while (children.length) waiting.push(children.pop());
  }
  return found;
}

/** @param {Input} element */
function escape(element) {
  if (isSearchField(element) && isEditable(element) && element.value) {
    host.setValue(element, "");
    fire(element, "input", true);
    return void fire(element, "search", true);
  }
  require("../html/top_layer.js").requestClose();
}

/**
 * @param {Input} element
 * @param {Stroke} stroke
 */
function move(element, { key, ctrlKey, altKey, shiftKey }) {
  const [distance, isVertical] = [MOVES[key], /Up|Down/.test(key)];
  const [type, isArrow] = [element.matches("input, select") ? element.type : "", key.startsWith("Arrow")];
  if (type === "select-one") nextOption(element, distance);
  else if (type === "radio" && isArrow) nextRadio(element, distance);
  else if (type === "range" || (type === "number" && isVertical && isArrow)) {
    spin(element, isVertical ? -distance : distance);
  } else if (isTextField(element) && !isVertical) {
    const unit = !isArrow ? "line" : ctrlKey || altKey ? "word" : "character";
    require("./plain_text.js").moveCaret(element, unit, distance < 0, shiftKey);
  } else if (element.isContentEditable && !key.startsWith("Page")) {
    const across = ctrlKey || altKey ? "word" : "character";
    const unit = !isArrow ? `${ctrlKey ? "document" : "line"}boundary` : isVertical ? "line" : across;
    element.ownerDocument
      .getSelection()
      .modify(shiftKey ? "extend" : "move", distance < 0 ? "backward" : "forward", unit);
  }
}

/**
 * The options that a person can get to, and which of them is picked.
 * @param {HTMLSelectElement} select
 * @returns {[HTMLOptionElement[], number]}
 */
function optionsOf(select) {
  const options = [...select.options].filter((option) => option.selected || !option.matches(":disabled"));
  return [options, options.findIndex((option) => option.selected)];
}

/**
 * @param {HTMLSelectElement} select
 * @param {number} distance
 */
function nextOption(select, distance) {
  const [options, index] = optionsOf(select);
  const next = options[Math.max(Math.min(index + distance, options.length - 1), 0)];
  if (next && !next.selected) choose(select, next);
}

/**
 * Picks the next option that starts with a letter.
 * @param {HTMLSelectElement} select
 * @param {string} letter
 */
function seekOption(select, letter) {
  const [options, index] = optionsOf(select);
  const others = [...options.slice(index + 1), ...options.slice(0, Math.max(index, 0))];
  const next = others.find((option) => option.text.toLowerCase().startsWith(letter.toLowerCase()));
  if (next && !select.multiple) choose(select, next);
}

/**
 * @param {Input} radio
 * @param {number} direction
 */
function nextRadio(radio, direction) {
  const group = groupOf(radio);
  const next = group.at((group.indexOf(radio) + direction) % group.length);
  if (!next || next === radio) return;
  focus(next);
  click(next, BY_KEY);
}

/**
 * @param {HTMLInputElement} input
 * @param {number} steps
 */
function spin(input, steps) {
  if (input.readOnly) return;
  const limit = (/** @type {string} */ name, /** @type {number} */ usual) => {
    const stated = parseFloat(host.attribute(input, name) ?? "");
    return Number.isNaN(stated) ? usual : stated;
  };
  const [least, most] = input.type === "range" ? [0, 100] : [-Infinity, Infinity];
  const stepped = +(+input.value + steps * limit("step", 1)).toPrecision(15);
  const value = `${Math.max(Math.min(stepped, limit("max", most)), limit("min", least))}`;
  if (value === input.value) return;
  host.setValue(input, value);
  announceChange(input);
}

module.exports = { afterKeyDown, afterKeyUp };
