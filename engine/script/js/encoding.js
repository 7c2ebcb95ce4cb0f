// https://encoding.spec.whatwg.org/#api

const host = require("./host");
const { bufferSource, dictionary } = require("./idl_types.js");
const { expose } = require("./webidl.js");

class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return new Uint8Array(host.encode(text));
  }

  /**
   * @param {string} text
   * @param {Uint8Array} target
   */
  encodeInto(text, target) {
    const source = `${text}`;
    const bytes = new Uint8Array(host.encode(source));
    if (target?.[Symbol.toStringTag] !== "Uint8Array") throw new TypeError("The destination is not a Uint8Array.");
    let written = Math.min(bytes.length, target.length);
    // A character is written whole or not at all.
    while ((bytes[written] & 0xc0) === 0x80) written--;
    const fitting = bytes.subarray(0, written);
    if (written > 0) target.set(fitting);
    return { read: written === bytes.length ? source.length : host.decodeUtf8(fitting, true).length, written };
  }
}

class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  /** @type {object | null} */
  #stream = null;

  /** @param {Input} [options] */
  constructor(label = "utf-8", options = undefined) {
    const name = host.encodingName(label);
    if (!name) throw new RangeError(`"${label}" is not an encoding.`);
    this.#encoding = name.toLowerCase();
    this.#fatal = !!dictionary(options).fatal;
    this.#ignoreBOM = !!dictionary(options).ignoreBOM;
  }

  get encoding() {
    return this.#encoding;
  }
  get fatal() {
    return this.#fatal;
  }
  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  /**
   * @param {Input} [source]
   * @param {Input} [options]
   */
  decode(source = new Uint8Array(), options = undefined) {
    const [isStreaming, bytes] = [!!dictionary(options).stream, bufferSource(source)];
    const isPlain = this.#encoding === "utf-8" && !this.#fatal && !this.#stream && !isStreaming;
    if (isPlain) return host.decodeUtf8(bytes, this.#ignoreBOM);
    const stream = this.#stream ?? host.newDecoder(this.#encoding, this.#ignoreBOM);
    this.#stream = isStreaming ? stream : null;
    const [text, hadErrors] = host.decodeMore(stream, bytes, !this.#stream);
    if (hadErrors && this.#fatal) throw new TypeError(`The data is not valid ${this.#encoding}.`);
    return text;
  }
}

expose(TextDecoder, TextEncoder);
module.exports = { TextDecoder, TextEncoder };
