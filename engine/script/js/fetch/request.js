// https://fetch.spec.whatwg.org/#request-class

const host = require("../host");
const { byteString, dictionary, enumeration, usvString } = require("../idl_types.js");
const { expose, needs } = require("../webidl.js");
const { extractBody } = require("./body.js");
const { guardedList, normalMethod, readHeaders, suggestType } = require("./headers.js");
const { copyOf, defineMessage, expectUsable } = require("./message.js");
const { holdBlob } = require("./transport.js");

/** @typedef {import("./message.js").Message} Message */

/** @type {(choices: string) => (value: Input) => string} */
const oneOf = (choices) => (value) => enumeration(value, choices.split("|"));

/**
 * How each option is converted, in the order in which they are read.
 * @type {[string, (value: Input) => unknown][]}
 */
const OPTIONS = Object.entries({
  body: (/** @type {Input} */ value) => value,
  cache: oneOf("default|no-store|reload|no-cache|force-cache|only-if-cached"),
  credentials: oneOf("omit|same-origin|include"),
  duplex: oneOf("half"),
  headers: readHeaders,
  integrity: (/** @type {Input} */ value) => `${value}`,
  keepalive: (/** @type {Input} */ value) => !!value,
  method: checkedMethod,
  mode: oneOf("same-origin|no-cors|cors"),
  priority: oneOf("high|low|auto"),
  redirect: oneOf("follow|error|manual"),
  referrer: checkedReferrer,
  referrerPolicy: oneOf(
    "|no-referrer|no-referrer-when-downgrade|same-origin|origin|strict-origin|origin-when-cross-origin|" +
      "strict-origin-when-cross-origin|unsafe-url",
  ),
  signal(/** @type {Input} */ signal) {
    if (signal !== null) require("../dom/abort.js").abortionOf(signal);
    return signal;
  },
  window(/** @type {Input} */ value) {
    if (value !== null) throw new TypeError("The window of a request can only be null.");
  },
});

const DEFAULTS = {
  cache: "default",
  credentials: "same-origin",
  destination: "",
  duplex: "half",
  integrity: "",
  isHistoryNavigation: false,
  isReloadNavigation: false,
  keepalive: false,
  method: "GET",
  mode: "cors",
  redirect: "follow",
  referrer: "about:client",
  referrerPolicy: "",
};

/** @param {Input} value */
function checkedMethod(value) {
  const text = byteString(value);
  const method = normalMethod(text);
  if (!method) throw new TypeError(`"${text}" is not a method that a page may use.`);
  return method;
}

/** @param {Input} value */
function checkedReferrer(value) {
  const text = usvString(value);
  const url = text && parseAddress(text);
  return !url || host.urlPart(url, "origin") === host.origin() ? url : DEFAULTS.referrer;
}

/** @param {string} address */
function parseAddress(address) {
  const url = host.resolveAsUtf8(address);
  if (url === null) throw new TypeError(`Failed to parse URL from ${address}`);
  return url;
}

/** @param {Input} input */
function fromAddress(input) {
  const url = parseAddress(input);
  if (url.includes("@") && host.urlPart(url, "username") + host.urlPart(url, "password"))
    throw new TypeError("The URL of a request cannot hold credentials.");
  return { ...DEFAULTS, url, held: holdBlob(url), list: { pairs: [] }, body: null };
}

/**
 * The fields of a new request. Its `signal` is the one that it follows, if any.
 * @param {Input} input
 * @param {Input} init
 * @returns {Message}
 */
function newRequest(input, init) {
  /** @type {Input} */
  const source = messages.get(input) ?? fromAddress(input);
  /** @type {Record<string, Input>} */
  const options = {};
  for (const [name, convert] of init == null ? [] : OPTIONS) {
    const value = dictionary(init)[name];
    if (value !== undefined) options[name] = convert(value);
  }
  const reset = Object.keys(options).length > 0 && { referrer: DEFAULTS.referrer, referrerPolicy: "" };
  const request = { ...source, ...reset, ...options, headers: undefined, ownSignal: undefined };
  const { method, mode, cache } = request;
  if (cache === "only-if-cached" && mode !== "same-origin") throw new TypeError("only-if-cached needs same-origin.");
  if (mode === "no-cors" && !/^(GET|HEAD|POST)$/.test(method)) throw new TypeError(`no-cors cannot use ${method}.`);
  request.list = guardedList(options.headers ?? source.list.pairs, mode === "no-cors" ? "no-cors" : "request");
  request.body = bodyFor(request, source, options);
  return request;
}

/**
 * @param {Message} request
 * @param {Message} source
 * @param {Record<string, Input>} options
 */
function bodyFor({ method, mode, keepalive, list }, source, options) {
  const [given, type] = options.body == null ? [null, ""] : extractBody(options.body);
  const body = given ?? source.body;
  if (!body) return null;
  if (method === "GET" || method === "HEAD") throw new TypeError("A GET or HEAD request cannot have a body.");
  if (!body.bytes && ((given && !options.duplex) || keepalive || mode === "no-cors"))
    throw new TypeError('A stream needs duplex: "half", and cannot go with keepalive or no-cors.');
  suggestType(list, type);
  if (given) return given;
  expectUsable(source);
  return body.transfer();
}

class Request {
  /**
   * @param {Input} input
   * @param {Input} [init]
   */
  constructor(input, init = undefined) {
    needs(1, arguments);
    wrap(newRequest(input, init), this);
  }

  get signal() {
    const request = messageOf(this);
    return (request.ownSignal ??= require("../dom/abort.js").dependentSignal(request.signal ? [request.signal] : []));
  }

  clone() {
    return wrap({ ...copyOf(messageOf(this)), ownSignal: undefined });
  }
}

const { messages, messageOf, wrap } = defineMessage(Request, `url ${Object.keys(DEFAULTS).join(" ")}`);
expose(Request);
module.exports = { Request, newRequest, parseAddress };
