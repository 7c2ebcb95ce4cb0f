// Listeners and dispatch. https://dom.spec.whatwg.org/#interface-eventtarget

const host = require("../host");
const { expose, needs } = require("../webidl.js");
const { defineHandlers, getHandler, readHandlerAttribute, setHandler } = require("../html/handlers.js");
const { Event, IS_IN_SHADOW_TREE, stateOf } = require("./event.js");

/**
 * @typedef {{ callback: Input, capture: boolean, once: boolean, passive: boolean, isRemoved: boolean }} Listener
 * @typedef {[current: Input, target: Input, relatedTarget: Input, flags: number]} Stop
 */

/** Transitions and animations are only looked for once a page listens for them. */
const MOTION = /^(webkit)?(animation|transition)(start|end|run|cancel)$/i;

const [NONE, CAPTURING, AT_TARGET, BUBBLING] = [0, 1, 2, 3];

/** Listeners for these are passive by default, on the window and the top of a document. */
const SCROLLING = new Set(["mousewheel", "touchmove", "touchstart", "wheel"]);

/** The old name that a trusted event falls back on, where nothing listens for its own. */
const LEGACY_TYPES = new Map([
  ["animationend", "webkitAnimationEnd"],
  ["animationiteration", "webkitAnimationIteration"],
  ["animationstart", "webkitAnimationStart"],
  ["transitionend", "webkitTransitionEnd"],
]);

/** @type {WeakMap<object, Map<string, Listener[]>>} */
const listeners = host.shared("listeners", () => new WeakMap());

/**
 * Every type that has had a listener.
 * @type {Set<string>}
 */
const heard = host.shared("heard types", () => new Set());

/** The callbacks that have ever joined a list that was there already. No other can be in one, but at its head. */
const latecomers = host.shared("latecomers", () => new WeakSet());

class EventTarget {
  /**
   * @param {Input} type
   * @param {Input} callback
   * @param {Input} [options]
   */
  addEventListener(type, callback, options = undefined) {
    needs(2, arguments);
    const target = this ?? globalThis;
    type = `${type}`;
    readHandlerAttribute(target, type);
    listen(target, type, toCallback(callback), options);
  }

  /**
   * @param {Input} type
   * @param {Input} callback
   * @param {Input} [options]
   */
  removeEventListener(type, callback, options = undefined) {
    needs(2, arguments);
    unlisten(this ?? globalThis, `${type}`, toCallback(callback), captures(options));
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    const { path, isInitialized } = stateOf(event);
    if (path) throw new DOMException("The event is already being dispatched.", "InvalidStateError");
    if (!isInitialized) throw new DOMException("The event has not been initialized.", "InvalidStateError");
    return dispatch(this ?? globalThis, event, false);
  }
}

/** @param {unknown} value */
const isObject = (value) => (typeof value === "object" ? value !== null : typeof value === "function");

/** @param {Input} callback */
function toCallback(callback) {
  if (callback == null || isObject(callback)) return callback;
  throw new TypeError("The listener is not an object.");
}

/** @param {Input} options */
function captures(options) {
  return !!(isObject(options) ? options.capture : options);
}

/** @param {Input} target */
function isTopmost(target) {
  if (!host.isNode(target)) return target === target.window;
  const page = target.ownerDocument;
  return !page || target === page.documentElement || target === page.body;
}

/**
 * https://dom.spec.whatwg.org/#add-an-event-listener
 * @param {object} target
 * @param {string} type
 * @param {Input} callback
 * @param {Input} [options]
 */
