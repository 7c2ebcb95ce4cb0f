// https://url.spec.whatwg.org/#api

const host = require("./host");
const { isObject, optional, usvString } = require("./idl_types.js");
const { pairIterable, sortByName, toPairs, valuesOf, withPair } = require("./pairs.js");
const { attributes, expose, needs } = require("./webidl.js");

/** @type {(params: URLSearchParams, query: string, onChange: () => void) => URLSearchParams} */
let attach;

/** @type {(params: URLSearchParams) => string} */
let serialize;

class URLSearchParams {
  /** @type {Pair[]} */
  #pairs;
  /** @type {(() => void) | undefined} */
  #onChange;

  static {
    pairIterable(this, (params) => params.#pairs);
    attach = (params, query, onChange) => {
      [params.#pairs, params.#onChange] = [host.parseQuery(query.slice(1)), onChange];
      return params;
    };
    serialize = (params) =>
      params.#pairs.map((pair) => `${host.encodeQuery(pair[0])}=${host.encodeQuery(pair[1])}`).join("&");
  }

  /** @param {Input} [init] */
  constructor(init = "") {
    this.#pairs = isObject(init) ? toPairs(init, usvString) : host.parseQuery(`${init}`.replace(/^\?/, ""));
  }

  get size() {
    return this.#pairs.length;
  }

  /** @param {Input} name */
  get(name) {
    needs(1, arguments);
    return this.#pairs.find(matcher(name))?.[1] ?? null;
  }

  /** @param {Input} name */
  getAll(name) {
    needs(1, arguments);
    return valuesOf(this.#pairs, usvString(name));
  }

  /** @param {Input} name */
  has(name, value = undefined) {
    needs(1, arguments);
    return this.#pairs.some(matcher(name, value));
  }

  /**
   * @param {Input} name
   * @param {Input} value
   */
  append(name, value) {
    needs(2, arguments);
    this.#pairs.push([usvString(name), usvString(value)]);
    this.#onChange?.();
  }

  /**
   * @param {Input} name
   * @param {Input} value
   */
  set(name, value) {
    needs(2, arguments);
    this.#pairs = withPair(this.#pairs, [usvString(name), usvString(value)]);
    this.#onChange?.();
  }

  /** @param {Input} name */
  delete(name, value = undefined) {
    needs(1, arguments);
    const matches = matcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#onChange?.();
  }

  sort() {
    sortByName(this.#pairs);
    this.#onChange?.();
  }

  toString() {
    return serialize(this);
  }
}

/**
 * @param {Input} name
 * @param {Input} [value]
 * @returns {(pair: Pair) => boolean}
 */
function matcher(name, value) {
  const [ownName, ownValue] = [usvString(name), optional(value, usvString)];
  return (pair) => pair[0] === ownName && (ownValue === undefined || pair[1] === ownValue);
}

/** The parts that can be set, besides `href`. */
const PARTS = "protocol username password host hostname port pathname search hash".split(" ");

/** @param {Input[]} list An address, and perhaps its base. */
function parse(list) {
  needs(1, list);
  return host.parseUrl(`${list[0]}`, optional(list[1], usvString));
}

class URL {
  #written = "";
  /** @type {URLSearchParams | undefined} */
  #params;
  /** Whether the parameters have changed since the query was written. Writing it each time would be quadratic. */
  #isBehind = false;

  static {
    attributes(
      this.prototype,
      PARTS,
      (url, part) => host.urlPart(url.#href, part),
      (url, part, value) => url.#setHref(host.withUrlPart(url.#href, part, value)),
    );
  }

  /** @param {Input[]} list */
  static canParse(...list) {
    return parse(list) !== null;
  }

  /** @param {Input[]} list */
  static parse(...list) {
    const href = parse(list);
    return href === null ? null : new URL(href);
  }

  /** @param {Input} blob */
  static createObjectURL(blob) {
    const { bytes, type } = require("./file.js").contentOf(blob);
    const url = `blob:${host.origin()}/${require("./crypto.js").randomUUID()}`;
    host.setBlob(url, type, bytes);
    return url;
  }

  /** @param {string} url */
  static revokeObjectURL(url) {
    host.setBlob(url);
  }

  /** @param {Input[]} list */
  constructor(...list) {
    this.#setHref(parse(list));
  }

  get #href() {
    if (this.#isBehind && this.#params)
      this.#written = host.withUrlPart(this.#written, "search", serialize(this.#params));
    this.#isBehind = false;
    return this.#written;
  }

  get href() {
    return this.#href;
  }
  set href(address) {
    this.#setHref(host.parseUrl(address));
  }
  get origin() {
    return host.urlPart(this.#href, "origin");
  }
  get searchParams() {
    return (this.#params ??= this.#attach(new URLSearchParams()));
  }

  toString() {
    return this.#href;
  }
  toJSON() {
    return this.#href;
  }

  /** @param {string | null} href */
  #setHref(href) {
    if (href === null) throw new TypeError("Invalid URL");
    [this.#written, this.#isBehind] = [href, false];
    if (this.#params) this.#attach(this.#params);
  }

  /** @param {URLSearchParams} params */
  #attach(params) {
    return attach(params, host.urlPart(this.#href, "search"), () => (this.#isBehind = true));
  }
}

expose(URL, URLSearchParams);
module.exports = { URL, URLSearchParams, webkitURL: URL };
