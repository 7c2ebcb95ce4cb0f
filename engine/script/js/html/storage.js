// https://html.spec.whatwg.org/#webstorage

const host = require("../host");
const { expose, refuseConstruction, withNamedProperties } = require("../webidl.js");

class Storage {
  constructor() {
    refuseConstruction();
  }

  get length() {
    return host.storageKeys(this === localStorage).length;
  }

  /** @param {number} index */
  key(index) {
    return host.storageKeys(this === localStorage)[index] ?? null;
  }
  /** @param {string} key */
  getItem(key) {
    return host.storageGet(this === localStorage, key);
  }
  /** @param {[key: string, value: Input]} item */
  setItem(...item) {
    store(this === localStorage, ...item);
  }
  /** @param {string} key */
  removeItem(key) {
    host.storageSet(this === localStorage, key, null);
  }

  clear() {
    for (const key of host.storageKeys(this === localStorage)) host.storageSet(this === localStorage, key, null);
  }
}

/**
 * @param {boolean} isLocal
 * @param {string} key
 * @param {Input} value
 */
function store(isLocal, key, value) {
  if (!host.storageSet(isLocal, key, `${value}`)) throw new DOMException("The storage is full.", "QuotaExceededError");
}

/**
 * @param {boolean} isLocal
 * @returns {Storage}
 */
function area(isLocal) {
  return withNamedProperties(Object.create(Storage.prototype), {
    keys: () => host.storageKeys(isLocal),
    get: (key) => host.storageGet(isLocal, key),
    set: (key, value) => store(isLocal, key, value),
    remove: (key) => host.storageSet(isLocal, key, null),
  });
}

const localStorage = area(true);

expose(Storage);
module.exports = { Storage, localStorage, sessionStorage: area(false) };
