// https://streams.spec.whatwg.org/#rs. Each chunk counts as one, and a byte stream has only a default reader.

const { expose } = require("../webidl.js");

/** A stream's queue and state, which its controller fills and its reader drains. */
class Channel {
  /** @type {unknown[]} */
  chunks = [];
  /** @type {PromiseWithResolvers<unknown>[]} */
  reads = [];
  /** @type {PromiseWithResolvers<void>} */
  closed = Promise.withResolvers();
  /** @type {{ reason: unknown } | null} */
  failure = null;
  isClosing = false;
  isLocked = false;
  /** Nothing is pulled until `start` has finished. */
  isPulling = true;
  pullsAgain = false;
  controller = new ReadableStreamDefaultController(this);

  /**
   * @param {Input} source
   * @param {number} capacity
   */
  constructor(source, capacity) {
    this.source = source;
    this.capacity = capacity;
    this.closed.promise.catch(() => {});
    this.pullsAgain = true;
    this.awaitSource(source?.start?.(this.controller));
  }

  /** @param {unknown} result */
  awaitSource(result) {
    const resume = () => {
      const pullsAgain = this.pullsAgain;
      this.isPulling = this.pullsAgain = false;
      if (pullsAgain) this.pull();
    };
    Promise.resolve(result).then(resume, (reason) => this.fail(reason));
  }

  pull() {
    if (this.isClosing || this.failure || (this.reads.length === 0 && this.chunks.length >= this.capacity)) return;
    if (this.isPulling) this.pullsAgain = true;
    else {
      this.isPulling = true;
      this.awaitSource((async () => this.source?.pull?.(this.controller))());
    }
  }

  /** Answers the reads that can be answered, and asks for more. */
  flow() {
    while (this.reads.length > 0 && (this.chunks.length > 0 || this.isClosing || this.failure)) {
      const read = this.reads.shift();
      if (this.failure) read?.reject(this.failure.reason);
      else read?.resolve({ done: this.chunks.length === 0, value: this.chunks.shift() });
    }
    if (this.isClosing && this.chunks.length === 0) this.closed.resolve();
    this.pull();
  }

  read() {
    const read = Promise.withResolvers();
    this.reads.push(read);
    this.flow();
    return read.promise;
  }

  /** @param {unknown} reason */
  fail(reason) {
    if (this.failure || (this.isClosing && this.chunks.length === 0)) return;
    [this.failure, this.chunks] = [{ reason }, []];
    this.closed.reject(reason);
    this.flow();
  }

  /** @param {unknown} reason */
  async cancel(reason) {
    if (this.failure) throw this.failure.reason;
    const wasOpen = !this.isClosing;
    [this.isClosing, this.chunks] = [true, []];
    this.flow();
    if (wasOpen) await this.source?.cancel?.(reason);
  }
}

class ReadableStreamDefaultController {
  /** @type {Channel} */
  #channel;

  /** @param {Channel} channel */
  constructor(channel) {
    this.#channel = channel;
  }

  get desiredSize() {
    const { failure, capacity, chunks } = this.#channel;
    return failure ? null : capacity - chunks.length;
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    this.#open().chunks.push(chunk);
    this.#channel.flow();
  }

  close() {
    this.#open().isClosing = true;
    this.#channel.flow();
  }

  /** @param {unknown} reason */
  error(reason) {
    this.#channel.fail(reason);
  }

  #open() {
    if (this.#channel.isClosing || this.#channel.failure) throw new TypeError("The stream is not open.");
    return this.#channel;
  }
}

/** @type {(stream: ReadableStream) => Channel} */
let unlocked;

class ReadableStreamDefaultReader {
  /** @type {Channel | null} */
  #channel;
  #closed;

  /** @param {ReadableStream} stream */
  constructor(stream) {
    this.#channel = unlocked(stream);
    this.#channel.isLocked = true;
    this.#closed = this.#channel.closed.promise;
  }

  get closed() {
    return this.#closed;
  }

  /** @returns {Promise<Input>} */
  read() {
    return this.#channel?.read() ?? Promise.reject(new TypeError("The reader has been released."));
  }
  /** @param {unknown} [reason] */
  async cancel(reason) {
    await this.#channel?.cancel(reason);
  }

  releaseLock() {
    if (this.#channel) this.#channel.isLocked = false;
    this.#channel = null;
  }
}

class ReadableStream {
  #channel;

  static {
    unlocked = (stream) => {
      if (stream.#channel.isLocked) throw new TypeError("The stream is locked.");
      return stream.#channel;
    };
  }

  /**
   * @param {Input} [source]
   * @param {Input} [strategy]
   */
  constructor(source = undefined, strategy = undefined) {
    this.#channel = new Channel(source, strategy?.highWaterMark ?? (source?.type === "bytes" ? 0 : 1));
  }

  get locked() {
    return this.#channel.isLocked;
  }

  getReader() {
    return new ReadableStreamDefaultReader(this);
  }
  /** @param {unknown} [reason] */
  async cancel(reason) {
    await unlocked(this).cancel(reason);
  }

  /** @param {Input} [options] */
  async *values(options) {
    const reader = this.getReader();
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
    } finally {
      if (!options?.preventCancel) await reader.cancel().catch(() => {});
      reader.releaseLock();
    }
  }

  [Symbol.asyncIterator]() {
    return this.values();
  }

  /**
   * @param {Input} destination
   * @param {Input} [options]
   */
  async pipeTo(destination, options) {
    const writer = destination.getWriter();
    try {
      for await (const chunk of this.values(options)) {
        options?.signal?.throwIfAborted();
        await writer.write(chunk);
      }
      if (!options?.preventClose) await writer.close();
    } catch (reason) {
      if (!options?.preventAbort) await writer.abort(reason);
      throw reason;
    } finally {
      writer.releaseLock();
    }
  }

  /**
   * @param {Input} transform
   * @param {Input} [options]
   */
  pipeThrough({ readable, writable }, options) {
    this.pipeTo(writable, options).catch(() => {});
    return readable;
  }

  /** @returns {ReadableStream[]} */
  tee() {
    const reader = this.getReader();
    const pull = async () => {
      const channels = branches.map((branch) => branch.#channel);
      const next = await reader.read().catch((reason) => channels.forEach((channel) => channel.fail(reason)));
      for (const { controller } of channels.filter((channel) => !channel.isClosing && !channel.failure)) {
        if (next.done) controller.close();
        else controller.enqueue(next.value);
      }
    };
    const branches = [new ReadableStream({ pull }), new ReadableStream({ pull })];
    return branches;
  }
}

expose(ReadableStream, ReadableStreamDefaultController, ReadableStreamDefaultReader);
module.exports = { ReadableStream, ReadableStreamDefaultController, ReadableStreamDefaultReader };
