// Copies data between a world and its window. An object belongs to a realm only by its prototype, so each copy is made
// here and then given the prototype of the side that it is for.

const host = require("../host");

/** @type {Record<string, Input>} */
const VIEWS = {
  BigInt64Array,
  BigUint64Array,
  Float32Array,
  Float64Array,
  Int16Array,
  Int32Array,
  Int8Array,
  Uint16Array,
  Uint32Array,
  Uint8Array,
  Uint8ClampedArray,
};

const { get: byteLength } = /** @type {Input} */ (Object.getOwnPropertyDescriptor(ArrayBuffer.prototype, "byteLength"));

/**
 * @param {Input} value
 * @param {Map<object, object>} seen The copies that have been made, so that a cycle stays one.
 * @param {(value: unknown, seen: Map<object, object>) => unknown} convert For what it holds.
 * @param {Pick<typeof Reflect, "get" | "ownKeys">} reflect That of the side that it is from.
 * @param {Record<string, object>} [prototypes] Those of the side that it is for, unless that is this one.
 */
function copy(value, seen, convert, reflect, prototypes) {
  const read = (/** @type {string} */ key) => convert(reflect.get(value, key), seen);
  const kind = Array.isArray(value) ? "Array" : (host.classOf(value) ?? "");
  const made = blank(kind, value, read);
  seen.set(value, made);
  if (made instanceof Map) {
    Map.prototype.forEach.call(value, (item, key) => made.set(convert(key, seen), convert(item, seen)));
  } else if (made instanceof Set) {
    Set.prototype.forEach.call(value, (item) => made.add(convert(item, seen)));
  } else if (kind === "Array") {
    for (let index = 0, length = Number(read("length")); index < length; index++) made.push(read(`${index}`));
  } else if (Object.getPrototypeOf(made) === Object.prototype) {
    const keys = reflect.ownKeys(value);
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      if (typeof key !== "string") continue;
      Object.defineProperty(made, key, { value: read(key), writable: true, enumerable: true, configurable: true });
    }
  }
  if (!prototypes) return made;
  if (ArrayBuffer.isView(made)) Object.setPrototypeOf(made.buffer, prototypes.ArrayBuffer);
  const own = made instanceof Error ? "Error" : Object.hasOwn(prototypes, kind) && !isPlain(made) ? kind : "Object";
  return Object.setPrototypeOf(made, prototypes[own]);
}

/** @param {object} made */
const isPlain = (made) => Object.getPrototypeOf(made) === Object.prototype;

/**
 * A copy with all but the values that it holds.
 * @param {string} kind
 * @param {Input} value
 * @param {(key: string) => Input} read
 * @returns {Input}
 */
function blank(kind, value, read) {
  if (Object.hasOwn(VIEWS, kind)) return new VIEWS[kind](value);
  switch (kind) {
    case "Array":
      return [];
    case "Map":
      return new Map();
    case "Set":
      return new Set();
    case "Date":
      return new Date(Date.prototype.getTime.call(value));
    case "RegExp":
      return new RegExp(`${read("source")}`, `${read("flags")}`);
    case "ArrayBuffer":
      return new Uint8Array(new Uint8Array(value, 0, byteLength.call(value))).buffer;
    case "DataView": {
      const [buffer, start, length] = ["buffer", "byteOffset", "byteLength"].map((key) =>
        Reflect.get(DataView.prototype, key, value),
      );
      return new DataView(new Uint8Array(new Uint8Array(buffer, start, length)).buffer);
    }
    case "DOMException":
      return new DOMException(`${read("message")}`, `${read("name")}`);
    case "Error": {
      const name = `${read("name")}`;
      const Class = { RangeError, SyntaxError, TypeError }[name] ?? Error;
      return Object.assign(new Class(`${read("message")}`), { name });
    }
    default:
      return {};
  }
}

module.exports = { copy };
