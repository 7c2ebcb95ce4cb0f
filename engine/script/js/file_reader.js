// https://w3c.github.io/FileAPI/#reading-data-section

const host = require("./host");
const { EventTarget, defineHandlers } = require("./dom/event_target.js");
const { fireKind } = require("./dom/events.js");
const { contentOf } = require("./file.js");
const { constants, expose } = require("./webidl.js");

const [EMPTY, LOADING, DONE] = [0, 1, 2];

/** @type {Record<string, (content: import("./file.js").Content, label?: string) => unknown>} */
const FORMATS = {
  readAsArrayBuffer: ({ bytes }) => bytes.slice().buffer,
  readAsBinaryString: ({ bytes }) => host.binaryString(bytes),
  readAsDataURL: ({ bytes, type }) =>
    `data:${type || "application/octet-stream"};base64,${btoa(host.binaryString(bytes))}`,
  readAsText: ({ bytes, type }, label = "") =>
    host.decode(bytes, host.encodingName(label) ?? require("./fetch/media_type.js").charsetOf(type)),
};

/**
 * Gives a class a method for each format.
 * @param {Function} Class
 * @param {(reader: Input, size: number, convert: () => unknown) => unknown} read
 */
function defineReads({ prototype }, read) {
  for (const [name, convert] of Object.entries(FORMATS)) {
    /** @type {Members<object>} */
    const methods = {
      /** @param {Input} blob */
      [name](blob, label = "") {
        const [content, ownLabel] = [contentOf(blob), `${label}`];
        return read(this, content.bytes.length, () => convert(content, ownLabel));
      },
    };
    Object.assign(prototype, methods);
  }
}

class FileReader extends EventTarget {
  #state = EMPTY;
  /** @type {unknown} */
  #result = null;
  /** @type {DOMException | null} */
  #error = null;
  /** Counts reads and aborts, so that a task can tell that its read is over. */
  #turn = 0;

  static {
    defineReads(this, (reader, size, convert) => reader.#read(size, convert));
  }

  get readyState() {
    return this.#state;
  }
  get result() {
    return this.#result;
  }
  get error() {
    return this.#error;
  }

  abort() {
    this.#result = null;
    if (this.#state !== LOADING) return;
    this.#turn++;
    this.#error = new DOMException("The read was aborted.", "AbortError");
    this.#end("abort", 0);
  }

  /**
   * @param {number} size
   * @param {() => unknown} convert
   */
  #read(size, convert) {
    if (this.#state === LOADING) throw new DOMException("The reader is busy.", "InvalidStateError");
    [this.#state, this.#result, this.#error] = [LOADING, null, null];
    const turn = ++this.#turn;
    const queue = (/** @type {() => void} */ step) => host.queueTask(() => turn === this.#turn && step());
    queue(() => this.#report("loadstart", 0, size));
    if (size > 0) queue(() => this.#report("progress", size, size));
    queue(() => {
      this.#result = convert();
      this.#end("load", size);
    });
  }

  /**
   * @param {string} type
   * @param {number} size
   */
  #end(type, size) {
    this.#state = DONE;
    this.#report(type, size, size);
    // A listener may have begun another read.
    if (this.#state !== LOADING) this.#report("loadend", size, size);
  }

  /**
   * @param {string} type
   * @param {number} loaded
   * @param {number} total
   */
  #report(type, loaded, total) {
    fireKind(this, "ProgressEvent", type, { lengthComputable: true, loaded, total });
  }
}

class FileReaderSync {}

defineReads(FileReaderSync, (_reader, _size, convert) => convert());
constants(FileReader, ["EMPTY", "LOADING", "DONE"]);
defineHandlers(FileReader, "abort error load loadend loadstart progress");
expose(FileReader, FileReaderSync);
module.exports = { FileReader, FileReaderSync };
