// Records in the order of their keys, as a list of short runs: a lookup is two binary searches, and an insertion moves
// only one run's items.

const { compareKeys } = require("./key.js");
const { isAbove, isBelow } = require("./key_range.js");

/**
 * @typedef {import("./key.js").Key} Key
 * @typedef {import("./key_range.js").Bounds} Bounds
 * @typedef {{ key: Key, primaryKey: Key, value: unknown }} Row In a store, both keys are the same.
 * @typedef {(row: Row) => boolean} Threshold False for the rows before some point, and true from there on.
 */

const LONGEST_RUN = 256;

class OrderedList {
  /**
   * None is empty.
   * @type {Row[][]}
   */
  #runs = [];

  /** @param {Row} row */
  insert(row) {
    const last = this.#runs.at(-1);
    if (!last) return void this.#runs.push([row]);
    // Most keys arrive in order.
    const isLast = compareRows(row, last[last.length - 1]) > 0;
    const [index, offset] = isLast ? [this.#runs.length - 1, last.length] : this.#seekRow(row);
    const run = this.#runs[index];
    run.splice(offset, 0, row);
    if (run.length > LONGEST_RUN) this.#runs.splice(index + 1, 0, run.splice(LONGEST_RUN / 2));
  }

  /** @param {Row} row One that is in the list, or has the same keys. */
  remove(row) {
    const [index, offset] = this.#seekRow(row);
    this.#runs[index].splice(offset, 1);
    if (this.#runs[index].length === 0) this.#runs.splice(index, 1);
  }

  /**
   * The first row within the bounds that is past the threshold.
   * @param {Bounds} bounds
   * @param {Threshold} [isPast]
   * @returns {Row | undefined}
   */
  first(bounds, isPast) {
    const [index, offset] = this.#seek((row) => !isBelow(bounds, row.key) && (!isPast || isPast(row)));
    const row = this.#runs[index]?.[offset];
    return row && !isAbove(bounds, row.key) ? row : undefined;
  }

  /**
   * The last row within the bounds that is short of the threshold.
   * @param {Bounds} bounds
   * @param {Threshold} isPast
   */
  last(bounds, isPast) {
    const [index, offset] = this.#seek((row) => isAbove(bounds, row.key) || isPast(row));
    const row = offset > 0 ? this.#runs[index][offset - 1] : this.#runs[index - 1]?.at(-1);
    return row && !isBelow(bounds, row.key) ? row : undefined;
  }

  /** @param {Bounds} bounds */
  within(bounds, most = Infinity) {
    const rows = [];
    for (const [run, start, end] of this.#spans(bounds)) {
      rows.push(...run.slice(start, Math.min(end, start + most - rows.length)));
      if (rows.length >= most) break;
    }
    return rows;
  }

  /** @param {Bounds} bounds */
  count(bounds) {
    let count = 0;
    for (const [, start, end] of this.#spans(bounds)) count += end - start;
    return count;
  }

  /**
   * @param {Bounds} bounds
   * @returns {Generator<[run: Row[], start: number, end: number]>}
   */
  *#spans(bounds) {
    const [first, start] = this.#seek((row) => !isBelow(bounds, row.key));
    const [last, end] = this.#seek((row) => isAbove(bounds, row.key));
    for (let index = first; index <= last && index < this.#runs.length; index++) {
      const run = this.#runs[index];
      yield [run, index === first ? start : 0, index === last ? end : run.length];
    }
  }

  /** @param {Row} wanted */
  #seekRow(wanted) {
    return this.#seek((row) => compareRows(row, wanted) >= 0);
  }

  /**
   * The run and offset of the first row past the threshold. With none, the run is the one after the last.
   * @param {Threshold} isPast
   */
  #seek(isPast) {
    const index = bisect(this.#runs, (run) => isPast(run[run.length - 1]));
    return [index, index < this.#runs.length ? bisect(this.#runs[index], isPast) : 0];
  }
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} isPast
 */
function bisect(items, isPast) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (isPast(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @param {Row} first
 * @param {Omit<Row, "value">} second
 */
function compareRows(first, second) {
  return compareKeys(first.key, second.key) || compareKeys(first.primaryKey, second.primaryKey);
}

module.exports = { OrderedList, compareRows };
