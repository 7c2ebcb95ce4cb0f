// https://w3c.github.io/IndexedDB/#cursor-interface

const { clone } = require("../html/clone.js");
const { expose } = require("../webidl.js");
const { demand, facade, present, takeState, toUnsigned } = require("./facade.js");
const { compareKeys, follow, fromKey, requireKey, toKey } = require("./key.js");
const { only } = require("./key_range.js");
const { compareRows } = require("./ordered_list.js");

/**
 * @typedef {import("./key.js").Key} Key
 * @typedef {import("./key_range.js").Bounds} Bounds
 * @typedef {import("./ordered_list.js").Row} Row
 * @typedef {import("./queries.js").Source} Source
 * @typedef {{ key: Key, primaryKey?: Key }} Goal
 */

/** @param {Input} value */
function toDirection(value = "next") {
  const direction = `${value}`;
  demand(/^(next|prev)(unique)?$/.test(direction), "TypeError", `"${direction}" is not a direction.`);
  return direction;
}

/**
 * The row after `from`, or the first that is at least as far as `goal`.
 * https://w3c.github.io/IndexedDB/#iterate-a-cursor
 * @param {Source["store"]["rows"]} rows
 * @param {Bounds} bounds
 * @param {string} direction
 * @param {Row} [from]
 * @param {Goal} [goal] It lies beyond `from`.
 * @returns {Row | undefined}
 */
function step(rows, bounds, direction, from, goal) {
  const isUnique = direction.endsWith("unique");
  /** @type {Input} */
  const mark = goal ?? from;
  const byKeyAlone = isUnique || mark?.primaryKey === undefined;
  const order = (/** @type {Row} */ row) => (byKeyAlone ? compareKeys(row.key, mark.key) : compareRows(row, mark));
  if (direction.startsWith("next")) return rows.first(bounds, (row) => !mark || order(row) >= (goal ? 0 : 1));
  const row = rows.last(bounds, (row) => !!mark && order(row) >= (goal ? 1 : 0));
  return row && isUnique ? rows.first(only(row.key)) : row;
}

class Cursor {
  /** @type {Row | undefined} */
  row;
  /** Whether it rests on a row: not while it moves, nor past the end. */
  isResting = false;
  /**
   * What the page has been given of this row.
   * @type {{ key?: unknown, primaryKey?: unknown, value?: unknown }}
   */
  shown = {};

  /**
   * @param {object} handle
   * @param {string} direction
   * @param {Source} source
   * @param {Bounds} bounds
   * @param {boolean} hasValue
   */
  constructor(handle, direction, source, bounds, hasValue) {
    this.handle = handle;
    this.direction = direction;
    this.source = source;
    this.bounds = bounds;
    this.hasValue = hasValue;
    /** @type {IDBCursor} */
    this.face = facade(hasValue ? IDBCursorWithValue : IDBCursor, this);
    this.request = source.transaction.request(handle, () => this.#arrive(1));
  }

  /** The row that the cursor rests on. Throws unless it can be used now. */
  current() {
    const { transaction, store, index } = this.source;
    transaction.checkActive();
    demand(!store.isDeleted && !index?.isDeleted, "InvalidStateError", "The cursor's source has been deleted.");
    return present(
      this.isResting ? this.row : null,
      "InvalidStateError",
      "The cursor is moving, or has passed the end.",
    );
  }

  /** As `current`, for a change. */
  currentToChange() {
    this.source.transaction.checkWritable();
    const row = this.current();
    demand(this.hasValue, "InvalidStateError", "The cursor has keys only.");
    return row;
  }

  /**
   * @param {number} count
   * @param {Goal} [goal]
   */
  move(count, goal) {
    if (goal) {
      const { primaryKey, key } = this.current();
      const order = compareKeys(goal.key, key) || compareKeys(goal.primaryKey ?? primaryKey, primaryKey);
      const isAhead = order === (this.direction.startsWith("next") ? 1 : -1);
      demand(isAhead, "DataError", "The key is not beyond the cursor's position.");
    }
    this.isResting = false;
    this.source.transaction.enqueue(() => this.#arrive(count, goal), this.request);
  }

  /**
   * @param {number} count
   * @param {Goal} [goal]
   */
  #arrive(count, goal) {
    const { rows } = this.source.index ?? this.source.store;
    do this.row = step(rows, this.bounds, this.direction, this.row, goal);
    while (this.row && --count > 0);
    this.isResting = !!this.row;
    this.shown = {};
    return this.row ? this.face : null;
  }
}

/** @type {(face: IDBCursor) => Cursor} */
let cursorOf;

class IDBCursor {
  /** @type {Cursor} */
  #cursor = takeState();

  static {
    cursorOf = (face) => face.#cursor;
  }

  get source() {
    return this.#cursor.handle;
  }
  get direction() {
    return this.#cursor.direction;
  }
  get key() {
    return (this.#cursor.shown.key ??= fromKey(this.#cursor.row?.key));
  }
  get primaryKey() {
    return (this.#cursor.shown.primaryKey ??= fromKey(this.#cursor.row?.primaryKey));
  }
  get request() {
    return this.#cursor.request.face;
  }

  /** @param {Input} count */
  advance(count) {
    const steps = toUnsigned(count);
    demand(steps > 0, "TypeError", "A cursor cannot advance by 0.");
    this.#cursor.current();
    this.#cursor.move(steps);
  }

  continue(key = undefined) {
    this.#cursor.current();
    this.#cursor.move(1, key == null ? undefined : { key: requireKey(key) });
  }

  /**
   * @param {Input} key
   * @param {Input} primaryKey
   */
  continuePrimaryKey(key, primaryKey) {
    const { source, direction } = this.#cursor;
    source.transaction.checkActive();
    demand(source.index && !direction.endsWith("unique"), "InvalidAccessError", "The cursor's keys do not repeat.");
    this.#cursor.current();
    this.#cursor.move(1, { key: requireKey(key), primaryKey: requireKey(primaryKey) });
  }

  /** @param {Input} value */
  update(value) {
    const { primaryKey } = this.#cursor.currentToChange();
    const { transaction, store } = this.#cursor.source;
    const copy = transaction.clone(value);
    const key = store.keyPath === null ? primaryKey : toKey(follow(copy, store.keyPath));
    demand(key !== undefined && compareKeys(key, primaryKey) === 0, "DataError", "The value has another key.");
    return transaction.request(this, () => fromKey(store.put(transaction.journal, copy, primaryKey, true))).face;
  }

  delete() {
    const { primaryKey } = this.#cursor.currentToChange();
    const { transaction, store } = this.#cursor.source;
    return transaction.request(this, () => store.delete(transaction.journal, only(primaryKey))).face;
  }
}

class IDBCursorWithValue extends IDBCursor {
  get value() {
    const { shown, row } = cursorOf(this);
    return (shown.value ??= clone(row?.value));
  }
}

/** @param {ConstructorParameters<typeof Cursor>} list */
function openCursor(...list) {
  return new Cursor(...list).request.face;
}

expose(IDBCursor, IDBCursorWithValue);
module.exports = { IDBCursor, IDBCursorWithValue, openCursor, step, toDirection };
