// Blobs, files and lists of them. https://w3c.github.io/FileAPI/

const host = require("./host");
const { bufferSource, bytesOf, clamped, concatenate, dictionary, enumeration } = require("./idl_types.js");
const { integer, isObject, optional, sequence, usvString } = require("./idl_types.js");
const { attributes, expose, needs, refuseConstruction } = require("./webidl.js");

/** @typedef {{ bytes: Uint8Array<ArrayBuffer>, type: string, name?: string, lastModified?: number }} Content */

/**
 * A blob's bytes never change, so slices share them.
 * @type {WeakMap<object, Content>}
 */
const contents = host.shared("blobs", () => new WeakMap());

/** @type {WeakMap<object, Input[]>} */
const lists = host.shared("file lists", () => new WeakMap());

/** @param {Input} blob */
function contentOf(blob) {
  const content = contents.get(blob);
  if (!content) throw new TypeError("The value is not a Blob.");
  return content;
}

/**
 * Null for anything but a blob.
 * @param {Input} value
 */
function blobBytes(value) {
  return contents.get(value)?.bytes ?? null;
}

/** @param {Input} value */
function mediaType(value = "") {
  const type = `${value}`;
  return /[^ -~]/.test(type) ? "" : type.toLowerCase();
}

/**
 * Buffers are looked into only once every argument has been converted.
 * @param {Input} parts
 * @returns {Input[]}
 */
function readParts(parts) {
  return sequence(parts, (part) => (isObject(part) && (contents.has(part) || bytesOf(part)) ? part : `${part}`));
}

/**
 * @param {Input[]} parts
 * @param {Input} options
 * @returns {Content}
 */
function assemble(parts, options) {
  const endings = optional(dictionary(options).endings, (value) => enumeration(value, ["transparent", "native"]));
  const type = mediaType(dictionary(options).type);
  const chunks = parts.map((part) => {
    if (typeof part !== "string") return blobBytes(part) ?? bufferSource(part);
    return new Uint8Array(host.encode(endings === "native" ? part.replace(/\r\n?/g, "\n") : part));
  });
  return { bytes: concatenate(chunks), type };
}

class Blob {
  /**
   * @param {Input} [parts]
   * @param {Input} [options]
   */
  constructor(parts = [], options = undefined) {
    contents.set(this, assemble(readParts(parts), options));
  }

  get size() {
    return contentOf(this).bytes.length;
  }
  get type() {
    return contentOf(this).type;
  }

  slice(start = undefined, end = undefined, type = undefined) {
    const bytes = contentOf(this).bytes.subarray(optional(start, clamped), optional(end, clamped));
    return blobOf(bytes, mediaType(type));
  }

  stream() {
    return require("./streams/readable.js").streamOfBytes(contentOf(this).bytes);
  }
  async text() {
    return host.decodeUtf8(contentOf(this).bytes);
  }
  async bytes() {
    return contentOf(this).bytes.slice();
  }
  async arrayBuffer() {
    return contentOf(this).bytes.slice().buffer;
  }
}

/**
 * A blob that takes `bytes` over.
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} type
 * @returns {Blob}
 */
function blobOf(bytes, type) {
  const blob = Object.create(Blob.prototype);
  contents.set(blob, { bytes, type });
  return blob;
}

class File extends Blob {
  /**
   * @param {Input} parts
   * @param {Input} name
   * @param {Input} [options]
   */
  constructor(parts, name, options = undefined) {
    needs(2, arguments);
    super();
    const [read, ownName] = [readParts(parts), usvString(name)];
    const content = assemble(read, options);
    const lastModified = integer(dictionary(options).lastModified ?? host.timeOrigin() + host.now());
    contents.set(this, { ...content, name: ownName, lastModified });
  }

  get name() {
    return contentOf(this).name;
  }
  get lastModified() {
    return contentOf(this).lastModified;
  }
  get lastModifiedDate() {
    return new Date(contentOf(this).lastModified ?? 0);
  }
  get webkitRelativePath() {
    return "";
  }
}

class FileList {
  constructor() {
    refuseConstruction();
  }

  /** @param {number} index */
  item(index) {
    needs(1, arguments);
    return filesOf(this)[index >>> 0] ?? null;
  }
}

/**
 * @param {Input[]} files
 * @returns {globalThis.FileList}
 */
function fileList(files) {
  const list = Object.create(FileList.prototype);
  files.forEach((value, index) => Object.defineProperty(list, index, { value, enumerable: true, configurable: true }));
  lists.set(list, files);
  return list;
}

/** @param {Input} list */
function filesOf(list) {
  const files = lists.get(list);
  if (!files) throw new TypeError("The value is not a FileList.");
  return files;
}

attributes(FileList.prototype, ["length"], (list) => filesOf(list).length);
Object.defineProperty(FileList.prototype, Symbol.iterator, {
  value: Array.prototype.values,
  writable: true,
  configurable: true,
});
expose(Blob, File, FileList);
module.exports = { Blob, File, FileList, blobBytes, blobOf, contentOf, fileList, filesOf };
