// Style sheets as lists of rule texts. What scripts change goes back to the tree, where it decides what is visible.
// https://drafts.csswg.org/cssom/#css-style-sheets

const host = require("../host");
const { expose, perObject } = require("../webidl.js");

/** @type {Map<Node, () => CSSStyleSheet[]>} The owners whose sheets the tree has not heard the last of. */
const stale = new Map();

/**
 * Libraries insert rules by the thousand, so the tree is told once, in a microtask.
 * @param {Node} owner
 * @param {() => CSSStyleSheet[]} sheets
 */
function publish(owner, sheets) {
  if (stale.size === 0) Promise.resolve().then(flush);
  stale.set(owner, sheets);
}

/** Tells the tree now. */
function flush() {
  for (const [owner, sheets] of stale) host.setSheets(owner, sheets().map(textOf));
  stale.clear();
}

class CSSRule {
  #text;
  #changed;

  /**
   * @param {string} text
   * @param {() => void} changed
   */
  constructor(text, changed) {
    this.#text = text;
    this.#changed = changed;
  }

  get cssText() {
    return this.#text;
  }
  get type() {
    return /^@media/.test(this.#text) ? 4 : /^@/.test(this.#text) ? 0 : 1;
  }
  get selectorText() {
    return this.type === 1 ? this.#text.split("{")[0].trim() : undefined;
  }

  get style() {
    if (this.type !== 1) return undefined;
    return require("./declarations.js").declarationBlock(
      () => this.#text.slice(this.#text.indexOf("{") + 1, -1),
      (text) => {
        this.#text = `${this.selectorText} { ${text} }`;
        this.#changed();
      },
    );
  }
}

class StyleSheet {
  get type() {
    return "text/css";
  }
}

/** @type {(sheet: CSSStyleSheet) => object} */
let textOf;

/** @type {(sheet: CSSStyleSheet, owner: Node, sheets: () => CSSStyleSheet[]) => void} */
let addOwner;

/** @type {(element: Element, text: string) => CSSStyleSheet} */
let sheetFor;

class CSSStyleSheet extends StyleSheet {
  /** Its text, until a script asks for its rules. */
  #source = "";
  /** @type {CSSRule[] | null} */
  #rules = null;
  /** @type {object | null} */
  #text = null;
  /** @type {Map<Node, () => CSSStyleSheet[]>} */
  #owners = new Map();
  /** @type {Element | null} */
  #element = null;
  #disabled = false;

  static {
    textOf = (sheet) => {
      const css = () => sheet.#rules?.map((rule) => rule.cssText).join("\n") ?? sheet.#source;
      return (sheet.#text ??= host.sheetText(sheet.#disabled ? "" : css()));
    };
    addOwner = (sheet, owner, sheets) => void sheet.#owners.set(owner, sheets);
    sheetFor = (element, text) => {
      const sheet = new CSSStyleSheet();
      [sheet.#element, sheet.#source] = [element, text];
      // A linked sheet's rules are not known here, so it must not be replaced.
      if (element.localName === "style") addOwner(sheet, element, () => [sheet]);
      return sheet;
    };
  }

  get ownerNode() {
    return this.#element;
  }
  get href() {
    return Reflect.get(this.#element ?? {}, "href") ?? null;
  }
  get rules() {
    return this.cssRules;
  }
  get disabled() {
    return this.#disabled;
  }
  set disabled(value) {
    this.#disabled = !!value;
    this.#changed();
  }

  get cssRules() {
    return (this.#rules ??= host.splitRules(this.#source).map((text) => new CSSRule(text, this.#changed)));
  }

  /** @param {Input} text */
  insertRule(text, index = 0) {
    const rules = host.splitRules(text);
    if (rules.length !== 1) throw new DOMException(`Failed to parse the rule "${text}".`, "SyntaxError");
    if (index > this.cssRules.length) throw new DOMException("The index is out of range.", "IndexSizeError");
    this.cssRules.splice(index, 0, new CSSRule(rules[0], this.#changed));
    this.#changed();
    return index;
  }

  /** @param {number} index */
  deleteRule(index) {
    if (this.cssRules.splice(index, 1).length === 0)
      throw new DOMException("The index is out of range.", "IndexSizeError");
    this.#changed();
  }

  /** @param {Input} text */
  replaceSync(text) {
    [this.#source, this.#rules] = [`${text}`, null];
    this.#changed();
  }

  /** @param {Input} text */
  async replace(text) {
    this.replaceSync(text);
    return this;
  }

  #changed = () => {
    this.#text = null;
    for (const [owner, sheets] of this.#owners) publish(owner, sheets);
  };
}

/** @type {WeakMap<Element, { text: string, sheet: CSSStyleSheet }>} */
const elementSheets = new WeakMap();

/** @param {Element} element */
function sheetOf(element) {
  if (!element.isConnected || !element.matches("style, link[rel~=stylesheet i]")) return null;
  const text = element.textContent;
  if (elementSheets.get(element)?.text !== text) elementSheets.set(element, { text, sheet: sheetFor(element, text) });
  return elementSheets.get(element)?.sheet;
}

const adoptedBy = perObject((/** @type {Node} */ root) => {
  /** @type {CSSStyleSheet[]} */
  const sheets = [];
  const current = () => sheets;
  return new Proxy(sheets, {
    set(_, key, value) {
      if (key !== "length") addOwner(value, root, current);
      publish(root, current);
      return Reflect.set(sheets, key, value);
    },
  });
});

/** @type {Members<Element>} */
const SheetOwner = {
  get sheet() {
    return sheetOf(this);
  },
};

/** @type {Members<Document>} */
const DocumentOrShadowRoot = {
  get styleSheets() {
    return Array.from(this.querySelectorAll("style, link"), sheetOf).filter(Boolean);
  },
  get adoptedStyleSheets() {
    return adoptedBy(this);
  },
  set adoptedStyleSheets(sheets) {
    adoptedBy(this).splice(0, Infinity, ...sheets);
  },
};

expose(CSSRule, CSSStyleSheet, StyleSheet);
module.exports = {
  CSSRule,
  CSSStyleSheet,
  DocumentOrShadowRoot,
  HTMLLinkElement: SheetOwner,
  HTMLStyleElement: SheetOwner,
  StyleSheet,
  flush,
};
