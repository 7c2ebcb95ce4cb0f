// The transforms that the platform provides: for text and for compression.
// https://encoding.spec.whatwg.org/#interface-textdecoderstream and https://compression.spec.whatwg.org/

const host = require("../host");
const { TextDecoder } = require("../encoding.js");
const { bufferSource, concatenate, enumeration } = require("../idl_types.js");
const { attributes, expose } = require("../webidl.js");
const { Conduit } = require("./transform.js");

/**
 * A conduit that passes on what the two functions give, unless that is empty.
 * @param {(chunk: Input) => ArrayLike<unknown>} convert
 * @param {() => ArrayLike<unknown>} finish
 */
function converting(convert, finish) {
  const pass = (/** @type {ArrayLike<unknown>} */ output) => void (output.length > 0 && conduit.enqueue(output));
  /** @type {InstanceType<typeof Conduit>} */
  const conduit = new Conduit({ transform: (chunk) => pass(convert(chunk)), flush: () => pass(finish()) });
  return conduit;
}

/** @type {WeakMap<object, Input>} */
const conduits = new WeakMap();

class TextDecoderStream {
  /** @type {Input} */
  #decoder;

  static {
    attributes(this.prototype, ["encoding", "fatal", "ignoreBOM"], (stream, name) => stream.#decoder[name]);
  }

  constructor(label = "utf-8", options = undefined) {
    const decoder = (this.#decoder = new TextDecoder(label, options));
    const decode = (/** @type {Input} */ chunk) => decoder.decode(bufferSource(chunk), { stream: true });
    conduits.set(
      this,
      converting(decode, () => decoder.decode()),
    );
  }
}

class TextEncoderStream {
  /** The first half of a character, whose second may come with the next chunk. */
  #held = "";

  constructor() {
    const encode = (/** @type {Input} */ chunk) => {
      const text = `${this.#held}${chunk}`;
      this.#held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
      return new Uint8Array(host.encode(this.#held ? text.slice(0, -1) : text));
    };
    conduits.set(
      this,
      converting(encode, () => new Uint8Array(host.encode(this.#held))),
    );
  }

  get encoding() {
    return "utf-8";
  }
}

/**
 * @param {Input} format
 * @param {boolean} isCompressing
 */
function coding(format, isCompressing) {
  const coder = host.newCoder(enumeration(format, ["deflate", "deflate-raw", "gzip"]), isCompressing);
  /** @param {Uint8Array | null} input */
  const code = (input) => concatenate(host.code(coder, input).map((piece) => new Uint8Array(piece)));
  return converting(
    (chunk) => code(bufferSource(chunk)),
    () => code(null),
  );
}

class CompressionStream {
  /** @param {Input} format */
  constructor(format) {
    conduits.set(this, coding(format, true));
  }
}

class DecompressionStream {
  /** @param {Input} format */
  constructor(format) {
    conduits.set(this, coding(format, false));
  }
}

for (const Class of [CompressionStream, DecompressionStream, TextDecoderStream, TextEncoderStream]) {
  attributes(Class.prototype, ["readable", "writable"], (stream, side) => conduits.get(stream)[side]);
  expose(Class);
}
module.exports = { CompressionStream, DecompressionStream, TextDecoderStream, TextEncoderStream };
