// Writable and transform streams, which take every chunk at once. https://streams.spec.whatwg.org/#ws

const { TextDecoder, TextEncoder } = require("../encoding.js");
const { expose } = require("../webidl.js");
const { ReadableStream } = require("./readable.js");

class WritableStream {
  #sink;
  #isLocked = false;
  #isClosing = false;
  /** @type {PromiseWithResolvers<void>} */
  #closed = Promise.withResolvers();
  #controller = { error: (/** @type {unknown} */ reason) => void this.#next(() => Promise.reject(reason)) };
  /**
   * Settles when the sink has finished all that it was given. Once rejected, it stays so.
   * @type {Promise<unknown>}
   */
  #last = Promise.resolve();

  /** @param {Input} [sink] */
  constructor(sink = undefined) {
    this.#sink = sink;
    this.#closed.promise.catch(() => {});
    const started = sink?.start?.(this.#controller);
    this.#next(() => started);
  }

  get locked() {
    return this.#isLocked;
  }

  async close() {
    this.#expectOpen();
    this.#isClosing = true;
    await this.#next(() => this.#sink?.close?.());
    this.#closed.resolve();
  }

  /** @param {unknown} [reason] */
  async abort(reason) {
    const aborted = this.#next(() => this.#sink?.abort?.(reason));
    this.#controller.error(reason);
    await aborted.catch(() => {});
  }

  getWriter() {
    if (this.#isLocked) throw new TypeError("The stream is locked.");
    this.#isLocked = true;
    return {
      closed: this.#closed.promise,
      desiredSize: 1,
      ready: Promise.resolve(),
      abort: (/** @type {unknown} */ reason) => this.abort(reason),
      close: () => this.close(),
      releaseLock: () => void (this.#isLocked = false),
      write: async (/** @type {unknown} */ chunk) => {
        this.#expectOpen();
        await this.#next(() => this.#sink?.write?.(chunk, this.#controller));
      },
    };
  }

  #expectOpen() {
    if (this.#isClosing) throw new TypeError("The stream is closed.");
  }

  /** @param {() => unknown} step */
  #next(step) {
    this.#last = this.#last.then(step);
    this.#last.catch(this.#closed.reject);
    return this.#last;
  }
}

class TransformStream {
  #readable;
  #writable;

  /** @param {Input} [transformer] */
  constructor(transformer = undefined) {
    /** @type {Input} */
    let output;
    this.#readable = new ReadableStream({ start: (/** @type {Input} */ controller) => (output = controller) });
    output.terminate = output.close;
    /** @type {(step: (chunk?: unknown) => unknown) => (chunk?: unknown) => Promise<void>} */
    const guarded = (step) => async (chunk) => {
      try {
        await step(chunk);
      } catch (reason) {
        output.error(reason);
        throw reason;
      }
    };
    this.#writable = new WritableStream({
      start: () => transformer?.start?.(output),
      write: guarded((chunk) =>
        transformer?.transform ? transformer.transform(chunk, output) : output.enqueue(chunk),
      ),
      close: guarded(async () => {
        await transformer?.flush?.(output);
        output.close();
      }),
      abort: (/** @type {unknown} */ reason) => output.error(reason),
    });
  }

  get readable() {
    return this.#readable;
  }
  get writable() {
    return this.#writable;
  }
}

/** @type {(chunk: Input, output: Input) => void} */
const passUnlessEmpty = (chunk, output) => chunk.length > 0 && output.enqueue(chunk);

class TextDecoderStream extends TransformStream {
  /** @param {ConstructorParameters<typeof TextDecoder>} list */
  constructor(...list) {
    const decoder = new TextDecoder(...list);
    super({
      transform: (/** @type {Input} */ bytes, /** @type {Input} */ output) =>
        passUnlessEmpty(decoder.decode(bytes, { stream: true }), output),
      flush: (/** @type {Input} */ output) => passUnlessEmpty(decoder.decode(), output),
    });
  }
}

class TextEncoderStream extends TransformStream {
  constructor() {
    super({
      transform: (/** @type {Input} */ text, /** @type {Input} */ output) =>
        passUnlessEmpty(new TextEncoder().encode(text), output),
    });
  }
}

expose(TextDecoderStream, TextEncoderStream, TransformStream, WritableStream);
module.exports = { TextDecoderStream, TextEncoderStream, TransformStream, WritableStream };
