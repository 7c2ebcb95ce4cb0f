// https://streams.spec.whatwg.org/#rs-class

const { INTERNAL, count, dictionary, enumeration, isObject, optional } = require("../idl_types.js");
const { expose } = require("../webidl.js");
const { Lock, ValueSource } = require("./outlet.js");
const { attempt, counting, handled, methodOf, readStrategy } = require("./queuing.js");
const readers = require("./readers.js");

/** @typedef {InstanceType<typeof import("./outlet.js").Outlet>} Outlet */

/** @type {(value: unknown) => Outlet | null} */
let asOutlet;

class ReadableStream {
  /** @type {Outlet} */
  #outlet;

  static {
    asOutlet = (value) => (isObject(value) && #outlet in Object(value) ? /** @type {Input} */ (value).#outlet : null);
  }

  /**
   * @param {Input} [source]
   * @param {Input} [strategy]
   */
  constructor(source = undefined, strategy = undefined) {
    this.#outlet = source === INTERNAL ? strategy : fromUnderlying(source, strategy);
  }

  /** @param {Input} iterable */
  static from(iterable) {
    return streamOf(fromIterable(iterable));
  }

  get locked() {
    return !!this.#outlet.lock;
  }

  cancel(reason = undefined) {
    return attempt(() => unlocked(this.#outlet).cancel(reason));
  }

  getReader(options = undefined) {
    const mode = optional(dictionary(options).mode, (value) => enumeration(value, ["byob"]));
    return mode ? new readers.ReadableStreamBYOBReader(this) : new readers.ReadableStreamDefaultReader(this);
  }

  /** @param {Input} transform */
  pipeThrough(transform, options = undefined) {
    const { readable, writable } = dictionary(transform);
    outletOf(readable);
    handled(require("./pipe.js").pipe(this.#outlet, writable, options));
    return readable;
  }

  /** @param {Input} destination */
  pipeTo(destination, options = undefined) {
    return attempt(() => require("./pipe.js").pipe(this.#outlet, destination, options));
  }

  /** @returns {ReadableStream[]} */
  tee() {
    return require("./tee.js").tee(this.#outlet).map(streamOf);
  }

  values(options = undefined) {
    const cancelsOnReturn = !dictionary(options).preventCancel;
    return new readers.StreamIterator(new Lock(this.#outlet), cancelsOnReturn);
  }
}

/** @param {Outlet} outlet */
function streamOf(outlet) {
  return new ReadableStream(INTERNAL, outlet);
}

/**
 * A byte stream with a copy of these bytes.
 * @param {Uint8Array} bytes
 */
function streamOfBytes(bytes) {
  const source = new (require("./byte_source.js").ByteSource)();
  const pull = () => {
    if (bytes.length > 0) source.enqueue(bytes.slice());
    source.finish();
  };
  return streamOf(source.start({ pull }));
}

/**
 * Two streams with the same chunks. Bytes are copied for the second.
 * @param {Outlet} outlet
 * @returns {ReadableStream[]}
 */
function branchesOf(outlet) {
  const copy = (/** @type {Input} */ chunk) => (isUint8Array(chunk) ? chunk.slice() : chunk);
  return require("./tee.js").tee(outlet, copy).map(streamOf);
}

/**
 * A stream that takes over what another gives, which is left locked.
 * @param {Outlet} outlet
 */
function proxyOf(outlet) {
  const lock = new Lock(outlet);
  /** @param {InstanceType<typeof ValueSource>} source */
  const pull = (source) =>
    new Promise((resolve, error) =>
      lock.read({ chunk: (chunk) => resolve(source.enqueue(chunk)), close: () => resolve(source.close()), error }),
    );
  return streamOf(new ValueSource(counting(0)).start({ pull, cancel: (reason) => outlet.cancel(reason) }));
}

/** @param {Input} chunk */
function isUint8Array(chunk) {
  return ArrayBuffer.isView(chunk) && Reflect.get(chunk, Symbol.toStringTag) === "Uint8Array";
}

/**
 * Reads a stream of bytes to its end. https://streams.spec.whatwg.org/#readablestreamdefaultreader-read-all-bytes
 * @param {Outlet} outlet
 * @param {(chunks: Uint8Array[]) => void} finish
 * @param {(reason: unknown) => void} error
 */
function drain(outlet, finish, error) {
  const [lock, chunks] = [new Lock(outlet), /** @type {Uint8Array[]} */ ([])];
  /** @param {Input} value */
  function chunk(value) {
    if (!isUint8Array(value)) return error(new TypeError("A body's chunks must be Uint8Arrays."));
    chunks.push(value.slice());
    // Not at once, or a long queue would be read by recursion.
    Promise.resolve().then(next);
  }
  const next = () => lock.read({ chunk, close: () => finish(chunks), error });
  next();
}

/** @param {unknown} stream */
function outletOf(stream) {
  const outlet = asOutlet(stream);
  if (!outlet) throw new TypeError("The value is not a ReadableStream.");
  return outlet;
}

/** @param {Outlet} outlet */
function unlocked(outlet) {
  if (outlet.lock) throw new TypeError("The stream is locked.");
  return outlet;
}

/**
 * @param {Input} underlying
 * @param {Input} init
 * @returns {Outlet}
 */
function fromUnderlying(underlying, init) {
  if (underlying !== undefined && !isObject(underlying)) throw new TypeError("The source is not an object.");
  const strategy = readStrategy(init);
  const chunkSize = optional(underlying?.autoAllocateChunkSize, count);
  const [cancel, pull, start] = ["cancel", "pull", "start"].map((name) => methodOf(underlying, name));
  const isBytes = optional(underlying?.type, (value) => enumeration(value, ["bytes"]));
  if (isBytes && strategy.hasSize) throw new RangeError("A byte stream's strategy cannot have a size.");
  if (isBytes && chunkSize === 0) throw new TypeError("autoAllocateChunkSize must be positive.");
  const source = isBytes
    ? new (require("./byte_source.js").ByteSource)(strategy.orCapacity(0).capacity, chunkSize)
    : new ValueSource(strategy.orCapacity(1));
  const Controller = isBytes ? readers.ReadableByteStreamController : readers.ReadableStreamDefaultController;
  const controller = new Controller(INTERNAL, source);
  return source.start({ start: () => start?.(controller), pull: () => pull?.(controller), cancel });
}

/** @param {Input} iterable */
function fromIterable(iterable) {
  const iterateLater = iterable[Symbol.asyncIterator];
  const iterator = (iterateLater ?? iterable[Symbol.iterator]).call(iterable);
  const checked = (/** @type {Input} */ step) => {
    if (!isObject(step)) throw new TypeError("The iterator did not give an object.");
    return step;
  };
  const { next } = checked(iterator);
  return new ValueSource(counting(0)).start({
    async pull(source) {
      const step = checked(await next.call(iterator));
      if (step.done) source.close();
      else source.enqueue(iterateLater ? step.value : await step.value);
    },
    cancel: async (reason) => iterator.return != null && checked(await iterator.return(reason)),
  });
}

expose(ReadableStream);
Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, {
  value: ReadableStream.prototype.values,
  writable: true,
  configurable: true,
});
module.exports = { ReadableStream, asOutlet, branchesOf, drain, outletOf, proxyOf, streamOf, streamOfBytes };
