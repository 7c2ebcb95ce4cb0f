// https://html.spec.whatwg.org/#structured-cloning
//
// Values are told apart by their class in the engine, so that one from any realm is copied into this one.

const host = require("../host");

/** @typedef {Map<unknown, unknown>} Copies */

const ERRORS = ["EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"];

/** These are moved as they are: both sides of a transfer share one heap. */
const TRANSFERABLE = ["MessagePort", "ReadableStream", "TransformStream", "WritableStream"];

/**
 * @param {object} prototype
 * @param {string} name
 * @param {object} object
 * @returns {Input}
 */
const read = (prototype, name, object) => Reflect.get(prototype, name, object);

/**
 * The values that have no members to walk, by class.
 * @type {Record<string, ((value: Input) => unknown) | undefined>}
 */
const LEAVES = {
  ArrayBuffer: copyBuffer,
  BigInt: (value) => Object(BigInt.prototype.valueOf.call(value)),
  Boolean: (value) => Object(true.valueOf.call(value)),
  DOMException: (value) => new DOMException(value.message, value.name),
  Date: (value) => new Date(Date.prototype.getTime.call(value)),
  Number: (value) => Object(Number.prototype.valueOf.call(value)),
  RegExp: (value) => new RegExp(value),
  String: (value) => Object(String.prototype.valueOf.call(value)),
};

/**
 * The web's serializable objects, by interface. Each is given this realm's class.
 * @type {Record<string, ((value: Input, Class: Input) => unknown) | undefined>}
 */
const SERIALIZABLE = {
  Blob: (blob, Blob) => new Blob([blob], blob),
  // A key never changes, so another realm's can be shared.
  CryptoKey: (key) => key,
  DOMMatrix: (matrix, Class) => Class.fromMatrix(matrix),
  DOMPoint: (point, Class) => Class.fromPoint(point),
  DOMQuad: (quad, Class) => Class.fromQuad(quad),
  DOMRect: (rect, Class) => Class.fromRect(rect),
  File: (file, File) => new File([file], file.name, file),
  FileList: (list) => list,
  ImageData: (image, Class) => new Class(image.data.slice(), image.width, image.height),
};

/**
 * @param {Input} value
 * @param {Input} [options]
 * @returns {Input}
 */
function structuredClone(value, options = undefined) {
  if (arguments.length === 0) throw new TypeError("Not enough arguments.");
  return cloneWithTransfer(value, options?.transfer ?? []).data;
}

/**
 * @param {Input} value
 * @returns {Input}
 */
function clone(value) {
  return copy(value, new Map());
}

/**
 * @param {Input} value
 * @param {Iterable<Input>} transfer
 * @param {Copies} copies What some of the transferred objects become.
 * @returns {{ data: Input, transferred: Input[] }}
 */
function cloneWithTransfer(value, transfer, copies = new Map()) {
  const list = [...transfer];
  const isBuffer = (/** @type {object} */ item) => host.classOf(item) === "ArrayBuffer";
  if (new Set(list).size < list.length) throw refusal("An object is in the transfer list twice.");
  for (const item of list) {
    if (Object(item) !== item) throw new TypeError("Only objects can be transferred.");
    if (copies.has(item)) continue;
    if (isBuffer(item) ? host.isBorrowed(item) : !TRANSFERABLE.includes(interfaceOf(item))) {
      throw refusal("An object in the transfer list is not transferable.");
    }
    // A buffer is detached last, so that a failure leaves it whole.
    copies.set(item, isBuffer(item) ? copyBuffer(item) : item);
  }
  const data = copy(value, copies);
  for (const buffer of list.filter(isBuffer)) {
    if (buffer.detached) throw refusal("An ArrayBuffer is detached.");
    ArrayBuffer.prototype.transfer.call(buffer, 0);
  }
  return { data, transferred: list.map((item) => copies.get(item)) };
}

/**
 * @param {Input} value
 * @param {Copies} copies
 * @returns {Input}
 */
