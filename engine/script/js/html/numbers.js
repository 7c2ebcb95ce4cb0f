// The values of controls as numbers and dates. https://html.spec.whatwg.org/#common-input-element-apis

const host = require("../host");
const { attributes } = require("../webidl.js");

const DATED = /^(date|month|week|time)$/;

/** @type {(what: string) => DOMException} */
const unfit = (what) => new DOMException(`This input has no ${what}.`, "InvalidStateError");

const numberOf = (/** @type {Element} */ input) => host.valueToNumber(host.controlType(input), host.value(input));

/** @type {Members<Element>} */
const HTMLInputElement = {
  get valueAsNumber() {
    return numberOf(this) ?? NaN;
  },
  set valueAsNumber(number) {
    if (Math.abs(+number) === Infinity) throw new TypeError("The number is not finite.");
    const value = host.numberToValue(host.controlType(this), +number);
    if (value === null) throw unfit("number");
    host.setValue(this, value);
  },

  get valueAsDate() {
    const [type, number] = [host.controlType(this), numberOf(this)];
    if (number === null || !DATED.test(type)) return null;
    return new (host.global("Date"))(type === "month" ? Date.UTC(1970, number) : number);
  },
  set valueAsDate(date) {
    const type = host.controlType(this);
    if (date != null && typeof date !== "object") throw new TypeError("The value is not a date.");
    if (!DATED.test(type)) throw unfit("date");
    const time = new Date(date == null ? NaN : Date.prototype.getTime.call(date));
    const number = type === "month" ? (time.getUTCFullYear() - 1970) * 12 + time.getUTCMonth() : +time;
    host.setValue(this, host.numberToValue(type, number) ?? "");
  },

  stepDown(count = 1) {
    if (!host.stepValue(this, -(count | 0))) throw unfit("steps");
  },
  stepUp(count = 1) {
    if (!host.stepValue(this, count | 0)) throw unfit("steps");
  },
};

/** @type {(element: Element, name: string) => number | null} */
const given = (element, name) => host.leadingFloat(host.attribute(element, name));

/** @type {(number: number, least: number, most: number) => number} */
const clamp = (number, least, most) => Math.min(Math.max(number, least), most);

/** @type {(element: Element, name: string, value: Input) => void} */
function write(element, name, value) {
  if (!Number.isFinite(+value)) throw new TypeError("The number is not finite.");
  element.setAttribute(name, `${+value}`);
}

/**
 * https://html.spec.whatwg.org/#the-meter-element
 * @param {Element} meter
 * @returns {Record<string, number>}
 */
function pointsOf(meter) {
  const min = given(meter, "min") ?? 0;
  const max = Math.max(given(meter, "max") ?? 1, min);
  const low = clamp(given(meter, "low") ?? min, min, max);
  const high = clamp(given(meter, "high") ?? max, low, max);
  const optimum = clamp(given(meter, "optimum") ?? (min + max) / 2, min, max);
  return { min, max, low, high, optimum, value: clamp(given(meter, "value") ?? 0, min, max) };
}

const HTMLMeterElement = {};
attributes(HTMLMeterElement, "value min max low high optimum".split(" "), (own, name) => pointsOf(own)[name], write);

/** @type {Members<HTMLProgressElement>} */
const HTMLProgressElement = {
  get max() {
    return Math.max(given(this, "max") ?? 0, 0) || 1;
  },
  set max(max) {
    if (!(+max <= 0)) write(this, "max", max);
  },
  /** @returns {number} */
  get value() {
    return clamp(given(this, "value") ?? 0, 0, this.max);
  },
  set value(value) {
    write(this, "value", value);
  },
  /** @returns {number} */
  get position() {
    return host.attribute(this, "value") === null ? -1 : this.value / this.max;
  },
};

module.exports = { HTMLInputElement, HTMLMeterElement, HTMLProgressElement };
