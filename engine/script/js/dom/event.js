// https://dom.spec.whatwg.org/#interface-event

const host = require("../host");
const { attributes, constants, expose, needs, toDictionary } = require("../webidl.js");

/**
 * @typedef {Record<string, Input>} State
 * @typedef {[current: Input, target: Input, relatedTarget: Input, flags: number]} Stop
 */

/** What a stop on an event's path may be. `src/web/dom/event_path.rs` sets the same bits. */
const [IS_CLOSED_ROOT, IS_SLOT_IN_CLOSED_TREE, IS_IN_SHADOW_TREE] = [1, 2, 4];

/** @type {{ attach: (event: object, state: State) => void, stateOf: (event: object) => State }} */
const { attach, stateOf } = host.shared("event", () => {
  // A base that returns its argument puts the field on that object, so every frame of the tab can read it.
  class Given {
    /** @param {object} event */
    constructor(event) {
      return event;
    }
  }
  class Stateful extends Given {
    #state;

    /**
     * @param {object} event
     * @param {State} state
     */
    constructor(event, state) {
      super(event);
      this.#state = state;
    }

    static stateOf = (/** @type {Input} */ event) => event.#state;
  }
  return {
    attach: (/** @type {object} */ event, /** @type {State} */ state) => new Stateful(event, state),
    stateOf: Stateful.stateOf,
  };
});

/** An own property of each event, so that a page cannot forge it through the prototype. */
const IS_TRUSTED = {
  enumerable: true,
  get: function () {
    return stateOf(this).isTrusted;
  },
};

class Event {
  /**
   * @param {Input} type
   * @param {Input} [init]
   */
  constructor(type, init = undefined) {
    needs(1, arguments);
    type = `${type}`;
    const { bubbles, cancelable, composed } = toDictionary(init);
    attach(this, {
      type,
      bubbles: !!bubbles,
      cancelable: !!cancelable,
      composed: !!composed,
      target: null,
      relatedTarget: null,
      currentTarget: null,
      eventPhase: 0,
      defaultPrevented: false,
      isTrusted: false,
      timeStamp: host.now(),
      path: null,
      isInitialized: true,
      isStopped: false,
      isStoppedNow: false,
      isPassive: false,
    });
    Object.defineProperty(this, "isTrusted", IS_TRUSTED);
  }

  get srcElement() {
    return stateOf(this).target;
  }
  get cancelBubble() {
    return stateOf(this).isStopped;
  }
  set cancelBubble(value) {
    stateOf(this).isStopped ||= !!value;
  }
  get returnValue() {
    return !stateOf(this).defaultPrevented;
  }
  set returnValue(value) {
    if (!value) cancel(stateOf(this));
  }

  /** https://dom.spec.whatwg.org/#dom-event-composedpath */
  composedPath() {
    const { path, currentTarget } = stateOf(this);
    if (!path) return [];
    const here = path.findIndex((/** @type {Stop} */ stop) => stop[0] === currentTarget);
    if (here < 0) return [];
    const below = visible(path.slice(0, here).reverse(), IS_CLOSED_ROOT, IS_SLOT_IN_CLOSED_TREE);
    const above = visible(path.slice(here + 1), IS_SLOT_IN_CLOSED_TREE, IS_CLOSED_ROOT);
    return [...below.reverse(), currentTarget, ...above];
  }
  preventDefault() {
    cancel(stateOf(this));
  }
  stopPropagation() {
    stateOf(this).isStopped = true;
  }
  stopImmediatePropagation() {
    const state = stateOf(this);
    state.isStopped = state.isStoppedNow = true;
  }

  /** @param {Input} type */
  initEvent(type, bubbles = false, cancelable = false) {
    needs(1, arguments);
    initialize(stateOf(this), `${type}`, bubbles, cancelable);
  }
}

/**
 * The stops, going away from the current one, that no closed tree hides from it.
 * @param {Stop[]} stops
 * @param {number} enters The flag of the stop at which a closed tree begins, in this direction.
 * @param {number} leaves The flag of its last stop.
 */
function visible(stops, enters, leaves) {
  const found = [];
  let depth = 0;
  for (const [current, , , flags] of stops) {
    if (flags & enters) depth++;
    if (depth === 0) found.push(current);
    if (flags & leaves && depth > 0) depth--;
  }
  return found;
}

/**
 * False if the event is being dispatched, and stays as it is.
 * @param {State} state
 * @param {string} type
 * @param {unknown} bubbles
 * @param {unknown} cancelable
 */
function initialize(state, type, bubbles, cancelable) {
  if (state.path) return false;
  Object.assign(state, { type, bubbles: !!bubbles, cancelable: !!cancelable, target: null, isInitialized: true });
  state.defaultPrevented = state.isStopped = state.isStoppedNow = state.isTrusted = false;
  return true;
}

/** @param {State} state */
function cancel(state) {
  if (state.cancelable && !state.isPassive) state.defaultPrevented = true;
}

attributes(
  Event.prototype,
  "type bubbles cancelable composed target currentTarget eventPhase defaultPrevented timeStamp".split(" "),
  (event, name) => stateOf(event)[name],
);
constants(Event, ["NONE", "CAPTURING_PHASE", "AT_TARGET", "BUBBLING_PHASE"]);
expose(Event);
module.exports = { Event, IS_IN_SHADOW_TREE, cancel, initialize, stateOf };
