// Dialogs and popovers. https://html.spec.whatwg.org/#the-dialog-element and https://html.spec.whatwg.org/#the-popover-attribute

const host = require("../host");
const { fire } = require("../dom/event_target.js");
const { perObject } = require("../webidl.js");
const { delegateIn, focus, lineage } = require("./focus.js");
const { fireBeforeToggle, queueToggle } = require("./toggling.js");

const stateOf = perObject(() => ({
  returnValue: "",
  /** @type {Element | null} What had the focus before it opened. */
  opener: null,
  /** @type {string | null} The kind of popover that it was opened as. */
  mode: null,
  isHiding: false,
}));

const isOpen = (/** @type {Element} */ dialog) => host.attribute(dialog, "open") !== null;
const isShowing = (/** @type {Element} */ popover) => popover.matches(":popover-open");
const invalidState = (/** @type {string} */ message) => new DOMException(message, "InvalidStateError");

/** @param {Element} element */
function modeOf(element) {
  const given = host.attribute(element, "popover")?.toLowerCase() ?? null;
  return given === "" ? "auto" : given === null || given === "auto" || given === "hint" ? given : "manual";
}

/** The popovers that close when something else is turned to, the last on top. */
const fleeting = () => host.topLayer().filter((own) => isShowing(own) && stateOf(own).mode !== "manual");

/**
 * Hides the popovers above the topmost that holds one of these elements.
 * @param {(Element | null)[]} kept
 */
function hidePopoversAbove(...kept) {
  const [popovers, holders] = [fleeting(), kept.flatMap(lineage)];
  const above = popovers.slice(popovers.findLastIndex((own) => holders.includes(own)) + 1);
  above.reverse().forEach((popover) => hidePopover(popover, false));
}

/**
 * @param {Element} popover
 * @param {boolean} shouldBeShowing
 */
function checkPopover(popover, shouldBeShowing) {
  if (!modeOf(popover)) throw new DOMException("The element is not a popover.", "NotSupportedError");
  if (isShowing(popover) !== shouldBeShowing) return false;
  if (!popover.isConnected || popover.matches(":modal")) throw invalidState("The popover cannot be shown here.");
  return true;
}

/**
 * @param {Element} popover
 * @param {Element | null} source
 */
function showPopover(popover, source) {
  if (!checkPopover(popover, false) || !fireBeforeToggle(popover, true, source) || !checkPopover(popover, false))
    return;
  const mode = modeOf(popover);
  if (mode === "auto") hidePopoversAbove(popover, source);
  if (mode === "hint") {
    const holders = [popover, source].flatMap(lineage);
    for (const own of fleeting()) if (stateOf(own).mode === mode && !holders.includes(own)) hidePopover(own, false);
  }
  if (!checkPopover(popover, false)) return;
  Object.assign(stateOf(popover), { mode, opener: mode === "manual" ? null : host.focused() });
  host.setLayer(popover, false);
  const asking = popover.matches("[autofocus]") ? popover : popover.querySelector("[autofocus]");
  if (host.isTag(popover, "dialog")) focusDialog(popover);
  else if (asking) focus(asking);
  queueToggle(popover, true, source);
}

/**
 * @param {Element} popover
 * @param {boolean} givesFocusBack
 * @param {Element | null} [source]
 */
function hidePopover(popover, givesFocusBack, source = null) {
  const state = stateOf(popover);
  if (state.isHiding || !isShowing(popover)) return;
  state.isHiding = true;
  if (state.mode !== "manual") hidePopoversAbove(popover);
  fireBeforeToggle(popover, false, source);
  state.isHiding = false;
  host.setLayer(popover, null);
  queueToggle(popover, false, source);
  if (givesFocusBack && state.opener && lineage(host.focused()).includes(popover)) focus(state.opener);
}

/** @param {Element} popover */
function popoverChanged(popover) {
  if (modeOf(popover) !== stateOf(popover).mode) hidePopover(popover, true);
}

/** @param {Element} dialog */
function focusDialog(dialog) {
  focus((host.attribute(dialog, "autofocus") === null && delegateIn(dialog, true)) || dialog);
}

/**
 * @param {Element} dialog
 * @param {boolean} isModal
 * @param {Element | null} [source]
 */
function showDialog(dialog, isModal, source = null) {
  if (isOpen(dialog) && dialog.matches(":modal") === isModal) return;
  const mayOpen = () => !isOpen(dialog) && (!isModal || (dialog.isConnected && !isShowing(dialog)));
  if (!mayOpen()) throw invalidState("The dialog is open in another way, or is in no document.");
  if (!fireBeforeToggle(dialog, true, source) || !mayOpen()) return;
  queueToggle(dialog, true, source);
  stateOf(dialog).opener = host.focused();
  dialog.setAttribute("open", "");
  if (isModal) host.setLayer(dialog, true);
  hidePopoversAbove(dialog);
  focusDialog(dialog);
}

