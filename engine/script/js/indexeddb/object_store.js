// A transaction's handles on stores and indexes. https://w3c.github.io/IndexedDB/#object-store-interface

const { clone } = require("../html/clone.js");
const { sortedStringList } = require("../html/string_list.js");
const { expose, perObject } = require("../webidl.js");
const { demand, facade, present, takeState } = require("./facade.js");
const { canInject, checkKeyPath, follow, fromKey, requireKey, toKeyPath } = require("./key.js");
const { toBounds } = require("./key_range.js");
const { defineQueries } = require("./queries.js");
const { Index, setName } = require("./records.js");

/** @typedef {import("./queries.js").Source} Source */

/**
 * @template {Source} T
 * @param {T} source
 */
function existing(source) {
  demand(!source.store.isDeleted && !source.index?.isDeleted, "InvalidStateError", "It has been deleted.");
  return source;
}

/** @param {Source} source */
function readable(source) {
  existing(source).transaction.checkActive();
  return source;
}

/** @param {Source} source */
function writable(source) {
  existing(source).transaction.checkWritable();
  return source;
}

/** @param {Source} source */
function upgradable(source) {
  demand(source.transaction.mode === "versionchange", "InvalidStateError", "The database is not being upgraded.");
  return readable(source);
}

/**
 * @param {Source} source
 * @param {Map<string, Input>} names
 * @param {string} name
 */
function rename(source, names, name) {
  const { transaction, store, index } = upgradable(source);
  demand((names.get(name) ?? index ?? store) === (index ?? store), "ConstraintError", `"${name}" is taken.`);
  setName(transaction.journal, names, index ?? store, name);
}

class IDBObjectStore {
  /** @type {Source} */
  #source = takeState();
  #keyPath = clone(this.#source.store.keyPath);
  #handleOf = perObject((index) => facade(IDBIndex, { ...this.#source, index, storeHandle: this }));

  static {
    defineQueries(this, (handle) => readable(handle.#source));
  }

  get name() {
    return this.#source.store.name;
  }
  set name(name) {
    rename(this.#source, this.#source.transaction.scope, `${name}`);
  }
  get keyPath() {
    return this.#keyPath;
  }
  get indexNames() {
    return sortedStringList(this.#source.store.isDeleted ? [] : this.#source.store.indexes.keys());
  }
  get transaction() {
    return this.#source.transaction.face;
  }
  get autoIncrement() {
    return this.#source.store.autoIncrement;
  }

  /** @param {Input} value */
  put(value, key = undefined) {
    return this.#store(value, key, true);
  }
  /** @param {Input} value */
  add(value, key = undefined) {
    return this.#store(value, key, false);
  }

  /** @param {Input} query */
  delete(query) {
    const { transaction, store } = writable(this.#source);
    const bounds = toBounds(query, true);
    return transaction.request(this, () => store.delete(transaction.journal, bounds)).face;
  }

  clear() {
    const { transaction, store } = writable(this.#source);
    return transaction.request(this, () => store.clear(transaction.journal)).face;
  }

  /** @param {Input} name */
  index(name) {
    const { transaction } = existing(this.#source);
    demand(transaction.state !== "finished", "InvalidStateError", "The transaction has finished.");
    return this.#handleOf(this.#indexNamed(`${name}`));
  }

  /**
   * @param {Input} name
   * @param {Input} keyPath
   * @param {Input} [options]
   */
  createIndex(name, keyPath, options = undefined) {
    const index = new Index(`${name}`, toKeyPath(keyPath), !!options?.unique, !!options?.multiEntry);
    const { transaction, store } = upgradable(this.#source);
    demand(!store.indexes.has(index.name), "ConstraintError", `"${index.name}" is taken.`);
    checkKeyPath(index.keyPath);
    const isCompound = Array.isArray(index.keyPath);
    demand(!(index.multiEntry && isCompound), "InvalidAccessError", "A multiEntry index cannot be compound.");
    setName(transaction.journal, store.indexes, index, index.name);
    transaction.enqueue(() => store.fill(transaction.journal, index));
    return this.#handleOf(index);
  }

  /** @param {Input} name */
  deleteIndex(name) {
    const { transaction, store } = upgradable(this.#source);
    const index = this.#indexNamed(`${name}`);
    setName(transaction.journal, store.indexes, index, null);
    transaction.enqueue(() => store.drop(transaction.journal, index));
  }

  /** @param {string} name */
  #indexNamed(name) {
    return present(this.#source.store.indexes.get(name), "NotFoundError", `The store has no index named "${name}".`);
  }

  /**
   * https://w3c.github.io/IndexedDB/#add-or-put
   * @param {unknown} value
   * @param {unknown} given
   * @param {boolean} mayReplace
   */
  #store(value, given, mayReplace) {
    const { transaction, store } = writable(this.#source);
    const { keyPath, autoIncrement } = store;
    demand(keyPath === null || given === undefined, "DataError", "The store takes its keys from its values.");
    demand(keyPath !== null || autoIncrement || given !== undefined, "DataError", "The store needs a key.");
    let key = given === undefined ? undefined : requireKey(given);
    const copy = transaction.clone(value);
    if (keyPath !== null) {
      const found = follow(copy, keyPath);
      if (found !== undefined) key = requireKey(found);
      else demand(autoIncrement && canInject(copy, `${keyPath}`), "DataError", "The key path leads to no key.");
    }
    return transaction.request(this, () => fromKey(store.put(transaction.journal, copy, key, mayReplace))).face;
  }
}

class IDBIndex {
  /** @type {Required<Source> & { storeHandle: IDBObjectStore }} */
  #source = takeState();
  #keyPath = clone(this.#source.index.keyPath);

  static {
    defineQueries(this, (handle) => readable(handle.#source));
  }

  get name() {
    return this.#source.index.name;
  }
  set name(name) {
    rename(this.#source, this.#source.store.indexes, `${name}`);
  }
  get objectStore() {
    return this.#source.storeHandle;
  }
  get keyPath() {
    return this.#keyPath;
  }
  get multiEntry() {
    return this.#source.index.multiEntry;
  }
  get unique() {
    return this.#source.index.unique;
  }
}

expose(IDBIndex, IDBObjectStore);
module.exports = { IDBIndex, IDBObjectStore };
