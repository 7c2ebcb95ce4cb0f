// https://xhr.spec.whatwg.org/

const host = require("../host");
const { EventTarget, defineHandlers, fire } = require("../dom/event_target.js");
const { fireKind } = require("../dom/events.js");
const { constants, expose } = require("../webidl.js");
const { extractBody } = require("./body.js");
const { Headers, checkedMethod, combined, received } = require("./headers.js");

/** @typedef {import("../host").HostResponse} HostResponse */

const [UNSENT, OPENED, HEADERS_RECEIVED, LOADING, DONE] = [0, 1, 2, 3, 4];

class XMLHttpRequestEventTarget extends EventTarget {}
class XMLHttpRequestUpload extends XMLHttpRequestEventTarget {}

class XMLHttpRequest extends XMLHttpRequestEventTarget {
  #state = UNSENT;
  #request = { method: "", url: "", isAsync: true, headers: new Headers() };
  #options = { responseType: "", timeout: 0, withCredentials: false, mimeType: "" };
  #upload = new XMLHttpRequestUpload();
  /** @type {{ id: number, timer: number } | null} */
  #inFlight = null;
  /** @type {HostResponse | null} */
  #reply = null;
  /** @type {unknown} */
  #parsed;

  get readyState() {
    return this.#state;
  }
  get upload() {
    return this.#upload;
  }
  get status() {
    return this.#reply?.status ?? 0;
  }
  get statusText() {
    return this.#reply?.statusText ?? "";
  }
  get responseURL() {
    return this.#reply?.url ?? "";
  }
  get responseType() {
    return this.#options.responseType;
  }
  set responseType(type) {
    this.#options.responseType = `${type}`;
  }
  get timeout() {
    return this.#options.timeout;
  }
  set timeout(milliseconds) {
    this.#options.timeout = milliseconds >>> 0;
  }
  get withCredentials() {
    return this.#options.withCredentials;
  }
  set withCredentials(value) {
    this.#options.withCredentials = !!value;
  }

  get responseText() {
    if (!this.#reply || this.#state < LOADING) return "";
    return host.decode(new Uint8Array(this.#reply.body), /charset="?([\w-]+)/i.exec(this.#contentType())?.[1]);
  }

  get responseXML() {
    return this.responseType === "document" ? this.response : null;
  }

  get response() {
    if (this.responseType === "" || this.responseType === "text") return this.responseText;
    return this.#reply && this.#state === DONE ? (this.#parsed ??= this.#parse(this.#reply)) : null;
  }

  /**
   * @param {Input} method
   * @param {Input} address
   * @param {Input[]} rest
   */
  open(method, address, ...rest) {
    const url = host.resolve(address);
    if (!url) throw new DOMException(`"${address}" is not a valid URL.`, "SyntaxError");
    this.#request = {
      method: checkedMethod(method),
      url,
      isAsync: rest.length === 0 || !!rest[0],
      headers: new Headers(),
    };
    this.#stop();
    this.#reply = this.#parsed = null;
    if (this.#state !== OPENED) this.#advance(OPENED);
  }

  /** @param {[name: Input, value: Input]} header */
  setRequestHeader(...header) {
    this.#expectOpened();
    this.#request.headers.append(...header);
  }

  /** @param {Input} type */
  overrideMimeType(type) {
    this.#options.mimeType = `${type}`;
  }

  /** @param {Input} name */
  getResponseHeader(name) {
    return (
      this.#reply?.headers
        .filter(([own]) => own === `${name}`.toLowerCase())
        .map(([, value]) => value)
        .join(", ") || null
    );
  }

  getAllResponseHeaders() {
    return combined(received(this.#reply?.headers ?? []))
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join("");
  }

  /** @param {Input} [source] */
  send(source = null) {
    this.#expectOpened();
    const { method, url, isAsync, headers } = this.#request;
    const body = method === "GET" || method === "HEAD" ? null : extractBody(source, headers);
    const credentials = this.withCredentials ? "include" : "same-origin";
    /** @type {import("../host").HostRequest} */
    const request = {
      url,
      method,
      headers: combined(headers),
      body,
      resource: "xhr",
      mode: "cors",
      credentials,
      redirect: "follow",
    };
    if (!isAsync) {
      const reply = host.fetchNow(request);
      if (reply) return this.#succeed(reply);
      this.#state = DONE;
      throw new DOMException(`Failed to load ${url}.`, "NetworkError");
    }
    const id = host.fetch(request, (reply) => (reply ? this.#succeed(reply) : this.#fail("error")));
    this.#inFlight = { id, timer: this.timeout && host.later(() => this.#fail("timeout"), this.timeout) };
    this.#progress("loadstart");
  }

  abort() {
    if (this.#inFlight) this.#fail("abort");
    if (this.#state === DONE) [this.#state, this.#reply] = [UNSENT, null];
  }

  #expectOpened() {
    if (this.#state !== OPENED || this.#inFlight)
      throw new DOMException("The request is not open.", "InvalidStateError");
  }

  #contentType() {
    return this.#options.mimeType || (this.getResponseHeader("content-type") ?? "");
  }

  #stop() {
    if (!this.#inFlight) return;
    host.abortFetch(this.#inFlight.id);
    host.cancelLater(this.#inFlight.timer);
    this.#inFlight = null;
  }

  /** @param {HostResponse} reply */
  #succeed(reply) {
    this.#stop();
    this.#reply = reply;
    for (const state of this.#request.isAsync ? [HEADERS_RECEIVED, LOADING, DONE] : [DONE]) {
      this.#advance(state);
      // A listener may have opened it again.
      if (this.#reply !== reply && state !== DONE) return;
      if (state === LOADING) this.#progress("progress");
    }
    this.#progress("load");
    this.#progress("loadend");
  }

  /** @param {string} type */
  #fail(type) {
    this.#stop();
    this.#advance(DONE);
    this.#progress(type);
    this.#progress("loadend");
  }

  /** @param {number} state */
  #advance(state) {
    this.#state = state;
    fire(this, "readystatechange");
  }

  /** @param {string} type */
  #progress(type) {
    const total = this.#reply?.body.byteLength ?? 0;
    fireKind(this, "ProgressEvent", type, { lengthComputable: total > 0, loaded: total, total });
  }

  /** @param {HostResponse} reply */
  #parse({ body }) {
    switch (this.responseType) {
      case "arraybuffer":
        return body;
      case "blob":
        return new (require("../file.js").Blob)([body], { type: this.#contentType() });
      case "document":
        return new (host.global("DOMParser"))().parseFromString(this.responseText, "text/html");
    }
    try {
      return JSON.parse(host.decode(new Uint8Array(body)));
    } catch {
      return null;
    }
  }
}

constants(XMLHttpRequest, ["UNSENT", "OPENED", "HEADERS_RECEIVED", "LOADING", "DONE"]);
defineHandlers(XMLHttpRequestEventTarget, "abort error load loadend loadstart progress timeout");
defineHandlers(XMLHttpRequest, "readystatechange");
expose(XMLHttpRequest, XMLHttpRequestEventTarget, XMLHttpRequestUpload);
module.exports = { XMLHttpRequest, XMLHttpRequestEventTarget, XMLHttpRequestUpload };
