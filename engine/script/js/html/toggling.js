// The `toggle` events of details, dialogs and popovers. https://html.spec.whatwg.org/#toggle-task-tracker

const host = require("../host");
const { fireKind } = require("../dom/events.js");

/** @type {WeakMap<Element, { oldState: string }>} The event that each element is due. */
const due = new WeakMap();

const statesFor = (/** @type {boolean} */ opens) =>
  opens ? { oldState: "closed", newState: "open" } : { oldState: "open", newState: "closed" };

/**
 * False if the page keeps the element from opening.
 * @param {Element} element
 * @param {boolean} opens
 * @param {Element | null} [source]
 */
function fireBeforeToggle(element, opens, source = null) {
  return fireKind(element, "ToggleEvent", "beforetoggle", { ...statesFor(opens), cancelable: opens, source });
}

/**
 * Changes that come before the event has fired are told as one.
 * @param {Element} element
 * @param {boolean} opens
 * @param {Element | null} [source]
 */
function queueToggle(element, opens, source = null) {
  const init = { ...statesFor(opens), source };
  init.oldState = due.get(element)?.oldState ?? init.oldState;
  due.set(element, init);
  host.queueTask(
    () => due.get(element) === init && due.delete(element) && fireKind(element, "ToggleEvent", "toggle", init),
  );
}

/**
 * Of the details that share a name, one is open.
 * @param {Input} details
 */
function detailsToggled(details) {
  const [isOpen, name] = [host.attribute(details, "open") !== null, host.attribute(details, "name")];
  queueToggle(details, isOpen);
  for (const other of isOpen && name ? details.getRootNode().querySelectorAll("details[open][name]") : []) {
    if (other !== details && host.attribute(other, "name") === name) other.removeAttribute("open");
  }
}

module.exports = { detailsToggled, fireBeforeToggle, queueToggle };
