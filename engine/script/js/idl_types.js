// Web IDL's conversions, for the library's arguments. https://webidl.spec.whatwg.org/#js-type-mapping

const { toDictionary: dictionary } = require("./webidl.js");

/** @param {Input} value */
function isObject(value) {
  return typeof value === "function" || (typeof value === "object" && value !== null);
}

/** @param {Input} value */
function usvString(value) {
  return `${value}`.toWellFormed();
}

/** @param {Input} value */
function byteString(value) {
  const text = `${value}`;
  if (/[\u0100-\uffff]/.test(text)) throw new TypeError("The text has a character beyond ISO-8859-1.");
  return text;
}

/**
 * @param {Input} value
 * @param {string[]} choices
 */
function enumeration(value, choices) {
  const text = `${value}`;
  if (!choices.includes(text)) throw new TypeError(`"${text}" is not one of: ${choices.join(", ")}.`);
  return text;
}

/**
 * An `unsigned long long` with `[EnforceRange]`.
 * @param {Input} value
 */
function count(value) {
  const number = Math.trunc(+value);
  if (!(number >= 0 && number <= Number.MAX_SAFE_INTEGER)) throw new TypeError(`${value} is out of range.`);
  return number + 0;
}

/**
 * An integer with `[Clamp]`, which rounds a half to the even side.
 * @param {Input} value
 */
function clamped(value) {
  const number = +value || 0;
  const rounded = Math.round(number);
  return rounded - number === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/**
 * A `long long`, but for wrapping.
 * @param {Input} value
 */
function integer(value) {
  const number = +value;
  return Number.isFinite(number) ? Math.trunc(number) + 0 : 0;
}

/**
 * @template T
 * @param {Input} value
 * @param {(value: Input) => T} convert
 * @returns {T | undefined}
 */
function optional(value, convert) {
  return value === undefined ? undefined : convert(value);
}

/**
 * @param {Input} value
 * @returns {Function}
 */
function callback(value) {
  if (typeof value !== "function") throw new TypeError("The callback is not a function.");
  return value;
}

/**
 * @template T
 * @param {Input} value
 * @param {(item: Input) => T} convert
 * @param {Input} [iterate] Its `Symbol.iterator`, if that has been read already.
 */
function sequence(value, convert, iterate = isObject(value) ? value[Symbol.iterator] : undefined) {
  if (typeof iterate !== "function") throw new TypeError("The value is not a sequence.");
  const iterator = iterate.call(value);
  const { next } = iterator;
  const items = [];
  for (;;) {
    const step = next.call(iterator);
    if (!isObject(step)) throw new TypeError("The iterator's result is not an object.");
    if (step.done) return items;
    items.push(convert(step.value));
  }
}

const { get: bufferLength } = /** @type {Input} */ (
  Object.getOwnPropertyDescriptor(ArrayBuffer.prototype, "byteLength")
);

/**
 * Whether it is an `ArrayBuffer`, of any frame.
 * @param {Input} value
 * @returns {value is ArrayBuffer}
 */
function isBuffer(value) {
  if (typeof value !== "object" || value?.[Symbol.toStringTag] !== "ArrayBuffer") return false;
  try {
    return bufferLength.call(value) >= 0;
  } catch {
    return false;
  }
}

/**
 * A view of a buffer's bytes, or null for anything else. A detached buffer has none.
 * @param {Input} source
 * @returns {Uint8Array<ArrayBuffer> | null}
 */
function bytesOf(source) {
  if (isBuffer(source)) return source.detached ? new Uint8Array() : new Uint8Array(source);
  if (!ArrayBuffer.isView(source)) return null;
  const buffer = /** @type {ArrayBuffer} */ (source.buffer);
  return buffer.detached ? new Uint8Array() : new Uint8Array(buffer, source.byteOffset, source.byteLength);
}

/** @param {Input} source */
function bufferSource(source) {
  const bytes = bytesOf(source);
  if (!bytes) throw new TypeError("The value is not an ArrayBuffer or a view of one.");
  return bytes;
}

/**
 * The chunks end to end, in a new buffer.
 * @param {Uint8Array[]} chunks
 */
function concatenate(chunks) {
  const bytes = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
  return bytes;
}

/** What the engine passes first to a constructor that pages may not call, or not in this way. */
const INTERNAL = Symbol();

/** @param {unknown} key */
function internalOnly(key) {
  if (key !== INTERNAL) throw new TypeError("Illegal constructor");
}

module.exports = {
  INTERNAL,
  bufferSource,
  byteString,
  bytesOf,
  callback,
  clamped,
  concatenate,
  count,
  dictionary,
  enumeration,
  integer,
  internalOnly,
  isObject,
  optional,
  sequence,
  usvString,
};
