// https://fetch.spec.whatwg.org/#headers-class. The server drops the headers that a page may not send.

const { expose, pairIterable, toPairs, withPair } = require("../webidl.js");

/** @param {Input} name */
function checkedName(name) {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new TypeError(`"${name}" is not a valid header name.`);
  return `${name}`.toLowerCase();
}

/**
 * @param {Input} name
 * @param {Input} value
 * @returns {Pair}
 */
function checkedPair(name, value) {
  const trimmed = `${value}`.trim();
  if (/[\0\r\n\u0100-\uffff]/.test(trimmed)) throw new TypeError(`The value of "${name}" is not valid in a header.`);
  return [checkedName(name), trimmed];
}

/** @type {(pairs: Pair[]) => Headers} */
let received;

/** @type {(headers: Headers) => Pair[]} */
let combined;

class Headers {
  /** @type {Pair[]} */
  #pairs;

  static {
    received = (pairs) => {
      const headers = new Headers();
      headers.#pairs = pairs;
      return headers;
    };
    combined = (headers) =>
      [...new Set(headers.#pairs.map(([name]) => name))].sort().map((name) => [name, headers.#get(name) ?? ""]);
    pairIterable(this, combined);
  }

  /** @param {Input} [init] */
  constructor(init = undefined) {
    this.#pairs = init == null ? [] : toPairs(init).map((pair) => checkedPair(...pair));
  }

  /** @param {Input} name */
  get(name) {
    return this.#get(checkedName(name));
  }
  /** @param {Input} name */
  has(name) {
    return this.#get(checkedName(name)) !== null;
  }
  /** @param {[name: Input, value: Input]} pair */
  append(...pair) {
    this.#pairs.push(checkedPair(...pair));
  }
  /** @param {[name: Input, value: Input]} pair */
  set(...pair) {
    this.#pairs = withPair(this.#pairs, checkedPair(...pair));
  }
  /** @param {Input} name */
  delete(name) {
    this.#pairs = this.#pairs.filter(([own]) => own !== checkedName(name));
  }
  getSetCookie() {
    return this.#values("set-cookie");
  }

  /** @param {string} name */
  #get(name) {
    const values = this.#values(name);
    return values.length > 0 ? values.join(", ") : null;
  }

  /** @param {string} name */
  #values(name) {
    return this.#pairs.filter(([own]) => own === name).map(([, value]) => value);
  }
}

/**
 * https://fetch.spec.whatwg.org/#concept-method-normalize
 * @param {Input} method
 */
function checkedMethod(method) {
  if (/^(connect|trace|track)$/.test(checkedName(method))) throw new TypeError(`The method ${method} is forbidden.`);
  return /^(delete|get|head|options|post|put)$/i.test(method) ? `${method}`.toUpperCase() : `${method}`;
}

expose(Headers);
module.exports = { Headers, checkedMethod, combined, received };
