// https://w3c.github.io/FileAPI/

const host = require("./host");
const { EventTarget, defineHandlers } = require("./dom/event_target.js");
const { bytesOf, constants, expose } = require("./webidl.js");

/** @type {(value: unknown) => Uint8Array<ArrayBuffer> | null} */
let blobBytes;

/**
 * The bytes of blobs, buffers and text, end to end.
 * @param {Iterable<Input>} parts
 */
function joinBytes(parts) {
  const chunks = Array.from(parts, (part) => blobBytes(part) ?? bytesOf(part) ?? new Uint8Array(host.encode(part)));
  const bytes = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
  return bytes;
}

class Blob {
  #bytes;
  #type;

  static {
    blobBytes = (value) => (typeof value === "object" && value && #bytes in value ? value.#bytes : null);
  }

  /**
   * @param {Iterable<Input>} [parts]
   * @param {Input} [options]
   */
  constructor(parts = [], options = undefined) {
    this.#bytes = joinBytes(parts);
    this.#type = `${options?.type ?? ""}`.toLowerCase();
  }

  get size() {
    return this.#bytes.length;
  }
  get type() {
    return this.#type;
  }

  slice(start = 0, end = this.size, type = "") {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }
  async text() {
    return host.decode(this.#bytes);
  }
  async bytes() {
    return this.#bytes.slice();
  }
  async arrayBuffer() {
    return this.#bytes.slice().buffer;
  }
}

class File extends Blob {
  #name;
  #lastModified;

  /**
   * @param {Iterable<Input>} parts
   * @param {Input} name
   * @param {Input} [options]
   */
  constructor(parts, name, options = undefined) {
    super(parts, options);
    this.#name = `${name}`;
    this.#lastModified = +(options?.lastModified ?? Math.floor(host.timeOrigin() + host.now()));
  }

  get name() {
    return this.#name;
  }
  get lastModified() {
    return this.#lastModified;
  }
}

const [EMPTY, LOADING, DONE] = [0, 1, 2];

class FileReader extends EventTarget {
  #state = EMPTY;
  /** @type {unknown} */
  #result = null;

  get readyState() {
    return this.#state;
  }
  get result() {
    return this.#result;
  }
  get error() {
    return null;
  }

  /** @param {Blob} blob */
  readAsArrayBuffer(blob) {
    this.#read(blob, (bytes) => bytes.slice().buffer);
  }
  /** @param {Blob} blob */
  readAsBinaryString(blob) {
    this.#read(blob, binaryString);
  }
  /** @param {Blob} blob */
  readAsText(blob, label = "utf-8") {
    this.#read(blob, (bytes) => host.decode(bytes, label));
  }

  /** @param {Blob} blob */
  readAsDataURL(blob) {
    this.#read(blob, (bytes) => `data:${blob.type || "application/octet-stream"};base64,${btoa(binaryString(bytes))}`);
  }

  abort() {
    if (this.#state === LOADING) this.#end(null, 0, ["abort", "loadend"]);
  }

  /**
   * @param {Blob} blob
   * @param {(bytes: Uint8Array) => unknown} convert
   */
  #read(blob, convert) {
    const bytes = blobBytes(blob);
    if (!bytes) throw new TypeError("The argument is not a Blob.");
    this.#state = LOADING;
    host.queueTask(() => {
      if (this.#state === LOADING)
        this.#end(convert(bytes), bytes.length, ["loadstart", "progress", "load", "loadend"]);
    });
  }

  /**
   * @param {unknown} result
   * @param {number} total
   * @param {string[]} events
   */
  #end(result, total, events) {
    const { fireKind } = require("./dom/events.js");
    [this.#state, this.#result] = [DONE, result];
    for (const type of events) fireKind(this, "ProgressEvent", type, { lengthComputable: true, loaded: total, total });
  }
}

/** @param {Uint8Array} bytes */
function binaryString(bytes) {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

constants(FileReader, ["EMPTY", "LOADING", "DONE"]);
defineHandlers(FileReader, "abort error load loadend loadstart progress");
expose(Blob, File, FileReader);
module.exports = { Blob, File, FileReader, blobBytes, joinBytes };
