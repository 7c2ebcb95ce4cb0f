// https://xhr.spec.whatwg.org/

const host = require("../host");
const { EventTarget, defineHandlers, fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { INTERNAL, byteString, internalOnly } = require("../idl_types.js");
const { constants, expose, needs } = require("../webidl.js");
const { extractBytes } = require("./body.js");
const { append, checkedPair, combined, guardedList, headerValue } = require("./headers.js");
const { isToken, normalMethod, suggestType } = require("./headers.js");
const { holdBlob, send, sendAndWait } = require("./transport.js");
const { Received } = require("./xhr_response.js");

/** @typedef {import("../host").HostResponse} HostResponse */

const [UNSENT, OPENED, HEADERS_RECEIVED, LOADING, DONE] = [0, 1, 2, 3, 4];
const RESPONSE_TYPES = ["", "arraybuffer", "blob", "document", "json", "text"];

/**
 * @param {unknown} holds
 * @param {string} message
 */
function expect(holds, message, name = "InvalidStateError") {
  if (!holds) throw new DOMException(message, name);
}

/**
 * @param {object} target
 * @param {string} type
 */
function progress(target, type, loaded = 0, total = 0) {
  fireKind(target, "ProgressEvent", type, { lengthComputable: total > 0, loaded, total });
}

/**
 * @param {Input} source
 * @returns {[bytes: Uint8Array, type: string]}
 */
function requestBody(source) {
  if (!host.isNode(source) || source.nodeType !== source.DOCUMENT_NODE) return extractBytes(source);
  const page = /** @type {Document} */ (source);
  const isHtml = page.contentType === "text/html";
  const markup = isHtml
    ? (page.doctype ? `<!DOCTYPE ${page.doctype.name}>` : "") + (page.documentElement?.outerHTML ?? "")
    : new (host.global("XMLSerializer"))().serializeToString(page);
  return [extractBytes(markup)[0], `${isHtml ? "text/html" : "application/xml"};charset=UTF-8`];
}

/** @type {(user: Input, password: Input) => string} */
const basicLogin = (user, password) =>
  user === "" ? "" : `Basic ${btoa(host.binaryString(extractBytes(`${user}:${password ?? ""}`)[0]))}`;

class XMLHttpRequestEventTarget extends EventTarget {
  /** @param {unknown} [key] */
  constructor(key = undefined) {
    internalOnly(key);
    super();
  }
}

class XMLHttpRequestUpload extends XMLHttpRequestEventTarget {}

class XMLHttpRequest extends XMLHttpRequestEventTarget {
  #state = UNSENT;
  /** @type {{ method: string, url: string, held?: HostResponse | null }} */
  #request = { method: "", url: "" };
  #headers = guardedList([], "request");
  /** The user and password given to `open`. They are sent without a challenge, and so only to the page's origin. */
  #login = "";
  #isAsync = true;
  #responseType = "";
  #timeout = 0;
  #withCredentials = false;
  /** @type {import("../host").MediaType | null} */
  #override = null;
  /** @type {XMLHttpRequestUpload | undefined} */
  #upload;
  /**
   * From `send` to the end. `unsent` is the size of a body that has yet to be reported as uploaded.
   * @type {{ began: number, unsent: number | null, timer: number, abandon?: () => void } | null}
   */
  #flight = null;
  /** @type {InstanceType<typeof Received> | null} */
  #received = null;

  constructor() {
    super(INTERNAL);
  }

  get readyState() {
    return this.#state;
  }
  get upload() {
    return (this.#upload ??= new XMLHttpRequestUpload(INTERNAL));
  }
  get status() {
    return this.#received?.reply.status ?? 0;
  }
  get statusText() {
    return this.#received?.reply.statusText ?? "";
  }
  get responseURL() {
    return this.#received?.reply.url ?? "";
  }

  get responseType() {
    return this.#responseType;
  }
  set responseType(value) {
    if (!RESPONSE_TYPES.includes(`${value}`)) return;
    expect(this.#state < LOADING, "The response is already being loaded.");
    this.#expectAsyncInWindow(this.#isAsync);
    this.#responseType = `${value}`;
  }

  get timeout() {
    return this.#timeout;
  }
  set timeout(milliseconds) {
    this.#expectAsyncInWindow(this.#isAsync);
    this.#timeout = milliseconds >>> 0;
    this.#setTimer();
  }

  get withCredentials() {
    return this.#withCredentials;
  }
  set withCredentials(value) {
    expect(this.#state <= OPENED && !this.#flight, "The request has been sent.");
    this.#withCredentials = !!value;
  }

  get response() {
    if (this.#responseType === "" || this.#responseType === "text") return this.#text();
    return this.#whole();
  }
  get responseText() {
    expect(this.#responseType === "" || this.#responseType === "text", "The responseType is not text.");
    return this.#text();
  }
  get responseXML() {
    expect(this.#responseType === "" || this.#responseType === "document", "The responseType is not document.");
    return this.#whole();
  }

  /**
   * @param {Input} name
   * @param {Input} address
   * @param {Input[]} rest Whether it is asynchronous, a user's name and a password.
   */
  open(name, address, ...rest) {
    needs(2, arguments);
    const [method, url, isAsync] = [normalMethod(byteString(name)), host.resolve(address), !rest.length || !!rest[0]];
    const refusal = isToken(name) ? "SecurityError" : "SyntaxError";
    if (!method) throw new DOMException(`"${name}" is not a method that a page may use.`, refusal);
    if (!url) throw new DOMException(`"${address}" is not a valid URL.`, "SyntaxError");
    this.#expectAsyncInWindow(isAsync || (!this.#timeout && !this.#responseType));
    this.#land();
    this.#request = { method, url, held: holdBlob(url) };
    [this.#headers, this.#isAsync, this.#received] = [guardedList([], "request"), isAsync, null];
    this.#login = rest[1] != null && host.urlPart(url, "origin") === host.origin() ? basicLogin(rest[1], rest[2]) : "";
    if (this.#state !== OPENED) this.#advance(OPENED);
  }

  /**
   * @param {Input} name
   * @param {Input} value
   */
  setRequestHeader(name, value) {
    needs(2, arguments);
    const pair = [byteString(name), byteString(value)];
    this.#expectOpened();
    expect(isToken(pair[0]) && !/[\0\r\n]/.test(pair[1].trim()), `The header "${name}" is not valid.`, "SyntaxError");
    append(this.#headers, checkedPair(pair[0], pair[1]));
  }

  /** @param {Input} type */
  overrideMimeType(type) {
    expect(this.#state < LOADING, "The response is already being loaded.");
    this.#override = host.parseMediaType(type) ?? host.parseMediaType("application/octet-stream");
  }

  /** @param {Input} name */
  getResponseHeader(name) {
    return this.#received?.header(byteString(name).toLowerCase()) ?? null;
  }

  getAllResponseHeaders() {
    /** @type {Pair[]} */
    const pairs = combined(this.#received?.reply.headers ?? []);
    return pairs.map(([name, value]) => `${name}: ${value}\r\n`).join("");
  }

  /** @param {Input} [source] */
  send(source = null) {
    this.#expectOpened();
    const [body, type] =
      source === null || /^(GET|HEAD)$/.test(this.#request.method) ? [null, ""] : requestBody(source);
    suggestType(this.#headers, type);
    if (this.#login && headerValue(this.#headers.pairs, "authorization") === null)
      append(this.#headers, ["authorization", this.#login]);
    const credentials = this.#withCredentials ? "include" : "same-origin";
    const request = { ...this.#request, headers: combined(this.#headers.pairs), body, resource: "xhr", credentials };
    if (!this.#isAsync) return this.#finishAtOnce(sendAndWait(request));

    this.#flight = { began: host.now(), unsent: body?.length ?? null, timer: 0 };
    const flight = this.#flight;
    progress(this, "loadstart");
    if (body && this.#upload && this.#flight === flight) progress(this.#upload, "loadstart", 0, body.length);
    if (this.#flight !== flight) return;
    flight.abandon = send(
      request,
      (/** @type {HostResponse | null} */ reply) => (reply ? this.#receive(reply) : this.#fail("error")),
      (/** @type {import("../host").Piece} */ { kind, data }) => {
        if (kind === "failure") this.#fail("error");
        else this.#load(kind === "end" ? new ArrayBuffer(0) : data, kind === "end");
      },
    );
    this.#setTimer();
  }

  abort() {
    if (this.#flight) this.#fail("abort");
    if (this.#state === DONE) [this.#state, this.#received] = [UNSENT, null];
  }

  #text() {
    return this.#state < LOADING ? "" : (this.#received?.text(this.#responseType === "") ?? "");
  }

  #whole() {
    return this.#state === DONE && this.#received ? this.#received.as(this.#responseType) : null;
  }

  #expectOpened() {
    expect(this.#state === OPENED && !this.#flight, "The request is not open.");
  }

  /** @param {boolean} isAsync */
  #expectAsyncInWindow(isAsync) {
    const isAllowed = isAsync || !("document" in globalThis);
    expect(isAllowed, "A synchronous request has no timeout or responseType.", "InvalidAccessError");
  }

  #setTimer() {
    const flight = this.#flight;
    if (!flight) return;
    host.cancelLater(flight.timer);
    const left = Math.max(0, flight.began + this.#timeout - host.now());
    flight.timer = this.#timeout && host.later(() => this.#fail("timeout"), left);
  }

  #land() {
    if (!this.#flight) return;
    this.#flight.abandon?.();
    host.cancelLater(this.#flight.timer);
    this.#flight = null;
  }

  /** @param {HostResponse | null} reply */
  #finishAtOnce(reply) {
    this.#state = DONE;
    if (!reply) throw new DOMException(`Failed to load ${this.#request.url}.`, "NetworkError");
    this.#received = new Received(reply, () => this.#override);
    this.#received.add(reply.body);
    this.#succeed(this.#received);
  }

  /**
   * After each event here and below, a listener may have aborted the request or opened another.
   * @param {HostResponse} reply
   */
  #receive(reply) {
    const [flight, size] = [this.#flight, this.#flight?.unsent];
    if (flight) flight.unsent = null;
    if (this.#upload && size != null)
      for (const type of ["progress", "load", "loadend"]) progress(this.#upload, type, size, size);
    if (this.#flight !== flight) return;
    this.#received = new Received(reply, () => this.#override);
    this.#advance(HEADERS_RECEIVED);
    if (this.#flight === flight) this.#load(reply.body, !reply.isOpen);
  }

  /**
   * @param {ArrayBuffer} buffer
   * @param {boolean} isLast
   */
  #load(buffer, isLast) {
    const [flight, received] = [this.#flight, this.#received];
    if (!received) return;
    received.add(buffer);
    if (buffer.byteLength > 0) this.#advance(LOADING);
    if (this.#flight === flight && (buffer.byteLength > 0 || (isLast && received.size === 0)))
      progress(this, "progress", received.size, received.total);
    if (this.#flight === flight && isLast) this.#succeed(received);
  }

  /** @param {InstanceType<typeof Received>} received */
  #succeed({ size, total }) {
    this.#land();
    this.#advance(DONE);
    progress(this, "load", size, total);
    progress(this, "loadend", size, total);
  }

  /** @param {string} type */
  #fail(type) {
    const targets = this.#upload && this.#flight?.unsent != null ? [this.#upload, this] : [this];
    this.#land();
    this.#received = null;
    this.#advance(DONE);
    for (const target of targets) for (const own of [type, "loadend"]) progress(target, own);
  }

  /** @param {number} state */
  #advance(state) {
    this.#state = state;
    fire(this, "readystatechange");
  }
}

constants(XMLHttpRequest, ["UNSENT", "OPENED", "HEADERS_RECEIVED", "LOADING", "DONE"]);
defineHandlers(XMLHttpRequestEventTarget, "abort error load loadend loadstart progress timeout");
defineHandlers(XMLHttpRequest, "readystatechange");
expose(XMLHttpRequest, XMLHttpRequestEventTarget, XMLHttpRequestUpload);
module.exports = { XMLHttpRequest, XMLHttpRequestEventTarget, XMLHttpRequestUpload };
