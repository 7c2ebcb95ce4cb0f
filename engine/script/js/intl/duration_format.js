// https://tc39.es/ecma402/#durationformat-objects

const { WIDTHS, defined, numberOption, stringOption, toOptions } = require("./intl_options.js");
const { ListFormat } = require("./list_format.js");
const { numberingKey, resolveLocale, service } = require("./negotiation.js");
const { NumberFormat } = require("./number_format.js");

/** @typedef {{ type: string, value: string, unit?: string }} Part */

const CLOCK = ["hours", "minutes", "seconds"];
const FRACTIONS = ["milliseconds", "microseconds", "nanoseconds"];
const UNITS = ["years", "months", "weeks", "days", ...CLOCK, ...FRACTIONS];

const isDigits = (/** @type {string} */ style) => style === "numeric" || style === "2-digit";

class DurationFormat {
  /** @type {import("./intl_options.js").Resolved} */
  #resolved;

  /**
   * @param {Input} locales
   * @param {Input} given
   */
  constructor(locales = undefined, given = undefined) {
    const options = toOptions(given);
    const { locale, values, numberingSystem } = resolveLocale(locales, options, { nu: numberingKey(options) });
    const style = stringOption(options, "style", [...WIDTHS, "digital"], "short");
    this.#resolved = { locale, numberingSystem: values.nu ?? numberingSystem, style };
    let previous = "";
    for (const unit of UNITS) {
      const [isClock, isFraction] = [CLOCK.includes(unit), FRACTIONS.includes(unit)];
      const allowed = [...WIDTHS, ...(isClock ? ["numeric", "2-digit"] : isFraction ? ["numeric"] : [])];
      const own = stringOption(options, unit, allowed);
      const followsDigits = isDigits(previous) || (style === "digital" && (isClock || isFraction));
      const chosen = own ?? (followsDigits ? "numeric" : style === "digital" ? "short" : style);
      if (isDigits(previous) && !isDigits(chosen))
        throw new RangeError(`${unit} must be numeric after a numeric unit.`);
      const display = (isDigits(chosen) ? isClock : own) ? "always" : "auto";
      previous = this.#resolved[unit] = isClock && isDigits(previous) ? "2-digit" : chosen;
      this.#resolved[`${unit}Display`] = stringOption(options, `${unit}Display`, ["auto", "always"], display);
    }
    this.#resolved.fractionalDigits = numberOption(options, "fractionalDigits", 0, 9);
  }

  /** @param {Input} duration */
  format(duration) {
    return this.#parts(duration).reduce((text, part) => text + part.value, "");
  }

  /** @param {Input} duration */
  formatToParts(duration) {
    return this.#parts(duration);
  }

  resolvedOptions() {
    return defined(this.#resolved);
  }

  /** @param {Input} duration */
  #parts(duration) {
    const { locale, style } = this.#resolved;
    const groups = this.#groups(toAmounts(duration));
    const list = new ListFormat(locale, { type: "unit", style: style === "digital" ? "short" : style });
    const parts = list.formatToParts(groups.map(() => "0"));
    return parts.flatMap((/** @type {Part} */ part) => (part.type === "element" ? (groups.shift() ?? []) : part));
  }

  /**
   * The items of the list. All that is written in digits is one.
   * @param {number[]} amounts
   */
  #groups(amounts) {
    const resolved = this.#resolved;
    /** @type {Part[][]} */
    const groups = [];
    let [sign, isInClock] = [amounts.some((amount) => amount < 0) ? "-" : "", false];
    for (const [index, unit] of UNITS.entries()) {
      const takesFraction = FRACTIONS.includes(UNITS[index + 1]) && isDigits(resolved[UNITS[index + 1]]);
      const amount = takesFraction ? withFraction(amounts.slice(index)) : `${Math.abs(amounts[index])}`;
      const isBetween = isInClock && unit === "minutes" && (resolved.secondsDisplay === "always" || amounts[index + 1]);
      if (+amount !== 0 || resolved[`${unit}Display`] === "always" || isBetween) {
        const parts = this.#number(unit, sign + amount, takesFraction);
        if (isInClock) groups[groups.length - 1].push({ type: "literal", value: ":" }, ...parts);
        else groups.push(parts);
        [sign, isInClock] = ["", isDigits(resolved[unit])];
      }
      if (takesFraction) break;
    }
    return groups;
  }

  /**
   * @param {string} plural
   * @param {string} amount
   * @param {boolean} hasFraction
   * @returns {Part[]}
   */
  #number(plural, amount, hasFraction) {
    const { locale, numberingSystem, fractionalDigits, [plural]: style } = this.#resolved;
    const unit = plural.slice(0, -1);
    const format = new NumberFormat(locale, {
      numberingSystem,
      roundingMode: "trunc",
      ...(hasFraction && {
        minimumFractionDigits: fractionalDigits ?? 0,
        maximumFractionDigits: fractionalDigits ?? 9,
      }),
      ...(isDigits(style)
        ? { minimumIntegerDigits: style === "2-digit" ? 2 : 1, useGrouping: false }
        : { style: "unit", unit, unitDisplay: style }),
    });
    return format.formatToParts(amount).map((/** @type {Part} */ part) => ({ ...part, unit }));
  }
}

/** @param {Input} duration */
function toAmounts(duration) {
  const given = UNITS.map((unit) => (Object(duration) === duration ? duration[unit] : undefined));
  if (given.every((amount) => amount === undefined)) throw new TypeError("A duration needs at least one unit.");
  const amounts = given.map((amount) => (amount === undefined ? 0 : +amount));
  if (!amounts.every(Number.isSafeInteger) || (Math.min(...amounts) < 0 && Math.max(...amounts) > 0)) {
    throw new RangeError("A duration's amounts must be integers of one sign.");
  }
  return amounts;
}

/**
 * The first amount as a decimal literal, with each of the others a thousandth of the one before.
 * @param {number[]} amounts
 */
function withFraction(amounts) {
  const total = amounts.reduce((sum, amount) => sum * 1000n + BigInt(Math.abs(amount)), 0n);
  const places = 3 * (amounts.length - 1);
  const digits = `${total}`.padStart(places + 1, "0");
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

service(DurationFormat);
module.exports = { DurationFormat };
