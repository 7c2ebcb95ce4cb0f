// What Intl's constructors share: reading options, and the native formatter behind each instance.
// https://tc39.es/ecma402/#sec-abstract-operations

const host = require("../host");

/** @typedef {Record<string, Input>} Resolved What `resolvedOptions()` gives. */

const WIDTHS = ["long", "short", "narrow"];

/** Past this many results, a memo starts afresh. */
const MOST_REMEMBERED = 256;

/**
 * @template T
 * @param {(key: string) => T} make
 * @returns {(key: string) => T}
 */
function memo(make) {
  const made = new Map();
  return (key) => {
    let value = made.get(key);
    if (value !== undefined) return value;
    if (made.size >= MOST_REMEMBERED) made.clear();
    made.set(key, (value = make(key)));
    return value;
  };
}

/**
 * Makes native formatters of a kind. Pages make the same one for every cell of a table, so they are shared.
 * @param {string} kind
 * @returns {(resolved: Resolved) => object}
 */
function formatters(kind) {
  const fromJson = memo((json) => host.intlFormatter(kind, json));
  return (resolved) => fromJson(JSON.stringify(resolved));
}

/**
 * @param {Input} options
 * @returns {Input}
 */
function toOptions(options) {
  if (options === null) throw new TypeError("The options must be an object.");
  return options === undefined ? { __proto__: null } : Object(options);
}

/**
 * @template {string | undefined} T
 * @param {Input} options
 * @param {string} name
 * @param {string[] | RegExp} allowed
 * @param {T} [fallback]
 * @returns {string | T}
 */
function stringOption(options, name, allowed, fallback) {
  const given = options[name];
  if (given === undefined) return /** @type {T} */ (fallback);
  const value = `${given}`;
  if (Array.isArray(allowed) ? allowed.includes(value) : allowed.test(value)) return value;
  throw new RangeError(`Value ${value} out of range for Intl options property ${name}`);
}

/**
 * @param {Input} options
 * @param {string} name
 */
function booleanOption(options, name) {
  const given = options[name];
  return given === undefined ? undefined : !!given;
}

/**
 * @param {Input} options
 * @param {string} name
 * @param {number} least
 * @param {number} most
 */
function numberOption(options, name, least, most) {
  const given = options[name];
  if (given === undefined) return undefined;
  const value = +given;
  if (value >= least && value <= most) return Math.floor(value);
  throw new RangeError(`${name} value is out of range.`);
}

/**
 * A copy without the fields that are undefined.
 * @param {Resolved} resolved
 */
function defined(resolved) {
  return Object.fromEntries(Object.entries(resolved).filter(([, value]) => value !== undefined));
}

/**
 * The oldest constructors also work without `new`.
 * @template {new (...list: Input[]) => object} T
 * @param {T} Class
 * @returns {T}
 */
function callable(Class) {
  /** @param {Input[]} list */
  function Callable(...list) {
    return Reflect.construct(Class, list, new.target ?? Class);
  }
  Object.defineProperty(Class.prototype, "constructor", { value: Callable });
  return /** @type {Input} */ (Object.defineProperties(Callable, Object.getOwnPropertyDescriptors(Class)));
}

module.exports = { WIDTHS, booleanOption, callable, defined, formatters, memo, numberOption, stringOption, toOptions };
