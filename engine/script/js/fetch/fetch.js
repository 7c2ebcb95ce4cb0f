// https://fetch.spec.whatwg.org/#fetch-method

const host = require("../host");
const { needs } = require("../webidl.js");
const { Body } = require("./body.js");
const { combined, headerValue } = require("./headers.js");
const { newRequest } = require("./request.js");
const { STATUSES_WITHOUT_BODY, responseOf } = require("./response.js");
const { send } = require("./transport.js");

/** @typedef {import("./message.js").Message} Message */

/**
 * @param {Input} input
 * @param {Input} [init]
 */
function fetch(input, init = undefined) {
  return new Promise((resolve, reject) => {
    needs(1, arguments);
    const request = newRequest(input, init);
    const abortion = request.signal && require("../dom/abort.js").abortionOf(request.signal);
    if (abortion?.reason !== undefined) throw abortion.reason;
    const exchange = new Exchange(request, resolve, reject);
    abortion?.algorithms.push(() => exchange.abort(abortion.reason));
  });
}

/** One call of `fetch`, from its request's body to the end of its response's. */
class Exchange {
  #request;
  #resolve;
  #reject;
  #isAborted = false;
  #abandon = () => {};
  /** @type {InstanceType<typeof Body> | null} */
  #body = null;
  /**
   * Fills the response's stream, while its body is arriving.
   * @type {Input}
   */
  #source;

  /**
   * @param {Message} request
   * @param {(response: unknown) => void} resolve
   * @param {(reason: unknown) => void} reject
   */
  constructor(request, resolve, reject) {
    this.#request = request;
    this.#resolve = resolve;
    this.#reject = reject;
    if (request.body) request.body.readAll((bytes) => this.#send(bytes), reject);
    else this.#send(null);
  }

  /** @param {unknown} reason */
  abort(reason) {
    this.#isAborted = true;
    this.#abandon();
    this.#reject(reason);
    this.#source?.fail(reason);
    this.#body?.fail(reason);
  }

  /** @param {Uint8Array | null} body */
  #send(body) {
    if (this.#isAborted) return;
    const { url, held, method, list, mode, credentials, redirect, integrity, keepalive } = this.#request;
    const { cache, referrer, referrerPolicy } = this.#request;
    const headers = combined(list.pairs);
    const resource = keepalive && method !== "GET" ? "beacon" : "fetch";
    const hidesReferrer = referrer === "" || referrerPolicy === "no-referrer";
    // Data is never cached, so there is nothing for such a request to find.
    if (cache === "only-if-cached") return this.#receive(null);
    this.#abandon = send(
      { url, held, method, headers, body, resource, mode, credentials, redirect, integrity, hidesReferrer },
      (reply) => this.#receive(reply),
      (piece) => this.#take(piece),
    );
  }

  /** @param {import("../host").HostResponse | null} reply */
  #receive(reply) {
    if (!reply) return this.#reject(new TypeError("Failed to fetch"));
    const { type, url, redirected, status, statusText, headers, isOpen } = reply;
    if (isOpen) {
      [this.#body, this.#source] = openBody(() => this.#abandon());
      this.#take({ kind: "bytes", data: reply.body });
    } else if (status !== 0 && this.#request.method !== "HEAD" && !STATUSES_WITHOUT_BODY.includes(status)) {
      this.#body = new Body(new Uint8Array(reply.body));
    }
    /** @type {import("./headers.js").List} */
    const list = { pairs: headers, guard: "immutable" };
    this.#resolve(responseOf({ type, url, redirected, status, statusText, list, body: this.#body }));
  }

  /** @param {import("../host").Piece} piece */
  #take({ kind, data }) {
    if (kind === "end") this.#source.finish();
    else if (kind === "failure") this.#source.fail(new TypeError("network error"));
    else if (data.byteLength > 0) this.#source.enqueue(new Uint8Array(data));
  }
}

/**
 * A body that is still to come, and the source to put it in.
 * @param {() => void} cancel
 * @returns {[InstanceType<typeof Body>, Input]}
 */
function openBody(cancel) {
  const source = new (require("../streams/byte_source.js").ByteSource)();
  return [new Body(null, require("../streams/readable.js").streamOf(source.start({ cancel }))), source];
}

/**
 * https://w3c.github.io/beacon/#sendbeacon-method
 * @param {Input} address
 * @param {Input} data
 */
function sendBeacon(address, data) {
  /** A browser queues no more than this. */
  const MOST_BYTES = 65536;
  const { url, list, body } = newRequest(address, { method: "POST", body: data, keepalive: true });
  if (!/^https?:/.test(url)) throw new TypeError("A beacon goes only over HTTP.");
  if ((body?.bytes?.length ?? 0) > MOST_BYTES) return false;
  const type = headerValue(list.pairs, "content-type");
  const mode = type === null || host.maySendHeader("content-type", type, false) ? "no-cors" : "cors";
  const terms = { method: "POST", resource: "beacon", mode, credentials: "include" };
  send({ url, headers: list.pairs, body: body?.bytes ?? null, ...terms }, () => {});
  return true;
}

module.exports = { fetch, sendBeacon };
