// Digests. No algorithm with a key is supported. https://w3c.github.io/webcrypto/#subtlecrypto-interface

const host = require("./host");
const { bufferSource, isObject } = require("./idl_types.js");
const { expose, refuseConstruction } = require("./webidl.js");

const KEYED =
  "decrypt deriveBits deriveKey encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey".split(" ");

function unsupported() {
  return new DOMException("The algorithm is not supported.", "NotSupportedError");
}

class SubtleCrypto {
  constructor() {
    refuseConstruction();
  }

  /**
   * @param {Input} algorithm
   * @param {Input} data
   */
  async digest(algorithm, data) {
    const name = isObject(algorithm) ? algorithm.name : `${algorithm}`;
    if (name === undefined) throw new TypeError("The algorithm has no name.");
    const digest = host.digest(`${name}`.toUpperCase(), bufferSource(data));
    if (!digest) throw unsupported();
    return digest;
  }
}

for (const name of KEYED) Object.assign(SubtleCrypto.prototype, { [name]: () => Promise.reject(unsupported()) });
expose(SubtleCrypto);
module.exports = { SubtleCrypto, subtle: Object.create(SubtleCrypto.prototype) };
