// https://streams.spec.whatwg.org/#ts

const { INTERNAL, internalOnly, isObject } = require("../idl_types.js");
const { expose } = require("../webidl.js");
const { Inlet } = require("./inlet.js");
const { ValueSource } = require("./outlet.js");
const { Milestone, attempt, counting, methodOf, readStrategy } = require("./queuing.js");
const { streamOf } = require("./readable.js");
const { WritableStream } = require("./writable.js");

/**
 * @typedef {object} Steps
 * @property {(chunk: Input) => unknown} transform
 * @property {() => unknown} [flush]
 * @property {(reason: unknown) => unknown} [cancel]
 */

/** The two sides of a transform, as the engine sees them. */
class Conduit {
  /** Pending while the readable side wants nothing. */
  #demand = new Milestone();
  /** @type {Promise<void> | undefined} */
  #ending;
  #steps;

  /**
   * @param {Steps} steps
   * @param {Promise<unknown>} [started]
   */
  constructor(steps, writing = counting(1), reading = counting(0), started = undefined) {
    this.#steps = steps;
    this.inlet = new Inlet(writing).start({
      start: () => started,
      write: (chunk) => this.#write(chunk),
      close: () => this.#endReading(steps.flush, () => this.source.close()),
      abort: (reason) =>
        this.#endReading(
          () => steps.cancel?.(reason),
          () => this.source.fail(reason),
        ),
    });
    this.source = new ValueSource(reading);
    this.source.start({
      start: () => started,
      pull: () => void this.#demand.resolve(),
      cancel: (reason) => this.#endWriting(reason),
    });
    this.readable = streamOf(this.source.outlet);
    this.writable = new WritableStream(INTERNAL, this.inlet);
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    this.source.expectOpen();
    try {
      this.source.enqueue(chunk);
    } catch (reason) {
      this.failWriting(reason);
      throw this.source.outlet.failure;
    }
    if (!this.source.wantsMore && !this.#demand.isPending) this.#demand = new Milestone();
  }

  /** @param {unknown} reason */
  fail(reason) {
    this.source.fail(reason);
    this.failWriting(reason);
  }

  /** @param {unknown} reason */
  failWriting(reason) {
    this.inlet.fail(reason);
    this.#demand.resolve();
  }

  /** @param {unknown} chunk */
  async #write(chunk) {
    if (this.#demand.isPending) await this.#demand.promise;
    if (this.inlet.state === "erroring") throw this.inlet.failure;
    try {
      await this.#steps.transform(chunk);
    } catch (reason) {
      this.fail(reason);
      throw reason;
    }
  }

  /**
   * @param {(() => unknown) | undefined} lastStep
   * @param {() => void} end
   */
  #endReading(lastStep, end) {
    return (this.#ending ??= attempt(() => lastStep?.()).then(
      () => {
        if (this.source.outlet.state === "errored") throw this.source.outlet.failure;
        end();
      },
      (reason) => {
        this.source.fail(reason);
        throw reason;
      },
    ));
  }

  /** @param {unknown} reason */
  #endWriting(reason) {
    return (this.#ending ??= attempt(() => this.#steps.cancel?.(reason)).then(
      () => {
        if (this.inlet.state === "errored") throw this.inlet.failure;
        this.failWriting(reason);
      },
      (failure) => {
        this.failWriting(failure);
        throw failure;
      },
    ));
  }
}

class TransformStream {
  /** @type {Conduit} */
  #conduit;

  /** @param {Input} [transformer] */
  constructor(transformer = undefined, writableStrategy = undefined, readableStrategy = undefined) {
    if (transformer !== undefined && !isObject(transformer)) throw new TypeError("The transformer is not an object.");
    const [writing, reading] = [writableStrategy, readableStrategy].map(readStrategy);
    const names = ["cancel", "flush", "start", "transform"];
    const [cancel, flush, start, transform] = names.map((name) => methodOf(transformer, name));
    if (transformer?.readableType !== undefined || transformer?.writableType !== undefined)
      throw new RangeError("A transformer cannot have a type.");
    const started = Promise.withResolvers();
    /** @type {Steps} */
    const steps = {
      transform: (chunk) => (transform ? transform(chunk, controller) : this.#conduit.enqueue(chunk)),
      flush: () => flush?.(controller),
      cancel,
    };
    this.#conduit = new Conduit(steps, writing.orCapacity(1), reading.orCapacity(0), started.promise);
    const controller = new TransformStreamDefaultController(INTERNAL, this.#conduit);
    started.resolve(start?.(controller));
  }

  get readable() {
    return this.#conduit.readable;
  }
  get writable() {
    return this.#conduit.writable;
  }
}

class TransformStreamDefaultController {
  /** @type {Conduit} */
  #conduit;

  /** @param {Input[]} list */
  constructor(...list) {
    internalOnly(list[0]);
    this.#conduit = list[1];
  }

  get desiredSize() {
    return this.#conduit.source.desiredSize;
  }

  enqueue(chunk = undefined) {
    this.#conduit.enqueue(chunk);
  }
  error(reason = undefined) {
    this.#conduit.fail(reason);
  }

  terminate() {
    this.#conduit.source.close();
    this.#conduit.failWriting(new TypeError("The stream has been terminated."));
  }
}

expose(TransformStream, TransformStreamDefaultController);
module.exports = { Conduit, TransformStream, TransformStreamDefaultController };
