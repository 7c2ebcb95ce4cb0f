// Each of IndexedDB's interfaces is a face on a state that pages cannot reach.

const { refuseConstruction } = require("../webidl.js");

/** @type {Input} */
let offered;

/**
 * Makes the object that a page sees of `state`.
 * @template T
 * @param {new () => T} Class
 * @param {object} state
 */
function facade(Class, state) {
  offered = state;
  return new Class();
}

/**
 * For a constructor: the state that `facade` was given. There is none if a page called it.
 * @returns {Input}
 */
function takeState() {
  const state = offered ?? refuseConstruction();
  offered = undefined;
  return state;
}

/**
 * @param {unknown} condition
 * @param {string} name
 * @param {string} message
 */
function demand(condition, name, message) {
  if (!condition) throw name === "TypeError" ? new TypeError(message) : new DOMException(message, name);
}

/**
 * As `demand`, for a value that must be there.
 * @template T
 * @param {T} value
 * @param {string} name
 * @param {string} message
 */
function present(value, name, message) {
  demand(value, name, message);
  return /** @type {NonNullable<T>} */ (value);
}

/**
 * Web IDL's `[EnforceRange]` for unsigned integers.
 * @param {Input} value
 * @param {number} most
 */
function toUnsigned(value, most = 2 ** 32 - 1) {
  const number = Math.trunc(+value);
  demand(number >= 0 && number <= most, "TypeError", "The number is out of range.");
  return number;
}

module.exports = { demand, facade, present, takeState, toUnsigned };
