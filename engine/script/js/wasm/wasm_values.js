// Functions and references, on their way between scripts and WebAssembly.
//
// The native side converts numbers. To it a function is the id of an item in its store, and any other reference is an
// index into a list that is kept here, for as long as the page.

const host = require("../host");

/** @typedef {"i32" | "i64" | "f32" | "f64" | "v128" | "funcref" | "externref"} Type */

/** @type {unknown[]} */
const references = [];
/** @type {Map<unknown, number>} */
const indexes = new Map();

/**
 * The one object that stands for each function, memory, table and global of the store.
 * @type {Map<number, Input>}
 */
const objects = new Map();
/** @type {Map<Input, number>} */
const ids = new Map();

const isReference = (/** @type {Type} */ type) => type.endsWith("ref");

/**
 * @template T
 * @param {number} id
 * @param {T} object
 */
function register(id, object) {
  objects.set(id, object);
  ids.set(object, id);
  return object;
}

/**
 * @param {Type} type
 * @param {Input} value
 */
function toWasm(type, value) {
  if (value === null || !isReference(type)) return value;
  if (type === "funcref") {
    if (typeof value === "function" && ids.has(value)) return ids.get(value);
    throw new TypeError("The value is not an exported WebAssembly function.");
  }
  if (!indexes.has(value)) indexes.set(value, references.push(value) - 1);
  return indexes.get(value);
}

/**
 * @param {Type} type
 * @param {Input} value
 */
function fromWasm(type, value) {
  if (value === null || !isReference(type)) return value;
  return type === "funcref" ? exportedFunction(value) : references[value];
}

/**
 * Wraps a function so that its arguments pass through `convert`, and its results through `convertBack`.
 * @param {Function} call
 * @param {[Type[], Type[]]} signature
 * @param {typeof toWasm} convert
 * @param {typeof toWasm} convertBack
 * @returns {Function}
 */
function adapted(call, [parameters, results], convert, convertBack) {
  if (results.length < 2 && !parameters.some(isReference) && !results.some(isReference)) return call;
  return (/** @type {unknown[]} */ ...list) => {
    const result = call(...parameters.map((type, index) => convert(type, list[index])));
    if (results.length < 2) return results.length === 0 ? undefined : convertBack(results[0], result);
    const values = [...result];
    if (values.length !== results.length) throw new TypeError("The function returned the wrong number of values.");
    return values.map((value, index) => convertBack(results[index], value));
  };
}

/**
 * @param {number} id
 * @returns {Function}
 */
function exportedFunction(id) {
  if (objects.has(id)) return objects.get(id);
  const signature = host.wasmSignature(id);
  const call = adapted(host.wasmCall.bind(undefined, id), signature, toWasm, fromWasm);
  return register(
    id,
    Object.defineProperties(call, { name: { value: `${id}` }, length: { value: signature[0].length } }),
  );
}

/**
 * The id of a function that a module imports.
 * @param {Function} callback
 * @param {[Type[], Type[]]} signature
 */
function importedFunction(callback, signature) {
  return ids.get(callback) ?? host.wasmFunction(adapted(callback, signature, fromWasm, toWasm), ...signature);
}

module.exports = { exportedFunction, fromWasm, ids, importedFunction, isReference, objects, register, toWasm };
