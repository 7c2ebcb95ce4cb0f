// Marks, measures and their observers. Requests and paints are not timed. https://w3c.github.io/performance-timeline/

const host = require("./host");
const { expose } = require("./webidl.js");

/** Past this many marks and measures, new ones are not kept. */
const MOST_ENTRIES = 1000;

/** The document arrives whole before its clock starts, so each of these is at the clock's origin. */
const STEPS = `fetchStart domainLookupStart domainLookupEnd connectStart connectEnd requestStart responseStart responseEnd
  domInteractive domContentLoadedEventStart domContentLoadedEventEnd domComplete loadEventStart loadEventEnd`;
const SKIPPED_STEPS = "redirectStart redirectEnd secureConnectionStart unloadEventStart unloadEventEnd";

/**
 * @param {string} steps
 * @param {number} time
 */
const allAt = (steps, time) => Object.fromEntries(steps.split(/\s+/).map((name) => [name, time]));

class Recorded {
  /** @param {object} fields */
  constructor(fields) {
    Object.assign(this, fields);
  }

  toJSON() {
    return { ...this };
  }
}

class PerformanceTiming extends Recorded {}
class PerformanceNavigation extends Recorded {}
class PerformanceEntry extends Recorded {}
class PerformanceMeasure extends PerformanceEntry {}
class PerformanceResourceTiming extends PerformanceEntry {}
class PerformanceNavigationTiming extends PerformanceResourceTiming {}

class PerformanceMark extends PerformanceEntry {
  /**
   * @param {Input} name
   * @param {Input} [options]
   */
  constructor(name, options = undefined) {
    const { detail = null, startTime = host.now() } = options ?? {};
    super({ name: `${name}`, entryType: "mark", startTime, duration: 0, detail });
  }
}

/** @type {Input[]} */
let entries = [];

if ("document" in globalThis) {
  const facts = { initiatorType: "navigation", redirectCount: 0, serverTiming: [], type: "navigate" };
  const entry = { name: host.url(), entryType: "navigation", ...facts };
  const times = allAt(`startTime duration workerStart ${STEPS} ${SKIPPED_STEPS}`, 0);
  entries.push(new PerformanceNavigationTiming({ ...entry, ...times }));
}

/** @type {Set<(entry: Input) => void>} */
const observers = new Set();

/**
 * @param {Input} [type]
 * @param {Input} [name]
 */
function matching(type, name) {
  return (/** @type {Input} */ entry) =>
    (type === undefined || entry.entryType === `${type}`) && (name === undefined || entry.name === `${name}`);
}

/** @param {PerformanceEntry} entry */
function add(entry) {
  if (entries.length < MOST_ENTRIES) entries.push(entry);
  for (const offer of observers) offer(entry);
  return entry;
}

/**
 * A mark that is not there may have been past the limit, so it is no error.
 * @param {Input} name
 * @param {Input} start A mark, or options.
 * @param {Input} end
 */
function measure(name, start, end) {
  const options = typeof start === "object" && start ? start : { start, end };
  const [from, to] = [options.start, options.end ?? end].map((mark) =>
    typeof mark === "string" ? entries.findLast(matching("mark", mark))?.startTime : mark,
  );
  const startTime = from ?? (to - options.duration || 0);
  const duration = options.duration ?? (to ?? host.now()) - startTime;
  const detail = options.detail ?? null;
  return add(new PerformanceMeasure({ name: `${name}`, entryType: "measure", startTime, duration, detail }));
}

class PerformanceObserver {
  /** @type {readonly string[]} */
  static supportedEntryTypes = Object.freeze(["mark", "measure", "navigation"]);

  #callback;
  #types = new Set();
  /** @type {Input[]} */
  #records = [];

  #offer = (/** @type {Input} */ entry) => {
    if (this.#types.has(entry.entryType) && this.#records.push(entry) === 1) host.queueTask(() => this.#deliver());
  };

  /** @param {Function} callback */
  constructor(callback) {
    this.#callback = callback;
  }

  /** @param {Input} [options] */
  observe({ buffered, entryTypes, type } = {}) {
    this.#types = new Set(entryTypes ?? [...this.#types, type]);
    observers.add(this.#offer);
    if (buffered && type) entries.filter(matching(type)).forEach(this.#offer);
  }
  disconnect() {
    observers.delete(this.#offer);
    this.#types.clear();
    this.#records = [];
  }
  takeRecords() {
    return this.#records.splice(0);
  }

  #deliver() {
    const records = this.#records.splice(0);
    const list = {
      getEntries: () => [...records],
      getEntriesByName: (/** @type {Input} */ name) => records.filter(matching(undefined, name)),
      getEntriesByType: (/** @type {Input} */ type) => records.filter(matching(type)),
    };
    if (records.length > 0) host.invoke(this.#callback, this, list, this);
  }
}

const interfaces = {
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceNavigation,
  PerformanceNavigationTiming,
  PerformanceObserver,
  PerformanceResourceTiming,
  PerformanceTiming,
};

expose(...Object.values(interfaces));
module.exports = {
  ...interfaces,
  measure,
  navigation: new PerformanceNavigation({ type: 0, redirectCount: 0 }),
  timing: new PerformanceTiming({
    ...allAt(`navigationStart domLoading ${STEPS}`, Math.floor(host.timeOrigin())),
    ...allAt(SKIPPED_STEPS, 0),
  }),
  /** @param {Parameters<typeof matching>} wanted */
  entriesOf: (...wanted) => entries.filter(matching(...wanted)),
  /** @param {ConstructorParameters<typeof PerformanceMark>} given */
  mark: (...given) => add(new PerformanceMark(...given)),
  /** @param {Parameters<typeof matching>} unwanted */
  clear(...unwanted) {
    entries = entries.filter((entry) => !matching(...unwanted)(entry));
  },
};
