// https://websockets.spec.whatwg.org/. The server holds the connection, and passes on whole messages.

const host = require("../host");
const { EventTarget, defineHandlers, fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { bytesOf, clamped, isObject, optional, sequence, usvString } = require("../idl_types.js");
const { constants, expose, needs } = require("../webidl.js");
const { headerValue, isToken } = require("./headers.js");
const { PLAIN } = require("./transport.js");

const [CONNECTING, OPEN, CLOSING, CLOSED] = [0, 1, 2, 3];
const [NORMAL, ABNORMAL] = [1000, 1006];
const LONGEST_REASON = 123;

/** @param {Input} address */
function socketUrl(address) {
  const url = host.resolveAsUtf8(address)?.replace(/^http(s?):/, "ws$1:");
  if (!url || !/^wss?:[^#]*$/.test(url)) throw new DOMException(`"${address}" is not a socket's URL.`, "SyntaxError");
  return url;
}

/**
 * @param {Input} value
 * @returns {string[]}
 */
function protocolList(value) {
  const names = isObject(value) && value[Symbol.iterator] ? sequence(value, usvString) : [`${value}`];
  if (!names.every(isToken) || new Set(names).size < names.length)
    throw new DOMException("The protocols must be distinct tokens.", "SyntaxError");
  return names;
}

class WebSocket extends EventTarget {
  #url;
  #id;
  #state = CONNECTING;
  #protocol = "";
  #binaryType = "blob";
  #bufferedAmount = 0;

  /**
   * @param {Input} address
   * @param {Input} [protocols]
   */
  constructor(address, protocols = []) {
    needs(1, arguments);
    super();
    const [url, names] = [socketUrl(address), protocolList(protocols)];
    /** @type {Pair[]} */
    const headers = names.length > 0 ? [["sec-websocket-protocol", names.join(", ")]] : [];
    this.#url = url;
    this.#id = host.fetch(
      { ...PLAIN, url, headers, resource: "websocket", credentials: "include" },
      (reply) => (reply ? this.#open(reply) : this.#fail()),
      (piece) => this.#take(piece),
    );
  }

  get url() {
    return this.#url;
  }
  get readyState() {
    return this.#state;
  }
  get protocol() {
    return this.#protocol;
  }
  get extensions() {
    return "";
  }
  get bufferedAmount() {
    return this.#bufferedAmount;
  }
  get binaryType() {
    return this.#binaryType;
  }
  set binaryType(value) {
    if (["blob", "arraybuffer"].includes(`${value}`)) this.#binaryType = `${value}`;
  }

  /** @param {Input} data */
  send(data) {
    needs(1, arguments);
    if (this.#state === CONNECTING) throw new DOMException("The socket is still connecting.", "InvalidStateError");
    const bytes = isObject(data) ? (bytesOf(data) ?? require("../file.js").blobBytes(data)) : null;
    if (this.#state !== OPEN) this.#bufferedAmount += (bytes ?? host.encode(data)).byteLength;
    else if (bytes) host.sendBytes(this.#id, bytes);
    else host.sendText(this.#id, data);
  }

  close(code = undefined, reason = "") {
    const [ownCode, text] = [optional(code, clamped), usvString(reason)];
    if (ownCode !== undefined && ownCode !== NORMAL && !(ownCode >= 3000 && ownCode < 5000))
      throw new DOMException("The code must be 1000, or from 3000 to 4999.", "InvalidAccessError");
    if (host.encode(text).byteLength > LONGEST_REASON) throw new DOMException("The reason is too long.", "SyntaxError");
    if (this.#state === OPEN) {
      host.closeSocket(this.#id, ownCode ?? (text ? NORMAL : null), text);
    } else if (this.#state === CONNECTING) {
      host.abortFetch(this.#id);
      host.queueTask(() => this.#fail());
    }
    this.#state = Math.max(this.#state, CLOSING);
  }

  /** @param {import("../host").HostResponse} reply */
  #open({ headers }) {
    [this.#state, this.#protocol] = [OPEN, headerValue(headers, "sec-websocket-protocol") ?? ""];
    fire(this, "open");
  }

  /** @param {import("../host").Piece} piece */
  #take({ kind, data }) {
    if (kind === "failure") return this.#fail();
    if (kind === "close") return this.#end({ code: data[0], reason: data[1], wasClean: true });
    if (this.#state !== OPEN) return;
    const isBlob = kind === "bytes" && this.#binaryType === "blob";
    const own = isBlob ? require("../file.js").blobOf(new Uint8Array(data), "") : data;
    fireKind(this, "MessageEvent", "message", { data: own, origin: host.urlPart(this.#url, "origin") });
  }

  #fail() {
    this.#state = CLOSED;
    fire(this, "error");
    this.#end({ code: ABNORMAL });
  }

  /** @param {object} init */
  #end(init) {
    this.#state = CLOSED;
    fireKind(this, "CloseEvent", "close", init);
  }
}

constants(WebSocket, ["CONNECTING", "OPEN", "CLOSING", "CLOSED"]);
defineHandlers(WebSocket, "close error message open");
expose(WebSocket);
module.exports = { WebSocket };
