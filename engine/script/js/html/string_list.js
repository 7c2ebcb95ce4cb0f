// https://html.spec.whatwg.org/#the-domstringlist-interface

const { expose, refuseConstruction } = require("../webidl.js");

/** @type {string[] | null} */
let offered = null;

class DOMStringList {
  #strings;

  constructor() {
    if (!offered) refuseConstruction();
    this.#strings = /** @type {string[]} */ (offered);
    offered = null;
    this.#strings.forEach((value, index) => Object.defineProperty(this, index, { value, enumerable: true }));
  }

  get length() {
    return this.#strings.length;
  }

  /** @param {Input} index */
  item(index) {
    return this.#strings[index >>> 0] ?? null;
  }
  /** @param {Input} string */
  contains(string) {
    return this.#strings.includes(`${string}`);
  }
}

/** @param {Iterable<string>} strings */
function sortedStringList(strings) {
  offered = [...strings].sort();
  return new DOMStringList();
}

expose(DOMStringList);
Object.defineProperty(DOMStringList.prototype, Symbol.iterator, {
  value: Array.prototype.values,
  writable: true,
  configurable: true,
});
module.exports = { DOMStringList, sortedStringList };
