// A writable stream as the engine sees it, out of the page's reach. https://streams.spec.whatwg.org/#ws-model

const { Milestone, Queue, attempt } = require("./queuing.js");

/**
 * What a stream calls on.
 * @typedef {object} Sink
 * @property {() => unknown} [start]
 * @property {(chunk: unknown) => unknown} [write]
 * @property {() => unknown} [close]
 * @property {(reason: unknown) => unknown} [abort]
 */

/** @typedef {PromiseWithResolvers<void>} Answer */

/** Stands in the queue for the end. */
const CLOSE = Symbol();

class Inlet {
  /** @type {"writable" | "erroring" | "errored" | "closed"} */
  state = "writable";
  /** @type {unknown} */
  failure;
  /** @type {Pen | null} */
  pen = null;
  isFull = false;
  /**
   * Made if the sink asks for its signal.
   * @type {{ abort(reason: unknown): void } | null}
   */
  aborter = null;
  /** @type {{ reason: unknown } | null} */
  abortion = null;
  /** @type {InstanceType<typeof Queue<{ chunk: unknown, answer: Answer }>>} */
  #queue = new Queue();
  #isStarted = false;
  /** Whether the sink is at work on the queue's first item. */
  #isBusy = false;
  isClosing = false;
  /** @type {{ answer: Answer, reason: unknown, wasErroring: boolean } | null} */
  #pendingAbort = null;
  /** @type {Sink} */
  #sink = {};
  #strategy;

  /** @param {import("./queuing.js").Strategy} strategy */
  constructor(strategy) {
    this.#strategy = strategy;
  }

  /** @param {Sink} sink */
  start(sink) {
    this.#sink = sink;
    this.#updatePressure();
    Promise.resolve(sink.start?.()).then(
      () => {
        this.#isStarted = true;
        this.#advance();
      },
      (reason) => {
        this.#isStarted = true;
        this.#takeRejection(reason);
      },
    );
    return this;
  }

  get hasEnded() {
    return this.state === "closed" || this.state === "errored";
  }
  get desiredSize() {
    return this.state === "closed" ? 0 : this.state === "writable" ? this.#strategy.capacity - this.#queue.total : null;
  }

  /**
   * @param {unknown} chunk
   * @returns {Promise<void>}
   */
  write(chunk) {
    let size = 1;
    try {
      if (this.state === "writable" && !this.isClosing) size = this.#strategy.measure(chunk);
    } catch (reason) {
      this.fail(reason);
    }
    if (this.state !== "errored" && this.isClosing) return Promise.reject(new TypeError("The stream is closed."));
    if (this.state !== "writable") return Promise.reject(this.failure);
    /** @type {Answer} */
    const answer = Promise.withResolvers();
    try {
      this.#queue.push({ chunk, answer }, size);
    } catch (reason) {
      this.fail(reason);
      return Promise.reject(reason);
    }
    this.#updatePressure();
    this.#advance();
    return answer.promise;
  }

  /** @returns {Promise<void>} */
  close() {
    if (this.hasEnded || this.isClosing) return Promise.reject(new TypeError("The stream is closed or has failed."));
    /** @type {Answer} */
    const answer = Promise.withResolvers();
    this.isClosing = true;
    if (this.state === "writable") this.pen?.ready.resolve();
    this.#queue.push({ chunk: CLOSE, answer });
    this.#advance();
    return answer.promise;
  }

  /**
   * @param {unknown} reason
   * @returns {Promise<void>}
   */
  abort(reason) {
    if (this.hasEnded) return Promise.resolve();
    this.abortion ??= { reason };
    this.aborter?.abort(reason);
    // The signal's listeners may have ended it.
    if (this.hasEnded) return Promise.resolve();
    const { answer } = (this.#pendingAbort ??= {
      answer: Promise.withResolvers(),
      reason,
      wasErroring: this.state === "erroring",
    });
    this.fail(reason);
    return answer.promise;
  }

  /**
   * The failure is complete once the sink has finished what it is doing.
   * @param {unknown} reason
   */
  fail(reason) {
    if (this.state !== "writable") return;
    this.state = "erroring";
    this.failure = reason;
    if (this.pen) this.pen.ready = this.pen.ready.reject(reason);
    this.#advance();
  }

  #advance() {
    if (!this.#isStarted || this.#isBusy) return;
    if (this.state === "erroring") return this.#finishFailing();
    if (this.#queue.length === 0) return;
    const { chunk, answer } = this.#queue.first;
    this.#isBusy = true;
    attempt(() => (chunk === CLOSE ? this.#sink.close?.() : this.#sink.write?.(chunk))).then(
      () => {
        this.#finishStep();
        answer.resolve();
        if (chunk === CLOSE) return this.#finishClosing();
        this.#updatePressure();
        this.#advance();
      },
      (reason) => {
        this.#finishStep();
        answer.reject(reason);
        if (chunk === CLOSE) this.#takeAbort()?.answer.reject(reason);
        this.#takeRejection(reason);
      },
    );
  }

  #finishStep() {
    this.#isBusy = false;
    this.#queue.shift();
  }

  #takeAbort() {
    const abort = this.#pendingAbort;
    this.#pendingAbort = null;
    return abort;
  }

  /** @param {unknown} reason */
  #takeRejection(reason) {
    if (this.state === "writable") this.fail(reason);
    else this.#finishFailing();
  }

  #finishClosing() {
    this.#takeAbort()?.answer.resolve();
    this.state = "closed";
    this.failure = undefined;
    this.pen?.closed.resolve();
  }

  #finishFailing() {
    this.state = "errored";
    const [waiting, abort] = [this.#queue.drain(), this.#takeAbort()];
    for (const { chunk, answer } of waiting) if (chunk !== CLOSE) answer.reject(this.failure);
    const rejectTheRest = () => {
      waiting.at(-1)?.answer.reject(this.failure);
      if (this.pen?.closed.isPending) this.pen.closed.reject(this.failure);
    };
    if (!abort || abort.wasErroring) {
      abort?.answer.reject(this.failure);
      return rejectTheRest();
    }
    attempt(() => this.#sink.abort?.(abort.reason)).then(
      () => (abort.answer.resolve(), rejectTheRest()),
      (reason) => (abort.answer.reject(reason), rejectTheRest()),
    );
  }

  #updatePressure() {
    const isFull = this.#queue.total >= this.#strategy.capacity;
    if (this.state !== "writable" || this.isClosing || isFull === this.isFull) return;
    this.isFull = isFull;
    if (this.pen && isFull) this.pen.ready = new Milestone();
    else this.pen?.ready.resolve();
  }
}

/** A writer's hold on a stream. */
class Pen {
  ready = new Milestone();
  closed = new Milestone();
  isHeld = true;

  /** @param {Inlet} inlet */
  constructor(inlet) {
    if (inlet.pen) throw new TypeError("The stream is locked.");
    this.inlet = inlet;
    inlet.pen = this;
    if (inlet.state === "erroring" || inlet.state === "errored") this.ready.reject(inlet.failure);
    else if (inlet.isClosing || !inlet.isFull) this.ready.resolve();
    if (inlet.state === "errored") this.closed.reject(inlet.failure);
    if (inlet.state === "closed") this.closed.resolve();
  }

  release() {
    if (!this.isHeld) return;
    const error = new TypeError("The writer has been released.");
    this.ready = this.ready.reject(error);
    this.closed = this.closed.reject(error);
    this.isHeld = false;
    this.inlet.pen = null;
  }
}

module.exports = { Inlet, Pen };
