// The readers, iterator and controllers of readable streams. https://streams.spec.whatwg.org/#default-reader-class

const { count, dictionary, internalOnly, optional } = require("../idl_types.js");
const { expose } = require("../webidl.js");
const { Lock } = require("./outlet.js");
const { attempt } = require("./queuing.js");

/** @type {(stream: unknown) => InstanceType<typeof import("./outlet.js").Outlet>} */
const outletOf = (stream) => require("./readable.js").outletOf(stream);

/** @param {InstanceType<typeof Lock>} lock */
function held(lock) {
  if (!lock.isHeld) throw new TypeError("The reader has been released.");
  return lock;
}

/**
 * The result of the read that `begin` starts.
 * @param {(read: import("./outlet.js").Read) => void} begin
 */
function result(begin) {
  return new Promise((resolve, error) =>
    begin({
      chunk: (value) => resolve({ value, done: false }),
      close: (value) => resolve({ value, done: true }),
      error,
    }),
  );
}

class ReadableStreamDefaultReader {
  #lock;

  /** @param {Input} stream */
  constructor(stream) {
    this.#lock = new Lock(outletOf(stream));
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  read() {
    return result((read) => held(this.#lock).read(read));
  }
  cancel(reason = undefined) {
    return attempt(() => held(this.#lock).outlet.cancel(reason));
  }
  releaseLock() {
    this.#lock.release();
  }
}

class ReadableStreamBYOBReader {
  #lock;

  /** @param {Input} stream */
  constructor(stream) {
    this.#lock = new Lock(outletOf(stream), true);
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  /** @param {Input} view */
  read(view, options = undefined) {
    return result((read) => {
      const least = optional(dictionary(options).min, count) ?? 1;
      if (least === 0) throw new TypeError("At least one element must be read.");
      if (least > (filledView(view).length ?? view.byteLength)) throw new RangeError("The view is shorter than min.");
      held(this.#lock).readInto(view, least, read);
    });
  }

  cancel(reason = undefined) {
    return attempt(() => held(this.#lock).outlet.cancel(reason));
  }
  releaseLock() {
    this.#lock.release();
  }
}

/**
 * @param {Input} view
 * @returns {Input}
 */
function filledView(view) {
  if (!ArrayBuffer.isView(view) || view.byteLength === 0) throw new TypeError("The view is empty, or not a view.");
  return view;
}

/** https://streams.spec.whatwg.org/#rs-asynciterator */
class StreamIterator {
  #lock;
  #cancelsOnReturn;
  /**
   * Calls take turns.
   * @type {Promise<unknown> | null}
   */
  #last = null;

  /**
   * @param {InstanceType<typeof Lock>} lock
   * @param {boolean} cancelsOnReturn
   */
  constructor(lock, cancelsOnReturn) {
    this.#lock = lock;
    this.#cancelsOnReturn = cancelsOnReturn;
  }

  next() {
    const lock = this.#lock;
    return this.#inTurn(() =>
      result(({ chunk, close, error }) => {
        if (!lock.isHeld) return close();
        lock.read({ chunk, close: () => (lock.release(), close()), error: (why) => (lock.release(), error(why)) });
      }),
    );
  }

  /** @param {unknown} value */
  return(value) {
    const lock = this.#lock;
    return this.#inTurn(async () => {
      const cancelled = lock.isHeld && this.#cancelsOnReturn && lock.outlet.cancel(value);
      lock.release();
      await cancelled;
      return { value, done: true };
    });
  }

  /** @param {() => Promise<unknown>} step */
  #inTurn(step) {
    return (this.#last = this.#last ? this.#last.then(step, step) : step());
  }
}

Object.setPrototypeOf(
  StreamIterator.prototype,
  Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype)),
);
Object.defineProperty(StreamIterator, "name", { value: "ReadableStream AsyncIterator" });

class ReadableStreamDefaultController {
  /** @type {InstanceType<typeof import("./outlet.js").ValueSource>} */
  #source;

  /** @param {Input[]} list */
  constructor(...list) {
    internalOnly(list[0]);
    this.#source = list[1];
  }

  get desiredSize() {
    return this.#source.desiredSize;
  }

  enqueue(chunk = undefined) {
    this.#source.expectOpen();
    this.#source.enqueue(chunk);
  }

  close() {
    this.#source.expectOpen();
    this.#source.close();
  }

  error(reason = undefined) {
    this.#source.fail(reason);
  }
}

class ReadableByteStreamController {
  /** @type {InstanceType<typeof import("./byte_source.js").ByteSource>} */
  #source;

  /** @param {Input[]} list */
  constructor(...list) {
    internalOnly(list[0]);
    this.#source = list[1];
  }

  get byobRequest() {
    return this.#source.request;
  }
  get desiredSize() {
    return this.#source.desiredSize;
  }

  /** @param {Input} chunk */
  enqueue(chunk) {
    this.#source.expectOpen();
    this.#source.enqueue(filledView(chunk));
  }

  close() {
    this.#source.expectOpen();
    this.#source.close();
  }

  error(reason = undefined) {
    this.#source.fail(reason);
  }
}

expose(
  ReadableByteStreamController,
  ReadableStreamBYOBReader,
  ReadableStreamDefaultController,
  ReadableStreamDefaultReader,
  StreamIterator,
);
module.exports = {
  ReadableByteStreamController,
  ReadableStreamBYOBReader,
  ReadableStreamDefaultController,
  ReadableStreamDefaultReader,
  StreamIterator,
};
