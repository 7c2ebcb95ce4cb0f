// Events, listeners and dispatch. https://dom.spec.whatwg.org/#events

const host = require("../host");
const { attributes, constants, expose, perObject } = require("../webidl.js");

/**
 * @typedef {{ callback: Input, capture: boolean, once: boolean, passive: boolean, isRemoved: boolean }} Listener
 * @typedef {{ callback: Input, source: string | null, isListening: boolean }} Handler
 * @typedef {[current: Input, target: Input]} Stop
 */

const [NONE, CAPTURING, AT_TARGET, BUBBLING] = [0, 1, 2, 3];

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

/** @type {WeakMap<object, Map<string, Listener[]>>} */
const listeners = new WeakMap();
const handlersOf = perObject(() => /** @type {Map<string, Handler>} */ (new Map()));

/** @type {Event | undefined} */
let currentEvent;

/** @type {(event: Event) => Record<string, Input>} */
let stateOf;

class Event {
  /** @type {Record<string, Input>} */
  #state;

  static {
    stateOf = (event) => event.#state;
  }

  /**
   * @param {Input} type
   * @param {Input} [init]
   */
  constructor(type, init = undefined) {
    if (arguments.length === 0) throw new TypeError("An event needs a type.");
    this.#state = {
      type: `${type}`,
      bubbles: !!init?.bubbles,
      cancelable: !!init?.cancelable,
      composed: !!init?.composed,
      target: null,
      currentTarget: null,
      eventPhase: NONE,
      defaultPrevented: false,
      isTrusted: false,
      timeStamp: host.now(),
      path: null,
      isStopped: false,
      isStoppedNow: false,
      isPassive: false,
    };
  }

  get srcElement() {
    return this.#state.target;
  }
  get cancelBubble() {
    return this.#state.isStopped;
  }
  set cancelBubble(value) {
    this.#state.isStopped ||= !!value;
  }
  get returnValue() {
    return !this.#state.defaultPrevented;
  }
  set returnValue(value) {
    if (!value) cancel(this.#state);
  }

  composedPath() {
    return (this.#state.path ?? []).map((/** @type {Stop} */ [current]) => current);
  }
  preventDefault() {
    cancel(this.#state);
  }
  stopPropagation() {
    this.#state.isStopped = true;
  }
  stopImmediatePropagation() {
    this.#state.isStopped = this.#state.isStoppedNow = true;
  }

  /** @param {Input} type */
  initEvent(type, bubbles = false, cancelable = false) {
    if (this.#state.path) return;
    Object.assign(this.#state, {
      type: `${type}`,
      bubbles: !!bubbles,
      cancelable: !!cancelable,
      defaultPrevented: false,
    });
  }
}

attributes(
  Event.prototype,
  "type bubbles cancelable composed target currentTarget eventPhase defaultPrevented isTrusted timeStamp".split(" "),
  (event, name) => stateOf(event)[name],
);
constants(Event, ["NONE", "CAPTURING_PHASE", "AT_TARGET", "BUBBLING_PHASE"]);

/** @param {Record<string, Input>} state */
function cancel(state) {
  if (state.cancelable && !state.isPassive) state.defaultPrevented = true;
}

class EventTarget {
  /**
   * @param {Input} type
   * @param {Input} callback
   * @param {Input} [options]
   */
  addEventListener(type, callback, options = undefined) {
    listen(this ?? globalThis, `${type}`, callback, options);
  }

  /**
   * @param {Input} type
   * @param {Input} callback
   * @param {Input} [options]
   */
  removeEventListener(type, callback, options = undefined) {
    unlisten(this ?? globalThis, `${type}`, callback, captures(options));
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    if (stateOf(event).path) throw new DOMException("The event is already being dispatched.", "InvalidStateError");
    return dispatch(this ?? globalThis, event, false);
  }
}

/** @param {Input} options */
function captures(options) {
  return !!(typeof options === "object" ? options?.capture : options);
}

/**
 * @param {object} target
 * @param {string} type
 * @param {Input} callback
 * @param {Input} [options]
 */
function listen(target, type, callback, options) {
  const listener = {
    callback,
    capture: captures(options),
    once: !!options?.once,
    passive: !!options?.passive,
    isRemoved: false,
  };
  const signal = options?.signal;
  if (!callback || signal?.aborted) return;
  let byType = listeners.get(target);
  if (!byType) listeners.set(target, (byType = new Map()));
  const list = byType.get(type);
  if (!list) byType.set(type, [listener]);
  else if (!list.some((own) => own.callback === callback && own.capture === listener.capture)) list.push(listener);
  if (signal) listen(signal, "abort", () => unlisten(target, type, callback, listener.capture));
}

/**
 * @param {object} target
 * @param {string} type
 * @param {Input} callback
 * @param {boolean} capture
 */
function unlisten(target, type, callback, capture) {
  const list = listeners.get(target)?.get(type) ?? [];
  const index = list.findIndex((own) => own.callback === callback && own.capture === capture);
  if (index >= 0) list.splice(index, 1)[0].isRemoved = true;
}

/**
 * https://dom.spec.whatwg.org/#concept-event-dispatch
 * @param {object} target
 * @param {Event} event
 */
function dispatch(target, event, isTrusted = true) {
  const state = stateOf(event);
  const page = globalThis.document;
  /** @type {Stop[]} */
  const path = host.isNode(target) ? host.eventPath(target, state.composed) : [[target, target]];
  const [top, outermostTarget] = path[path.length - 1];
  if (top === page && state.type !== "load") path.push([globalThis, outermostTarget]);
  if (target === globalThis && isTrusted && (state.type === "load" || state.type === "pageshow")) path[0][1] = page;
  state.isTrusted = isTrusted;
  state.path = path;
  const outerEvent = currentEvent;
  currentEvent = event;
  const isTarget = (/** @type {Stop} */ [current, seen]) => current === seen || current === target;
  for (let index = path.length - 1; index >= 0; index--) {
    notify(path[index], event, isTarget(path[index]) ? AT_TARGET : CAPTURING, true);
  }
  for (const stop of path) {
    if (state.bubbles || isTarget(stop)) notify(stop, event, isTarget(stop) ? AT_TARGET : BUBBLING, false);
  }
  currentEvent = outerEvent;
  state.target = outermostTarget;
  state.currentTarget = state.path = null;
  state.eventPhase = NONE;
  state.isStopped = state.isStoppedNow = false;
  return !state.defaultPrevented;
}

/**
 * https://dom.spec.whatwg.org/#concept-event-listener-invoke
 * @param {Stop} stop
 * @param {Event} event
 * @param {number} phase
 * @param {boolean} capture
 */
function notify([current, target], event, phase, capture) {
  const state = stateOf(event);
  if (state.isStopped) return;
  if (!capture) readHandlerAttribute(current, state.type);
  const list = listeners.get(current)?.get(state.type);
  if (!list) return;
  state.target = target;
  state.currentTarget = current;
  state.eventPhase = phase;
  for (const listener of list.slice()) {
    const { callback } = listener;
    if (listener.isRemoved || listener.capture !== capture) continue;
    if (listener.once) unlisten(current, state.type, callback, capture);
    state.isPassive = listener.passive;
    host.invoke(typeof callback === "function" ? callback : () => callback.handleEvent(event), current, event);
    state.isPassive = false;
    if (state.isStoppedNow) break;
  }
}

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
    listen(target, type, (/** @type {Event} */ event) => {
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

/**
 * Fires a plain event from the engine. False if it was cancelled.
 * @param {object} target
 * @param {string} type
 */
function fire(target, type, bubbles = false, cancelable = false) {
  return dispatch(target, new Event(type, { bubbles, cancelable }));
}

const WindowMembers = {
  get event() {
    return currentEvent;
  },
  set event(value) {
    Object.defineProperty(globalThis, "event", { value, writable: true });
  },
};

expose(Event, EventTarget);
module.exports = {
  Event,
  EventTarget,
  WindowMembers,
  defineHandlers,
  dispatch,
  fire,
  getHandler,
  listen,
  setHandler,
  stateOf,
};
