// The ways to read that stores and indexes share.

const host = require("../host");
const { clone } = require("../html/clone.js");
const { attributes, expose } = require("../webidl.js");
const { openCursor, step, toDirection } = require("./cursor.js");
const { facade, takeState, toUnsigned } = require("./facade.js");
const { fromKey } = require("./key.js");
const { toBounds } = require("./key_range.js");

/**
 * What a store's or an index's handle stands for.
 * @typedef {object} Source
 * @property {InstanceType<typeof import("./transaction.js").Transaction>} transaction
 * @property {InstanceType<typeof import("./records.js").Store>} store
 * @property {InstanceType<typeof import("./records.js").Index>} [index]
 *
 * @typedef {import("./ordered_list.js").Row} Row
 */

class IDBRecord {
  /** @type {Record<string, unknown>} */
  #fields = takeState();

  static {
    attributes(this.prototype, ["key", "primaryKey", "value"], (record, name) => record.#fields[name]);
  }
}

const valueOf = (/** @type {Row} */ row) => clone(row.value);
const keyOf = (/** @type {Row} */ row) => fromKey(row.primaryKey);
const recordOf = (/** @type {Row} */ row) =>
  facade(IDBRecord, { key: fromKey(row.key), primaryKey: keyOf(row), value: valueOf(row) });

/**
 * @param {Function} Class
 * @param {(handle: Input) => Source} usableSource Throws unless the handle can be used now.
 */
function defineQueries({ prototype }, usableSource) {
  /**
   * @param {object} handle
   * @param {unknown} query
   * @param {(rows: Source["store"]["rows"], bounds: import("./key_range.js").Bounds) => unknown} read
   */
  function ask(handle, query, read, needsQuery = false) {
    const { transaction, store, index } = usableSource(handle);
    const bounds = toBounds(query, needsQuery);
    return transaction.request(handle, () => read((index ?? store).rows, bounds)).face;
  }

  /**
   * @param {object} handle
   * @param {unknown} query
   * @param {(row: Row) => unknown} present
   */
  function askOne(handle, query, present) {
    return ask(handle, query, (rows, bounds) => rows.within(bounds, 1).map(present)[0], true);
  }

  /**
   * @param {object} handle
   * @param {Input} options
   * @param {(row: Row) => unknown} present
   */
  function askAll(handle, { count, direction: wanted, query }, present) {
    const [most, direction] = [toUnsigned(count ?? 0) || Infinity, toDirection(wanted)];
    return ask(handle, query, (rows, bounds) => {
      if (direction === "next") return rows.within(bounds, most).map(present);
      const found = [];
      for (let row; found.length < most && (row = step(rows, bounds, direction, row));) found.push(present(row));
      return found;
    });
  }

  /**
   * @param {Input} query
   * @param {unknown} count
   */
  function toOptions(query, count) {
    return host.classOf(query) === "Object" && query[Symbol.toStringTag] !== "IDBKeyRange" ? query : { query, count };
  }

  /** @type {Members<object>} */
  const methods = {
    /** @param {unknown} query */
    get(query) {
      return askOne(this, query, valueOf);
    },
    /** @param {unknown} query */
    getKey(query) {
      return askOne(this, query, keyOf);
    },
    getAll(query = undefined, count = undefined) {
      return askAll(this, toOptions(query, count), valueOf);
    },
    getAllKeys(query = undefined, count = undefined) {
      return askAll(this, toOptions(query, count), keyOf);
    },
    getAllRecords(options = undefined) {
      return askAll(this, options ?? {}, recordOf);
    },
    count(query = undefined) {
      return ask(this, query, (rows, bounds) => rows.count(bounds));
    },
    openCursor(query = undefined, direction = undefined) {
      return openCursor(this, toDirection(direction), usableSource(this), toBounds(query), true);
    },
    openKeyCursor(query = undefined, direction = undefined) {
      return openCursor(this, toDirection(direction), usableSource(this), toBounds(query), false);
    },
  };
  Object.assign(prototype, methods);
}

expose(IDBRecord);
module.exports = { IDBRecord, defineQueries };