function listen(target, type, callback, options) {
  const listener = { callback, capture: captures(options), once: false, passive: false, isRemoved: false };
  let passive, signal;
  if (isObject(options)) ({ once: listener.once, passive, signal } = options);
  listener.passive = passive === undefined ? SCROLLING.has(type) && isTopmost(target) : !!passive;
  const abortion = signal === undefined ? null : require("./abort.js").abortionOf(signal);
  if (!callback || abortion?.reason !== undefined) return;
  if (MOTION.test(type)) require("../cssom/frame.js").watchMotion(target);
  heard.add(type);
  let byType = listeners.get(target);
  if (!byType) listeners.set(target, (byType = new Map()));
  const list = byType.get(type);
  if (list) {
    const mayBeIn = list[0]?.callback === callback || latecomers.has(callback);
    if (mayBeIn && list.some((own) => own.callback === callback && own.capture === listener.capture)) return;
    latecomers.add(callback);
    list.push(listener);
  } else byType.set(type, [listener]);
  abortion?.algorithms.push(() => listener.isRemoved || unlisten(target, type, callback, listener.capture));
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

/** @param {object} target */
function eraseListeners(target) {
  listeners.get(target)?.forEach((list) => list.forEach((listener) => (listener.isRemoved = true)));
  listeners.delete(target);
}

/**
 * https://dom.spec.whatwg.org/#concept-event-dispatch
 * @param {Input} target
 * @param {Input} event
 * @param {object[]} [ancestors] What the event passes through on its way to a target that is no node.
 */
function dispatch(target, event, isTrusted = true, ancestors) {
  const state = stateOf(event);
  const path = pathOf(target, state, isTrusted);
  ancestors?.forEach((ancestor) => path.push([ancestor, target, null, 0]));
  state.isTrusted = isTrusted;
  state.path = path;
  const isTarget = (/** @type {Stop} */ stop) => stop[0] === stop[1] || stop[0] === target;
  const [, lastTarget = null, lastRelated = null] = path.at(-1) ?? [];
  const isSecret = path.length > 0 && (host.isInShadowTree(lastTarget) || host.isInShadowTree(lastRelated));
  const endActivation =
    state.type === "click" && "button" in state && host.isNode(target)
      ? require("../html/interaction.js").beginActivation(
          path.filter((stop) => state.bubbles || isTarget(stop)).map((stop) => stop[0]),
          event,
        )
      : null;
  try {
    for (let index = path.length - 1; index >= 0 && !state.isStopped; index--) {
      notify(path[index], event, isTarget(path[index]) ? AT_TARGET : CAPTURING, true);
    }
    for (let index = 0; index < path.length && !state.isStopped; index++) {
      const phase = isTarget(path[index]) ? AT_TARGET : BUBBLING;
      if (state.bubbles || phase === AT_TARGET) notify(path[index], event, phase, false);
    }
  } finally {
    state.target = isSecret ? null : lastTarget;
    if (path.length > 0) state.relatedTarget = isSecret ? null : lastRelated;
    state.currentTarget = state.path = null;
    state.eventPhase = NONE;
    state.isStopped = state.isStoppedNow = false;
  }
  endActivation?.(state.defaultPrevented);
  return !state.defaultPrevented;
}

/**
 * @param {Input} target
 * @param {Record<string, Input>} state
 * @param {boolean} isTrusted
 * @returns {Stop[]}
 */
function pathOf(target, { type, composed, relatedTarget }, isTrusted) {
  if (host.isNode(target)) return host.eventPath(target, composed, relatedTarget, type !== "load");
  const isForDocument = isTrusted && /^(load|pageshow|pagehide|unload)$/.test(type) && target === target.window;
  return [[target, isForDocument ? target.document : target, host.outsideShadows(relatedTarget), 0]];
}

/**
 * https://dom.spec.whatwg.org/#concept-event-listener-invoke
 * @param {Stop} stop
 * @param {Event} event
 * @param {number} phase
 * @param {boolean} capture
 */
function notify(stop, event, phase, capture) {
  const [state, current] = [stateOf(event), stop[0]];
  const ownType = state.type;
  if (!capture) readHandlerAttribute(current, ownType);
  const byType = listeners.get(current);
  if (!byType) return;
  const type = (state.isTrusted && !byType.get(ownType)?.length && LEGACY_TYPES.get(ownType)) || ownType;
  const list = byType.get(type);
  if (!list) return;
  state.type = type;
  state.currentTarget = current;
  state.target = stop[1];
  state.relatedTarget = stop[2];
  state.eventPhase = phase;
  for (const listener of list.slice()) {
    const { callback } = listener;
    if (listener.isRemoved || listener.capture !== capture) continue;
    if (listener.once) unlisten(current, type, callback, capture);
    state.isPassive = listener.passive;
    host.callListener(callback, current, event, stop[3] & IS_IN_SHADOW_TREE);
    state.isPassive = false;
    if (state.isStoppedNow) break;
  }
  state.type = ownType;
}

/**
 * Fires a plain event from the engine. False if it was cancelled.
 * @param {object} target
 * @param {string} type
 */
function fire(target, type, bubbles = false, cancelable = false) {
  if (!heard.has(type) && !host.isAttributeOnPath(target, `on${type}`)) return true;
  return dispatch(target, new Event(type, { bubbles, cancelable }));
}

/**
 * Few pages listen for these, so the others are spared making the event's class.
 * @param {string} type
 */
function firePageTransition(type) {
  if (!listeners.get(globalThis)?.has(type)) return;
  require("./events.js").fireKind(globalThis, "PageTransitionEvent", type, { bubbles: true, cancelable: true });
}

expose(EventTarget);
module.exports = {
  Event,
  EventTarget,
  defineHandlers,
  dispatch,
  eraseListeners,
  fire,
  firePageTransition,
  getHandler,
  listen,
  setHandler,
  stateOf,
  unlisten,
};
