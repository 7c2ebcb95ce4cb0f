// What a click does, whether a script or a person causes it. https://html.spec.whatwg.org/#activation

const host = require("../host");
const { dispatch, fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { attributes, perObject } = require("../webidl.js");
const { FOCUSABLE, beginEdit, endEdit, focus, lineage, moveFocus } = require("./focus.js");

/** What keeps a label or a summary around it from acting on a click. */
const INTERACTIVE = `a[href], :is(audio, video)[controls], button, details, embed, iframe, img[usemap],
  input:not([type=hidden i]), label, select, textarea`;

const COMMANDS = /^(toggle-popover|show-popover|hide-popover|close|request-close|show-modal)$/;

/** @type {WeakMap<Event, object>} The fields of each click that a person caused. */
const pointers = new WeakMap();

/** The elements whose `click` is running. */
const clicking = new WeakSet();

/**
 * Fires `click`, from which all else follows.
 * @param {Element} element
 * @param {object} [pointer] The fields of the event, if a person caused it.
 */
function click(element, pointer) {
  if (pointer ? lineage(element).some(host.isDisabledControl) : host.isDisabledControl(element)) return;
  const init = { bubbles: true, cancelable: true, composed: true, view: globalThis, pointerId: -1, ...pointer };
  const event = new (host.global("PointerEvent"))("click", init);
  if (pointer) pointers.set(event, pointer);
  dispatch(element, event, !!pointer);
}

/**
 * @param {Element} element
 * @param {object} [pointer]
 */
function clickOnce(element, pointer) {
  if (clicking.has(element)) return;
  clicking.add(element);
  click(element, pointer);
  clicking.delete(element);
}

/**
 * What comes before the listeners of a click. Gives what comes after them.
 * @param {Input[]} targets From the event's target up.
 * @param {Input} event
 * @returns {(wasCanceled: boolean) => void}
 */
function beginActivation(targets, event) {
  const elements = targets.filter((own) => host.isNode(own) && host.isElement(own));
  const behaviour = () =>
    elements
      .values()
      .map((own, place) => behaviourOf(own, elements, place, event))
      .find(Boolean);
  const input = elements.find((own) => /^(checkbox|radio)$/.test(host.controlType(own)));
  const confirm = input && behaviour() === CHECK ? check(input) : null;
  // A listener may change what an element is for, so that is settled afterwards.
  return (wasCanceled) => {
    const act = behaviour();
    if (confirm && (wasCanceled || act === CHECK)) confirm(wasCanceled);
    else if (!wasCanceled) act?.();
  };
}

/** Stands for the behaviour of checkboxes and radio buttons, which comes before the listeners. */
const CHECK = () => {};

/**
 * What one of the elements on a click's path would do with it, if anything.
 * @param {Input} element
 * @param {Element[]} path
 * @param {number} place
 * @param {Event} event
 * @returns {(() => void) | null}
 */
function behaviourOf(element, path, place, event) {
  const isAimedAt = () => !path.slice(0, place).some((inner) => inner.matches(INTERACTIVE));
  const type = host.controlType(element);
  if (type === "checkbox" || type === "radio") return CHECK;
  if (/^(submit|image|reset|button)$/.test(type)) return behaviourOfButton(element, type);
  if (type === "file") return () => host.openChooser(element);
  if (type) return null;
  const href = host.attribute(element, "href");
  if (href !== null && /^(a|area)$/.test(element.localName)) return () => follow(element, href, event);
  if (host.isTag(element, "label") && element.control && !path.includes(element.control) && isAimedAt()) {
    return () => forward(element.control, pointers.get(event));
  }
  if (host.isTag(element, "summary") && element.matches("details > :first-of-type") && isAimedAt()) {
    return () => element.parentNode.toggleAttribute("open");
  }
  return null;
}

/**
 * @param {Input} button
 * @param {string} type
 */
function behaviourOfButton(button, type) {
  const form = host.formOwner(button);
  if (button.matches(":disabled")) return () => {};
  if (form && type === "reset") return () => require("./forms.js").reset(form);
  if (form && type !== "button") return () => require("./forms.js").requestSubmit(form, button);
  const [commanded, popover] = [referenceOf(button, "commandfor"), referenceOf(button, "popovertarget")];
  if (commanded) return () => command(button, commanded, button.command);
  return popover && (() => require("./top_layer.js").obey(popover, `${button.popoverTargetAction}-popover`, button));
}

/**
 * Toggles a checkbox or checks a radio button, and gives what confirms or undoes that.
 * @param {HTMLInputElement} input
 */
function check(input) {
  const [wasChecked, wasIndeterminate, isRadio] = [input.checked, input.indeterminate, input.type === "radio"];
  const previous = isRadio && host.radioGroup(input).find((radio) => radio.checked);
  host.setChecked(input, isRadio || !wasChecked);
  if (!isRadio) input.indeterminate = false;
  return (/** @type {boolean} */ wasCanceled) => {
    if (!wasCanceled) return input.isConnected && !(isRadio && wasChecked) && announceChange(input);
    if (previous && host.radioGroup(input).includes(previous)) host.setChecked(previous, true);
    else host.setChecked(input, wasChecked);
    input.indeterminate = wasIndeterminate;
  };
}

/** @param {Element} control */
function announceChange(control) {
  dispatch(control, new (host.global("Event"))("input", { bubbles: true, composed: true }));
  fire(control, "change", true);
}

/**
 * @param {Element} link
 * @param {string} href
 * @param {Input} event
 */
function follow(link, href, event) {
  const [url, name] = [host.resolve(href), host.attribute(link, "download")];
  const isApart = name !== null || event.ctrlKey || event.metaKey || event.shiftKey || event.button === 1;
  if (url && name !== null && host.mayAppeal()) host.download(url, name);
  else if (url) host.navigate(url, isApart ? "_blank" : (host.attribute(link, "target") ?? ""));
}

/**
 * Passes a label's click on.
 * @param {HTMLElement} control
 * @param {object} [pointer]
 */
function forward(control, pointer) {
  if (pointer) focus(control);
  clickOnce(control, pointer);
}

/**
 * @param {HTMLButtonElement} source
 * @param {Element} target
 * @param {string} command
 */
function command(source, target, command) {
  if (!command || !fireKind(target, "CommandEvent", "command", { cancelable: true, command, source })) return;
  if (target.isConnected) require("./top_layer.js").obey(target, command, source);
}

/** The elements that scripts have assigned to properties such as `popoverTargetElement`, by attribute. */
const assignedTo = perObject(() => /** @type {Map<string, Element>} */ (new Map()));

/**
 * The element that an attribute names.
 * @param {Input} element
 * @param {string} name
 * @returns {Element | null}
 */
function referenceOf(element, name) {
  const id = host.attribute(element, name);
  if (id === null) return null;
  return (id === "" ? assignedTo(element).get(name) : element.getRootNode().getElementById?.(id)) ?? null;
}

/**
 * @param {object} members
 * @param {string} property
 */
function reflectElement(members, property) {
  const name = property.replace(/Element$/, "").toLowerCase();
  attributes(
    members,
    [property],
    (element) => referenceOf(element, name),
    (element, _, target) => {
      if (target == null) return element.removeAttribute(name);
      element.setAttribute(name, "");
      assignedTo(element).set(name, target);
    },
  );
}

const Submitter = {};
reflectElement(Submitter, "popoverTargetElement");

/** @type {Members<Element>} */
const HTMLButtonElement = {
  get command() {
    const given = host.attribute(this, "command") ?? "";
    return given.startsWith("--") ? given : (COMMANDS.exec(given.toLowerCase())?.[0] ?? "");
  },
  set command(command) {
    this.setAttribute("command", command);
  },
};
reflectElement(HTMLButtonElement, "commandForElement");

/** @type {Members<HTMLElement>} */
const HTMLElement = {
  click() {
    clickOnce(this);
  },
};

module.exports = {
  FOCUSABLE,
  HTMLButtonElement,
  HTMLElement,
  Submitter,
  announceChange,
  beginActivation,
  beginEdit,
  click,
  endEdit,
  focus,
  follow,
  lineage,
  moveFocus,
  referenceOf,
};
