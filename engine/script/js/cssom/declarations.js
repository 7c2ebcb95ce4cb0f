// `element.style` and `getComputedStyle`. https://drafts.csswg.org/cssom/#css-declaration-blocks

const host = require("../host");
const { expose, perObject, refuseConstruction, withNamedProperties } = require("../webidl.js");

/**
 * Where a block's declarations are kept.
 * @typedef {object} Block
 * @property {() => Map<string, [value: string, isImportant: boolean]>} read
 * @property {(text: string) => void} write
 * @property {(name: string) => string} value
 */

/** @type {WeakMap<object, Block>} */
const blocks = new WeakMap();

/** @param {object} style */
function blockOf(style) {
  const block = blocks.get(style);
  if (!block) throw new TypeError("Illegal invocation");
  return block;
}

const normalName = (/** @type {string} */ name) => (/^--/.test(name) ? name : `${name}`.toLowerCase());

/** @param {ReturnType<Block["read"]>} declarations */
function serialize(declarations) {
  return Array.from(
    declarations,
    ([name, [value, isImportant]]) => `${name}: ${value}${isImportant ? " !important" : ""};`,
  ).join(" ");
}

/**
 * @param {Block} block
 * @param {string} name
 * @param {Input} value
 */
function setProperty(block, name, value, isImportant = false) {
  const [declarations, text] = [block.read(), `${value ?? ""}`.trim()];
  if (text === "") {
    if (!declarations.delete(name)) return;
  } else {
    // A value must not end its declaration and begin another.
    const parsed = /[;!{}]/.test(text) ? host.splitDeclarations(`a:${text}`) : null;
    if (parsed && (parsed.length !== 1 || parsed[0][1][0] !== text)) return;
    declarations.set(name, [text, isImportant]);
  }
  block.write(serialize(declarations));
}

class CSSStyleDeclaration {
  constructor() {
    refuseConstruction();
  }

  get length() {
    return blockOf(this).read().size;
  }
  get cssText() {
    return serialize(blockOf(this).read());
  }
  set cssText(text) {
    blockOf(this).write(serialize(new Map(host.splitDeclarations(text ?? ""))));
  }

  /** @param {number} index */
  item(index) {
    return [...blockOf(this).read().keys()][index] ?? "";
  }
  /** @param {string} name */
  getPropertyValue(name) {
    return blockOf(this).value(normalName(name));
  }
  /** @param {string} name */
  getPropertyPriority(name) {
    return blockOf(this).read().get(normalName(name))?.[1] ? "important" : "";
  }

  /**
   * @param {string} name
   * @param {Input} value
   */
  setProperty(name, value, priority = "") {
    setProperty(blockOf(this), normalName(name), value, /^important$/i.test(priority));
  }

  /** @param {string} name */
  removeProperty(name) {
    const old = this.getPropertyValue(name);
    setProperty(blockOf(this), normalName(name), "");
    return old;
  }

  [Symbol.iterator]() {
    return blockOf(this).read().keys();
  }
}

/** @type {Map<string, string | null>} */
const propertyNames = new Map([
  ["cssFloat", "float"],
  ["nodeType", null],
  ["then", null],
  ["toJSON", null],
]);

/**
 * The CSS name for a key such as `marginTop`, or null if it cannot be a property.
 * @param {string} key
 */
function propertyName(key) {
  if (!propertyNames.has(key)) {
    const name = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`).replace(/^webkit-/, "-webkit-");
    propertyNames.set(key, /^(-webkit-)?(?!ms-)[a-z][a-z-]*$/.test(name) ? name : null);
  }
  return propertyNames.get(key);
}

/**
 * A block whose text is kept elsewhere.
 * @param {() => string} getText
 * @param {(text: string) => void} setText
 * @param {(name: string, declared: string | undefined) => string} [resolve]
 * @returns {CSSStyleDeclaration}
 */
function declarationBlock(getText, setText, resolve = (_, declared) => declared ?? "") {
  let [parsedText, declarations] = ["", new Map()];
  /** @type {Block} */
  const block = {
    read() {
      const text = getText();
      if (text !== parsedText) [parsedText, declarations] = [text, new Map(host.splitDeclarations(text))];
      return declarations;
    },
    write(text) {
      if (text === serialize(declarations)) parsedText = text;
      setText(text);
    },
    value: (name) => resolve(name, block.read().get(name)?.[0]),
  };
  const style = withNamedProperties(Object.create(CSSStyleDeclaration.prototype), {
    keys: () => Object.keys([...block.read()]),
    get(key) {
      const name = propertyName(key);
      return name ? block.value(name) : [...block.read().keys()][+key];
    },
    set(key, value) {
      const name = propertyName(key);
      if (name) setProperty(block, name, value);
    },
  });
  blocks.set(style, block);
  return style;
}

const styleOf = perObject((/** @type {Element} */ element) =>
  declarationBlock(
    () => host.attribute(element, "style") ?? "",
    (text) => element.setAttribute("style", text),
  ),
);

/** @type {[RegExp, string][]} What a property is worth when nothing declares it. */
const INITIAL_VALUES = [
  [/^(margin|padding|border.*-(width|radius)$|min-|text-indent)/, "0px"],
  [/^(transition|animation)-(duration|delay)$/, "0s"],
  [/^(transform|animation-name|float|filter|max-width|max-height|background-image|box-shadow|text-transform)$/, "none"],
  [/^(top|right|bottom|left|z-index|cursor|pointer-events)$/, "auto"],
  [/^(line-height|white-space|font-style|letter-spacing|content)$/, "normal"],
  [/^overflow(-[xy])?$/, "visible"],
  [/^opacity$/, "1"],
  [/^font-size$/, "16px"],
  [/^font-weight$/, "400"],
  [/^font-family$/, "sans-serif"],
  [/^color$/, "rgb(0, 0, 0)"],
  [/^background-color$/, "rgba(0, 0, 0, 0)"],
  [/^box-sizing$/, "content-box"],
  [/^direction$/, "ltr"],
  [/^transition-property$/, "all"],
];

/** @param {Element} element */
function getComputedStyle(element) {
  if (!host.isNode(element)) throw new TypeError("The argument is not an Element.");
  const refuse = () => {
    throw new DOMException("A computed style cannot be changed.", "NoModificationAllowedError");
  };
  return declarationBlock(
    () => host.attribute(element, "style") ?? "",
    refuse,
    (name, declared) => {
      require("./sheets.js").flush();
      if (name === "width" || name === "height") return `${host.size(element)[+(name === "height")]}px`;
      return (
        host.computedKeyword(element, name) ?? declared ?? INITIAL_VALUES.find(([names]) => names.test(name))?.[1] ?? ""
      );
    },
  );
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
module.exports = { CSSStyleDeclaration, HTMLOrSVGElement, declarationBlock, getComputedStyle };
