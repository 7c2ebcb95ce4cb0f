// https://xhr.spec.whatwg.org/#interface-formdata

const { Blob, File, joinBytes } = require("../file.js");
const { expose, pairIterable, withPair } = require("../webidl.js");

/** @typedef {[name: string, value: string | InstanceType<typeof File>]} Entry */

/**
 * @param {Input} name
 * @param {Input} value
 * @param {Input} [filename]
 * @returns {Entry}
 */
function entry(name, value, filename) {
  if (!(value instanceof Blob)) return [`${name}`, `${value}`];
  if (value instanceof File && filename === undefined) return [`${name}`, value];
  return [`${name}`, new File([value], filename ?? "blob", { type: value.type })];
}

class FormData {
  /** @type {Entry[]} */
  #entries;

  static {
    pairIterable(this, (data) => data.#entries);
  }

  /**
   * @param {Element} [form]
   * @param {Element} [submitter]
   */
  constructor(form = undefined, submitter = undefined) {
    this.#entries = [];
    if (form !== undefined) this.#entries = require("../html/forms.js").entriesOf(form, submitter);
  }

  /** @param {Input} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }
  /** @param {Input} name */
  getAll(name) {
    return this.#entries.filter(([own]) => own === `${name}`).map(([, value]) => value);
  }
  /** @param {Input} name */
  has(name) {
    return this.getAll(name).length > 0;
  }
  /** @param {Parameters<typeof entry>} list */
  append(...list) {
    this.#entries.push(entry(...list));
  }
  /** @param {Parameters<typeof entry>} list */
  set(...list) {
    this.#entries = withPair(this.#entries, entry(...list));
  }
  /** @param {Input} name */
  delete(name) {
    this.#entries = this.#entries.filter(([own]) => own !== `${name}`);
  }
}

function newBoundary() {
  return `----FormBoundary${require("../crypto.js").crypto.randomUUID()}`;
}

/**
 * https://html.spec.whatwg.org/#multipart-form-data
 * @param {Iterable<Entry>} entries
 * @returns {[bytes: Uint8Array, type: string]}
 */
function multipart(entries) {
  const boundary = newBoundary();
  const quoted = (/** @type {string} */ text) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = [...entries].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    if (typeof value === "string") return [`${head}\r\n\r\n${value.replace(/\r\n?|\n/g, "\r\n")}\r\n`];
    const type = value.type || "application/octet-stream";
    return [`${head}; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`, value, "\r\n"];
  });
  return [joinBytes([...parts, `--${boundary}--\r\n`]), `multipart/form-data; boundary=${boundary}`];
}

expose(FormData);
module.exports = { FormData, multipart, newBoundary };
