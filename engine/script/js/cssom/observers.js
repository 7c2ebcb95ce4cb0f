// Observers of geometry. An element is reported once as wholly in view, so that lazy content appears, and whenever its
// size has changed.

const host = require("../host");
const { attributes, expose } = require("../webidl.js");
const { DOMRect, boxOf } = require("./geometry.js");

/** An endless list observes anew each time it grows. It is told this many times that its end is in view. */
const MOST_ROUNDS = 12;

/** A box that grows each time it is measured is reported this often. */
const MOST_RESIZES = 8;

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
  for (const targets of resizable.values()) targets.forEach((seen) => (seen.reports = 0));
}

/** @type {Set<Targets>} Those that have any. */
const observing = new Set();

/** After a scroll, the end of an endless list is in view once more. */
function reportAgain() {
  for (const targets of observing) targets.renew();
}

/** The targets of one observer of intersections, each reported in the frame after it is added. */
class Targets {
  #observed = new Set();
  /** @type {Set<Element>} */
  #unreported = new Set();
  #report;

  /**
   * @param {object} observer
   * @param {Input} callback
   */
  constructor(observer, callback) {
    if (typeof callback !== "function") throw new TypeError("The callback is not a function.");
    this.#report = () => {
      const targets = [...this.#unreported];
      this.#unreported.clear();
      if (targets.length > 0) callback.call(observer, intersections(targets), observer);
    };
  }

  /** @param {Element} target */
  add(target) {
    if (!host.isNode(target)) throw new TypeError("The argument is not an Element.");
    if (this.#observed.has(target)) return;
    if (this.#unreported.size === 0) host.later(this.#report, FRAME);
    this.#observed.add(target);
    this.#unreported.add(target);
    observing.add(this);
  }

  renew() {
    if (this.#unreported.size === 0) host.later(this.#report, FRAME);
    this.#unreported = new Set(this.#observed);
  }

  /** @param {Element} target */
  delete(target) {
    this.#observed.delete(target);
    this.#unreported.delete(target);
    if (this.#observed.size === 0) observing.delete(this);
  }

  clear() {
    this.#observed.clear();
    this.#unreported.clear();
    observing.delete(this);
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
  const rootBounds = new DOMRect(0, 0, globalThis.innerWidth, globalThis.innerHeight);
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
    this.#targets = new Targets(this, callback);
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

class ResizeObserverEntry {
  /** @param {Element} target */
  constructor(target) {
    const [contentRect, border] = [boxOf(target, true), boxOf(target)];
    const [inner, outer] = [contentRect, border].map(({ width, height }) => [{ inlineSize: width, blockSize: height }]);
    entryFields.set(this, {
      target,
      contentRect,
      borderBoxSize: outer,
      contentBoxSize: inner,
      devicePixelContentBoxSize: inner,
    });
  }
}

attributes(
  ResizeObserverEntry.prototype,
  "target contentRect borderBoxSize contentBoxSize devicePixelContentBoxSize".split(" "),
  (entry, name) => entryFields.get(entry)[name],
);

/** @type {Map<ResizeObserver, Map<Element, { size: string, reports: number }>>} The observers that have targets. */
const resizable = new Map();

/** @type {WeakMap<ResizeObserver, Function>} */
const callbacks = new WeakMap();

function reportResizes() {
  for (const [observer, targets] of [...resizable]) {
    const entries = [];
    for (const [target, seen] of targets) {
      const size = seen.reports < MOST_RESIZES ? `${host.size(target, true)}` : seen.size;
      if (size === seen.size) continue;
      Object.assign(seen, { size, reports: seen.reports + 1 });
      entries.push(new ResizeObserverEntry(target));
    }
    if (entries.length > 0) host.invoke(/** @type {Function} */ (callbacks.get(observer)), observer, entries, observer);
  }
}

class ResizeObserver {
  /** @param {Input} callback */
  constructor(callback) {
    if (typeof callback !== "function") throw new TypeError("The callback is not a function.");
    callbacks.set(this, callback);
  }

  /** @param {Element} target */
  observe(target) {
    if (!host.isNode(target)) throw new TypeError("The argument is not an Element.");
    if (resizable.get(this)?.has(target)) return;
    resizable.set(this, (resizable.get(this) ?? new Map()).set(target, { size: "", reports: 0 }));
    require("./frame.js").steps.add(reportResizes);
    host.requestRendering();
  }
  /** @param {Element} target */
  unobserve(target) {
    resizable.get(this)?.delete(target);
    if (resizable.get(this)?.size === 0) resizable.delete(this);
  }
  disconnect() {
    resizable.get(this)?.clear();
    resizable.delete(this);
  }
}

expose(IntersectionObserver, IntersectionObserverEntry, ResizeObserver, ResizeObserverEntry);
module.exports = {
  IntersectionObserver,
  IntersectionObserverEntry,
  ResizeObserver,
  ResizeObserverEntry,
  renewRounds,
  reportAgain,
};
