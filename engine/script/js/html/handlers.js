// Attributes such as `onclick`. https://html.spec.whatwg.org/#event-handler-attributes

const host = require("../host");
const { attributes, perObject } = require("../webidl.js");
const { cancel, stateOf } = require("../dom/event.js");

/** @typedef {{ callback: Input, source: string | null, isListening: boolean }} Handler */

/** The events whose handlers on `body` are the window's. */
const WINDOW_EVENTS = new Set([
  "error",
  "focus",
  "hashchange",
  "load",
  "message",
  "pageshow",
  "popstate",
  "resize",
  "scroll",
]);

const handlersOf = perObject(() => /** @type {Map<string, Handler>} */ (new Map()));

/**
 * The object that an `on…` attribute of `target` belongs to.
 * @param {object} target
 * @param {string} type
 */
function handlerOwner(target, type) {
  return WINDOW_EVENTS.has(type) && target === globalThis.document.body ? globalThis : target;
}

/**
 * Compiles a content attribute such as `onclick`, if it has changed since it was last read.
 * @param {object} target
 * @param {string} type
 */
function readHandlerAttribute(target, type) {
  const isWindow = target === globalThis;
  const source = host.attribute(isWindow && WINDOW_EVENTS.has(type) ? globalThis.document.body : target, `on${type}`);
  if (source === null || handlerOwner(target, type) !== target || handlersOf(target).get(type)?.source === source)
    return;
  const scopes = "with (document) with (this.form ?? {}) with (this)";
  const make = host.evaluate(`(function () { ${scopes} return function (event) {${source}\n}; })`);
  storeHandler(target, type, typeof make === "function" ? make.call(target) : null).source = source;
}

/**
 * @param {object} target
 * @param {string} type
 * @param {Input} callback
 */
function storeHandler(target, type, callback) {
  const handler = handlersOf(target).get(type) ?? { callback, source: null, isListening: false };
  handlersOf(target).set(type, handler);
  handler.callback = callback;
  if (callback && !handler.isListening) {
    handler.isListening = true;
    require("../dom/event_target.js").listen(target, type, (/** @type {Event} */ event) => {
      const state = stateOf(event);
      const isError = target === globalThis && type === "error" && "error" in state;
      const list = isError ? [state.message, state.filename, state.lineno, state.colno, state.error] : [event];
      if (handler.callback?.apply(target, list) === isError) cancel(state);
    });
  }
  return handler;
}

/**
 * @param {object} target
 * @param {string} type
 */
function getHandler(target, type) {
  const owner = handlerOwner(target, type);
  readHandlerAttribute(owner, type);
  return handlersOf(owner).get(type)?.callback ?? null;
}

/**
 * @param {object} target
 * @param {string} type
 * @param {Input} callback
 */
function setHandler(target, type, callback) {
  const owner = handlerOwner(target, type);
  readHandlerAttribute(owner, type);
  storeHandler(owner, type, typeof callback === "function" ? callback : null);
}

/**
 * Gives a class an `on…` attribute for each type of event.
 * @param {Function} Class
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

module.exports = { defineHandlers, getHandler, readHandlerAttribute, setHandler };
