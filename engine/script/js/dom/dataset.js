// https://html.spec.whatwg.org/#dom-dataset

const host = require("../host");
const { expose, perObject, refuseConstruction } = require("../webidl.js");

class DOMStringMap {
  constructor() {
    refuseConstruction();
  }
}

/** No attribute stands for a key with this in it. */
const DASHED = /-[a-z]/;

const attributeOf = (/** @type {string} */ key) =>
  `data-${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
const keyOf = (/** @type {string} */ name) => name.slice(5).replace(/-([a-z])/g, (_, letter) => letter.toUpperCase());

const { getAttributeNames, removeAttribute, setAttribute } = host.global("Element").prototype;

// The attributes come before what the prototypes have, so `dataset.constructor` can be one.
const datasetOf = perObject((/** @type {Element} */ element) => {
  const read = (/** @type {string | symbol} */ key) =>
    typeof key === "string" && !DASHED.test(key) ? host.attribute(element, attributeOf(key)) : null;
  /** @type {(key: string, value: Input) => true} */
  const write = (key, value) => {
    if (DASHED.test(key)) throw new DOMException(`"${key}" is not a valid name for data.`, "SyntaxError");
    setAttribute.call(element, attributeOf(key), value);
    return true;
  };
  return new Proxy(Object.create(DOMStringMap.prototype), {
    get: (target, key, receiver) => read(key) ?? Reflect.get(target, key, receiver),
    has: (target, key) => read(key) !== null || key in target,
    set: (target, key, value) => (typeof key === "string" ? write(key, value) : Reflect.set(target, key, value)),
    defineProperty: (target, key, descriptor) =>
      typeof key === "string" ? write(key, descriptor.value) : Reflect.defineProperty(target, key, descriptor),
    deleteProperty(target, key) {
      if (read(key) !== null) removeAttribute.call(element, attributeOf(String(key)));
      return Reflect.deleteProperty(target, key);
    },
    ownKeys(target) {
      const names = getAttributeNames.call(element).filter((/** @type {string} */ name) => /^data-[^A-Z]*$/.test(name));
      return [...new Set(names.map(keyOf)), ...Reflect.ownKeys(target)];
    },
    getOwnPropertyDescriptor(target, key) {
      const value = read(key);
      if (value === null) return Reflect.getOwnPropertyDescriptor(target, key);
      return { value, writable: true, enumerable: true, configurable: true };
    },
  });
});

/** @type {Members<Element>} */
const HTMLOrSVGElement = {
  get dataset() {
    return datasetOf(this);
  },
};

expose(DOMStringMap);
module.exports = { DOMStringMap, HTMLOrSVGElement };
