// What a browser does about a key that the page has let through.

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { FOCUSABLE, announceChange, click, endEdit, focus, lineage, moveFocus } = require("../html/interaction.js");
const { choose, edit, isEditable, isTextField, placeCaret, selectAll, selectionOf } = require("./editing.js");

/** @typedef {{ key: string } & Record<string, Input>} Stroke */

const BUTTON = "button, summary, input:is([type=submit i], [type=image i], [type=reset i], [type=button i])";
const CHECKABLE = "input:is([type=checkbox i], [type=radio i])";

/** @type {Record<string, number>} Which way each arrow goes through a list. */
const ARROWS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

/**
 * @param {Input} element
 * @param {Stroke} stroke
 */
function afterKeyDown(element, { key, ctrlKey, altKey, metaKey, shiftKey }) {
  if (ctrlKey || altKey || metaKey) {
    if (!altKey && /^a$/i.test(key)) selectAll(element);
  } else if (key === "Enter") enter(element, shiftKey);
  else if (key === "Tab") tab(element, shiftKey ? -1 : 1);
  else if (key === "Escape") escape(element);
  else if (key === "Backspace") edit(element, "deleteContentBackward");
  else if (key === "Delete") edit(element, "deleteContentForward");
  else if ([...key].length === 1) edit(element, "insertText", key);
  else if (key in ARROWS) arrow(element, key);
  else if (key === "Home" && isTextField(element)) placeCaret(element, 0);
  else if (key === "End") placeCaret(element);
}

/**
 * @param {Element} element
 * @param {Stroke} stroke
 */
function afterKeyUp(element, { key }) {
  if (key === " " && element.matches(`${BUTTON}, ${CHECKABLE}`)) click(element, {});
}

/**
 * @param {Input} element
 * @param {boolean} isShifted
 */
function enter(element, isShifted) {
  if (element.matches(`${BUTTON}, a[href], area[href]`)) return click(element, {});
  if (element.localName !== "input" && isEditable(element)) {
    return edit(element, isShifted || isTextField(element) ? "insertLineBreak" : "insertParagraph");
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
  const controls = /** @type {Input} */ (form.getRootNode()).querySelectorAll("button, input");
  const button = [...controls].find((control) => control.form === form && /^(submit|image)$/.test(control.type));
  if (button) click(button, {});
  else require("../html/forms.js").requestSubmit(form, null);
}

/**
 * Moves the focus to the next stop, or the one before. https://html.spec.whatwg.org/#sequential-focus-navigation
 * @param {Input} element
 * @param {number} direction
 */
function tab(element, direction) {
  const indexOf = (/** @type {Element} */ own) => parseInt(host.attribute(own, "tabindex") ?? "") || 0;
  const isStop = (/** @type {Input} */ own) => own.matches(FOCUSABLE) && indexOf(own) >= 0 && own.checkVisibility();
  const stops = composedElements(element.ownerDocument).filter((own) => own === element || isStop(own));
  const rank = (/** @type {Element} */ own) => (indexOf(own) > 0 ? indexOf(own) : 2 ** 31);
  stops.sort((first, second) => rank(first) - rank(second));
  const next = stops[stops.indexOf(element) + direction] ?? null;
  moveFocus(next);
  if (next?.localName === "input" && host.focused() === next) selectAll(next);
}

/**
 * In the order in which they are shown, through shadow roots and slots.
 * @param {Input} root
 */
function composedElements(root) {
  const [found, waiting] = [[], [...root.children].reverse()];
  for (let element; (element = waiting.pop());) {
    found.push(element);
    const assigned = element.localName === "slot" ? element.assignedElements() : [];
    const children = assigned.length ? assigned : [...(element.shadowRoot ?? element).children];
    while (children.length) waiting.push(children.pop());
  }
  return found;
}

/** @param {Element} element */
function escape(element) {
  const dialog = lineage(element).find((own) => own.matches("dialog[open]"));
  if (dialog && fire(dialog, "cancel", false, true)) dialog.close();
}

/**
 * @param {Input} element
 * @param {string} key
 */
function arrow(element, key) {
  const [direction, isVertical] = [ARROWS[key], /Up|Down/.test(key)];
  const type = element.matches("input, select") ? element.type : "";
  if (type === "select-one") nextOption(element, direction);
  else if (type === "radio") nextRadio(element, direction);
  else if (type === "range" || (type === "number" && isVertical)) spin(element, isVertical ? -direction : direction);
  else if (isTextField(element) && !isVertical) {
    const [start, end] = selectionOf(element);
    placeCaret(element, start === end ? Math.max(start + direction, 0) : direction < 0 ? start : end);
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {number} direction
 */
function nextOption(select, direction) {
  const options = [...select.options].filter((option) => option.selected || !option.matches(":disabled"));
  const next = options[options.findIndex((option) => option.selected) + direction];
  if (next) choose(select, next);
}

/**
 * @param {Input} radio
 * @param {number} direction
 */
function nextRadio(radio, direction) {
  const radios = [...radio.getRootNode().querySelectorAll("input[type=radio i]:enabled")];
  const group = radios.filter((other) => other.name === radio.name && other.form === radio.form);
  const next = group.at((group.indexOf(radio) + direction) % group.length);
  if (!next || next === radio) return;
  focus(next);
  click(next, {});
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
