// A readable stream as the engine sees it, out of the page's reach. https://streams.spec.whatwg.org/#rs-model

const { Milestone, Queue, attempt, ignore } = require("./queuing.js");

/**
 * A read that is waiting. One that brought its own view gets that back on closing.
 * @typedef {{ chunk(value: Input): void, close(value?: Input): void, error(reason: unknown): void }} Read
 */

class Outlet {
  /** @type {"readable" | "closed" | "errored"} */
  state = "readable";
  /** @type {unknown} */
  failure;
  isDisturbed = false;
  /** @type {Lock | null} */
  lock = null;
  /**
   * The `Source` that fills it.
   * @type {Input}
   */
  source;

  /** How many reads are waiting. */
  get demand() {
    return this.lock?.reads.length ?? 0;
  }

  /**
   * @param {unknown} reason
   * @returns {Promise<void>}
   */
  cancel(reason) {
    this.isDisturbed = true;
    if (this.state === "closed") return Promise.resolve();
    if (this.state === "errored") return Promise.reject(this.failure);
    this.close();
    for (const read of this.lock?.reads.drain() ?? []) read.close();
    return this.source.cancel(reason).then(ignore);
  }

  /** Reads that brought a view are left for the source to answer. */
  close() {
    this.state = "closed";
    this.lock?.closed.resolve();
    if (this.lock && !this.lock.bringsViews) for (const read of this.lock.reads.drain()) read.close();
  }

  /** @param {unknown} reason */
  fail(reason) {
    this.state = "errored";
    this.failure = reason;
    this.lock?.fail(reason);
  }
}

/** A reader's hold on a stream. */
class Lock {
  /** @type {InstanceType<typeof Queue<Read>>} */
  reads = new Queue();
  closed = new Milestone();
  isHeld = true;

  /** @param {Outlet} outlet */
  constructor(outlet, bringsViews = false) {
    if (outlet.lock) throw new TypeError("The stream is locked.");
    if (bringsViews && !outlet.source.isBytes) throw new TypeError("The stream is not a byte stream.");
    this.outlet = outlet;
    this.bringsViews = bringsViews;
    outlet.lock = this;
    if (outlet.state === "closed") this.closed.resolve();
    if (outlet.state === "errored") this.closed.reject(outlet.failure);
  }

  /** @param {Read} read */
  read(read) {
    const { outlet } = this;
    outlet.isDisturbed = true;
    if (outlet.state === "closed") read.close();
    else if (outlet.state === "errored") read.error(outlet.failure);
    else outlet.source.serve(read);
  }

  /**
   * @param {ArrayBufferView} view
   * @param {number} least How many of its elements must be filled.
   * @param {Read} read
   */
  readInto(view, least, read) {
    const { outlet } = this;
    outlet.isDisturbed = true;
    if (outlet.state === "errored") read.error(outlet.failure);
    else outlet.source.serveInto(view, least, read);
  }

  release() {
    if (!this.isHeld) return;
    this.isHeld = false;
    this.outlet.source.forgetReader();
    this.outlet.lock = null;
    this.fail(new TypeError("The reader has been released."));
  }

  /** @param {unknown} reason */
  fail(reason) {
    this.closed = this.closed.reject(reason);
    for (const read of this.reads.drain()) read.error(reason);
  }
}

/**
 * What a stream calls on. `start` and `pull` get the `Source`.
 * @typedef {{ start?(source: Input): unknown, pull?(source: Input): unknown, cancel?(reason: unknown): unknown }} Supplier
 */

/** What both kinds of controller do: keep a queue, and pull while it has room. */
class Source {
  outlet = new Outlet();
  /** @type {InstanceType<typeof Queue<Input>>} */
  queue = new Queue();
  isBytes = false;
  isClosing = false;
  #isStarted = false;
  #isPulling = false;
  #pullsAgain = false;
  /** @type {Supplier} */
  #supplier = {};

  /** @param {number} capacity */
  constructor(capacity) {
    this.capacity = capacity;
    this.outlet.source = this;
  }

  /** @param {Supplier} supplier */
  start(supplier) {
    this.#supplier = supplier;
    Promise.resolve(supplier.start?.(this)).then(
      () => {
        this.#isStarted = true;
        this.pullIfWanted();
      },
      (reason) => this.fail(reason),
    );
    return this.outlet;
  }

  get isOpen() {
    return !this.isClosing && this.outlet.state === "readable";
  }
  get queued() {
    return this.queue.total;
  }
  get desiredSize() {
    const { state } = this.outlet;
    return state === "errored" ? null : state === "closed" ? 0 : this.capacity - this.queued;
  }
  get wantsMore() {
    return this.isOpen && this.#isStarted && (this.outlet.demand > 0 || this.capacity > this.queued);
  }

  expectOpen() {
    if (!this.isOpen) throw new TypeError("The stream is closed or has failed.");
  }

  pullIfWanted() {
    if (!this.wantsMore) return;
    this.#pullsAgain = this.#isPulling;
    if (this.#isPulling) return;
    this.#isPulling = true;
    attempt(() => this.#supplier.pull?.(this)).then(
      () => {
        this.#isPulling = false;
        if (this.#pullsAgain) this.pullIfWanted();
      },
      (reason) => this.fail(reason),
    );
  }

  /** Follows the taking of a chunk from the queue. */
  refill() {
    if (this.isClosing && this.queue.length === 0) this.outlet.close();
    else this.pullIfWanted();
  }

  close() {
    if (!this.isOpen) return;
    this.isClosing = true;
    this.refill();
  }

  /** @param {unknown} reason */
  fail(reason) {
    if (this.outlet.state !== "readable") return;
    this.discard();
    this.outlet.fail(reason);
  }

  /** @param {unknown} reason */
  cancel(reason) {
    this.discard();
    return attempt(() => this.#supplier.cancel?.(reason));
  }

  discard() {
    this.queue.drain();
  }

  forgetReader() {}
}

/** The source of a stream of any values. */
class ValueSource extends Source {
  #measure;

  /** @param {import("./queuing.js").Strategy} strategy */
  constructor({ capacity, measure }) {
    super(capacity);
    this.#measure = measure;
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.isOpen) return;
    try {
      if (this.outlet.demand > 0) this.outlet.lock?.reads.shift().chunk(chunk);
      else this.queue.push(chunk, this.#measure(chunk));
    } catch (reason) {
      this.fail(reason);
      throw reason;
    }
    this.pullIfWanted();
  }

  /** @param {Read} read */
  serve(read) {
    if (this.queue.length === 0) {
      this.outlet.lock?.reads.push(read);
      return this.pullIfWanted();
    }
    const chunk = this.queue.shift();
    this.refill();
    read.chunk(chunk);
  }
}

module.exports = { Lock, Outlet, Source, ValueSource };
