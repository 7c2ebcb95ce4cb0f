// Queues, strategies and promises, as all streams use them. https://streams.spec.whatwg.org/#qs

const { callback, dictionary, optional } = require("../idl_types.js");
const { expose } = require("../webidl.js");

/** @typedef {{ capacity: number, measure: (chunk: unknown) => number }} Strategy */

/**
 * First in, first out, with the total of its items' sizes.
 * @template T
 */
class Queue {
  /** @type {({ item: T, size: number } | null)[]} */
  #entries = [];
  #head = 0;
  total = 0;

  get length() {
    return this.#entries.length - this.#head;
  }
  get first() {
    return /** @type {T} */ (this.#entries[this.#head]?.item);
  }

  /** @param {T} item */
  push(item, size = 0) {
    if (!(size >= 0 && size < Infinity)) throw new RangeError("A chunk's size must be finite and not negative.");
    this.#entries.push({ item, size });
    this.total += size;
  }

  shift() {
    const { item, size } = /** @type {{ item: T, size: number }} */ (this.#entries[this.#head]);
    this.#entries[this.#head++] = null;
    if (this.#head * 2 >= this.#entries.length) {
      this.#entries = this.#entries.slice(this.#head);
      this.#head = 0;
    }
    this.total = Math.max(0, this.total - size);
    return item;
  }

  /** Empties it, and gives what it held. */
  drain() {
    const items = [];
    while (this.length > 0) items.push(this.shift());
    this.total = 0;
    return items;
  }
}

/** A promise such as `closed`, whose rejection need not be handled. */
class Milestone {
  #settlers = Promise.withResolvers();
  promise = handled(this.#settlers.promise);
  isPending = true;

  resolve() {
    this.isPending = false;
    this.#settlers.resolve(undefined);
    return this;
  }

  /**
   * Gives the milestone that is rejected: a new one, if this had settled.
   * @param {unknown} reason
   * @returns {Milestone}
   */
  reject(reason) {
    if (!this.isPending) return new Milestone().reject(reason);
    this.isPending = false;
    this.#settlers.reject(reason);
    return this;
  }
}

function ignore() {}

/**
 * @template T
 * @param {Promise<T>} promise
 */
function handled(promise) {
  promise.then(undefined, ignore);
  return promise;
}

/**
 * What `step` gives or throws, as a promise.
 * @param {() => unknown} step
 * @returns {Promise<Input>}
 */
function attempt(step) {
  try {
    return Promise.resolve(step());
  } catch (reason) {
    return Promise.reject(reason);
  }
}

/**
 * A method of an underlying source, sink or transformer, bound to it.
 * @param {Input} owner
 * @param {string} name
 * @returns {((...list: Input[]) => Input) | undefined}
 */
function methodOf(owner, name) {
  const method = optional(owner?.[name], callback);
  return method && ((...list) => Reflect.apply(method, owner, list));
}

/**
 * Reads a strategy. The result gives it once the default capacity is known.
 * @param {Input} init
 */
function readStrategy(init) {
  const mark = optional(dictionary(init).highWaterMark, (value) => +value);
  const size = optional(dictionary(init).size, callback);
  return {
    hasSize: !!size,
    /** @type {(fallback: number) => Strategy} */
    orCapacity(fallback) {
      const capacity = mark ?? fallback;
      if (!(capacity >= 0)) throw new RangeError("The high water mark must be a number that is not negative.");
      return { capacity, measure: size ? (chunk) => +size(chunk) : sizes.count.size };
    },
  };
}

const sizes = { count: { size: () => 1 }, bytes: { size: (/** @type {Input} */ chunk) => chunk.byteLength } };

/** @type {(capacity: number) => Strategy} */
const counting = (capacity) => ({ capacity, measure: sizes.count.size });

/** @param {Input} init */
function requiredMark(init) {
  const { highWaterMark } = dictionary(init);
  if (highWaterMark === undefined) throw new TypeError("A strategy needs a highWaterMark.");
  return +highWaterMark;
}

class CountQueuingStrategy {
  #mark;

  /** @param {Input} init */
  constructor(init) {
    this.#mark = requiredMark(init);
  }

  get highWaterMark() {
    return this.#mark;
  }
  get size() {
    return sizes.count.size;
  }
}

class ByteLengthQueuingStrategy {
  #mark;

  /** @param {Input} init */
  constructor(init) {
    this.#mark = requiredMark(init);
  }

  get highWaterMark() {
    return this.#mark;
  }
  get size() {
    return sizes.bytes.size;
  }
}

expose(ByteLengthQueuingStrategy, CountQueuingStrategy);
module.exports = {
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  Milestone,
  Queue,
  attempt,
  counting,
  handled,
  ignore,
  methodOf,
  readStrategy,
};
