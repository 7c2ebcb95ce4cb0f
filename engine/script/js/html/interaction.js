// Clicks and focus, as scripts cause them. https://html.spec.whatwg.org/#editing

const host = require("../host");
const { dispatch, fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");

const FOCUSABLE =
  ":is(a[href], button, input, select, textarea, summary, iframe, [tabindex], [contenteditable]):not(:disabled)";

/** The elements whose `click` is running. */
const clicking = new WeakSet();

/**
 * https://html.spec.whatwg.org/#dom-click
 * @param {Input} element
 */
function click(element) {
  const activated = element.closest("a[href], button, input, label, summary");
  const isCheckable = activated?.localName === "input" && /^(checkbox|radio)$/.test(activated.type);
  const wasChecked = activated?.checked;
  if (isCheckable) activated.checked = activated.type === "radio" || !wasChecked;
  const event = new (host.global("PointerEvent"))("click", {
    bubbles: true,
    cancelable: true,
    composed: true,
    view: globalThis,
  });
  if (!dispatch(element, event, false)) {
    if (isCheckable) activated.checked = wasChecked;
  } else if (isCheckable) {
    if (activated.checked !== wasChecked) for (const type of ["input", "change"]) fire(activated, type, true);
  } else if (activated) {
    activate(activated);
  }
}

/** @param {Input} element */
function activate(element) {
  if (element.localName === "a") {
    const leavesPage = element.hasAttribute("download") || !/^(_self|_top|_parent|)$/i.test(element.target);
    if (!leavesPage && host.resolve(element.href)) require("./history.js").navigate(element.href);
  } else if (element.localName === "label") element.control?.click();
  else if (element.localName === "summary") element.closest("details")?.toggleAttribute("open");
  else if (element.type === "submit" || element.type === "image") element.form?.requestSubmit(element);
  else if (element.type === "reset") element.form?.reset();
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
  if (previous) announce(previous, next, ["blur", "focusout"]);
  host.setFocused(next);
  if (next) announce(next, previous, ["focus", "focusin"]);
}

/** @type {Members<HTMLElement>} */
const HTMLElement = {
  click() {
    if (clicking.has(this) || this.matches(":disabled")) return;
    clicking.add(this);
    click(this);
    clicking.delete(this);
  },
};

/** @type {Members<HTMLElement>} */
const HTMLOrSVGElement = {
  focus() {
    if (this.isConnected && this.matches(FOCUSABLE)) moveFocus(this);
  },

  blur() {
    if (host.focused() === this) moveFocus(null);
  },
};

module.exports = { HTMLElement, HTMLOrSVGElement };
