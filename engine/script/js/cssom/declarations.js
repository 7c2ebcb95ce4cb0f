// `element.style` and `getComputedStyle`. https://drafts.csswg.org/cssom/#css-declaration-blocks

const host = require("../host");
const { expose, perObject, refuseConstruction } = require("../webidl.js");

/**
 * Where a block's declarations are kept.
 * @typedef {object} Block
 * @property {() => string} read
 * @property {(text: string) => void} write
 * @property {(name: string, value: string, isImportant: boolean) => void} set
 * @property {(name: string) => string} [resolve] For a computed style.
 * @property {object} [rule]
 */

/** @type {WeakMap<object, Block>} */
const blocks = host.shared("declaration blocks", () => new WeakMap());

/** @param {object} style */
function blockOf(style) {
  const block = blocks.get(style);
  if (!block) throw new TypeError("Illegal invocation");
  return block;
}

/** @type {string[] | undefined} */
let longhands;

const namesIn = (/** @type {Block} */ block) =>
  block.resolve ? (longhands ??= host.longhands()) : host.blockNames(block.read());

/** @type {(block: Block, name: string) => string} */
const valueIn = (block, name) => (block.resolve ? block.resolve(name) : (host.blockGet(block.read(), name)?.[0] ?? ""));

class CSSStyleDeclaration {
  constructor() {
    refuseConstruction();
  }

  get length() {
    return namesIn(blockOf(this)).length;
  }
  get parentRule() {
    return blockOf(this).rule ?? null;
  }
  get cssText() {
    return host.blockText(blockOf(this).read());
  }
  set cssText(text) {
    blockOf(this).write(host.blockText(`${text ?? ""}`));
  }

  /** @param {number} index */
  item(index) {
    return namesIn(blockOf(this))[index] ?? "";
  }
  /** @param {Input} name */
  getPropertyValue(name) {
    return valueIn(blockOf(this), `${name}`);
  }
  /** @param {Input} name */
  getPropertyPriority(name) {
    return host.blockGet(blockOf(this).read(), `${name}`)?.[1] ? "important" : "";
  }

  /**
   * @param {Input} name
   * @param {Input} value
   */
  setProperty(name, value, priority = "") {
    if (/^(important)?$/i.test(priority ?? "")) blockOf(this).set(`${name}`, `${value ?? ""}`, !!priority);
  }

  /** @param {Input} name */
  removeProperty(name) {
    const old = valueIn(blockOf(this), `${name}`);
    blockOf(this).set(`${name}`, "", false);
    return old;
  }

  [Symbol.iterator]() {
    return namesIn(blockOf(this)).values();
  }
}

/** @type {Map<string | symbol, string | null>} */
const propertyNames = new Map([
  ["cssFloat", "float"],
  ...["nodeType", "styleFloat", "then", "toJSON"].map((key) => /** @type {const} */ ([key, null])),
]);

/**
 * The CSS name for a key such as `marginTop`, or null if it cannot be a property.
 * @param {string | symbol} key
 */
function propertyName(key) {
  let name = propertyNames.get(key);
  if (name !== undefined) return name;
  if (typeof key === "symbol" || key in CSSStyleDeclaration.prototype) return null;
  name = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`).replace(/^webkit-/, "-webkit-");
  if (!/^(-webkit-)?(?!(ms|moz|o|khtml)-)[a-z][a-z-]*$/.test(name)) name = null;
  // The standard names are the ones that the cascade knows.
  else name = name.replace(/^-webkit-(?=transform|transition|animation)/, "");
  propertyNames.set(key, name);
  return name;
}

const isIndex = (/** @type {string | symbol} */ key) => typeof key === "string" && /^\d+$/.test(key);

/** @type {(target: object, key: string | symbol) => string | undefined} */
const itemAt = (target, key) => (isIndex(key) ? namesIn(blockOf(target))[Number(key)] : undefined);

/** @type {ProxyHandler<object>} Properties are too many to declare for each page. */
const PROPERTIES = {
  get(target, key, receiver) {
    const name = propertyName(key);
    return name
      ? valueIn(blockOf(target), name)
      : key in target
        ? Reflect.get(target, key, receiver)
        : itemAt(target, key);
  },
  set(target, key, value, receiver) {
    const name = propertyName(key);
    if (!name) return isIndex(key) || Reflect.set(target, key, value, receiver);
    if (value !== undefined) blockOf(target).set(name, `${value ?? ""}`, false);
    return true;
  },
  has: (target, key) => !!propertyName(key) || key in target || itemAt(target, key) !== undefined,
  ownKeys: (target) => [...new Set([...Object.keys(namesIn(blockOf(target))), ...Reflect.ownKeys(target)])],
  getOwnPropertyDescriptor(target, key) {
    const name = propertyName(key);
    const value = name ? valueIn(blockOf(target), name) : itemAt(target, key);
    if (value === undefined) return Reflect.getOwnPropertyDescriptor(target, key);
    return { value, writable: true, enumerable: true, configurable: true };
  },
};

/**
 * @param {Block} block
 * @returns {globalThis.CSSStyleDeclaration}
 */
function declarationBlock(block) {
  const target = Object.create(CSSStyleDeclaration.prototype);
  const style = new Proxy(target, PROPERTIES);
  blocks.set(target, block).set(style, block);
  return /** @type {Input} */ (style);
}

const styleOf = perObject((/** @type {Element} */ element) =>
  declarationBlock({
    read: () => host.attribute(element, "style") ?? "",
    write: (text) => element.setAttribute("style", text),
    set: (name, value, isImportant) => host.setStyle(element, name, value, isImportant),
  }),
);

function refuseChange() {
  throw new DOMException("A computed style cannot be changed.", "NoModificationAllowedError");
}

/** @param {Element} element */
function getComputedStyle(element, pseudoElement = "") {
  if (!host.isNode(element) || !host.isElement(element)) throw new TypeError("The argument is not an Element.");
  // Any pseudo-element but these two is taken for the element itself.
  const side = /^::?(before|after)$/i.exec(pseudoElement)?.[1];
  const isAfter = side ? side.toLowerCase() === "after" : null;
  const resolve = (/** @type {string} */ name) => host.computedValue(element, name, isAfter) ?? "";
  return declarationBlock({ read: () => "", write: refuseChange, set: refuseChange, resolve });
}

/** @type {Members<Element>} */
const HTMLOrSVGElement = {
  /** @returns {Input} */
  get style() {
    return styleOf(this);
  },
  set style(text) {
    styleOf(this).cssText = text;
  },
};

expose(CSSStyleDeclaration);
module.exports = { CSSStyleDeclaration, HTMLOrSVGElement, declarationBlock, getComputedStyle, propertyName };
