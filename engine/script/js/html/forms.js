// Submitting forms, and the members of controls that the tree has no part in. https://html.spec.whatwg.org/#forms

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { perObject } = require("../webidl.js");

const stateOf = perObject(() => ({ customError: "", start: 0, end: 0 }));

/**
 * https://html.spec.whatwg.org/#form-submission-algorithm
 * @param {HTMLFormElement} form
 * @param {Element | null} submitter
 */
function submit(form, submitter) {
  const setting = (/** @type {string} */ name) =>
    host.attribute(submitter, `form${name}`) ?? host.attribute(form, name) ?? "";
  const action = setting("action") ? host.resolve(setting("action")) : host.url();
  const method = setting("method").toLowerCase();
  if (!action || !form.isConnected || method === "dialog" || !/^(_self|_top|_parent|)$/i.test(setting("target")))
    return;
  const entries = host.formEntries(form, submitter);
  const query = `${new (require("../url.js").URLSearchParams)(entries)}`;
  if (method !== "post") return host.navigate(host.withUrlPart(action, "search", `?${query}`));
  const isMultipart = setting("enctype").toLowerCase() === "multipart/form-data";
  const [body, type] = isMultipart
    ? require("../fetch/form_data.js").multipart(entries)
    : [new Uint8Array(host.encode(query)), "application/x-www-form-urlencoded"];
  host.navigate(action, type, body);
}

/** @type {Members<HTMLFormElement>} */
const HTMLFormElement = {
  get action() {
    return host.resolve(host.attribute(this, "action") || host.url()) ?? "";
  },
  set action(address) {
    this.setAttribute("action", address);
  },
  get method() {
    return /^(post|dialog)$/.exec(host.attribute(this, "method")?.toLowerCase() ?? "")?.[0] ?? "get";
  },
  set method(method) {
    this.setAttribute("method", method);
  },
  get length() {
    return this.elements.length;
  },

  submit() {
    submit(this, null);
  },

  /** @param {Element | null} [submitter] */
  requestSubmit(submitter = null) {
    if (fireKind(this, "SubmitEvent", "submit", { bubbles: true, cancelable: true, submitter }))
      submit(this, submitter);
  },

  reset() {
    if (fire(this, "reset", true, true)) host.resetForm(this);
  },
};

/** @this {HTMLInputElement} */
function checkValidity() {
  const { valid } = this.validity;
  if (!valid) fire(this, "invalid", false, true);
  return valid;
}

/** @type {Members<HTMLInputElement>} */
const FormControl = {
  get validity() {
    const customError = stateOf(this).customError !== "";
    const valueMissing = !!this.required && (this.type === "checkbox" ? !this.checked : this.value === "");
    return { customError, valueMissing, valid: !customError && !valueMissing };
  },

  get validationMessage() {
    return stateOf(this).customError;
  },
  checkValidity,
  reportValidity: checkValidity,
  /** @param {Input} message */
  setCustomValidity(message) {
    stateOf(this).customError = `${message}`;
  },
};

/** @type {Members<HTMLInputElement>} */
const TextControl = {
  get selectionStart() {
    return stateOf(this).start;
  },
  set selectionStart(start) {
    stateOf(this).start = start >>> 0;
  },
  get selectionEnd() {
    return stateOf(this).end;
  },
  set selectionEnd(end) {
    stateOf(this).end = end >>> 0;
  },
  select() {
    this.setSelectionRange(0, this.value.length);
  },
  setSelectionRange(start = 0, end = 0) {
    [this.selectionStart, this.selectionEnd] = [start, end];
  },
};

/** @type {Members<HTMLSelectElement>} */
const HTMLSelectElement = {
  get length() {
    return this.options.length;
  },
  set length(length) {
    [...this.options].slice(length).forEach((option) => option.remove());
  },
  /** @param {number} index */
  item(index) {
    return this.options.item(index);
  },

  /**
   * @param {Element} option
   * @param {Input} [before]
   */
  add(option, before) {
    const next = typeof before === "number" ? this.options[before] : before;
    (next?.parentNode ?? this).insertBefore(option, next);
  },

  /** @param {number} [index] */
  remove(index) {
    if (index === undefined) this.parentNode?.removeChild(this);
    else this.options[index]?.remove();
  },
};

module.exports = { FormControl, HTMLFormElement, HTMLSelectElement, TextControl };
