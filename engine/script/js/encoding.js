// https://encoding.spec.whatwg.org/#api

const host = require("./host");
const { bytesOf, expose } = require("./webidl.js");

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
    const bytes = new Uint8Array(host.encode(text));
    let written = Math.min(bytes.length, target.length);
    // A character is written whole or not at all.
    while ((bytes[written] & 0xc0) === 0x80) written--;
    target.set(bytes.subarray(0, written));
    const decoded = host.decodeMore(host.newDecoder("utf-8", true), bytes.subarray(0, written), true);
    return { read: decoded[0].length, written };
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
    this.#fatal = !!options?.fatal;
    this.#ignoreBOM = !!options?.ignoreBOM;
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
    const bytes = bytesOf(source);
    if (!bytes) throw new TypeError("The argument is not a buffer.");
    const stream = this.#stream ?? host.newDecoder(this.#encoding, this.#ignoreBOM);
    this.#stream = options?.stream ? stream : null;
    const [text, hadErrors] = host.decodeMore(stream, bytes, !this.#stream);
    if (hadErrors && this.#fatal) throw new TypeError(`The data is not valid ${this.#encoding}.`);
    return text;
  }
}

expose(TextDecoder, TextEncoder);
module.exports = { TextDecoder, TextEncoder };
