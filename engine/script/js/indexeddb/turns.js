// When transactions may start: readers of a store share it, and a writer has it alone, in the order of their making.
// https://w3c.github.io/IndexedDB/#transaction-scheduling

/** Who has asked for a store most recently. */
class Lock {
  /** @type {Turn | null} */
  writer = null;
  /**
   * Those that asked after the writer.
   * @type {Set<Turn>}
   */
  readers = new Set();
}

/** Its fields are not private, since turns from several realms wait on each other. */
class Turn {
  locks;
  start;
  ahead = 0;
  isOver = false;
  /** @type {Turn[]} */
  behind = [];

  /**
   * @param {Lock[]} locks
   * @param {boolean} writes
   * @param {() => void} start Called when the turn comes, unless that is at once.
   */
  constructor(locks, writes, start) {
    this.locks = locks;
    this.start = start;
    for (const lock of locks) {
      for (const other of writes ? [lock.writer, ...lock.readers] : [lock.writer]) {
        if (!other) continue;
        other.behind.push(this);
        this.ahead++;
      }
      if (writes) Object.assign(lock, { writer: this, readers: new Set() });
      else lock.readers.add(this);
    }
  }

  get hasCome() {
    return this.ahead === 0;
  }

  /** A turn that is given up before it has come keeps its place, since those behind it wait only for it. */
  end() {
    this.isOver = true;
    const ended = this.hasCome ? [/** @type {Turn} */ (this)] : [];
    for (const turn of ended) {
      for (const lock of turn.locks) {
        if (lock.writer === turn) lock.writer = null;
        lock.readers.delete(turn);
      }
      for (const next of turn.behind) {
        if (--next.ahead > 0) continue;
        if (next.isOver) ended.push(next);
        else next.start();
      }
    }
  }
}

module.exports = { Lock, Turn };
