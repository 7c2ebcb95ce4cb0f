// The page's clock, as `performance` shows it. https://w3c.github.io/hr-time/

const host = require("./host");
const { EventTarget } = require("./dom/event_target.js");
const { expose } = require("./webidl.js");

/** Frameworks ask only for the time, so the rest is loaded on first use. */
const timeline = () => require("./timeline.js");

class Performance extends EventTarget {
  get timeOrigin() {
    return host.timeOrigin();
  }
  get timing() {
    return timeline().timing;
  }
  get navigation() {
    return timeline().navigation;
  }

  now() {
    return host.now();
  }
  toJSON() {
    return { timeOrigin: this.timeOrigin, timing: this.timing, navigation: this.navigation };
  }
  getEntries() {
    return timeline().entriesOf();
  }
  /** @param {Input} type */
  getEntriesByType(type) {
    return timeline().entriesOf(`${type}`);
  }
  /**
   * @param {Input} name
   * @param {Input} [type]
   */
  getEntriesByName(name, type = undefined) {
    return timeline().entriesOf(type, `${name}`);
  }
  /**
   * @param {Input} name
   * @param {Input} [options]
   */
  mark(name, options = undefined) {
    return timeline().mark(name, options);
  }
  /**
   * @param {Input} name
   * @param {Input} [start]
   * @param {Input} [end]
   */
  measure(name, start = undefined, end = undefined) {
    return timeline().measure(name, start, end);
  }
  /** @param {Input} [name] */
  clearMarks(name = undefined) {
    timeline().clear("mark", name);
  }
  /** @param {Input} [name] */
  clearMeasures(name = undefined) {
    timeline().clear("measure", name);
  }
  clearResourceTimings() {}
  setResourceTimingBufferSize() {}
}

expose(Performance);
module.exports = { Performance, performance: new Performance() };
