// Submitting and resetting forms. https://html.spec.whatwg.org/#form-submission-2

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");

/** @typedef {[name: string, value: Input]} Entry */

/** The forms that are in each of these steps, which none may enter twice. */
const [gathering, asking, resetting] = [new WeakSet(), new WeakSet(), new WeakSet()];

/**
 * @template T
 * @param {WeakSet<object>} step
 * @param {Element} form
 * @param {() => T} run
 */
function within(step, form, run) {
  step.add(form);
  try {
    return run();
  } finally {
    step.delete(form);
  }
}

/**
 * @param {Element} form
 * @param {Input} submitter
 */
function checkSubmitter(form, submitter) {
  if (!host.isNode(submitter) || !/^(submit|image)$/.test(host.controlType(submitter))) {
    throw new TypeError("The submitter is not a submit button.");
  }
  if (host.formOwner(submitter) !== form) throw new DOMException("The submitter is another form's.", "NotFoundError");
}

/**
 * @param {Input} control
 * @param {Element | null} form The form whose encoding is sent as `_charset_`.
 * @returns {Entry[]}
 */
function entriesOfControl(control, form) {
  const [type, name] = [host.controlType(control), host.attribute(control, "name") ?? ""];
  if (type === "") return require("./internals.js").entriesOf(control, name);
  if (type !== "file") return host.entriesOf(control, form);
  const { File } = require("../file.js");
  const files =
    control.files.length > 0 ? [...control.files] : [new File([], "", { type: "application/octet-stream" })];
  return files.map((file) => [name, file]);
}

/**
 * What a form sends, once the page has had its chance to change that.
 * https://html.spec.whatwg.org/#constructing-the-form-data-set
 * @param {Input} form
 * @param {Element | null | undefined} submitter
 * @returns {Entry[]}
 */
function entriesOf(form, submitter, isSent = false) {
  if (!host.isNode(form) || !host.isTag(form, "form")) throw new TypeError("The argument is not a form.");
  if (submitter != null) checkSubmitter(/** @type {Input} */ (form), submitter);
  if (gathering.has(form)) throw new DOMException("The form is already gathering its entries.", "InvalidStateError");
  const { FormData } = require("../fetch/form_data.js");
  const formData = new FormData();
  return within(gathering, /** @type {Input} */ (form), () => {
    for (const control of host.sendingControls(form, submitter)) {
      for (const [name, value] of entriesOfControl(control, isSent ? /** @type {Input} */ (form) : null)) {
        FormData.prototype.append.call(formData, name, value);
      }
    }
    fireKind(form, "FormDataEvent", "formdata", { bubbles: true, formData });
    return [.../** @type {Input} */ (formData)];
  });
}

const mayNavigate = (/** @type {Element} */ form) => host.isConnected(form) && !!host.windowOf(form);

/**
 * Submits as a button does: the page is asked first.
 * @param {HTMLFormElement} form
 * @param {Element | null} submitter
 */
function requestSubmit(form, submitter) {
  if (!mayNavigate(form) || gathering.has(form) || asking.has(form)) return;
  const isUnchecked = (host.attribute(form, "novalidate") ?? host.attribute(submitter, "formnovalidate")) !== null;
  const mayGo = within(asking, form, () => {
    if (!isUnchecked && !require("./validity.js").validate(host.listedElements(form), true)) return false;
    return fireKind(form, "SubmitEvent", "submit", { bubbles: true, cancelable: true, submitter });
  });
  if (mayGo) submit(form, submitter);
}

/**
 * https://html.spec.whatwg.org/#form-submission-algorithm
 * @param {HTMLFormElement} form
 * @param {Element | null} submitter
 */
function submit(form, submitter) {
  if (!mayNavigate(form) || gathering.has(form)) return;
  const { newBoundary } = require("../fetch/form_data.js");
  if (submitter && (host.formOwner(submitter) !== form || !/^(submit|image)$/.test(host.controlType(submitter)))) {
    submitter = null;
  }
  const entries = entriesOf(form, submitter, true);
  if (!mayNavigate(form)) return;
  const setting = (/** @type {string} */ name) =>
    host.attribute(submitter, `form${name}`) ?? host.attribute(form, name) ?? "";
  if (setting("method").toLowerCase() === "dialog") {
    const dialog = host.global("Element").prototype.closest.call(form, "dialog");
    if (dialog) require("./top_layer.js").closeDialog(dialog, host.attribute(submitter, "value"));
  } else if (/^\s*javascript:/i.test(setting("action"))) host.navigate(setting("action"), setting("target"));
  else host.submit(form, submitter, entries.map(toField), { boundary: newBoundary(), target: setting("target") });
}

/** @param {Entry} entry */
function toField([name, value]) {
  if (typeof value === "string") return { name, text: value };
  return { name, text: value.name, type: value.type, bytes: require("../file.js").contentOf(value).bytes };
}

/** @param {HTMLFormElement} form */
function reset(form) {
  if (resetting.has(form)) return;
  within(resetting, form, () => {
    if (!fire(form, "reset", true, true)) return;
    host.resetForm(form);
    for (const control of host.listedElements(form)) {
      if (host.controlType(control) === "") host.react(control, "formResetCallback");
      else if (host.attribute(control, "pattern") !== null) require("./validity.js").checkPattern(control);
    }
  });
}

/** @type {Members<HTMLFormElement>} */
const HTMLFormElement = {
  submit() {
    submit(this, null);
  },

  /** @param {Element | null} [submitter] */
  requestSubmit(submitter = null) {
    if (submitter !== null) checkSubmitter(this, submitter);
    requestSubmit(this, submitter);
  },

  reset() {
    reset(this);
  },
};

/**
 * Chooses the files of an input, without any event.
 * @param {HTMLInputElement} input
 * @param {Input[]} files
 */
function setFiles(input, files) {
  input.files = require("../file.js").fileList(files);
}

module.exports = { HTMLFormElement, entriesOf, requestSubmit, reset, setFiles };
