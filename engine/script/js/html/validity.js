// What controls demand of their values. The tree finds the faults. https://html.spec.whatwg.org/#constraints

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { attributes, expose, needs, perObject, refuseConstruction } = require("../webidl.js");

/**
 * Each member of `ValidityState`, in the order of the tree's bits, with its complaint.
 * @type {Record<string, (attribute: (name: string) => string | null) => string>}
 */
const FAULTS = {
  valueMissing: () => "It is required.",
  typeMismatch: (attribute) => `It must be a valid ${attribute("type")}.`,
  patternMismatch: (attribute) => `It must match ${attribute("pattern")}.`,
  tooLong: (attribute) => `It takes at most ${attribute("maxlength")} characters.`,
  tooShort: (attribute) => `It needs ${attribute("minlength")} characters.`,
  rangeUnderflow: (attribute) => `It must be at least ${attribute("min")}.`,
  rangeOverflow: (attribute) => `It must be at most ${attribute("max")}.`,
  stepMismatch: (attribute) => `It must keep to steps of ${attribute("step") ?? 1}.`,
  badInput: (attribute) => `It must be a ${attribute("type")}.`,
  customError: () => "",
};
const NAMES = Object.keys(FAULTS);

/** @type {WeakMap<object, string>} What a script has said is wrong with a control. */
const messages = new WeakMap();

/** @type {WeakMap<object, Element>} */
const controls = new WeakMap();

class ValidityState {
  constructor() {
    refuseConstruction();
  }
}

attributes(ValidityState.prototype, [...NAMES, "valid"], (state, name) => {
  const [faults] = host.faults([/** @type {Element} */ (controls.get(state))]);
  return name === "valid" ? faults === 0 : (faults & (1 << NAMES.indexOf(name))) !== 0;
});

const validityOf = perObject((/** @type {Element} */ control) => {
  const state = Object.create(ValidityState.prototype);
  controls.set(state, control);
  return state;
});

/** @param {string} pattern */
function compile(pattern) {
  let depth = 0;
  // With the flag `v`, QuickJS refuses outside a class what is only reserved inside one.
  const source = pattern.replace(/\\.|[[\]/-]/gs, (token) => {
    depth += +(token === "[") - +(token === "]");
    return depth === 0 && /^[/-]$/.test(token) ? `\\x${token.charCodeAt(0).toString(16)}` : token;
  });
  // It must hold up by itself, before it is anchored.
  return new RegExp(`^(?:${new RegExp(source, "v").source})$`, "v");
}

/**
 * Only the script engine knows the regular expressions of `pattern`.
 * @param {HTMLInputElement} input
 */
function checkPattern(input) {
  const [pattern, value] = [host.attribute(input, "pattern"), host.value(input)];
  const values = input.type === "email" && input.multiple ? value.split(",") : [value];
  let misses = false;
  try {
    const whole = pattern === null ? /^/ : compile(pattern);
    misses = values.some((own) => own !== "" && !whole.test(own));
  } catch {
    // One that does not compile is ignored.
  }
  host.setMissesPattern(input, misses);
}

/**
 * @param {Element} control
 * @param {Record<string, unknown>} flags
 * @param {string} message
 */
function declareFaults(control, flags, message) {
  const faults = NAMES.reduce((bits, name, bit) => (flags[name] ? bits | (1 << bit) : bits), 0);
  if (faults && !message) throw new TypeError("A fault needs a message.");
  messages.set(control, faults ? message.replace(/\r\n?/g, "\n") : "");
  host.declareFaults(control, faults);
}

/** @param {Element} control */
function complaintAbout(control, faults = host.faults([control])[0]) {
  const fault = NAMES.find((_, bit) => faults & (1 << bit));
  return fault ? messages.get(control) || FAULTS[fault]((name) => host.attribute(control, name)) : "";
}

/**
 * Fires `invalid` at each control that is. True if there is none.
 * @param {Element[]} list
 * @param {boolean} tellsPerson
 */
function validate(list, tellsPerson) {
  const candidates = list.filter((control) => host.willValidate(control));
  const faults = host.faults(candidates);
  const unhandled = candidates.filter((control, index) => {
    if (faults[index] === 0 || !fire(control, "invalid", false, true) || !tellsPerson) return false;
    const name = host.attribute(control, "name") || control.id || host.controlType(control) || control.localName;
    host.complain(`${name}: ${complaintAbout(control, faults[index])}`);
    return true;
  });
  if (unhandled.length > 0) require("./focus.js").focus(unhandled[0]);
  return faults.every((own) => own === 0);
}

/** @type {Members<Element>} */
const FormControl = {
  get validity() {
    return validityOf(this);
  },
  get validationMessage() {
    return host.willValidate(this) ? complaintAbout(this) : "";
  },
  checkValidity() {
    return validate([this], false);
  },
  reportValidity() {
    return validate([this], true);
  },
  /** @param {Input} message */
  setCustomValidity(message) {
    needs(1, arguments);
    declareFaults(this, { customError: `${message}` }, `${message}`);
  },
};

/** @type {Members<HTMLFormElement>} */
const HTMLFormElement = {
  checkValidity() {
    return validate(host.listedElements(this), false);
  },
  reportValidity() {
    return validate(host.listedElements(this), true);
  },
};

expose(ValidityState);
module.exports = {
  FormControl,
  HTMLFormElement,
  ValidityState,
  checkPattern,
  complaintAbout,
  declareFaults,
  validate,
  validityOf,
};
