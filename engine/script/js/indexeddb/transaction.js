// https://w3c.github.io/IndexedDB/#transaction-lifecycle

const host = require("../host");
const { EventTarget, defineHandlers, Event } = require("../dom/event_target.js");
const { sortedStringList } = require("../html/string_list.js");
const { clone } = require("../html/clone.js");
const { expose, perObject } = require("../webidl.js");
const { demand, facade, present, takeState } = require("./facade.js");
const { Request, fireThrough } = require("./idb_request.js");
const { IDBObjectStore } = require("./object_store.js");
const { Turn } = require("./turns.js");

/**
 * @typedef {InstanceType<typeof import("./records.js").Store>} Store
 * @typedef {InstanceType<typeof import("./connection.js").Connection>} Connection
 * @typedef {{ request: InstanceType<typeof Request> | null, operation: () => unknown }} Step
 */

class Transaction {
  /** @type {"active" | "inactive" | "committing" | "finished"} */
  state = "active";
  /** @type {DOMException | null} */
  error = null;
  /** @type {import("./records.js").Journal} */
  journal = [];
  /**
   * Called after the last event, with whether the transaction was committed.
   * @type {((isCommitted: boolean) => void) | undefined}
   */
  onEnd;
  /** The one handle that a page gets on each store. */
  handleOf = perObject((store) => facade(IDBObjectStore, { store, transaction: this }));
  /** @type {Step[]} */
  #steps = [];
  #nextStep = 0;
  #turn;

  /**
   * @param {Connection} connection
   * @param {Map<string, Store>} scope
   * @param {string} mode
   */
  constructor(connection, scope, mode, durability = "default") {
    this.connection = connection;
    this.scope = scope;
    this.mode = mode;
    this.durability = durability;
    /** @type {IDBTransaction} */
    this.face = facade(IDBTransaction, this);
    connection.transactions.add(this);
    const locks = [...scope.values()].map((store) => store.lock);
    this.#turn = new Turn(locks, mode !== "readonly", () => this.#schedule());
    if (this.#turn.hasCome) this.#schedule();
    else host.queueTask(() => this.#deactivate());
  }

  checkActive() {
    demand(this.state === "active", "TransactionInactiveError", "The transaction is not active.");
  }

  checkWritable() {
    this.checkActive();
    demand(this.mode !== "readonly", "ReadOnlyError", "The transaction is read-only.");
  }

  /**
   * A copy to store. The value's getters cannot use the transaction meanwhile.
   * @param {unknown} value
   */
  clone(value) {
    this.state = "inactive";
    try {
      return clone(value);
    } finally {
      if (this.state === "inactive") this.state = "active";
    }
  }

  /**
   * @param {object} source
   * @param {() => unknown} operation
   */
  request(source, operation) {
    const request = new Request(source, this.face, [this.face, this.connection.face]);
    this.enqueue(operation, request);
    return request;
  }

  /**
   * With no request to tell, a failure aborts the transaction.
   * @param {() => unknown} operation
   * @param {Step["request"]} request
   */
  enqueue(operation, request = null) {
    if (request) request.isDone = false;
    this.#steps.push({ request, operation });
  }

  /**
   * Lets an event's listeners use the transaction, and aborts it if one throws.
   * @param {() => { didThrow?: boolean, defaultPrevented?: boolean }} fireEvent
   * @param {DOMException} [error] Aborts the transaction unless a listener cancels the event.
   */
  lend(fireEvent, error) {
    if (this.state === "inactive") this.state = "active";
    const { didThrow, defaultPrevented } = fireEvent();
    if (didThrow && this.state === "active") this.abort(new DOMException("A listener threw.", "AbortError"));
    else if (error && !defaultPrevented && this.state !== "finished") this.abort(error);
    this.#deactivate();
  }

  /** @param {DOMException | null} error */
  abort(error) {
    for (const undo of this.journal.splice(0).reverse()) undo();
    this.state = "finished";
    this.error = error;
    for (const { request } of this.#steps.splice(this.#nextStep)) {
      if (request) host.queueTask(() => request.fail(new DOMException("The transaction was aborted.", "AbortError")));
    }
    host.queueTask(() => this.#end(false));
  }

  #deactivate() {
    if (this.state === "active") this.state = "inactive";
  }

  #schedule() {
    host.queueTask(() => this.#step());
  }

  #step() {
    this.#deactivate();
    if (this.state === "finished") return;
    if (this.#nextStep === this.#steps.length) return this.#end(true);
    const { request, operation } = this.#steps[this.#nextStep++];
    if (this.#nextStep === this.#steps.length) this.#steps.length = this.#nextStep = 0;
    /** @type {Input} */
    let result;
    /** @type {Input} */
    let error;
    try {
      result = operation();
    } catch (thrown) {
      error = host.classOf(thrown) === "DOMException" ? thrown : new DOMException(`${thrown}`, "UnknownError");
    }
    if (request) this.lend(() => (error ? request.fail(error) : request.succeed(result)), error);
    else if (error) this.abort(error);
    this.#schedule();
  }

  /** @param {boolean} isCommitted */
  #end(isCommitted) {
    this.state = "finished";
    this.journal = [];
    if (this.connection.upgrade === this) this.connection.upgrade = null;
    fireThrough(
      this.face,
      [this.connection.face],
      new Event(isCommitted ? "complete" : "abort", { bubbles: !isCommitted }),
    );
    this.#turn.end();
    this.onEnd?.(isCommitted);
    this.connection.transactions.delete(this);
    this.connection.closeIfIdle();
  }
}

class IDBTransaction extends EventTarget {
  /** @type {Transaction} */
  #transaction = takeState();

  get objectStoreNames() {
    return sortedStringList(this.#transaction.scope.keys());
  }
  get mode() {
    return this.#transaction.mode;
  }
  get durability() {
    return this.#transaction.durability;
  }
  get db() {
    return this.#transaction.connection.face;
  }
  get error() {
    return this.#transaction.error;
  }

  /** @param {Input} name */
  objectStore(name) {
    const store = this.#transaction.scope.get(`${name}`);
    demand(this.#transaction.state !== "finished", "InvalidStateError", "The transaction has finished.");
    return this.#transaction.handleOf(present(store, "NotFoundError", `The transaction has no store named "${name}".`));
  }

  commit() {
    demand(this.#transaction.state === "active", "InvalidStateError", "The transaction is not active.");
    this.#transaction.state = "committing";
  }

  abort() {
    demand(this.#transaction.state.endsWith("active"), "InvalidStateError", "The transaction has finished.");
    this.#transaction.abort(null);
  }
}

defineHandlers(IDBTransaction, "abort complete error");
expose(IDBTransaction);
module.exports = { IDBTransaction, Transaction };
