// Submitting forms, and the members of controls that the tree has no part in. https://html.spec.whatwg.org/#forms

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { perObject } = require("../webidl.js");

const stateOf = perObject(() => ({ start: 0, end: 0 }));

/**
 * https://html.spec.whatwg.org/#dom-form-requestsubmit
 * @param {HTMLFormElement} form
 * @param {Element | null} submitter
 */
function requestSubmit(form, submitter) {
  const isUnchecked = (host.attribute(form, "novalidate") ?? host.attribute(submitter, "formnovalidate")) !== null;
  if (!isUnchecked && !require("./validity.js").validate(form.elements, true)) return;
  if (fireKind(form, "SubmitEvent", "submit", { bubbles: true, cancelable: true, submitter })) submit(form, submitter);
}

/**
 * https://html.spec.whatwg.org/#form-submission-algorithm
 * @param {HTMLFormElement} form
 * @param {Element | null} submitter
 */
function submit(form, submitter) {
  const setting = (/** @type {string} */ name) =>
    host.attribute(submitter, `form${name}`) ?? host.attribute(form, name) ?? "";
  if (setting("method").toLowerCase() === "dialog")
    form.closest("dialog")?.close(host.attribute(submitter, "value") ?? "");
  else if (setting("action").startsWith("javascript:")) require("./history.js").navigate(setting("action"));
  else if (form.isConnected) {
    host.submit(form, submitter, require("../fetch/form_data.js").newBoundary(), setting("target"));
  }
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
    requestSubmit(this, submitter);
  },

  reset() {
    if (fire(this, "reset", true, true)) host.resetForm(this);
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

module.exports = { HTMLFormElement, HTMLSelectElement, TextControl, requestSubmit };
