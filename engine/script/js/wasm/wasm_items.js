// Memories, tables and globals. https://webassembly.github.io/spec/js-api/#memories

const host = require("../host");
const { fromWasm, ids, objects, register, toWasm } = require("./wasm_values.js");

/** @typedef {import("./wasm_values.js").Type} Type */

/**
 * While an object is made for an item that a module exports, its id.
 * @type {number | undefined}
 */
let exported;

/** @param {Input} value */
function toSize(value) {
  const size = Math.trunc(+value);
  if (size >= 0 && size < 2 ** 32) return size;
  throw new TypeError("The size must be a number from 0 to 2^32 - 1.");
}

/**
 * @param {Input} descriptor
 * @returns {[initial: number, maximum: number | null]}
 */
function toLimits({ initial, maximum }) {
  const [least, most] = [toSize(initial), maximum === undefined ? null : toSize(maximum)];
  if (most !== null && most < least) throw new RangeError("The maximum is below the initial size.");
  return [least, most];
}

/**
 * @param {Input} name
 * @param {RegExp} allowed
 * @returns {Type}
 */
function toType(name, allowed) {
  if (!allowed.test(name)) throw new TypeError(`"${name}" is not a type that can be used here.`);
  return /** @type {Type} */ (`${name}`.replace("anyfunc", "funcref"));
}

/**
 * As `toWasm`, for a value that may be left out.
 * @param {Type} type
 * @param {unknown} value
 */
function orDefault(type, value) {
  if (value !== undefined || type === "externref") return toWasm(type, value);
  return type === "funcref" ? null : type === "i64" ? 0n : 0;
}

class Memory {
  #id;

  /** @param {Input} descriptor */
  constructor(descriptor) {
    if (descriptor?.shared) throw new TypeError("Shared memory is not supported.");
    register((this.#id = exported ?? host.wasmMemory(...toLimits(descriptor))), this);
  }

  get buffer() {
    return host.wasmBuffer(this.#id);
  }

  /** @param {Input} pages */
  grow(pages) {
    return host.wasmGrow(this.#id, toSize(pages));
  }
}

class Table {
  #id;
  #type;

  /** @param {Input} descriptor */
  constructor(descriptor, value = undefined) {
    const type = exported === undefined ? toType(descriptor.element, /^(anyfunc|externref)$/) : host.wasmType(exported);
    this.#type = type;
    register((this.#id = exported ?? host.wasmTable(type, ...toLimits(descriptor), orDefault(type, value))), this);
  }

  get length() {
    return host.wasmLength(this.#id);
  }

  /** @param {Input} index */
  get(index) {
    return fromWasm(this.#type, host.wasmGet(this.#id, toSize(index)));
  }

  /** @param {Input} index */
  set(index, value = undefined) {
    host.wasmSet(this.#id, orDefault(this.#type, value), toSize(index));
  }

  /** @param {Input} count */
  grow(count, value = undefined) {
    return host.wasmGrow(this.#id, toSize(count), orDefault(this.#type, value));
  }
}

class Global {
  #id;
  #type;

  /** @param {Input} descriptor */
  constructor(descriptor, value = undefined) {
    const allowed = /^([if](32|64)|anyfunc|externref)$/;
    const type = (this.#type = exported === undefined ? toType(descriptor.value, allowed) : host.wasmType(exported));
    register((this.#id = exported ?? host.wasmGlobal(type, !!descriptor.mutable, orDefault(type, value))), this);
  }

  get value() {
    return fromWasm(this.#type, host.wasmGet(this.#id));
  }
  set value(value) {
    host.wasmSet(this.#id, toWasm(this.#type, value));
  }

  valueOf() {
    return this.value;
  }
}

const CLASSES = { global: Global, memory: Memory, table: Table };

/**
 * @param {keyof typeof CLASSES} kind
 * @param {number} id
 */
function exportedItem(kind, id) {
  if (objects.has(id)) return objects.get(id);
  exported = id;
  try {
    return new CLASSES[kind](undefined);
  } finally {
    exported = undefined;
  }
}

/**
 * The id of an item of this kind; undefined for anything else.
 * @param {keyof typeof CLASSES} kind
 * @param {unknown} value
 */
function importedItem(kind, value) {
  return value instanceof CLASSES[kind] ? ids.get(value) : undefined;
}

module.exports = { Global, Memory, Table, exportedItem, importedItem };
