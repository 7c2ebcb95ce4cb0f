// https://w3c.github.io/IndexedDB/#request-api

const host = require("../host");
const { Event, EventTarget, defineHandlers, dispatch } = require("../dom/event_target.js");
const { expose } = require("../webidl.js");
const { demand, facade, takeState } = require("./facade.js");

/** The state of a request. */
class Request {
  isDone = false;
  /** @type {unknown} */
  result;
  /** @type {DOMException | null} */
  error = null;

  /**
   * @param {object | null} source
   * @param {object | null} transaction
   * @param {object[]} ancestors What its events pass through.
   */
  constructor(source, transaction, ancestors = []) {
    this.ancestors = ancestors;
    this.source = source;
    this.transaction = transaction;
    /** @type {IDBRequest} */
    this.face = facade(source ? IDBRequest : IDBOpenDBRequest, this);
  }

  /** @param {unknown} result */
  succeed(result) {
    Object.assign(this, { isDone: true, result, error: null });
    return this.fire(new Event("success"));
  }

  /** @param {DOMException} error */
  fail(error) {
    Object.assign(this, { isDone: true, result: undefined, error });
    return this.fire(new Event("error", { bubbles: true, cancelable: true }));
  }

  /** @param {Input} event */
  fire(event) {
    return fireThrough(this.face, this.ancestors, event);
  }
}

/**
 * @param {object} target
 * @param {object[]} ancestors
 * @param {Input} event
 */
function fireThrough(target, ancestors, event) {
  const errors = host.reportedErrors();
  const defaultPrevented = !dispatch(target, event, true, ancestors);
  return { didThrow: host.reportedErrors() > errors, defaultPrevented };
}

class IDBRequest extends EventTarget {
  /** @type {Request} */
  #request = takeState();

  get result() {
    return this.#finished().result;
  }
  get error() {
    return this.#finished().error;
  }
  get source() {
    return this.#request.source;
  }
  get transaction() {
    return this.#request.transaction;
  }
  get readyState() {
    return this.#request.isDone ? "done" : "pending";
  }

  #finished() {
    demand(this.#request.isDone, "InvalidStateError", "The request has not finished.");
    return this.#request;
  }
}

class IDBOpenDBRequest extends IDBRequest {}

class IDBVersionChangeEvent extends Event {
  #oldVersion;
  #newVersion;

  /**
   * @param {Input} type
   * @param {Input} [init]
   */
  constructor(type, init = undefined) {
    super(type, init);
    this.#oldVersion = +(init?.oldVersion ?? 0);
    this.#newVersion = init?.newVersion == null ? null : +init.newVersion;
  }

  get oldVersion() {
    return this.#oldVersion;
  }
  get newVersion() {
    return this.#newVersion;
  }
}

defineHandlers(IDBRequest, "success error");
defineHandlers(IDBOpenDBRequest, "blocked upgradeneeded");
expose(IDBRequest, IDBOpenDBRequest, IDBVersionChangeEvent);
module.exports = { IDBOpenDBRequest, IDBRequest, IDBVersionChangeEvent, Request, fireThrough };
