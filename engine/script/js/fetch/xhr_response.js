// What an `XMLHttpRequest` makes of the bytes that it receives. https://xhr.spec.whatwg.org/#response-body

const host = require("../host");
const { concatenate } = require("../idl_types.js");
const { headerValue } = require("./headers.js");
const { extractType, parameter } = require("./media_type.js");

/** @typedef {import("../host").MediaType} MediaType */

class Received {
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #chunks = [];
  size = 0;
  /** @type {string | undefined} */
  #text;
  /** @type {unknown} */
  #parsed;
  #override;

  /**
   * @param {import("../host").HostResponse} reply
   * @param {() => MediaType | null} override It may change until the body is being loaded.
   */
  constructor(reply, override) {
    this.reply = reply;
    this.#override = override;
    this.total = Number(this.header("content-length")) || 0;
  }

  /** @param {string} name */
  header(name) {
    return headerValue(this.reply.headers, name);
  }

  /** @param {ArrayBuffer} buffer */
  add(buffer) {
    this.#chunks.push(new Uint8Array(buffer));
    this.size += buffer.byteLength;
    this.#text = undefined;
  }

  get #bytes() {
    if (this.#chunks.length !== 1) this.#chunks = [concatenate(this.#chunks)];
    return this.#chunks[0];
  }

  get #type() {
    return this.#override() ?? extractType(this.header("content-type")) ?? host.parseMediaType("text/xml");
  }

  get #isXml() {
    return /^(text|application)\/xml$|\+xml$/.test(this.#type?.essence ?? "");
  }

  /** @param {RegExp | false} declaration Finds the encoding in the content, where no header names it. */
  #decode(declaration) {
    const named =
      parameter(this.#override(), "charset") ?? parameter(extractType(this.header("content-type")), "charset");
    const declared = () => (declaration ? declaration.exec(host.binaryString(this.#bytes.subarray(0, 1024)))?.[1] : "");
    return host.decode(this.#bytes, named ?? declared());
  }

  /** @param {boolean} mayBeXml */
  text(mayBeXml) {
    return (this.#text ??= this.#decode(mayBeXml && this.#isXml && /^<\?xml[^>]*encoding=["']([\w-]+)/));
  }

  /**
   * The whole body as a `responseType` other than text. With none, it is a document if it is XML.
   * @param {string} kind
   */
  as(kind) {
    if (this.#parsed === undefined) this.#parsed = this.#parse(kind);
    return this.#parsed;
  }

  /** @param {string} kind */
  #parse(kind) {
    if (kind === "arraybuffer") return this.#bytes.buffer;
    if (kind === "blob") return require("../file.js").blobOf(this.#bytes, this.#type?.text.toLowerCase() ?? "");
    if (kind !== "json") return this.#document(kind === "document");
    try {
      return JSON.parse(host.decodeUtf8(this.#bytes));
    } catch {
      return null;
    }
  }

  /** @param {boolean} mayBeHtml */
  #document(mayBeHtml) {
    /** @type {(text: string, type: string) => Document} */
    const parse = (text, type) => new (host.global("DOMParser"))().parseFromString(text, type);
    if (mayBeHtml && this.#type?.essence === "text/html")
      return parse(this.#decode(/<meta[^>]*charset=["']?([\w-]+)/i), "text/html");
    const document = this.#isXml ? parse(this.text(true), "application/xml") : null;
    return document?.getElementsByTagName("parsererror").length === 0 ? document : null;
  }
}

module.exports = { Received };
