// https://dom.spec.whatwg.org/#aborting-ongoing-activities

const host = require("../host");
const { expose, needs, refuseConstruction } = require("../webidl.js");
const { EventTarget, defineHandlers, fire } = require("./event_target.js");

/**
 * @typedef {object} Abortion
 * @property {unknown} reason Undefined until the signal is aborted.
 * @property {(() => unknown)[]} algorithms They run before the event.
 * @property {AbortSignal[] | null} sources The signals that it follows, if it was made by `any`.
 * @property {AbortSignal[]} dependents
 */

/** @type {WeakMap<object, Abortion>} */
const abortions = host.shared("abortions", () => new WeakMap());

/** @param {Input} signal */
function abortionOf(signal) {
  const abortion = abortions.get(signal);
  if (!abortion) throw new TypeError("The value is not an AbortSignal.");
  return abortion;
}

/** @returns {AbortSignal} */
function newSignal() {
  const signal = Object.create(AbortSignal.prototype);
  abortions.set(signal, { reason: undefined, algorithms: [], sources: null, dependents: [] });
  return signal;
}

/**
 * https://dom.spec.whatwg.org/#abortsignal-signal-abort
 * @param {AbortSignal} signal
 * @param {unknown} [reason]
 */
function abort(signal, reason = new DOMException("signal is aborted without reason", "AbortError")) {
  const isLive = (/** @type {AbortSignal} */ own) => abortionOf(own).reason === undefined;
  const aborted = isLive(signal) ? [signal, ...abortionOf(signal).dependents.splice(0).filter(isLive)] : [];
  for (const own of aborted) abortionOf(own).reason = reason;
  for (const own of aborted) {
    for (const algorithm of abortionOf(own).algorithms.splice(0)) algorithm();
    fire(own, "abort");
  }
  return signal;
}

/**
 * https://dom.spec.whatwg.org/#create-a-dependent-abort-signal
 * @param {AbortSignal[]} signals
 */
function dependentSignal(signals) {
  const [signal, followed] = [newSignal(), signals.map(abortionOf)];
  const aborted = followed.find(({ reason }) => reason !== undefined);
  if (aborted) return abort(signal, aborted.reason);
  const sources = [...new Set(signals.flatMap((source, index) => followed[index].sources ?? [source]))];
  abortionOf(signal).sources = sources;
  for (const source of sources) abortionOf(source).dependents.push(signal);
  return signal;
}

class AbortSignal extends EventTarget {
  constructor() {
    super();
    refuseConstruction();
  }

  /** @param {unknown} [reason] */
  static abort(reason = undefined) {
    return abort(newSignal(), reason);
  }

  /** @param {number} milliseconds */
  static timeout(milliseconds) {
    const [signal, delay] = [newSignal(), Math.trunc(milliseconds)];
    if (!(delay >= 0 && delay < Infinity)) throw new TypeError("The delay is out of range.");
    const expire = () => abort(signal, new DOMException("signal timed out", "TimeoutError"));
    host.later(expire, Math.min(delay, 2 ** 31));
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals */
  static any(signals) {
    needs(1, arguments);
    return dependentSignal([...signals]);
  }

  get aborted() {
    return abortionOf(this).reason !== undefined;
  }
  get reason() {
    return abortionOf(this).reason;
  }

  throwIfAborted() {
    const { reason } = abortionOf(this);
    if (reason !== undefined) throw reason;
  }
}

class AbortController {
  #signal = newSignal();

  get signal() {
    return this.#signal;
  }

  /** @param {unknown} [reason] */
  abort(reason = undefined) {
    abort(this.#signal, reason);
  }
}

defineHandlers(AbortSignal, "abort");
expose(AbortController, AbortSignal);
module.exports = { AbortController, AbortSignal, abortionOf, dependentSignal };
