// The language's own methods that depend on a locale. Each export gets the receiver, then the arguments.
// https://tc39.es/ecma402/#locale-sensitive-functions

const host = require("../host");
const { memo } = require("./intl_options.js");
const { defaultLocale, getCanonicalLocales } = require("./negotiation.js");

/**
 * These methods are called in loops and sorts, so `make` runs once for each locale and set of plain options.
 * @template T
 * @param {(locales: Input, options: Input) => T} make
 * @returns {(locales: Input, options: Input) => T}
 */
function reusing(make) {
  const forKey = memo((key) => {
    const { locales, options } = JSON.parse(key);
    return make(locales, options);
  });
  /** @type {T | undefined} */
  let usual;
  return (locales, options) => {
    if (locales === undefined && options === undefined) return (usual ??= make(locales, options));
    const isPlain = (locales === undefined || typeof locales === "string") && survivesJson(options);
    return isPlain ? forKey(JSON.stringify({ locales, options })) : make(locales, options);
  };
}

/** @param {Input} options */
function survivesJson(options) {
  if (options === undefined) return true;
  if (options === null || Object.getPrototypeOf(options) !== Object.prototype) return false;
  for (const name in options) {
    const value = options[name];
    if (!(typeof value === "string" || typeof value === "boolean" || value === undefined || Number.isFinite(value))) {
      return false;
    }
  }
  return true;
}

const comparer = reusing((locales, options) => new (require("./collator.js").Collator)(locales, options).compare);
const writer = reusing((locales, options) => new (require("./number_format.js").NumberFormat)(locales, options).format);

/** @param {Input} receiver */
function toText(receiver) {
  if (receiver == null) throw new TypeError("A string method was called on null or undefined.");
  return `${receiver}`;
}

/** @param {import("./date_time_format.js").Scope} scope */
function dateMethod(scope) {
  const formatter = reusing((locales, options) =>
    require("./date_time_format.js").dateFormatter(locales, options, scope),
  );
  return (/** @type {Date} */ date, /** @type {Input} */ locales, /** @type {Input} */ options) => {
    const time = Date.prototype.getTime.call(date);
    return Number.isNaN(time) ? "Invalid Date" : host.intlDate(formatter(locales, options), time, false);
  };
}

/** @param {boolean} isUpper */
function caseMethod(isUpper) {
  return (/** @type {Input} */ receiver, /** @type {Input} */ locales) => {
    const [text, locale] = [toText(receiver), getCanonicalLocales(locales)[0] ?? defaultLocale()];
    // Only these languages have rules of their own.
    if (/^(az|el|hy|lt|tr)\b/.test(locale)) return host.intlRecase(text, locale, isUpper);
    return isUpper ? text.toUpperCase() : text.toLowerCase();
  };
}

/** @type {Record<string, (receiver: Input, ...rest: Input[]) => unknown>} */
module.exports = {
  "Array.toLocaleString": (list, locales, options) =>
    Array.prototype.map.call(list, (item) => item?.toLocaleString(locales, options)).join(),
  "BigInt.toLocaleString": (value, locales, options) => writer(locales, options)(0n.valueOf.call(value)),
  "Date.toLocaleDateString": dateMethod("date"),
  "Date.toLocaleString": dateMethod("all"),
  "Date.toLocaleTimeString": dateMethod("time"),
  "Number.toLocaleString": (value, locales, options) => writer(locales, options)(Number.prototype.valueOf.call(value)),
  "String.localeCompare": (text, other, locales, options) => comparer(locales, options)(toText(text), other),
  "String.toLocaleLowerCase": caseMethod(false),
  "String.toLocaleUpperCase": caseMethod(true),
};
