// https://tc39.es/ecma402/#relativetimeformat-objects

const host = require("../host");
const { toLiteral } = require("./digit_options.js");
const { WIDTHS, formatters, stringOption, toOptions } = require("./intl_options.js");
const { numberingKey, resolveLocale, service } = require("./negotiation.js");

const formatterFor = formatters("relative");

class RelativeTimeFormat {
  #resolved;
  #native;

  /**
   * @param {Input} locales
   * @param {Input} given
   */
  constructor(locales = undefined, given = undefined) {
    const options = toOptions(given);
    const { locale, values, numberingSystem } = resolveLocale(locales, options, { nu: numberingKey(options) });
    this.#resolved = {
      locale,
      style: stringOption(options, "style", WIDTHS, "long"),
      numeric: stringOption(options, "numeric", ["always", "auto"], "always"),
      numberingSystem: values.nu ?? numberingSystem,
    };
    this.#native = formatterFor(this.#resolved);
  }

  /**
   * @param {Input} value
   * @param {Input} unit
   */
  format(value, unit) {
    return host.intlRelative(this.#native, toAmount(value), toUnit(unit), false);
  }

  /**
   * @param {Input} value
   * @param {Input} unit
   */
  formatToParts(value, unit) {
    const [amount, singular] = [toAmount(value), toUnit(unit)];
    const parts = host.intlRelative(this.#native, amount, singular, true);
    return parts.map((/** @type {Input} */ part) => (part.type === "literal" ? part : { ...part, unit: singular }));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }
}

/** @param {Input} value */
function toAmount(value) {
  const amount = +value;
  if (!Number.isFinite(amount)) throw new RangeError("Value need to be finite number for Intl.RelativeTimeFormat");
  return toLiteral(amount);
}

/** @param {Input} unit */
function toUnit(unit) {
  const match = /^(second|minute|hour|day|week|month|quarter|year)s?$/.exec(unit);
  if (!match) throw new RangeError(`Invalid unit argument for format() '${unit}'`);
  return match[1];
}

service(RelativeTimeFormat);
module.exports = { RelativeTimeFormat };
