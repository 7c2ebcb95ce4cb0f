// What makes a class look like a web interface. https://webidl.spec.whatwg.org/

/**
 * Tags each class with its name, and makes its members enumerable.
 * @param {Function[]} classes
 */
function expose(...classes) {
  for (const { name, prototype } of classes) {
    for (const key of Object.getOwnPropertyNames(prototype)) {
      if (key !== "constructor") Object.defineProperty(prototype, key, { enumerable: true });
    }
    Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  }
}

/**
 * Declares attributes that share one getter, and one setter if it is given.
 * @param {object} prototype
 * @param {Iterable<string>} names
 * @param {(self: Input, name: string) => unknown} get
 * @param {(self: Input, name: string, value: Input) => void} [set]
 */
function attributes(prototype, names, get, set) {
  for (const name of names) {
    /** @type {PropertyDescriptor} */
    const descriptor = {
      configurable: true,
      enumerable: true,
      get() {
        return get(this, name);
      },
    };
    if (set)
      descriptor.set = function (value) {
        set(this, name, value);
      };
    Object.defineProperty(prototype, name, descriptor);
  }
}

/**
 * Numbers the names from 0, on the class and its instances.
 * @param {Function} Class
 * @param {string[]} names
 */
function constants(Class, names) {
  for (const holder of [Class, Class.prototype]) {
    names.forEach((name, value) => Object.defineProperty(holder, name, { value, enumerable: true }));
  }
}

/**
 * An object whose other properties are looked up by name. Those of its prototypes come first.
 * @template {object} T
 * @param {T} target
 * @param {object} named
 * @param {() => string[]} named.keys
 * @param {(name: string) => unknown} named.get Null or undefined if there is none.
 * @param {(name: string, value: Input) => void} [named.set]
 * @param {(name: string) => void} [named.remove]
 * @returns {T}
 */
function withNamedProperties(target, { keys, get, set, remove }) {
  /**
   * @param {string | symbol} key
   * @returns {key is string}
   */
  const isNamed = (key) => typeof key === "string" && !(key in target);
  const lookUp = (/** @type {string | symbol} */ key) => (isNamed(key) ? (get(key) ?? undefined) : undefined);
  return new Proxy(target, {
    get: (_, key, receiver) => (isNamed(key) ? lookUp(key) : Reflect.get(target, key, receiver)),
    has: (_, key) => key in target || lookUp(key) !== undefined,
    ownKeys: () => [...new Set([...keys(), ...Reflect.ownKeys(target)])],
    set(_, key, value, receiver) {
      if (!set || !isNamed(key)) return Reflect.set(target, key, value, receiver);
      set(key, value);
      return true;
    },
    deleteProperty(_, key) {
      if (isNamed(key)) remove?.(key);
      return Reflect.deleteProperty(target, key);
    },
    getOwnPropertyDescriptor(_, key) {
      const value = lookUp(key);
      if (value === undefined) return Reflect.getOwnPropertyDescriptor(target, key);
      return { value, writable: true, enumerable: true, configurable: true };
    },
  });
}

/**
 * A function that makes its result once for each object.
 * @template T
 * @param {(owner: Input) => T} make
 * @returns {(owner: object) => T}
 */
function perObject(make) {
  const made = new WeakMap();
  return (owner) => {
    if (!made.has(owner)) made.set(owner, make(owner));
    return made.get(owner);
  };
}

/**
 * Refuses a call that has too few arguments.
 * @param {number} count
 * @param {ArrayLike<unknown>} given
 */
function needs(count, given) {
  if (given.length < count) throw new TypeError("Not enough arguments.");
}

const NO_MEMBERS = Object.freeze(Object.create(null));

/**
 * Null and undefined are empty dictionaries.
 * @param {Input} value
 * @returns {Record<string, Input>}
 */
function toDictionary(value) {
  if (value == null) return NO_MEMBERS;
  if (typeof value !== "object" && typeof value !== "function") throw new TypeError("The value is not a dictionary.");
  return value;
}

/** The constructor of an interface that only the engine may instantiate. */
function refuseConstruction() {
  throw new TypeError("Illegal constructor");
}

module.exports = {
  attributes,
  constants,
  expose,
  needs,
  perObject,
  refuseConstruction,
  toDictionary,
  withNamedProperties,
};
