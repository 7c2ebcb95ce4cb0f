// What a custom element keeps to itself. https://html.spec.whatwg.org/#element-internals

const host = require("../host");
const { attributes, expose, needs, refuseConstruction, toDictionary } = require("../webidl.js");
const { complaintAbout, declareFaults, validate, validityOf } = require("./validity.js");

const ARIA = `Atomic AutoComplete BrailleLabel BrailleRoleDescription Busy Checked ColCount ColIndex ColIndexText ColSpan
  Current Description Disabled Expanded HasPopup Hidden Invalid KeyShortcuts Label Level Live Modal MultiLine
  MultiSelectable Orientation Placeholder PosInSet Pressed ReadOnly Relevant Required RoleDescription RowCount RowIndex
  RowIndexText RowSpan Selected SetSize Sort ValueMax ValueMin ValueNow ValueText`;

/** @typedef {{ element: Element, states: Set<string>, stateSet: object, aria: Record<string, string | null> }} State */

/** @type {WeakMap<object, State>} By the internals, and by their set of states. */
const states = new WeakMap();

/** The elements that have been given their internals. */
const attached = new WeakSet();

/** @type {WeakMap<Element, string | File | [string, string | File][] | null>} */
const formValues = new WeakMap();

const unsupported = (/** @type {string} */ message) => new DOMException(message, "NotSupportedError");

/** @param {object} holder */
function stateOf(holder) {
  const state = states.get(holder);
  if (!state) throw new TypeError("Illegal invocation");
  return state;
}

/** @param {object} internals */
function controlOf(internals) {
  const { element } = stateOf(internals);
  if (!host.customElement(element)?.isFormAssociated) throw unsupported("The element is not form-associated.");
  return element;
}

/**
 * @template T
 * @param {object} set
 * @param {(names: Set<string>) => T} change
 */
function changeStates(set, change) {
  const { element, states } = stateOf(set);
  const result = change(states);
  host.setCustomStates(element, [...states]);
  return result;
}

class CustomStateSet {
  constructor() {
    refuseConstruction();
  }

  get size() {
    return stateOf(this).states.size;
  }
  /** @param {Input} name */
  has(name) {
    return stateOf(this).states.has(`${name}`);
  }
  /** @param {Input} name */
  add(name) {
    changeStates(this, (names) => names.add(`${name}`));
    return this;
  }
  /** @param {Input} name */
  delete(name) {
    return changeStates(this, (names) => names.delete(`${name}`));
  }
  clear() {
    changeStates(this, (names) => names.clear());
  }
  /** @param {Function} callback */
  forEach(callback, receiver = undefined) {
    stateOf(this).states.forEach((name) => callback.call(receiver, name, name, this));
  }
  entries() {
    return stateOf(this).states.entries();
  }
  keys() {
    return stateOf(this).states.keys();
  }
  values() {
    return stateOf(this).states.values();
  }
  [Symbol.iterator]() {
    return stateOf(this).states.values();
  }
}

class ElementInternals {
  constructor() {
    refuseConstruction();
  }

  get shadowRoot() {
    return host.internalShadowRoot(stateOf(this).element);
  }
  get states() {
    return stateOf(this).stateSet;
  }
  get form() {
    return host.formOwner(controlOf(this));
  }
  get labels() {
    return host.labels(controlOf(this));
  }
  get willValidate() {
    return host.willValidate(controlOf(this));
  }
  get validity() {
    return validityOf(controlOf(this));
  }
  get validationMessage() {
    return complaintAbout(controlOf(this));
  }

  /** @param {Input} value */
  setFormValue(value) {
    needs(1, arguments);
    const control = controlOf(this);
    const isOf = (/** @type {string} */ name) => typeof value === "object" && value instanceof host.global(name);
    const kept = value == null ? null : isOf("FormData") ? [...value] : isOf("File") ? value : `${value}`;
    formValues.set(control, kept);
    host.storeValue(control, typeof kept === "string" ? kept : null);
  }

  /** @param {Input} [anchor] */
  setValidity(flags = undefined, message = "", anchor = undefined) {
    if (anchor !== undefined && !(anchor instanceof host.global("HTMLElement"))) {
      throw new TypeError("The anchor is not an HTML element.");
    }
    const control = controlOf(this);
    declareFaults(control, toDictionary(flags), `${message}`);
    if (anchor && (anchor === control || !host.lineage(anchor).includes(control))) {
      throw new DOMException("The anchor is not inside the element.", "NotFoundError");
    }
  }

  checkValidity() {
    return validate([controlOf(this)], false);
  }
  reportValidity() {
    return validate([controlOf(this)], true);
  }
}

attributes(
  ElementInternals.prototype,
  ["role", ...ARIA.split(/\s+/).map((name) => `aria${name}`)],
  (internals, name) => stateOf(internals).aria[name] ?? null,
  (internals, name, value) => (stateOf(internals).aria[name] = value == null ? null : `${value}`),
);

/**
 * What a form-associated element sends.
 * @param {Element} control
 * @param {string} name
 * @returns {[string, string | File][]}
 */
function entriesOf(control, name) {
  const value = formValues.get(control) ?? [];
  return Array.isArray(value) ? value : name ? [[name, value]] : [];
}

/** @type {Members<HTMLElement>} */
const HTMLElement = {
  attachInternals() {
    const definition = host.customElement(this);
    if (!definition || definition.disablesInternals) throw unsupported("The element cannot have internals.");
    if (attached.has(this)) throw unsupported("The element has its internals already.");
    attached.add(this);
    const [internals, stateSet] = [ElementInternals, CustomStateSet].map(({ prototype }) => Object.create(prototype));
    const state = { element: this, states: new Set(), stateSet, aria: {} };
    states.set(internals, state).set(stateSet, state);
    return internals;
  },
};

expose(CustomStateSet, ElementInternals);
module.exports = { CustomStateSet, ElementInternals, HTMLElement, entriesOf };
