// The window's side of its extensions' worlds. It runs before any of the page's scripts, and keeps what they could
// replace. Nothing here is ever given an object of a world, but for callbacks that it only calls.

const host = require("../host");

const { apply, construct, deleteProperty, get, getPrototypeOf, has, ownKeys, set } = Reflect;
const { getOwnPropertyDescriptors, values } = Object;
const { get: recall, set: memorise } = WeakMap.prototype;

/** @type {WeakMap<object, PropertyDescriptorMap>} The members of the platform's classes and their prototypes. */
const originals = host.shared("originals", () => new WeakMap());

/**
 * The members that `holder` had when this was first asked.
 * @param {object} holder
 * @returns {PropertyDescriptorMap}
 */
function membersOf(holder) {
  if (!apply(recall, originals, [holder])) apply(memorise, originals, [holder, getOwnPropertyDescriptors(holder)]);
  return apply(recall, originals, [holder]);
}

/** @param {Input} part A class, or what a file of the library exports. */
function remember(part) {
  const classes = typeof part === "function" ? [part] : values(part);
  for (let index = 0; index < classes.length; index++) {
    if (typeof classes[index] !== "function" || !classes[index].prototype) continue;
    membersOf(classes[index]);
    membersOf(classes[index].prototype);
  }
}

/**
 * A function of this realm that stands for one of a world. What that throws stays there.
 * @param {(self: unknown, list: unknown[]) => unknown} call
 */
const standIn = (call) =>
  /**
   * @this {unknown}
   * @param {unknown[]} list
   */
  function (...list) {
    try {
      return call(this, list);
    } catch {
      return undefined;
    }
  };

/**
 * Calling `then` from a world would hand its functions to whatever the page has made of promises.
 * @param {Promise<unknown>} promise
 * @param {(isKept: boolean, value: unknown) => void} tell
 */
async function watch(promise, tell) {
  let isKept = true;
  let value;
  try {
    value = await promise;
  } catch (reason) {
    isKept = false;
    value = reason;
  }
  try {
    tell(isKept, value);
  } catch {
    // Not even a stack overflow of the world may become this promise's reason.
  }
}

const KINDS = `Array ArrayBuffer BigInt64Array BigUint64Array DataView Date Error Float32Array Float64Array Int16Array
  Int32Array Int8Array Iterator Map Object Promise RegExp Set Uint16Array Uint32Array Uint8Array Uint8ClampedArray`;

/** @param {string} name */
const prototypeOf = (name) => (name === "Date" ? Date : get(globalThis, name)).prototype;

module.exports = {
  window: globalThis,
  windowMembers: getOwnPropertyDescriptors(globalThis),
  prototypes: Object.fromEntries(KINDS.split(/\s+/).map((name) => [name, prototypeOf(name)])),
  reflect: { apply, construct, deleteProperty, get, getPrototypeOf, has, ownKeys, set },
  /** What answers for the window's frames and elements, whatever the page has assigned to their names. */
  named: Object.getPrototypeOf(Object.getPrototypeOf(globalThis)),
  global: host.global,
  hasNamed: host.hasNamed,
  membersOf,
  remember,
  standIn,
  watch,
};
