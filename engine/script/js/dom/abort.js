// https://dom.spec.whatwg.org/#aborting-ongoing-activities

const host = require("../host");
const { expose } = require("../webidl.js");
const { EventTarget, defineHandlers, fire, listen } = require("./event_target.js");

/** @type {(signal: AbortSignal, reason?: unknown) => AbortSignal} */
let abort;

class AbortSignal extends EventTarget {
  /** @type {unknown} */
  #reason;

  static {
    abort = (signal, reason = new DOMException("signal is aborted without reason", "AbortError")) => {
      if (!signal.aborted) {
        signal.#reason = reason;
        fire(signal, "abort");
      }
      return signal;
    };
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }

  /** @param {number} milliseconds */
  static timeout(milliseconds) {
    const signal = new AbortSignal();
    host.later(() => abort(signal, new DOMException("signal timed out", "TimeoutError")), milliseconds);
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals */
  static any(signals) {
    const signal = new AbortSignal();
    for (const source of signals) {
      if (source.aborted) return abort(signal, source.reason);
      listen(source, "abort", () => abort(signal, source.reason));
    }
    return signal;
  }

  get aborted() {
    return this.#reason !== undefined;
  }
  get reason() {
    return this.#reason;
  }

  throwIfAborted() {
    if (this.aborted) throw this.#reason;
  }
}

class AbortController {
  #signal = new AbortSignal();

  get signal() {
    return this.#signal;
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.#signal, reason);
  }
}

defineHandlers(AbortSignal, "abort");
expose(AbortController, AbortSignal);
module.exports = { AbortController, AbortSignal };
