// Lists of names and values, as `Headers`, `FormData` and `URLSearchParams` keep them.

const { callback, isObject, sequence } = require("./idl_types.js");

const ITERATOR = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

/**
 * Gives a class the methods of an iterable of pairs, which see changes made on the way.
 * https://webidl.spec.whatwg.org/#js-iterable
 * @param {Function} Class
 * @param {(self: Input) => [string, unknown][]} pairsOf
 */
function pairIterable({ name, prototype }, pairsOf) {
  class Walk {
    #owner;
    #pick;
    #index = 0;

    /**
     * @param {object} owner
     * @param {(pair: [string, unknown]) => unknown} pick
     */
    constructor(owner, pick) {
      pairsOf(owner);
      this.#owner = owner;
      this.#pick = pick;
    }

    next() {
      const pair = pairsOf(this.#owner)[this.#index];
      if (!pair) return { value: undefined, done: true };
      this.#index++;
      return { value: this.#pick(pair), done: false };
    }
  }
  Object.setPrototypeOf(Walk.prototype, ITERATOR);
  Reflect.deleteProperty(Walk.prototype, "constructor");
  Object.defineProperties(Walk.prototype, {
    next: { enumerable: true },
    [Symbol.toStringTag]: { value: `${name} Iterator`, configurable: true },
  });

  /** @type {Members<object>} */
  const methods = {
    entries() {
      return new Walk(this, (pair) => [pair[0], pair[1]]);
    },
    keys() {
      return new Walk(this, (pair) => pair[0]);
    },
    values() {
      return new Walk(this, (pair) => pair[1]);
    },
    /** @param {Input} visit */
    forEach(visit, receiver = undefined) {
      callback(visit);
      for (let index = 0, pair; (pair = pairsOf(this)[index]); index++) visit.call(receiver, pair[1], pair[0], this);
    },
  };
  Object.assign(prototype, methods);
  Object.defineProperty(prototype, Symbol.iterator, { value: methods.entries, writable: true, configurable: true });
}

/**
 * The pairs of a sequence of pairs, or of a record.
 * @param {Input} init
 * @param {(text: Input) => string} convert
 * @returns {Pair[]}
 */
function toPairs(init, convert) {
  if (!isObject(init)) throw new TypeError("The value is neither a sequence nor a record.");
  const iterate = init[Symbol.iterator];
  if (iterate != null) {
    const pairs = sequence(init, (item) => sequence(item, convert), iterate);
    if (pairs.some((pair) => pair.length !== 2)) throw new TypeError("Each item must be a name and a value.");
    return /** @type {Pair[]} */ (pairs);
  }
  const record = new Map();
  for (const key of Reflect.ownKeys(init)) {
    if (Reflect.getOwnPropertyDescriptor(init, key)?.enumerable) record.set(convert(key), convert(init[key]));
  }
  return [...record];
}

/**
 * The list with the first pair of this name replaced and the rest gone, or with the pair added.
 * @template T
 * @param {[string, T][]} pairs
 * @param {[string, T]} pair
 */
function withPair(pairs, pair) {
  const first = pairs.findIndex((own) => own[0] === pair[0]);
  const others = without(pairs, pair[0]);
  others.splice(first < 0 ? others.length : first, 0, pair);
  return others;
}

/**
 * @template T
 * @param {[string, T][]} pairs
 * @param {string} name
 */
function without(pairs, name) {
  return pairs.filter((pair) => pair[0] !== name);
}

/**
 * @template T
 * @param {[string, T][]} pairs
 * @param {string} name
 */
function valuesOf(pairs, name) {
  return pairs.filter((pair) => pair[0] === name).map((pair) => pair[1]);
}

/**
 * Sorts in place by code units, and keeps the order of pairs with one name.
 * @param {Pair[]} pairs
 */
function sortByName(pairs) {
  return pairs.sort((left, right) => +(left[0] > right[0]) - +(left[0] < right[0]));
}

module.exports = { pairIterable, sortByName, toPairs, valuesOf, withPair, without };
