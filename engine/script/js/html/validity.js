// What a form's controls demand of their values. https://html.spec.whatwg.org/#constraints

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { perObject } = require("../webidl.js");

const stateOf = perObject(() => ({ customError: "" }));

const EMAIL = /^[\w.!#$%&'*+/=?^`{|}~-]+@[^\s@,.]+(\.[^\s@,.]+)*$/;
const NUMERIC = /^(number|range)$/;
const ORDERED = /^(number|range|date|datetime-local|month|time|week)$/;

/**
 * The radio buttons of which at most one is checked along with this one.
 * @param {Input} radio
 * @returns {Input[]}
 */
function groupOf(radio) {
  if (!radio.name) return [radio];
  const all = [...radio.getRootNode().querySelectorAll("input[type=radio i]")];
  return all.filter((other) => other.name === radio.name && other.form === radio.form);
}

/** @param {Input} control */
function isEmpty(control) {
  if (control.type === "radio") return !groupOf(control).some((radio) => radio.checked);
  return control.type === "checkbox" ? !control.checked : control.value === "";
}

/** @param {Input} control */
function isOfWrongType({ type, value, multiple }) {
  if (type === "url") return host.parseUrl(value) === null;
  return (
    type === "email" &&
    !(multiple ? value.split(",") : [value]).every((/** @type {string} */ one) => EMAIL.test(one.trim()))
  );
}

/** @param {Input} control */
function missesPattern({ pattern, value }) {
  try {
    return !!pattern && !new RegExp(`^(?:${pattern})$`, "v").test(value);
  } catch {
    return false;
  }
}

/**
 * Whether `left` comes before `right`. Dates and times are written so that their text sorts.
 * @param {string} type
 * @param {string} left
 * @param {string} right
 */
function precedes(type, left, right) {
  return ORDERED.test(type) && !!left && !!right && (NUMERIC.test(type) ? +left < +right : left < right);
}

/**
 * For each flag of `ValidityState`, the complaint about a control that raises it.
 * @type {Record<string, (control: Input) => string | false>}
 */
const RULES = {
  customError: (control) => stateOf(control).customError,
  valueMissing: (control) => !!control.required && isEmpty(control) && "It is required.",
  badInput: ({ type, value }) => type === "number" && Number.isNaN(+value) && "It must be a number.",
  typeMismatch: (control) => !!control.value && isOfWrongType(control) && `It must be a valid ${control.type}.`,
  patternMismatch: (control) => !!control.value && missesPattern(control) && `It must match ${control.pattern}.`,
  tooShort: ({ value, minLength }) => !!value && value.length < minLength && `It needs ${minLength} characters.`,
  rangeUnderflow: ({ type, value, min }) => precedes(type, value, min) && `It must be at least ${min}.`,
  rangeOverflow: ({ type, value, max }) => precedes(type, max, value) && `It must be at most ${max}.`,
};

/** @param {Input} control */
function isValidated(control) {
  const isBarred = /^(hidden|reset|button|fieldset|output)$/.test(control.type) || control.readOnly;
  return !isBarred && !control.matches(":disabled");
}

/** @param {Input} control */
function complaintAbout(control) {
  if (!isValidated(control)) return "";
  return Object.values(RULES).reduce((found, rule) => found || rule(control) || "", "");
}

/**
 * Fires `invalid` at each control that is. True if there is none.
 * @param {Iterable<Input>} controls
 * @param {boolean} tellsPerson
 */
function validate(controls, tellsPerson) {
  const invalid = [...controls].filter(complaintAbout);
  for (const control of invalid) {
    const message = `${control.name || control.id || control.type}: ${complaintAbout(control)}`;
    if (fire(control, "invalid", false, true) && tellsPerson) host.complain(message);
  }
  return invalid.length === 0;
}

/** @type {Members<HTMLInputElement>} */
const FormControl = {
  get validity() {
    const flags = Object.entries(RULES).map(([flag, rule]) => [flag, isValidated(this) && !!rule(this)]);
    const valid = flags.every(([, isRaised]) => !isRaised);
    return { ...Object.fromEntries(flags), stepMismatch: false, tooLong: false, valid };
  },
  get validationMessage() {
    return complaintAbout(this);
  },
  get willValidate() {
    return isValidated(this);
  },
  checkValidity() {
    return validate([this], false);
  },
  reportValidity() {
    return validate([this], true);
  },
  /** @param {Input} message */
  setCustomValidity(message) {
    stateOf(this).customError = `${message}`;
  },
};

/** @type {Members<HTMLFormElement>} */
const HTMLFormElement = {
  checkValidity() {
    return validate(this.elements, false);
  },
  reportValidity() {
    return validate(this.elements, true);
  },
};

module.exports = { FormControl, HTMLFormElement, groupOf, validate };
