// What a database holds. Every change notes in a journal how to undo it.

const { compareKeys, follow, inject, toKey } = require("./key.js");
const { UNBOUNDED, only } = require("./key_range.js");
const { OrderedList } = require("./ordered_list.js");
const { Lock } = require("./turns.js");

/**
 * @typedef {import("./key.js").Key} Key
 * @typedef {import("./key.js").KeyPath} KeyPath
 * @typedef {import("./ordered_list.js").Row} Row
 * @typedef {(() => void)[]} Journal
 */

const LAST_GENERATED_KEY = 2 ** 53;

class Index {
  rows = new OrderedList();
  isDeleted = false;

  /**
   * @param {string} name
   * @param {KeyPath} keyPath
   * @param {boolean} unique
   * @param {boolean} multiEntry
   */
  constructor(name, keyPath, unique, multiEntry) {
    this.name = name;
    this.keyPath = keyPath;
    this.unique = unique;
    this.multiEntry = multiEntry;
  }

  /**
   * This index's rows for a record of its store.
   * @param {Row} record
   * @returns {Row[]}
   */
  rowsFor({ primaryKey, value }) {
    const found = follow(value, this.keyPath);
    const keys = (this.multiEntry && Array.isArray(found) ? found : [found]).map((item) => toKey(item));
    return keys
      .filter((key) => key !== undefined)
      .sort(compareKeys)
      .filter((key, index, sorted) => index === 0 || compareKeys(key, sorted[index - 1]) !== 0)
      .map((key) => ({ key, primaryKey, value }));
  }

  /**
   * Throws if another record has one of the same keys, and may not.
   * @param {Row} record
   */
  checkUnique(record) {
    for (const { key, primaryKey } of this.unique ? this.rowsFor(record) : []) {
      const holder = this.rows.first(only(key));
      if (holder && compareKeys(holder.primaryKey, primaryKey) !== 0) {
        throw new DOMException(`The index "${this.name}" already has this key.`, "ConstraintError");
      }
    }
  }
}

class Store {
  rows = new OrderedList();
  lock = new Lock();
  isDeleted = false;
  /** @type {Map<string, Index>} */
  indexes = new Map();
  /**
   * An index is named at once, but filled and dropped in turn with its transaction's requests.
   * @type {Set<Index>}
   */
  #filled = new Set();
  #lastKey = 0;

  /**
   * @param {string} name
   * @param {KeyPath | null} keyPath
   * @param {boolean} autoIncrement
   */
  constructor(name, keyPath, autoIncrement) {
    this.name = name;
    this.keyPath = keyPath;
    this.autoIncrement = autoIncrement;
  }

  /**
   * https://w3c.github.io/IndexedDB/#store-a-record-into-an-object-store
   * @param {Journal} journal
   * @param {unknown} value A clone, which the store keeps.
   * @param {Key | undefined} key
   * @param {boolean} mayReplace
   */
  put(journal, value, key, mayReplace) {
    if (key === undefined) {
      if (this.#lastKey >= LAST_GENERATED_KEY) throw new DOMException("No key is left to generate.", "ConstraintError");
      key = this.#lastKey + 1;
      if (typeof this.keyPath === "string") inject(value, this.keyPath, key);
    }
    const [record, old, lastKey] = [{ key, primaryKey: key, value }, this.rows.first(only(key)), this.#lastKey];
    if (old && !mayReplace) throw new DOMException("The store already has this key.", "ConstraintError");
    for (const index of this.#filled) index.checkUnique(record);
    if (typeof key === "number") this.#lastKey = Math.max(lastKey, Math.floor(Math.min(key, LAST_GENERATED_KEY)));
    this.#swap(old, record);
    journal.push(() => {
      this.#swap(record, old);
      this.#lastKey = lastKey;
    });
    return key;
  }

  /**
   * @param {Journal} journal
   * @param {import("./key_range.js").Bounds} bounds
   */
  delete(journal, bounds) {
    const records = this.rows.within(bounds);
    for (const record of records) this.#swap(record, undefined);
    journal.push(() => records.forEach((record) => this.#swap(undefined, record)));
  }

  /** @param {Journal} journal */
  clear(journal) {
    for (const holder of [this, ...this.#filled]) {
      const { rows } = holder;
      holder.rows = new OrderedList();
      journal.push(() => (holder.rows = rows));
    }
  }

  /**
   * @param {Journal} journal
   * @param {Index} index
   */
  fill(journal, index) {
    for (const record of this.rows.within(UNBOUNDED)) {
      index.checkUnique(record);
      for (const row of index.rowsFor(record)) index.rows.insert(row);
    }
    this.#filled.add(index);
    journal.push(() => this.#filled.delete(index));
  }

  /**
   * @param {Journal} journal
   * @param {Index} index
   */
  drop(journal, index) {
    this.#filled.delete(index);
    journal.push(() => this.#filled.add(index));
  }

  /**
   * @param {Row | undefined} old
   * @param {Row | undefined} record
   */
  #swap(old, record) {
    if (old) this.rows.remove(old);
    if (record) this.rows.insert(record);
    for (const index of this.#filled) {
      if (old) for (const row of index.rowsFor(old)) index.rows.remove(row);
      if (record) for (const row of index.rowsFor(record)) index.rows.insert(row);
    }
  }
}

/**
 * Lists a store or an index under a name, or with null under none.
 * @template {Store | Index} T
 * @param {Journal} journal
 * @param {Map<string, T>} names
 * @param {T} item
 * @param {string | null} name
 */
function setName(journal, names, item, name) {
  const apply = (/** @type {string | null} */ name) => {
    if (names.get(item.name) === item) names.delete(item.name);
    if (name !== null) names.set((item.name = name), item);
    item.isDeleted = name === null;
  };
  const oldName = names.get(item.name) === item ? item.name : null;
  journal.push(() => apply(oldName));
  apply(name);
}

module.exports = { Index, Store, setName };
