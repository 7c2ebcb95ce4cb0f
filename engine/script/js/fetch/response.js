// https://fetch.spec.whatwg.org/#response-class

const { byteString, dictionary, optional } = require("../idl_types.js");
const { expose, needs } = require("../webidl.js");
const { extractBody } = require("./body.js");
const { guardedList, readHeaders, suggestType } = require("./headers.js");
const { copyOf, defineMessage } = require("./message.js");
const { parseAddress } = require("./request.js");

const DEFAULTS = { type: "default", url: "", redirected: false, status: 200, statusText: "", body: null };
const STATUSES_WITHOUT_BODY = [101, 103, 204, 205, 304];

/**
 * https://fetch.spec.whatwg.org/#initialize-a-response
 * @param {Input} source
 * @param {Input} init
 * @param {string} [ownType] Takes the place of the source's.
 */
function newResponse(source, init, ownType) {
  const list = guardedList(optional(dictionary(init).headers, readHeaders) ?? [], "response");
  const status = optional(dictionary(init).status, (value) => value & 0xffff) ?? 200;
  const statusText = optional(dictionary(init).statusText, byteString) ?? "";
  const [body, type] = source === null ? [null, ""] : extractBody(source);
  if (status < 200 || status > 599) throw new RangeError(`${status} is not a valid status.`);
  if (/[^\t -~\x80-\xff]/.test(statusText)) throw new TypeError("The status text is not valid.");
  if (body && STATUSES_WITHOUT_BODY.includes(status)) throw new TypeError(`A ${status} cannot have a body.`);
  suggestType(list, ownType ?? type);
  return { ...DEFAULTS, status, statusText, list, body };
}

class Response {
  /**
   * @param {Input} [body]
   * @param {Input} [init]
   */
  constructor(body = null, init = undefined) {
    wrap(newResponse(body, init), this);
  }

  static error() {
    return wrap({ ...DEFAULTS, type: "error", status: 0, list: { pairs: [], guard: "immutable" } });
  }

  /**
   * @param {unknown} data
   * @param {Input} [init]
   */
  static json(data, init = undefined) {
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError("The value cannot be written as JSON.");
    return wrap(newResponse(text, init, "application/json"));
  }

  /** @param {Input} address */
  static redirect(address, code = 302) {
    needs(1, arguments);
    const [url, status] = [parseAddress(address), code & 0xffff];
    if (![301, 302, 303, 307, 308].includes(status)) throw new RangeError(`${status} is not a redirect.`);
    return wrap({ ...DEFAULTS, status, list: { pairs: [["location", url]], guard: "immutable" } });
  }

  get ok() {
    return messageOf(this).status >= 200 && messageOf(this).status < 300;
  }

  clone() {
    return wrap(copyOf(messageOf(this)));
  }
}

const { messageOf, wrap } = defineMessage(Response, "type url redirected status statusText");
expose(Response);
module.exports = { Response, STATUSES_WITHOUT_BODY, responseOf: wrap };
