// https://tc39.es/ecma402/#numberformat-objects

const host = require("../host");
const { digitOptions, toLiteral, toLiteralRange } = require("./digit_options.js");
const { WIDTHS, callable, defined, formatters, stringOption, toOptions } = require("./intl_options.js");
const { numberingKey, resolveLocale, service, valuesOf } = require("./negotiation.js");

const formatterFor = formatters("number");

class NumberFormat {
  #resolved;
  #native;
  /** @type {((value: Input) => string) | undefined} */
  #format;

  /**
   * @param {Input} locales
   * @param {Input} options
   */
  constructor(locales = undefined, options = undefined) {
    const resolved = (this.#resolved = resolve(locales, toOptions(options)));
    this.#native = formatterFor(resolved.useGrouping ? resolved : { ...resolved, useGrouping: "never" });
  }

  get format() {
    return (this.#format ??= (value) => host.intlNumber(this.#native, toLiteral(value), false));
  }

  /** @param {Input} value */
  formatToParts(value) {
    return host.intlNumber(this.#native, toLiteral(value), true);
  }

  /**
   * @param {Input} start
   * @param {Input} end
   */
  formatRange(start, end) {
    return host.intlNumberRange(this.#native, ...toLiteralRange(start, end), false);
  }

  /**
   * @param {Input} start
   * @param {Input} end
   */
  formatRangeToParts(start, end) {
    return host.intlNumberRange(this.#native, ...toLiteralRange(start, end), true);
  }

  resolvedOptions() {
    return defined(this.#resolved);
  }
}

/**
 * @param {Input} locales
 * @param {Input} options
 */
function resolve(locales, options) {
  const { locale, values, numberingSystem } = resolveLocale(locales, options, { nu: numberingKey(options) });
  const styled = styleOptions(options);
  const notation = stringOption(options, "notation", ["standard", "scientific", "engineering", "compact"], "standard");
  const isCompact = notation === "compact";
  const cents = styled.currency && notation === "standard" ? host.intlCurrencyDigits(styled.currency) : undefined;
  const { digits, rounding } = digitOptions(
    options,
    cents ?? 0,
    cents ?? (styled.style === "percent" ? 0 : 3),
    isCompact,
  );
  const compactDisplay = stringOption(options, "compactDisplay", ["short", "long"], "short");
  return {
    locale,
    numberingSystem: values.nu ?? numberingSystem,
    ...styled,
    ...digits,
    useGrouping: grouping(options, isCompact ? "min2" : "auto"),
    notation,
    compactDisplay: isCompact ? compactDisplay : undefined,
    signDisplay: stringOption(options, "signDisplay", ["auto", "never", "always", "exceptZero", "negative"], "auto"),
    ...rounding,
  };
}

/**
 * @param {Input} options
 * @returns {import("./intl_options.js").Resolved}
 */
function styleOptions(options) {
  const style = stringOption(options, "style", ["decimal", "percent", "currency", "unit"], "decimal");
  const money = {
    currency: stringOption(options, "currency", /^[a-z]{3}$/i)?.toUpperCase(),
    currencyDisplay: stringOption(options, "currencyDisplay", ["code", "symbol", "narrowSymbol", "name"], "symbol"),
    currencySign: stringOption(options, "currencySign", ["standard", "accounting"], "standard"),
  };
  const unit = stringOption(options, "unit", /^[a-z-]+$/);
  const unitDisplay = stringOption(options, "unitDisplay", WIDTHS, "short");
  if (unit?.split("-per-").some((simple, index) => index > 1 || !valuesOf("unit").includes(simple))) {
    throw new RangeError(`Invalid unit argument for Intl.NumberFormat() '${unit}'`);
  }
  if (style === "currency" && !money.currency) throw new TypeError("Currency code is required with currency style.");
  if (style === "unit" && !unit) throw new TypeError("Unit is required with unit style.");
  return style === "currency" ? { style, ...money } : style === "unit" ? { style, unit, unitDisplay } : { style };
}

/**
 * @param {Input} options
 * @param {string} usual
 */
function grouping(options, usual) {
  const { useGrouping } = options;
  if (useGrouping === undefined || useGrouping === "true" || useGrouping === "false") return usual;
  if (useGrouping === true) return "always";
  return !!useGrouping && stringOption(options, "useGrouping", ["min2", "auto", "always"]);
}

service(NumberFormat);
module.exports = { NumberFormat: callable(NumberFormat) };
