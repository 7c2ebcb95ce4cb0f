// https://streams.spec.whatwg.org/#ws-class

const { INTERNAL, internalOnly, isObject } = require("../idl_types.js");
const { expose } = require("../webidl.js");
const { Inlet, Pen } = require("./inlet.js");
const { attempt, methodOf, readStrategy } = require("./queuing.js");

/** @type {(stream: Input) => InstanceType<typeof Inlet>} */
let inletOf;

class WritableStream {
  /** @type {InstanceType<typeof Inlet>} */
  #inlet;

  static {
    inletOf = (stream) => {
      if (!isObject(stream) || !(#inlet in stream)) throw new TypeError("The value is not a WritableStream.");
      return stream.#inlet;
    };
  }

  /**
   * @param {Input} [sink]
   * @param {Input} [strategy]
   */
  constructor(sink = undefined, strategy = undefined) {
    this.#inlet = sink === INTERNAL ? strategy : fromUnderlying(sink, strategy);
  }

  get locked() {
    return !!this.#inlet.pen;
  }

  abort(reason = undefined) {
    return attempt(() => this.#unlocked().abort(reason));
  }
  close() {
    return attempt(() => this.#unlocked().close());
  }
  getWriter() {
    return new WritableStreamDefaultWriter(this);
  }

  #unlocked() {
    if (this.#inlet.pen) throw new TypeError("The stream is locked.");
    return this.#inlet;
  }
}

/**
 * @param {Input} sink
 * @param {Input} init
 */
function fromUnderlying(sink, init) {
  if (sink !== undefined && !isObject(sink)) throw new TypeError("The sink is not an object.");
  const strategy = readStrategy(init);
  const [abort, close, start, write] = ["abort", "close", "start", "write"].map((name) => methodOf(sink, name));
  if (sink?.type !== undefined) throw new RangeError("A sink cannot have a type.");
  const inlet = new Inlet(strategy.orCapacity(1));
  const controller = new WritableStreamDefaultController(INTERNAL, inlet);
  return inlet.start({ abort, close, start: () => start?.(controller), write: (chunk) => write?.(chunk, controller) });
}

class WritableStreamDefaultWriter {
  #pen;

  /** @param {Input} stream */
  constructor(stream) {
    this.#pen = new Pen(inletOf(stream));
  }

  get closed() {
    return this.#pen.closed.promise;
  }
  get ready() {
    return this.#pen.ready.promise;
  }
  get desiredSize() {
    return this.#inlet().desiredSize;
  }

  abort(reason = undefined) {
    return attempt(() => this.#inlet().abort(reason));
  }
  close() {
    return attempt(() => this.#inlet().close());
  }
  write(chunk = undefined) {
    return attempt(() => this.#inlet().write(chunk));
  }
  releaseLock() {
    this.#pen.release();
  }

  #inlet() {
    if (!this.#pen.isHeld) throw new TypeError("The writer has been released.");
    return this.#pen.inlet;
  }
}

class WritableStreamDefaultController {
  /** @type {InstanceType<typeof Inlet>} */
  #inlet;
  /** @type {Input} */
  #aborter;

  /** @param {Input[]} list */
  constructor(...list) {
    internalOnly(list[0]);
    this.#inlet = list[1];
  }

  get signal() {
    this.#aborter ??= this.#inlet.aborter = new (require("../dom/abort.js").AbortController)();
    if (this.#inlet.abortion) this.#aborter.abort(this.#inlet.abortion.reason);
    return this.#aborter.signal;
  }

  error(reason = undefined) {
    this.#inlet.fail(reason);
  }
}

expose(WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter);
module.exports = { WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter, inletOf };
