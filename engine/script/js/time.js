// Date and performance, on the page's clock, which is wound forward while nothing else can happen.

const host = require("./host");
const { EventTarget } = require("./dom/event_target.js");
const { expose } = require("./webidl.js");

const now = () => Math.floor(host.timeOrigin() + host.now());

/** @param {Input[]} list */
function PageDate(...list) {
  return new.target
    ? Reflect.construct(Date, list.length > 0 ? list : [now()], new.target)
    : new Date(now()).toString();
}

Object.defineProperties(PageDate, {
  ...Object.getOwnPropertyDescriptors(Date),
  now: { value: now, writable: true, configurable: true },
});
Object.defineProperty(Date.prototype, "constructor", { value: PageDate });

/** @typedef {{ name: string, entryType: string, startTime: number, duration: number, detail: unknown }} Entry */

/** Past this many marks and measures, new ones are not kept. */
const MOST_ENTRIES = 1000;

const TIMING = `navigationStart fetchStart domainLookupStart domainLookupEnd connectStart connectEnd requestStart
  responseStart responseEnd domLoading domInteractive domContentLoadedEventStart domContentLoadedEventEnd domComplete
  loadEventStart loadEventEnd`;

const NAVIGATION_TIMES = `${TIMING} redirectStart redirectEnd secureConnectionStart unloadEventStart unloadEventEnd workerStart`;

/** The document arrives whole before its clock starts, so every step of its loading is at 0. */
function navigationEntry() {
  const times = Object.fromEntries(NAVIGATION_TIMES.split(/\s+/).map((name) => [name, 0]));
  const facts = { initiatorType: "navigation", redirectCount: 0, serverTiming: [], type: "navigate" };
  return { ...times, ...facts, name: host.url(), entryType: "navigation", startTime: 0, duration: 0, detail: null };
}

class Performance extends EventTarget {
  /** @type {Entry[]} */
  #entries = "document" in globalThis ? [navigationEntry()] : [];

  get timeOrigin() {
    return host.timeOrigin();
  }
  get timing() {
    return Object.fromEntries(TIMING.split(/\s+/).map((name) => [name, Math.floor(host.timeOrigin())]));
  }
  get navigation() {
    return { type: 0, redirectCount: 0 };
  }

  now() {
    return host.now();
  }
  getEntries() {
    return [...this.#entries];
  }
  /** @param {string} type */
  getEntriesByType(type) {
    return this.#entries.filter((entry) => entry.entryType === type);
  }
  /** @param {string} name */
  getEntriesByName(name) {
    return this.#entries.filter((entry) => entry.name === name);
  }
  /** @param {string} [name] */
  clearMarks(name) {
    this.#clear("mark", name);
  }
  /** @param {string} [name] */
  clearMeasures(name) {
    this.#clear("measure", name);
  }
  clearResourceTimings() {}
  setResourceTimingBufferSize() {}

  /**
   * @param {string} name
   * @param {Input} [options]
   */
  mark(name, options) {
    return this.#add({
      name,
      entryType: "mark",
      startTime: options?.startTime ?? host.now(),
      duration: 0,
      detail: options?.detail ?? null,
    });
  }

  /**
   * @param {string} name
   * @param {Input} [start]
   * @param {Input} [end]
   */
  measure(name, start, end) {
    const timeOf = (/** @type {Input} */ mark) =>
      typeof mark === "number" ? mark : this.getEntriesByName(mark).pop()?.startTime;
    const startTime = timeOf(start?.start ?? start) ?? 0;
    const duration = (timeOf(start?.end ?? end) ?? host.now()) - startTime;
    return this.#add({ name, entryType: "measure", startTime, duration, detail: start?.detail ?? null });
  }

  /** @param {Entry} entry */
  #add(entry) {
    if (this.#entries.length < MOST_ENTRIES) this.#entries.push(entry);
    return entry;
  }

  /**
   * @param {string} type
   * @param {string} [name]
   */
  #clear(type, name) {
    this.#entries = this.#entries.filter((entry) => entry.entryType !== type || (name ?? entry.name) !== entry.name);
  }
}

/** As in a browser that supports no type of entry. */
class PerformanceObserver {
  /** @type {readonly string[]} */
  static supportedEntryTypes = Object.freeze([]);

  observe() {}
  disconnect() {}
  /** @returns {Entry[]} */
  takeRecords() {
    return [];
  }
}

expose(Performance, PerformanceObserver);
module.exports = { Date: PageDate, Performance, PerformanceObserver, performance: new Performance() };