function copy(value, copies) {
  if (typeof value === "function" || typeof value === "symbol") throw refusal(`${String(value)} could not be cloned.`);
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const kind = host.classOf(value);
  if (kind === "Array") return copyMembers(value, new Array(value.length), copies);
  if (kind === "Map" || kind === "Set") return copyCollection(value, kind === "Map", copies);
  if (kind === "Error") return copyError(value, copies);
  const name = kind === "Object" ? interfaceOf(value) : kind;
  if (!name) return copyMembers(value, {}, copies);
  const made = ArrayBuffer.isView(value)
    ? copyView(value, kind, copies)
    : (LEAVES[kind]?.(value) ?? SERIALIZABLE[name.replace("ReadOnly", "")]?.(value, host.global(name)));
  if (!made) throw refusal(`${name} object could not be cloned.`);
  copies.set(value, made);
  return made;
}

/**
 * The web interface that an object implements; empty for an object of the page's own.
 * @param {Input} object
 * @returns {string}
 */
function interfaceOf(object) {
  if (!(Symbol.toStringTag in object)) return "";
  for (let holder = Object.getPrototypeOf(object); holder; holder = Object.getPrototypeOf(holder)) {
    const tag = Object.getOwnPropertyDescriptor(holder, Symbol.toStringTag)?.value;
    if (typeof tag === "string" && (host.isGlobal(tag) || /^(Intl|WebAssembly)\./.test(tag))) return tag;
  }
  return "";
}

/**
 * @param {Input} source
 * @param {Input} made
 * @param {Copies} copies
 */
function copyMembers(source, made, copies) {
  copies.set(source, made);
  for (const key of Object.keys(source)) {
    // A getter may have deleted it.
    if (!Object.hasOwn(source, key)) continue;
    const value = copy(source[key], copies);
    if (key in made) Object.defineProperty(made, key, { value, writable: true, enumerable: true, configurable: true });
    else made[key] = value;
  }
  return made;
}

/**
 * @param {Input} source
 * @param {boolean} isMap
 * @param {Copies} copies
 */
function copyCollection(source, isMap, copies) {
  const made = isMap ? new Map() : new Set();
  copies.set(source, made);
  for (const [key, item] of [...Reflect.apply(made.entries, source, [])]) {
    if (made instanceof Map) made.set(copy(key, copies), copy(item, copies));
    else made.add(copy(item, copies));
  }
  return made;
}

/**
 * @param {Input} source
 * @param {Copies} copies
 */
function copyError(source, copies) {
  const { name, stack } = source;
  const made = new (ERRORS.includes(name) ? Reflect.get(globalThis, name) : Error)();
  copies.set(source, made);
  const [message, cause] = ["message", "cause"].map((key) => Object.getOwnPropertyDescriptor(source, key));
  const define = (/** @type {string} */ key, /** @type {unknown} */ value) =>
    Object.defineProperty(made, key, { value, writable: true, configurable: true });
  if (message && "value" in message) define("message", `${message.value}`);
  if (cause && "value" in cause) define("cause", copy(cause.value, copies));
  return define("stack", typeof stack === "string" ? stack : undefined);
}

/** @param {ArrayBuffer} buffer */
function copyBuffer(buffer) {
  if (buffer.detached) throw refusal("An ArrayBuffer is detached.");
  const made = new ArrayBuffer(buffer.byteLength, buffer.resizable ? buffer : undefined);
  new Uint8Array(made).set(new Uint8Array(buffer));
  return made;
}

/**
 * @param {Input} view
 * @param {string} kind
 * @param {Copies} copies
 */
function copyView(view, kind, copies) {
  const View = Reflect.get(globalThis, kind);
  const buffer = copy(read(View.prototype, "buffer", view), copies);
  const length = read(View.prototype, kind === "DataView" ? "byteLength" : "length", view);
  return new View(buffer, read(View.prototype, "byteOffset", view), length);
}

/** @param {string} message */
function refusal(message) {
  return new DOMException(message, "DataCloneError");
}

module.exports = { clone, cloneWithTransfer, structuredClone };
