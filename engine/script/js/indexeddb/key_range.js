// https://w3c.github.io/IndexedDB/#keyrange

const { expose } = require("../webidl.js");
const { demand, facade, takeState } = require("./facade.js");
const { compareKeys, fromKey, requireKey } = require("./key.js");

/**
 * @typedef {import("./key.js").Key} Key
 * @typedef {{ lower?: Key, upper?: Key, lowerOpen: boolean, upperOpen: boolean }} Bounds
 */

/** @type {Bounds} */
const UNBOUNDED = { lowerOpen: true, upperOpen: true };

/** @type {(value: Input) => Bounds | undefined} */
let boundsOf;

class IDBKeyRange {
  /** @type {Bounds} */
  #bounds = takeState();

  static {
    boundsOf = (value) => (Object(value) === value && #bounds in value ? value.#bounds : undefined);
  }

  /** @param {Input} value */
  static only(value) {
    return facade(IDBKeyRange, only(requireKey(value)));
  }
  /** @param {Input} lower */
  static lowerBound(lower, open = false) {
    return facade(IDBKeyRange, { ...UNBOUNDED, lower: requireKey(lower), lowerOpen: !!open });
  }
  /** @param {Input} upper */
  static upperBound(upper, open = false) {
    return facade(IDBKeyRange, { ...UNBOUNDED, upper: requireKey(upper), upperOpen: !!open });
  }
  /**
   * @param {Input} lower
   * @param {Input} upper
   */
  static bound(lower, upper, lowerOpen = false, upperOpen = false) {
    const bounds = {
      lower: requireKey(lower),
      upper: requireKey(upper),
      lowerOpen: !!lowerOpen,
      upperOpen: !!upperOpen,
    };
    const order = compareKeys(bounds.lower, bounds.upper);
    demand(order < 0 || (order === 0 && !lowerOpen && !upperOpen), "DataError", "The range is empty.");
    return facade(IDBKeyRange, bounds);
  }

  get lower() {
    return fromKey(this.#bounds.lower);
  }
  get upper() {
    return fromKey(this.#bounds.upper);
  }
  get lowerOpen() {
    return this.#bounds.lowerOpen;
  }
  get upperOpen() {
    return this.#bounds.upperOpen;
  }

  /** @param {Input} value */
  includes(value) {
    const key = requireKey(value);
    return !isBelow(this.#bounds, key) && !isAbove(this.#bounds, key);
  }
}

/**
 * @param {Key} key
 * @returns {Bounds}
 */
function only(key) {
  return { lower: key, upper: key, lowerOpen: false, upperOpen: false };
}

/**
 * @param {Bounds} bounds
 * @param {Key} key
 */
function isBelow({ lower, lowerOpen }, key) {
  return lower !== undefined && compareKeys(key, lower) < +lowerOpen;
}

/**
 * @param {Bounds} bounds
 * @param {Key} key
 */
function isAbove({ upper, upperOpen }, key) {
  return upper !== undefined && compareKeys(upper, key) < +upperOpen;
}

/**
 * A key or a range. Unless one is required, nothing means every key.
 * @param {unknown} query
 */
function toBounds(query, isRequired = false) {
  return query == null && !isRequired ? UNBOUNDED : (boundsOf(query) ?? only(requireKey(query)));
}

expose(IDBKeyRange);
module.exports = { IDBKeyRange, UNBOUNDED, isAbove, isBelow, only, toBounds };
