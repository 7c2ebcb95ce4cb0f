// Random values. https://w3c.github.io/webcrypto/#crypto-interface

const host = require("./host");
const { bytesOf, expose } = require("./webidl.js");

const MOST_BYTES = 65536;

class Crypto {
  /** @param {Input} array */
  getRandomValues(array) {
    const bytes = ArrayBuffer.isView(array) && bytesOf(array);
    if (!bytes) throw new TypeError("The argument is not a typed array.");
    if (bytes.length > MOST_BYTES) throw new DOMException("The array is too long.", "QuotaExceededError");
    bytes.set(new Uint8Array(host.random(bytes.length)));
    return array;
  }

  randomUUID() {
    const bytes = new Uint8Array(host.random(16));
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }
}

expose(Crypto);
module.exports = { Crypto, crypto: new Crypto() };
