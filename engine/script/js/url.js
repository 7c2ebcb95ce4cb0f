// https://url.spec.whatwg.org/#api

const host = require("./host");
const { attributes, expose, pairIterable, toPairs, withPair } = require("./webidl.js");

/** @type {(params: URLSearchParams, query: string, onChange: (query: string) => void) => URLSearchParams} */
let attach;

class URLSearchParams {
  /** @type {Pair[]} */
  #pairs;
  /** @type {((query: string) => void) | undefined} */
  #onChange;

  static {
    pairIterable(this, (params) => params.#pairs);
    attach = (params, query, onChange) => {
      [params.#pairs, params.#onChange] = [host.parseQuery(query.slice(1)), onChange];
      return params;
    };
  }

  /** @param {Input} [init] */
  constructor(init = "") {
    this.#pairs = typeof init === "object" && init ? toPairs(init) : host.parseQuery(`${init}`.replace(/^\?/, ""));
  }

  get size() {
    return this.#pairs.length;
  }

  /** @param {Input} name */
  get(name) {
    return this.#pairs.find(matcher(name))?.[1] ?? null;
  }
  /** @param {Input} name */
  getAll(name) {
    return this.#pairs.filter(matcher(name)).map(([, value]) => value);
  }
  /** @param {[name: Input, value?: Input]} wanted */
  has(...wanted) {
    return this.#pairs.some(matcher(...wanted));
  }
  /** @param {[name: Input, value: Input]} pair */
  append(...pair) {
    this.#update([...this.#pairs, [`${pair[0]}`, `${pair[1]}`]]);
  }
  /** @param {[name: Input, value: Input]} pair */
  set(...pair) {
    this.#update(withPair(this.#pairs, [`${pair[0]}`, `${pair[1]}`]));
  }
  /** @param {[name: Input, value?: Input]} unwanted */
  delete(...unwanted) {
    this.#update(this.#pairs.filter((pair) => !matcher(...unwanted)(pair)));
  }
  sort() {
    this.#update(this.#pairs.sort(([left], [right]) => +(left > right) - +(left < right)));
  }
  toString() {
    return this.#pairs.map((pair) => pair.map((part) => host.encodeQuery(part)).join("=")).join("&");
  }

  /** @param {Pair[]} pairs */
  #update(pairs) {
    this.#pairs = pairs;
    this.#onChange?.(this.toString());
  }
}

/**
 * @param {Input} name
 * @param {Input} [value]
 * @returns {(pair: Pair) => boolean}
 */
function matcher(name, value) {
  return (pair) => pair[0] === `${name}` && (value === undefined || pair[1] === `${value}`);
}

/** The parts that can be set, besides `href`. */
const PARTS = "protocol username password host hostname port pathname search hash".split(" ");

/** @type {(address: Input, base?: Input) => string | null} */
const parse = (address, base) => host.parseUrl(address, base === undefined ? base : `${base}`);

class URL {
  #href = "";
  /** @type {URLSearchParams | undefined} */
  #params;

  static {
    attributes(
      this.prototype,
      PARTS,
      (url, part) => host.urlPart(url.#href, part),
      (url, part, value) => url.#setHref(host.withUrlPart(url.#href, part, value)),
    );
  }

  /** @param {[address: Input, base?: Input]} list */
  static canParse(...list) {
    return parse(...list) !== null;
  }
  /** @param {[address: Input, base?: Input]} list */
  static parse(...list) {
    return parse(...list) === null ? null : new URL(...list);
  }

  /** @param {Input} blob */
  static createObjectURL(blob) {
    const bytes = require("./file.js").blobBytes(blob);
    if (!bytes) throw new TypeError("The argument is not a Blob.");
    const url = `blob:${host.urlPart(host.url(), "origin")}/${require("./crypto.js").crypto.randomUUID()}`;
    host.setBlob(url, blob.type, bytes);
    return url;
  }

  /** @param {string} url */
  static revokeObjectURL(url) {
    host.setBlob(url);
  }

  /** @param {[address: Input, base?: Input]} list */
  constructor(...list) {
    this.#setHref(parse(...list));
  }

  get href() {
    return this.#href;
  }
  set href(address) {
    this.#setHref(parse(address));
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
    this.#href = href;
    if (this.#params) this.#attach(this.#params);
  }

  /** @param {URLSearchParams} params */
  #attach(params) {
    return attach(params, host.urlPart(this.#href, "search"), (query) => {
      this.#href = host.withUrlPart(this.#href, "search", query);
    });
  }
}

expose(URL, URLSearchParams);
module.exports = { URL, URLSearchParams };
