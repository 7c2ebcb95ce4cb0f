// Observers of geometry. Each reports an element once, as wholly in view, so that lazy content appears.

const host = require("../host");
const { attributes, expose } = require("../webidl.js");
const { boxOf } = require("./geometry.js");

/** An endless list observes anew each time it grows. It is told this many times that its end is in view. */
const MOST_ROUNDS = 12;

const FRAME = 16;

let [rounds, lastRound, lastContent] = [0, -Infinity, -1];

/** Whether what is observed now may still be reported as in view. */
function takeRound() {
  if (host.now() - lastRound >= FRAME && host.contentVersion() !== lastContent) {
    [rounds, lastRound, lastContent] = [rounds + 1, host.now(), host.contentVersion()];
  }
  return rounds <= MOST_ROUNDS;
}

/** An action may bring a new list. */
function renewRounds() {
  rounds = 0;
}

/** The targets of one observer, each reported in the frame after it is added. */
class Targets {
  #observed = new Set();
  /** @type {Set<Element>} */
  #unreported = new Set();
  #report;

  /**
   * @param {object} observer
   * @param {Input} callback
   * @param {(targets: Element[]) => object[]} entriesOf
   */
  constructor(observer, callback, entriesOf) {
    if (typeof callback !== "function") throw new TypeError("The callback is not a function.");
    this.#report = () => {
      const targets = [...this.#unreported];
      this.#unreported.clear();
      if (targets.length > 0) callback.call(observer, entriesOf(targets), observer);
    };
  }

  /** @param {Element} target */
  add(target) {
    if (!host.isNode(target)) throw new TypeError("The argument is not an Element.");
    if (this.#observed.has(target)) return;
    if (this.#unreported.size === 0) host.later(this.#report, FRAME);
    this.#observed.add(target);
    this.#unreported.add(target);
  }

  /** @param {Element} target */
  delete(target) {
    this.#observed.delete(target);
    this.#unreported.delete(target);
  }

  clear() {
    this.#observed.clear();
    this.#unreported.clear();
  }
}

/** @type {WeakMap<object, Input>} */
const entryFields = new WeakMap();

class IntersectionObserverEntry {
  /** @param {object} fields */
  constructor(fields) {
    entryFields.set(this, fields);
  }
}

attributes(
  IntersectionObserverEntry.prototype,
  "target time isIntersecting intersectionRatio boundingClientRect intersectionRect rootBounds".split(" "),
  (entry, name) => entryFields.get(entry)[name],
);

/** @param {Element[]} targets */
function intersections(targets) {
  const isIntersecting = takeRound();
  const shared = { time: host.now(), isIntersecting, intersectionRatio: +isIntersecting };
  const rootBounds = boxOf(globalThis.document.documentElement);
  return targets.map((target) => {
    const box = boxOf(target);
    return new IntersectionObserverEntry({
      ...shared,
      target,
      rootBounds,
      boundingClientRect: box,
      intersectionRect: box,
    });
  });
}

class IntersectionObserver {
  #targets;
  #options;

  /**
   * @param {Input} callback
   * @param {Input} [options]
   */
  constructor(callback, options = undefined) {
    this.#targets = new Targets(this, callback, intersections);
    this.#options = options;
  }

  get root() {
    return this.#options?.root ?? null;
  }
  get rootMargin() {
    return this.#options?.rootMargin ?? "0px 0px 0px 0px";
  }
  get thresholds() {
    return [this.#options?.threshold ?? 0].flat();
  }

  /** @param {Element} target */
  observe(target) {
    this.#targets.add(target);
  }
  /** @param {Element} target */
  unobserve(target) {
    this.#targets.delete(target);
  }
  disconnect() {
    this.#targets.clear();
  }
  /** @returns {IntersectionObserverEntry[]} */
  takeRecords() {
    return [];
  }
}

/** @param {Element} target */
function resize(target) {
  const contentRect = boxOf(target);
  const sizes = [{ inlineSize: contentRect.width, blockSize: contentRect.height }];
  return { target, contentRect, borderBoxSize: sizes, contentBoxSize: sizes, devicePixelContentBoxSize: sizes };
}

class ResizeObserver {
  #targets;

  /** @param {Input} callback */
  constructor(callback) {
    this.#targets = new Targets(this, callback, (targets) => targets.map(resize));
  }

  /** @param {Element} target */
  observe(target) {
    this.#targets.add(target);
  }
  /** @param {Element} target */
  unobserve(target) {
    this.#targets.delete(target);
  }
  disconnect() {
    this.#targets.clear();
  }
}

expose(IntersectionObserver, IntersectionObserverEntry, ResizeObserver);
module.exports = { IntersectionObserver, IntersectionObserverEntry, ResizeObserver, renewRounds };
