// Random values. https://w3c.github.io/webcrypto/#crypto-interface

const host = require("./host");
const { bufferSource } = require("./idl_types.js");
const { expose, refuseConstruction } = require("./webidl.js");

const MOST_BYTES = 65536;

class Crypto {
  constructor() {
    refuseConstruction();
  }

  get subtle() {
    return require("./subtle_crypto.js").subtle;
  }

  /** @param {Input} array */
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array)) throw new TypeError("The argument is not a typed array.");
    if (!/int/i.test(Reflect.get(array, Symbol.toStringTag)))
      throw new DOMException("The array is not one of integers.", "TypeMismatchError");
    if (array.byteLength > MOST_BYTES) throw new DOMException("The array is too long.", "QuotaExceededError");
    bufferSource(array).set(new Uint8Array(host.random(array.byteLength)));
    return array;
  }

  randomUUID() {
    return randomUUID();
  }
}

function randomUUID() {
  const bytes = new Uint8Array(host.random(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

expose(Crypto);
module.exports = { Crypto, crypto: Object.create(Crypto.prototype), randomUUID };
