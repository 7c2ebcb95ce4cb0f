// Which element has the focus. https://html.spec.whatwg.org/#focus

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");

const FOCUSABLE = `:is(a[*|href], area[href], button, input:not([type=hidden i]), select, textarea, iframe, dialog,
  details > summary:first-of-type, :is(audio, video)[controls], [tabindex]:not([tabindex=""]),
  [contenteditable]:not([contenteditable=false i])):not(:disabled)`;

/** @type {WeakMap<Element, string>} What each field held before a person began to edit it. */
const valuesBeforeEdit = new WeakMap();

/** @type {Element[] | null} The elements that have asked for the focus, or null once one has had it. */
let autofocusing = [];

/**
 * The element and those that it is shown in, through slots and shadow roots.
 * @param {Element | null} element
 * @returns {Input[]}
 */
function lineage(element) {
  return element ? host.lineage(element) : [];
}

/**
 * Whether the element is out of reach: by `inert`, or behind a modal dialog.
 * @param {Element} element
 */
function isInert(element) {
  const modal = host.topLayer().findLast((own) => own.matches(":modal"));
  const decider = lineage(element).find((own) => own === modal || host.attribute(own, "inert") !== null);
  return decider ? host.attribute(decider, "inert") !== null : !!modal;
}

/** @param {Element} element */
function isFocusable(element) {
  return element.matches(FOCUSABLE) && host.isVisible(element) && !isInert(element);
}

/**
 * The element that takes the focus for all that is in a dialog or a shadow root.
 * https://html.spec.whatwg.org/#focus-delegate
 * @param {ParentNode} scope
 * @returns {Input}
 */
function delegateIn(scope, isSequential = false) {
  const inside = [...scope.querySelectorAll("*")];
  const asking = inside.filter((own) => host.attribute(own, "autofocus") !== null);
  const others = isSequential ? inside.filter((own) => !host.attribute(own, "tabindex")?.startsWith("-")) : inside;
  for (const element of [...asking, ...others]) {
    const area = focusableArea(element);
    if (area) return area;
  }
  return null;
}

/**
 * @param {Element} element
 * @returns {Input}
 */
function focusableArea(element) {
  const root = host.shadowRoot(element);
  if (!root?.delegatesFocus) return isFocusable(element) ? element : null;
  return root.activeElement ? host.focused() : delegateIn(root);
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

/**
 * A listener that moves the focus elsewhere has the last word.
 * @param {Element | null} next
 */
function moveFocus(next) {
  const previous = host.focused();
  if (previous === next) return;
  /** @type {(target: Element, relatedTarget: Element | null, type: string, bubbles: boolean) => void} */
  const announce = (target, relatedTarget, type, bubbles) => {
    fireKind(target, "FocusEvent", type, { bubbles, composed: true, relatedTarget, view: globalThis });
  };
  if (previous) {
    host.setFocused(null);
    endEdit(previous);
    announce(previous, next, "blur", false);
    announce(previous, host.focused() ? null : next, "focusout", true);
  }
  if (!next || host.focused()) return;
  host.setFocused(next);
  if (host.focused() === next) announce(next, previous, "focus", false);
  if (host.focused() === next) announce(next, previous, "focusin", true);
}

/** @param {Input} element */
function focus(element) {
  const area =
    focusableArea(element) ?? (host.isTag(element, "label") && element.control && focusableArea(element.control));
  if (area) moveFocus(area);
}

/**
 * https://html.spec.whatwg.org/#the-autofocus-attribute
 * @param {Element} element
 */
function offerAutofocus(element) {
  if (autofocusing?.push(element) !== 1) return;
  host.queueTask(() => {
    const area = !host.focused() && autofocusing?.values().map(focusableArea).find(Boolean);
    autofocusing = area || host.focused() ? null : [];
    if (area) moveFocus(area);
  });
}

/** @type {Members<HTMLElement>} */
const HTMLOrSVGElement = {
  focus() {
    focus(this);
  },

  blur() {
    const root = host.shadowRoot(this);
    if (host.focused() === this || (root?.delegatesFocus && root.activeElement)) moveFocus(null);
  },
};

module.exports = {
  FOCUSABLE,
  HTMLOrSVGElement,
  beginEdit,
  delegateIn,
  endEdit,
  focus,
  isFocusable,
  isInert,
  lineage,
  moveFocus,
  offerAutofocus,
};
