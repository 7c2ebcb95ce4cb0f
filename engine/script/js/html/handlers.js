// Attributes such as `onclick`. https://html.spec.whatwg.org/#event-handler-attributes

const host = require("../host");
const { attributes } = require("../webidl.js");
const { cancel, stateOf } = require("../dom/event.js");

/**
 * @typedef {object} Handler
 * @property {Input} callback
 * @property {{ element: Element, source: string } | null} markup What is still to be compiled.
 * @property {((event: Event) => void) | null} listener It keeps its place among the others until the handler is null.
 */

/** @type {WeakMap<object, Map<string, Handler>>} */
const handlers = host.shared("handlers", () => new WeakMap());

/** The only types of event that are not spelt as in their handlers' names. */
const PREFIXED = new Map([
  ["webkitanimationend", "webkitAnimationEnd"],
  ["webkitanimationiteration", "webkitAnimationIteration"],
  ["webkitanimationstart", "webkitAnimationStart"],
  ["webkittransitionend", "webkitTransitionEnd"],
]);

/**
 * Takes up a handler that an element was made with, the first time that it could matter.
 * @param {Input} target
 * @param {string} type
 */
function readHandlerAttribute(target, type) {
  if (host.attribute(target, `on${type}`) === null || handlers.get(target)?.has(type)) return;
  if (host.handlerOwner(target, type) === target) attributeChanged(target, type);
}

/**
 * @param {Element} element
 * @param {string} type
 */
function attributeChanged(element, type) {
  const [owner, source] = [host.handlerOwner(element, type), host.attribute(element, `on${type}`)];
  if (owner && host.isHandlerType(type)) store(owner, type, null, source === null ? null : { element, source });
}

/**
 * @param {object} owner
 * @param {string} type
 * @param {Input} callback
 * @param {Handler["markup"]} markup
 */
function store(owner, type, callback, markup) {
  const { listen, unlisten } = require("../dom/event_target.js");
  const byType = handlers.get(owner) ?? new Map();
  const handler = Object.assign(byType.get(type) ?? { listener: null }, { callback, markup });
  handlers.set(owner, byType.set(type, handler));
  const heard = PREFIXED.get(type) ?? type;
  if (!callback && !markup) {
    unlisten(owner, heard, handler.listener, false);
    handler.listener = null;
  } else if (!handler.listener) {
    handler.listener = (/** @type {Event} */ event) => run(owner, type, currentValue(handler, type), event);
    listen(owner, heard, handler.listener);
  }
}

/**
 * @param {Handler | undefined} handler
 * @param {string} type
 */
function currentValue(handler, type) {
  const markup = handler?.markup;
  if (markup) {
    // A syntax error is reported at once, and a listener for that may ask again.
    handler.markup = null;
    const compiled = host.compileHandler(markup.element, type, markup.source);
    if (compiled === undefined) handler.markup = markup;
    else handler.callback ??= compiled;
  }
  return handler?.callback ?? null;
}

/**
 * https://html.spec.whatwg.org/#the-event-handler-processing-algorithm
 * @param {Input} owner
 * @param {string} type
 * @param {Input} callback
 * @param {Input} event
 */
function run(owner, type, callback, event) {
  if (typeof callback !== "function") return;
  const state = stateOf(event);
  if (type === "error" && "lineno" in state && !host.isNode(owner) && owner === owner.self) {
    const details = [state.message, state.filename, state.lineno, state.colno, state.error];
    if (host.invoke(callback, owner, ...details) === true) cancel(state);
  } else if (host.invoke(callback, owner, event) === false && type !== "beforeunload") cancel(state);
}

/**
 * @param {object | undefined} target
 * @param {string} type
 */
function getHandler(target = globalThis, type) {
  const owner = host.handlerOwner(target, type);
  if (!owner) return null;
  readHandlerAttribute(owner, type);
  return currentValue(handlers.get(owner)?.get(type), type);
}

/**
 * @param {object | undefined} target
 * @param {string} type
 * @param {Input} callback
 */
function setHandler(target = globalThis, type, callback) {
  const owner = host.handlerOwner(target, type);
  if (owner) store(owner, type, Object(callback) === callback ? callback : null, null);
}

/**
 * Takes away all listeners and handlers, as `document.open` does.
 * @param {object[]} targets
 */
function erase(targets) {
  for (const target of targets) {
    require("../dom/event_target.js").eraseListeners(target);
    handlers
      .get(target)
      ?.forEach((handler) => Object.assign(handler, { callback: null, markup: null, listener: null }));
  }
}

/**
 * Gives a class an `on…` attribute for each type of event.
 * @param {{ prototype: object }} Class
 * @param {string} types
 */
function defineHandlers({ prototype }, types) {
  attributes(
    prototype,
    types.split(" ").map((type) => `on${type}`),
    (target, name) => getHandler(target, name.slice(2)),
    (target, name, callback) => setHandler(target, name.slice(2), callback),
  );
}

module.exports = { attributeChanged, defineHandlers, erase, getHandler, readHandlerAttribute, setHandler };
