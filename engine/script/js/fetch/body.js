// What a request or response carries. https://fetch.spec.whatwg.org/#bodies

const host = require("../host");
const { bytesOf, concatenate } = require("../idl_types.js");

const streams = () => require("../streams/readable.js");

/** Bytes that are all there stay just bytes until the page asks for their stream. */
class Body {
  /** @type {Input} */
  #stream;
  #isTaken = false;
  /** @type {{ reason: unknown } | null} */
  #failure = null;

  /**
   * @param {Uint8Array<ArrayBuffer> | null} bytes They are never changed or handed out.
   * @param {Input} [stream] Brings the bytes, if they are not known.
   */
  constructor(bytes, stream = null) {
    this.bytes = bytes;
    this.#stream = stream;
  }

  get stream() {
    if (this.#stream) return this.#stream;
    this.#stream = streams().streamOfBytes(this.bytes ?? new Uint8Array());
    if (this.#failure) this.fail(this.#failure.reason);
    if (this.#isTaken) streams().drain(this.#outlet, ignore, ignore);
    return this.#stream;
  }

  get #outlet() {
    return this.#stream && streams().outletOf(this.#stream);
  }
  get isUsed() {
    return this.#isTaken || !!this.#outlet?.isDisturbed;
  }
  get isUnusable() {
    return this.isUsed || !!this.#outlet?.lock;
  }

  clone() {
    const copy = new Body(this.bytes);
    copy.#failure = this.#failure;
    if (this.#stream) [this.#stream, copy.#stream] = streams().branchesOf(this.#outlet);
    return copy;
  }

  /** A body with the same content, which leaves this one used. */
  transfer() {
    this.#isTaken = true;
    return new Body(this.bytes, this.#stream && streams().proxyOf(this.#outlet));
  }

  /** @param {unknown} reason */
  fail(reason) {
    this.#failure = { reason };
    this.#outlet?.source.fail(reason);
  }

  /**
   * Callbacks, since a promise that is resolved with an object asks it for `then`, which a page may have defined.
   * @param {(bytes: Uint8Array<ArrayBuffer>) => void} finish
   * @param {(reason: unknown) => void} fail
   */
  readAll(finish, fail) {
    this.#isTaken = true;
    if (this.#stream) streams().drain(this.#outlet, (/** @type {Input} */ chunks) => finish(concatenate(chunks)), fail);
    else if (this.#failure) fail(this.#failure.reason);
    else finish(this.bytes ?? new Uint8Array());
  }
}

function ignore() {}

/**
 * https://fetch.spec.whatwg.org/#concept-bodyinit-extract
 * @param {Input} source
 * @returns {[body: Body, type: string]}
 */
function extractBody(source) {
  // By tag, so that a plain text body loads no other file.
  if (source[Symbol.toStringTag] !== "ReadableStream" || !streams().asOutlet(source)) {
    const [bytes, type] = extractBytes(source);
    return [new Body(bytes), type];
  }
  const body = new Body(null, source);
  if (body.isUnusable) throw new TypeError("The stream is locked, or has been read from.");
  return [body, ""];
}

/**
 * @param {Input} source
 * @returns {[bytes: Uint8Array<ArrayBuffer>, type: string]}
 */
function extractBytes(source) {
  const encoded = () => new Uint8Array(host.encode(source));
  switch (source[Symbol.toStringTag]) {
    case "URLSearchParams":
      return [encoded(), "application/x-www-form-urlencoded;charset=UTF-8"];
    case "FormData":
      return require("./multipart.js").encodeMultipart(require("./form_data.js").entriesIn(source));
    case "Blob":
    case "File": {
      const { bytes, type } = require("../file.js").contentOf(source);
      return [bytes, type];
    }
  }
  const bytes = bytesOf(source);
  return bytes ? [bytes.slice(), ""] : [encoded(), "text/plain;charset=UTF-8"];
}

module.exports = { Body, extractBody, extractBytes };
