// Clicks and focus, whether a script or a person causes them. https://html.spec.whatwg.org/#editing

const host = require("../host");
const { dispatch, fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");

const FOCUSABLE = `:is(a[href], area[href], button, input:not([type=hidden i]), select, textarea, summary, iframe,
  [tabindex], [contenteditable]:not([contenteditable=false i])):not(:disabled)`;

/** The elements that do something of their own on a click, or keep a label around them from doing so. */
const ACTIVATED = "a[href], area[href], button, input, label, select, summary, textarea";

/** @type {WeakMap<Event, object>} The fields of each click that a person caused. */
const pointers = new WeakMap();

/** The elements whose `click` is running. */
const clicking = new WeakSet();

/** @type {WeakMap<Element, string>} What each field held before a person began to edit it. */
const valuesBeforeEdit = new WeakMap();

/**
 * The element and those that it is shown in, through slots and shadow roots.
 * @param {Element | null} element
 * @returns {Input[]}
 */
function lineage(element) {
  const nodes = element ? host.eventPath(element, true).map(([node]) => node) : [];
  return nodes.filter((node) => node.nodeType === node.ELEMENT_NODE);
}

/**
 * Fires `click`, and does what follows from it. https://dom.spec.whatwg.org/#eventtarget-activation-behavior
 * @param {Element} element
 * @param {object} [pointer] The fields of the event, if a person caused it.
 */
function click(element, pointer) {
  const activated = lineage(element).find((own) => own.matches(ACTIVATED));
  if (activated?.matches(":disabled")) return;
  const init = { bubbles: true, cancelable: true, composed: true, view: globalThis, ...pointer };
  const event = new (host.global("PointerEvent"))("click", init);
  if (pointer) pointers.set(event, pointer);
  dispatch(element, event, !!pointer);
}

/**
 * What comes before the listeners of a click. Gives what comes after them, if anything.
 * @param {Input[]} targets From the event's target up.
 * @param {Event} event
 * @returns {((wasCanceled: boolean) => void) | null}
 */
function beginActivation(targets, event) {
  const activated = targets.find((own) => own.nodeType === 1 && own.matches(ACTIVATED));
  if (!activated) return null;
  const isCheckable = activated.localName === "input" && /^(checkbox|radio)$/.test(activated.type);
  const undo = isCheckable ? check(activated) : null;
  return (wasCanceled) => {
    if (wasCanceled) undo?.();
    else if (undo && activated.isConnected) announceChange(activated);
    else if (!activated.matches(":disabled")) activate(activated, pointers.get(event));
  };
}

/**
 * Toggles a checkbox or checks a radio button. Gives a way back, unless nothing changed.
 * @param {HTMLInputElement} input
 */
function check(input) {
  const [wasChecked, isRadio] = [input.checked, input.type === "radio"];
  if (isRadio && wasChecked) return null;
  const group = isRadio ? require("./validity.js").groupOf(input) : [];
  const previous = group.find((radio) => radio.checked);
  host.setChecked(input, !wasChecked);
  return () => host.setChecked(previous ?? input, wasChecked || !!previous);
}

/** @param {Element} control */
function announceChange(control) {
  dispatch(control, new (host.global("Event"))("input", { bubbles: true, composed: true }));
  fire(control, "change", true);
}

/**
 * @param {Input} element
 * @param {object} [pointer]
 */
function activate(element, pointer) {
  const { localName, type, form } = element;
  if (localName === "a" || localName === "area") follow(element);
  else if (localName === "label") forward(element.control, pointer);
  else if (localName === "summary") toggle(element.parentElement);
  else if (form && (type === "submit" || type === "image")) require("./forms.js").requestSubmit(form, element);
  else if (form && type === "reset") host.global("HTMLFormElement").prototype.reset.call(form);
  else if (element.hasAttribute("commandfor")) command(element);
}

/** @param {Element} link */
function follow(link) {
  const url = host.resolve(host.attribute(link, "href") ?? "");
  const target = link.hasAttribute("download") ? "_blank" : (host.attribute(link, "target") ?? "");
  if (url) host.navigate(url, target);
}

/**
 * Passes a label's click on.
 * @param {HTMLElement | null} control
 * @param {object} [pointer]
 */
function forward(control, pointer) {
  if (control && pointer) focus(control);
  if (control) clickOnce(control, pointer);
}

/** @param {Input} details */
function toggle(details) {
  if (details?.localName !== "details") return;
  details.toggleAttribute("open");
  host.queueTask(() => fire(details, "toggle"));
}

/** @param {Input} button */
function command(button) {
  const dialog = button.getRootNode().getElementById?.(button.getAttribute("commandfor"));
  if (dialog?.localName !== "dialog") return;
  if (button.getAttribute("command") === "show-modal") dialog.showModal();
  else if (/close$/.test(button.getAttribute("command"))) dialog.close(button.value);
}

/**
 * @param {Element} element
 * @param {object} [pointer]
 */
function clickOnce(element, pointer) {
  if (clicking.has(element) || element.matches(":disabled")) return;
  clicking.add(element);
  click(element, pointer);
  clicking.delete(element);
}

/** @param {Input} field */
function beginEdit(field) {
  if (!valuesBeforeEdit.has(field)) valuesBeforeEdit.set(field, field.value);
}

/**
 * Fires `change` if an edit has left the field with another value. True if it did.
 * @param {Input} field
 */
function endEdit(field) {
  const isChanged = valuesBeforeEdit.has(field) && valuesBeforeEdit.get(field) !== field.value;
  valuesBeforeEdit.delete(field);
  if (isChanged) fire(field, "change", true);
  return isChanged;
}

/** @param {HTMLElement | null} next */
function moveFocus(next) {
  const previous = host.focused();
  if (previous === next) return;
  /** @type {(target: Element, relatedTarget: Element | null, types: string[]) => void} */
  const announce = (target, relatedTarget, types) => {
    types.forEach((type, bubbles) => fireKind(target, "FocusEvent", type, { bubbles, composed: true, relatedTarget }));
  };
  host.setFocused(null);
  if (previous) endEdit(previous);
  if (previous) announce(previous, next, ["blur", "focusout"]);
  host.setFocused(next);
  if (next) announce(next, previous, ["focus", "focusin"]);
}

/** @param {Input} element */
function focus(element) {
  const inner = element.shadowRoot?.delegatesFocus ? element.shadowRoot.querySelector(FOCUSABLE) : null;
  if (element.isConnected && (inner || element.matches(FOCUSABLE))) moveFocus(inner ?? element);
}

/** @type {Members<HTMLElement>} */
const HTMLElement = {
  click() {
    clickOnce(this);
  },
};

/** @type {Members<HTMLElement>} */
const HTMLOrSVGElement = {
  focus() {
    focus(this);
  },

  blur() {
    if (host.focused() === this) moveFocus(null);
  },
};

module.exports = {
  FOCUSABLE,
  HTMLElement,
  HTMLOrSVGElement,
  announceChange,
  beginActivation,
  beginEdit,
  click,
  endEdit,
  focus,
  lineage,
  moveFocus,
};
