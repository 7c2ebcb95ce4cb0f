// https://fetch.spec.whatwg.org/#headers-class. The guards only keep a page informed: the server filters for itself.

const host = require("../host");
const { byteString } = require("../idl_types.js");
const { pairIterable, sortByName, toPairs, valuesOf, withPair, without } = require("../pairs.js");
const { expose, needs } = require("../webidl.js");

/**
 * @typedef {"none" | "request" | "no-cors" | "response" | "immutable"} Guard
 * @typedef {{ pairs: Pair[], guard: Guard, sorted?: Pair[] }} List Names are in lower case.
 */

/** @type {WeakMap<object, List>} */
const lists = host.shared("headers", () => new WeakMap());

/** @param {object} headers */
function listOf(headers) {
  const list = lists.get(headers);
  if (!list) throw new TypeError("Illegal invocation");
  return list;
}

/** @param {string} text */
function isToken(text) {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(text);
}

/** @param {Input} name */
function checkedName(name) {
  const text = `${name}`;
  if (!isToken(text)) throw new TypeError(`"${text}" is not a valid header name.`);
  return text.toLowerCase();
}

/**
 * @param {Input} name
 * @param {Input} value
 * @returns {Pair}
 */
function checkedPair(name, value) {
  const ownName = checkedName(name);
  const trimmed = byteString(value).replace(/^[\t\n\r ]+|(?<![\t\n\r ])[\t\n\r ]+$/g, "");
  if (/[\0\r\n]/.test(trimmed)) throw new TypeError(`The value of "${ownName}" is not valid in a header.`);
  return [ownName, trimmed];
}

/**
 * @param {Pair[]} pairs
 * @param {string} name
 */
function headerValue(pairs, name) {
  const values = valuesOf(pairs, name);
  return values.length > 0 ? values.join(", ") : null;
}

/**
 * Sorted, with one pair for each name but `set-cookie`.
 * @param {Pair[]} pairs
 */
function combined(pairs) {
  /** @type {Pair[]} */
  const result = [];
  for (const [name, value] of sortByName(pairs.slice())) {
    const last = result.at(-1);
    if (last?.[0] === name && name !== "set-cookie") last[1] += `, ${value}`;
    else result.push([name, value]);
  }
  return result;
}

/**
 * Whether the guard lets the header change. If so, the sorted view is forgotten.
 * @param {List} list
 * @param {string} name
 * @param {string} value
 */
function admits(list, name, value) {
  const { guard } = list;
  if (guard === "immutable") throw new TypeError("These headers cannot be changed.");
  list.sorted = undefined;
  if (guard === "response") return !/^set-cookie2?$/.test(name);
  return guard === "none" || host.maySendHeader(name, value, guard !== "no-cors");
}

/**
 * @param {List} list
 * @param {Pair} pair
 */
function append(list, [name, value]) {
  const whole = list.guard === "no-cors" ? [...valuesOf(list.pairs, name), value].join(", ") : value;
  if (admits(list, name, whole)) list.pairs.push([name, value]);
}

class Headers {
  /** @param {Input} [init] */
  constructor(init = undefined) {
    lists.set(this, { pairs: init === undefined ? [] : readHeaders(init), guard: "none" });
  }

  /** @param {Input} name */
  get(name) {
    needs(1, arguments);
    return headerValue(listOf(this).pairs, checkedName(name));
  }

  /** @param {Input} name */
  has(name) {
    needs(1, arguments);
    return headerValue(listOf(this).pairs, checkedName(name)) !== null;
  }

  /**
   * @param {Input} name
   * @param {Input} value
   */
  append(name, value) {
    needs(2, arguments);
    append(listOf(this), checkedPair(name, value));
  }

  /**
   * @param {Input} name
   * @param {Input} value
   */
  set(name, value) {
    needs(2, arguments);
    const [list, pair] = [listOf(this), checkedPair(name, value)];
    if (admits(list, ...pair)) list.pairs = withPair(list.pairs, pair);
  }

  /** @param {Input} name */
  delete(name) {
    needs(1, arguments);
    const [list, ownName] = [listOf(this), checkedName(name)];
    // What a guard keeps out is not there to be deleted, so only its exception matters.
    admits(list, ownName, "");
    list.pairs = without(list.pairs, ownName);
  }

  getSetCookie() {
    return valuesOf(listOf(this).pairs, "set-cookie");
  }
}

/**
 * @param {Input} init
 * @returns {Pair[]}
 */
function readHeaders(init) {
  return toPairs(init, byteString).map((pair) => checkedPair(pair[0], pair[1]));
}

/**
 * A list with those of the pairs that the guard lets in.
 * @param {Pair[]} pairs
 * @param {Guard} guard
 */
function guardedList(pairs, guard) {
  /** @type {List} */
  const list = { pairs: [], guard };
  for (const pair of pairs) append(list, pair);
  return list;
}

/**
 * The `Headers` through which a page sees a list.
 * @param {List} list
 * @returns {Headers}
 */
function headersOf(list) {
  const headers = Object.create(Headers.prototype);
  lists.set(headers, list);
  return headers;
}

/**
 * Adds a body's type, unless the list names one.
 * @param {List} list
 * @param {string} type
 */
function suggestType(list, type) {
  if (type && headerValue(list.pairs, "content-type") === null) append(list, ["content-type", type]);
}

/**
 * https://fetch.spec.whatwg.org/#concept-method-normalize
 * @param {string} method
 * @returns {string | null} Null if it is forbidden, or no method at all.
 */
function normalMethod(method) {
  if (!isToken(method) || /^(connect|trace|track)$/i.test(method)) return null;
  return /^(delete|get|head|options|post|put)$/i.test(method) ? method.toUpperCase() : method;
}

pairIterable(Headers, (headers) => (listOf(headers).sorted ??= combined(listOf(headers).pairs)));
expose(Headers);
module.exports = {
  Headers,
  append,
  checkedPair,
  combined,
  guardedList,
  headerValue,
  headersOf,
  isToken,
  normalMethod,
  readHeaders,
  suggestType,
};
