// https://html.spec.whatwg.org/#structured-cloning

const host = require("../host");

/**
 * @param {Input} value
 * @returns {Input}
 */
function structuredClone(value) {
  return copy(value, new Map());
}

/**
 * @param {Input} value
 * @param {Map<unknown, unknown>} copies
 * @returns {Input}
 */
function copy(value, copies) {
  if (typeof value === "function" || typeof value === "symbol" || host.isNode(value)) {
    throw new DOMException(`${String(value)} could not be cloned.`, "DataCloneError");
  }
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const whole = copyWhole(value, copies);
  const made =
    whole ?? (value instanceof Map ? new Map() : value instanceof Set ? new Set() : Array.isArray(value) ? [] : {});
  copies.set(value, made);
  if (value instanceof Map) value.forEach((item, key) => made.set(copy(key, copies), copy(item, copies)));
  else if (value instanceof Set) value.forEach((item) => made.add(copy(item, copies)));
  else if (!whole) for (const key of Object.keys(value)) made[key] = copy(value[key], copies);
  return made;
}

/**
 * The copy of a value that has no members to walk, if it is one.
 * @param {Input} value
 * @param {Map<unknown, unknown>} copies
 * @returns {Input}
 */
function copyWhole(value, copies) {
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof Error) return Object.assign(new Error(value.message), { name: value.name, stack: value.stack });
  if (value[Symbol.toStringTag] === "Blob" || value[Symbol.toStringTag] === "File") return value;
  if (!ArrayBuffer.isView(value)) return undefined;
  const length = Reflect.get(value, "length") ?? value.byteLength;
  return Reflect.construct(value.constructor, [copy(value.buffer, copies), value.byteOffset, length]);
}

/**
 * @param {Input} value
 * @param {Input[]} transfer
 * @param {Map<unknown, unknown>} copies What stands for the ports that are transferred.
 */
function cloneWithTransfer(value, transfer, copies) {
  for (const item of transfer) copies.set(item, item);
  return { data: copy(value, copies) };
}

module.exports = { cloneWithTransfer, structuredClone };
