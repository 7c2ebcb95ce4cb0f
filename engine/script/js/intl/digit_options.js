// https://tc39.es/ecma402/#sec-setnfdigitoptions

const { numberOption, stringOption } = require("./intl_options.js");

const INCREMENTS = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];
const MODES = "ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven".split(" ");

/**
 * How many digits to show, and how to round. `resolvedOptions()` lists the two apart.
 * @param {Input} options
 * @param {number} leastFraction The style's own minimum.
 * @param {number} mostFraction
 */
function digitOptions(options, leastFraction, mostFraction, isCompact = false) {
  const minimumIntegerDigits = numberOption(options, "minimumIntegerDigits", 1, 21) ?? 1;
  const rounding = {
    roundingIncrement: numberOption(options, "roundingIncrement", 1, 5000) ?? 1,
    roundingMode: stringOption(options, "roundingMode", MODES, "halfExpand"),
    roundingPriority: stringOption(options, "roundingPriority", ["auto", "morePrecision", "lessPrecision"], "auto"),
    trailingZeroDisplay: stringOption(options, "trailingZeroDisplay", ["auto", "stripIfInteger"], "auto"),
  };
  if (!INCREMENTS.includes(rounding.roundingIncrement))
    throw new RangeError("roundingIncrement value is out of range.");
  const hasIncrement = rounding.roundingIncrement !== 1;
  const has = (/** @type {string} */ kind) => (options[`minimum${kind}`] ?? options[`maximum${kind}`]) !== undefined;
  const usesBoth = rounding.roundingPriority !== "auto";
  /** @type {import("./intl_options.js").Resolved} */
  const digits = { minimumIntegerDigits };
  if (usesBoth || !has("SignificantDigits")) {
    Object.assign(digits, fractionDigits(options, leastFraction, hasIncrement ? leastFraction : mostFraction));
  }
  if (usesBoth || has("SignificantDigits")) {
    const least = (digits.minimumSignificantDigits = numberOption(options, "minimumSignificantDigits", 1, 21) ?? 1);
    digits.maximumSignificantDigits = numberOption(options, "maximumSignificantDigits", least, 21) ?? 21;
  } else if (isCompact && !has("FractionDigits")) {
    Object.assign(digits, fractionDigits(options, 0, 0), { minimumSignificantDigits: 1, maximumSignificantDigits: 2 });
    rounding.roundingPriority = "morePrecision";
  }
  if (hasIncrement && digits.maximumSignificantDigits) throw new TypeError("roundingIncrement needs fraction digits.");
  if (hasIncrement && digits.minimumFractionDigits !== digits.maximumFractionDigits) {
    throw new RangeError("maximumFractionDigits value is out of range.");
  }
  return { digits, rounding };
}

/**
 * @param {Input} options
 * @param {number} usualLeast
 * @param {number} usualMost
 */
function fractionDigits(options, usualLeast, usualMost) {
  const least = numberOption(options, "minimumFractionDigits", 0, 100);
  const most = numberOption(options, "maximumFractionDigits", least ?? 0, 100);
  return {
    minimumFractionDigits: least ?? Math.min(usualLeast, most ?? usualLeast),
    maximumFractionDigits: most ?? Math.max(usualMost, least ?? usualMost),
  };
}

/**
 * A number, a bigint or a numeric string as a decimal literal, with all its digits and the sign of a zero.
 * @param {Input} value
 * @returns {string}
 */
function toLiteral(value) {
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : `${value}`;
  if (typeof value === "bigint" || typeof value?.valueOf?.() === "bigint") return `${value.valueOf()}`;
  const number = +value;
  const isExact = typeof value === "string" && number !== 0 && /^-?\d{1,308}(\.\d{1,400})?$/.test(value);
  return isExact ? value : toLiteral(number);
}

/**
 * @param {Input} start
 * @param {Input} end
 * @returns {[string, string]}
 */
function toLiteralRange(start, end) {
  if (start === undefined || end === undefined) throw new TypeError("A range needs a start and an end.");
  const [from, to] = [toLiteral(start), toLiteral(end)];
  if (from === "NaN" || to === "NaN") throw new RangeError("The ends of a range must be numbers.");
  return [from, to];
}

module.exports = { digitOptions, toLiteral, toLiteralRange };
