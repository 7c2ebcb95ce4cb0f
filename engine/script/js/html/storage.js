// https://html.spec.whatwg.org/#webstorage

const host = require("../host");
const { expose, needs, refuseConstruction } = require("../webidl.js");

/**
 * Whether each area is a `localStorage`.
 * @type {WeakMap<object, boolean>}
 */
const areas = host.shared("storage areas", () => new WeakMap());

/** @param {object} storage */
function isLocal(storage) {
  const answer = areas.get(storage);
  if (answer === undefined) throw new TypeError("Illegal invocation");
  return answer;
}

class Storage {
  constructor() {
    refuseConstruction();
  }

  get length() {
    return host.storageLength(isLocal(this));
  }

  /** @param {number} index */
  key(index) {
    needs(1, arguments);
    return host.storageKey(isLocal(this), index);
  }

  /** @param {string} key */
  getItem(key) {
    needs(1, arguments);
    return host.storageGet(isLocal(this), key);
  }

  /**
   * @param {string} key
   * @param {Input} value
   */
  setItem(key, value) {
    needs(2, arguments);
    host.storageSet(isLocal(this), `${key}`, `${value}`);
  }

  /** @param {string} key */
  removeItem(key) {
    needs(1, arguments);
    host.storageSet(isLocal(this), key, null);
  }

  clear() {
    host.storageClear(isLocal(this));
  }
}

/**
 * Any name can be stored, but one that a prototype has is not read as a property.
 * https://webidl.spec.whatwg.org/#js-legacy-platform-objects
 * @param {boolean} local
 * @returns {Storage}
 */
function area(local) {
  const target = Object.create(Storage.prototype);
  /** @param {string | symbol} key */
  const shown = (key) => (typeof key === "string" && !(key in target) ? host.storageGet(local, key) : null);
  /** @type {(key: string, value: Input) => boolean} */
  const store = (key, value) => (host.storageSet(local, key, `${value}`), true);
  const storage = new Proxy(target, {
    get: (_, key, receiver) => shown(key) ?? Reflect.get(target, key, receiver),
    has: (_, key) => key in target || shown(key) !== null,
    ownKeys: () => [...host.storageKeys(local).filter((key) => !(key in target)), ...Reflect.ownKeys(target)],
    preventExtensions: () => false,
    set: (_, key, value, receiver) =>
      typeof key === "string" && areas.has(receiver) ? store(key, value) : Reflect.set(target, key, value, receiver),
    defineProperty(_, key, descriptor) {
      if (typeof key !== "string") return Reflect.defineProperty(target, key, { configurable: true, ...descriptor });
      return !descriptor.get && !descriptor.set && store(key, descriptor.value);
    },
    deleteProperty(_, key) {
      if (typeof key === "string" && shown(key) !== null) host.storageSet(local, key, null);
      return Reflect.deleteProperty(target, key);
    },
    getOwnPropertyDescriptor(_, key) {
      const value = shown(key);
      if (value === null) return Reflect.getOwnPropertyDescriptor(target, key);
      return { value, writable: true, enumerable: true, configurable: true };
    },
  });
  areas.set(storage, local);
  return storage;
}

const [localStorage, sessionStorage] = [area(true), area(false)];

/**
 * Tells this window of a change that another has made.
 * @param {boolean} local
 * @param {object} change
 */
function announce(local, change) {
  const init = { ...change, storageArea: local ? localStorage : sessionStorage };
  require("../dom/events.js").fireKind(globalThis, "StorageEvent", "storage", init);
}

expose(Storage);
module.exports = { Storage, announce, localStorage, sessionStorage };
