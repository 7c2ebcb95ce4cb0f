// Keys and key paths. https://w3c.github.io/IndexedDB/#key-construct

const host = require("../host");

/**
 * A key is kept apart from the value that it came from. A date is its time in an object.
 * @typedef {number | string | { time: number } | Uint8Array | unknown[]} Key
 * @typedef {string | string[]} KeyPath
 */

const [NUMBER, DATE, STRING, BINARY, ARRAY] = [0, 1, 2, 3, 4];

/** @param {Input} key */
function rankOf(key) {
  if (typeof key !== "object") return typeof key === "number" ? NUMBER : STRING;
  return Array.isArray(key) ? ARRAY : ArrayBuffer.isView(key) ? BINARY : DATE;
}

/**
 * @param {Input} first
 * @param {Input} second
 * @returns {number} -1, 0 or 1
 */
function compareKeys(first, second) {
  if (typeof first === typeof second && typeof first !== "object") return first < second ? -1 : first > second ? 1 : 0;
  const [rank, otherRank] = [rankOf(first), rankOf(second)];
  if (rank !== otherRank) return rank < otherRank ? -1 : 1;
  if (rank === DATE) return compareKeys(first.time, second.time);
  for (let index = 0; index < first.length && index < second.length; index++) {
    const order = compareKeys(first[index], second[index]);
    if (order !== 0) return order;
  }
  return compareKeys(first.length, second.length);
}

/**
 * Undefined if the value is not a valid key.
 * @param {Input} value
 * @param {Set<unknown>} [outer] The arrays that hold the value.
 * @returns {Key | undefined}
 */
function toKey(value, outer) {
  if (typeof value === "string") return value;
  if (typeof value === "number") return Number.isNaN(value) ? undefined : value;
  const kind = host.classOf(value);
  if (kind === "Date") {
    const time = Date.prototype.getTime.call(value);
    return Number.isNaN(time) ? undefined : { time };
  }
  if (kind === "ArrayBuffer") return value.detached ? undefined : new Uint8Array(value).slice();
  if (ArrayBuffer.isView(value)) {
    const buffer = /** @type {ArrayBuffer} */ (value.buffer);
    return buffer.detached ? undefined : new Uint8Array(buffer, value.byteOffset, value.byteLength).slice();
  }
  if (kind !== "Array" || outer?.has(value)) return undefined;
  outer = (outer ?? new Set()).add(value);
  const keys = [];
  for (let index = 0, { length } = value; index < length; index++) {
    const key = Object.hasOwn(value, index) ? toKey(value[index], outer) : undefined;
    if (key === undefined) return undefined;
    keys.push(key);
  }
  outer.delete(value);
  return keys;
}

/** @param {unknown} value */
function requireKey(value) {
  const key = toKey(value);
  if (key === undefined) throw new DOMException("The parameter is not a valid key.", "DataError");
  return key;
}

/**
 * @param {Input} key
 * @returns {unknown}
 */
function fromKey(key) {
  if (typeof key !== "object") return key;
  if (Array.isArray(key)) return Array.from(key, fromKey);
  return key.time === undefined ? new Uint8Array(key).buffer : new Date(key.time);
}

/**
 * @param {Input} value
 * @returns {KeyPath}
 */
function toKeyPath(value) {
  return Object(value) === value && value[Symbol.iterator] ? Array.from(value, (path) => `${path}`) : `${value}`;
}

/** @param {KeyPath} keyPath */
function checkKeyPath(keyPath) {
  const isName = (/** @type {string} */ name) => /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name);
  const paths = [keyPath].flat();
  if (paths.length === 0 || !paths.every((path) => path === "" || path.split(".").every(isName))) {
    throw new DOMException("The key path is not valid.", "SyntaxError");
  }
}

/**
 * What a key path leads to in a cloned value; undefined if it leads nowhere.
 * @param {Input} value
 * @param {KeyPath} keyPath
 * @returns {unknown}
 */
function follow(value, keyPath) {
  if (typeof keyPath !== "string") {
    const found = keyPath.map((path) => follow(value, path));
    return found.includes(undefined) ? undefined : found;
  }
  for (const name of keyPath === "" ? [] : keyPath.split(".")) {
    if (value == null || !(Object.hasOwn(value, name) || isFileAttribute(value, name))) return undefined;
    value = value[name];
  }
  return value;
}

/**
 * @param {Input} value
 * @param {string} name
 */
function isFileAttribute(value, name) {
  return ["size", "type", "name", "lastModified"].includes(name) && /^(Blob|File)$/.test(value[Symbol.toStringTag]);
}

/**
 * Whether a generated key can be put into a value.
 * @param {Input} value
 * @param {string} keyPath
 */
function canInject(value, keyPath) {
  for (const name of keyPath.split(".").slice(0, -1)) {
    if (Object(value) !== value) return false;
    if (!Object.hasOwn(value, name)) return true;
    value = value[name];
  }
  return Object(value) === value;
}

/**
 * @param {Input} holder
 * @param {string} keyPath
 * @param {number} key
 */
function inject(holder, keyPath, key) {
  keyPath.split(".").forEach((name, index, names) => {
    const value = index === names.length - 1 ? key : Object.hasOwn(holder, name) ? holder[name] : {};
    Object.defineProperty(holder, name, { value, writable: true, enumerable: true, configurable: true });
    holder = value;
  });
}

module.exports = { canInject, checkKeyPath, compareKeys, follow, fromKey, inject, requireKey, toKey, toKeyPath };