/**
 * @param {Element} dialog
 * @param {string | null} result
 * @param {Element | null} [source]
 */
function closeDialog(dialog, result, source = null) {
  if (isOpen(dialog)) fireBeforeToggle(dialog, false, source);
  if (!isOpen(dialog)) return;
  const [state, wasModal] = [stateOf(dialog), dialog.matches(":modal")];
  queueToggle(dialog, false, source);
  dialog.removeAttribute("open");
  if (wasModal) host.setLayer(dialog, null);
  state.returnValue = result ?? state.returnValue;
  if (state.opener && (wasModal || lineage(host.focused()).includes(dialog))) focus(state.opener);
  state.opener = null;
  host.queueTask(() => fire(dialog, "close"));
}

/**
 * @param {Element} dialog
 * @param {string | null} result
 */
function cancelDialog(dialog, result) {
  if (isOpen(dialog) && fire(dialog, "cancel", false, true)) closeDialog(dialog, result);
}

/** @param {Element} dialog */
function closedBy(dialog) {
  const given = /^(any|closerequest|none)$/.exec(host.attribute(dialog, "closedby")?.toLowerCase() ?? "");
  return given?.[0] ?? (dialog.matches(":modal") ? "closerequest" : "none");
}

/**
 * Does what a button's `command` or `popovertarget` asks.
 * @param {Element} target
 * @param {string} command
 * @param {Element} source
 */
function obey(target, command, source) {
  if (command.endsWith("-popover") && modeOf(target) && !target.matches(":modal")) {
    if (isShowing(target) && command !== "show-popover") hidePopover(target, true, source);
    else if (command !== "hide-popover") showPopover(target, source);
  } else if (host.isTag(target, "dialog") && !isShowing(target)) {
    if (command === "show-modal" && !isOpen(target)) showDialog(target, true, source);
    else if (command === "close") closeDialog(target, host.attribute(source, "value"), source);
    else if (command === "request-close") cancelDialog(target, host.attribute(source, "value"));
  }
}

/** What Escape does: closes the topmost popover or dialog that lets it. */
function requestClose() {
  const top = host.topLayer().findLast((own) => !isShowing(own) || stateOf(own).mode !== "manual");
  const dialog = top ?? [...globalThis.document.querySelectorAll("dialog[open][closedby]")].at(-1);
  if (top && isShowing(top)) hidePopover(top, true);
  else if (dialog && closedBy(dialog) !== "none") cancelDialog(dialog, null);
}

/**
 * What a press on `target` closes, before its click.
 * @param {Element} target
 */
function lightDismiss(target) {
  const { referenceOf } = require("./interaction.js");
  const holders = lineage(target);
  const invoked = holders.flatMap((own) => referenceOf(own, "popovertarget") ?? referenceOf(own, "commandfor") ?? []);
  if (fleeting().length > 0) hidePopoversAbove(target, ...invoked);
  const dialog = [...target.ownerDocument.querySelectorAll("dialog[open][closedby=any i]")].at(-1);
  if (dialog && !holders.includes(dialog)) cancelDialog(dialog, null);
}

/** @type {Members<HTMLElement>} */
const HTMLElement = {
  get popover() {
    return modeOf(this);
  },
  set popover(mode) {
    if (mode == null) this.removeAttribute("popover");
    else this.setAttribute("popover", mode);
  },

  /** @param {Input} [options] */
  showPopover(options) {
    showPopover(this, options?.source ?? null);
  },
  hidePopover() {
    if (checkPopover(this, true)) hidePopover(this, true);
  },
  /** @param {Input} [options] */
  togglePopover(options) {
    const force = typeof options === "object" ? options?.force : options;
    if (force ?? !isShowing(this)) showPopover(this, options?.source ?? null);
    else if (checkPopover(this, true)) hidePopover(this, true);
    return isShowing(this);
  },
};

const toResult = (/** @type {unknown} */ value) => (value === undefined ? null : `${value}`);

/** @type {Members<HTMLDialogElement>} */
const HTMLDialogElement = {
  get returnValue() {
    return stateOf(this).returnValue;
  },
  set returnValue(value) {
    stateOf(this).returnValue = `${value}`;
  },
  get closedBy() {
    return closedBy(this);
  },
  set closedBy(value) {
    this.setAttribute("closedby", value);
  },

  show() {
    showDialog(this, false);
  },
  showModal() {
    showDialog(this, true);
  },
  close(result = undefined) {
    closeDialog(this, toResult(result));
  },
  requestClose(result = undefined) {
    cancelDialog(this, toResult(result));
  },
};

module.exports = { HTMLDialogElement, HTMLElement, closeDialog, lightDismiss, obey, popoverChanged, requestClose };
