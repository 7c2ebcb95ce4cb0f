// Style sheets. https://drafts.csswg.org/cssom/#css-style-sheets

const host = require("../host");
const { expose, needs, perObject, refuseConstruction } = require("../webidl.js");
const { publish, withdraw } = require("./publishing.js");

/** The tree gets a sheet in pieces of this many rules, so that adding one does not have all parsed again. */
const PIECE = 64;

/**
 * @typedef {object} State
 * @property {Input} element Null for a sheet that a script has constructed.
 * @property {string | null} href
 * @property {string | null} source Its text, until its rules are asked for. A linked sheet's is fetched then.
 * @property {Input} rules
 * @property {object[]} pieces Those that are still right.
 * @property {Map<Node, () => object[]>} owners
 * @property {string} media
 * @property {boolean} isDisabled
 */

/** @type {WeakMap<object, State>} */
const states = host.shared("sheets", () => new WeakMap());

/** @param {object} sheet */
function stateOf(sheet) {
  const state = states.get(sheet);
  if (!state) throw new TypeError("The value is not a CSSStyleSheet.");
  return state;
}

/** @type {(element: Element | null, href: string | null, source: string | null) => State} */
const newState = (element, href, source) => ({
  element,
  href,
  source,
  rules: null,
  pieces: [],
  owners: new Map(),
  media: "",
  isDisabled: false,
});

/**
 * What the tree is given for a sheet.
 * @param {object} sheet
 */
function piecesOf(sheet) {
  const { rules, source, href, pieces, media, isDisabled } = stateOf(sheet);
  if (isDisabled || !host.mediaMatches(media)) return [];
  if (!rules && pieces.length === 0) pieces.push(host.sheetText(source ?? `@import ${JSON.stringify(href)};`));
  for (let start = pieces.length * PIECE; start < (rules?.length ?? 0); start += PIECE) {
    pieces.push(
      host.sheetText(
        rules
          .slice(start, start + PIECE)
          .map(require("./rules.js").textOf)
          .join("\n"),
      ),
    );
  }
  return pieces;
}

/** @param {object} sheet */
function changed(sheet, index = 0) {
  const { pieces, owners } = stateOf(sheet);
  pieces.length = Math.min(pieces.length, Math.floor(index / PIECE));
  for (const [owner, texts] of owners) publish(owner, texts);
}

const ownerFor = perObject((sheet) => ({ sheet, rule: null, changed: changed.bind(null, sheet) }));

/** @param {object} sheet */
function rulesOf(sheet) {
  const state = stateOf(sheet);
  if (state.rules) return state.rules;
  const source = state.source ?? host.linkedText(state.href ?? "");
  if (source === null) throw new DOMException("The sheet is from another origin.", "SecurityError");
  state.pieces = [];
  return (state.rules = require("./rules.js").listOf(host.splitRules(source), ownerFor(sheet)));
}

const mediaOf = perObject((sheet) => {
  const state = stateOf(sheet);
  const write = (/** @type {string} */ text) => {
    if (state.element) return state.element.setAttribute("media", text);
    state.media = text;
    changed(sheet, Infinity);
  };
  return new (require("./rules.js").MediaList)(() => host.attribute(state.element, "media") ?? state.media, write);
});

class StyleSheet {
  constructor() {
    if (new.target === StyleSheet) refuseConstruction();
  }

  get type() {
    return "text/css";
  }
  get href() {
    return stateOf(this).href;
  }
  get ownerNode() {
    return stateOf(this).element;
  }
  get parentStyleSheet() {
    return null;
  }
  get title() {
    return host.attribute(stateOf(this).element, "title") || null;
  }
  /** @returns {Input} */
  get media() {
    return mediaOf(this);
  }
  set media(text) {
    mediaOf(this).mediaText = text;
  }
  get disabled() {
    return stateOf(this).isDisabled;
  }
  set disabled(value) {
    if (stateOf(this).isDisabled === !!value) return;
    stateOf(this).isDisabled = !!value;
    changed(this, Infinity);
  }
}

class CSSStyleSheet extends StyleSheet {
  /** @param {Input} [options] */
  constructor(options = undefined) {
    super();
    states.set(this, {
      ...newState(null, null, ""),
      media: `${options?.media ?? ""}`,
      isDisabled: !!options?.disabled,
    });
  }

  get ownerRule() {
    return null;
  }
  get cssRules() {
    return rulesOf(this);
  }
  get rules() {
    return rulesOf(this);
  }

  /** @param {Input} text */
  insertRule(text, index = 0) {
    needs(1, arguments);
    return require("./rules.js").insertRule(rulesOf(this), `${text}`, index, ownerFor(this));
  }
  /** @param {number} index */
  deleteRule(index) {
    needs(1, arguments);
    require("./rules.js").deleteRule(rulesOf(this), index);
  }
  addRule(selector = "undefined", declarations = "undefined", index = rulesOf(this).length) {
    this.insertRule(`${selector} { ${declarations} }`, index);
    return -1;
  }
  removeRule(index = 0) {
    this.deleteRule(index);
  }

  /** @param {Input} text */
  replaceSync(text) {
    const state = stateOf(this);
    if (state.element) throw new DOMException("Only a constructed sheet can be replaced.", "NotAllowedError");
    [state.source, state.rules] = [`${text}`, null];
    changed(this);
  }
  /** @param {Input} text */
  async replace(text) {
    this.replaceSync(text);
    return this;
  }
}

/** @extends {Array<Input>} */
class StyleSheetList extends Array {
  static [Symbol.species] = Array;

  /** @param {number} index */
  item(index) {
    return this[index >>> 0] ?? null;
  }
}

/** @type {WeakMap<Element, { key: string, sheet: CSSStyleSheet }>} Each with the text or address that it was made for. */
const elementSheets = new WeakMap();

/** @param {Input} element */
function sheetOf(element) {
  const isLink = host.isTag(element, "link");
  if (!element.isConnected || (isLink && !element.matches("[href][rel~=stylesheet i]:not([disabled])"))) return null;
  const [key, known] = [isLink ? element.href : element.textContent, elementSheets.get(element)];
  if (known && known.key === key) return known.sheet;
  if (known) stateOf(known.sheet).owners.clear();
  withdraw(element);
  const sheet = new CSSStyleSheet();
  states.set(sheet, isLink ? newState(element, key, null) : newState(element, null, key));
  stateOf(sheet).owners.set(element, () => piecesOf(sheet));
  elementSheets.set(element, { key, sheet });
  return sheet;
}

const adoptedBy = perObject((/** @type {Node} */ root) => {
  /** @type {CSSStyleSheet[]} */
  const sheets = [];
  const texts = () => sheets.flatMap(piecesOf);
  return new Proxy(sheets, {
    set(_, key, value) {
      if (key !== "length") {
        if (stateOf(value).element)
          throw new DOMException("Only a constructed sheet can be adopted.", "NotAllowedError");
        stateOf(value).owners.set(root, texts);
      }
      publish(root, texts);
      return Reflect.set(sheets, key, value);
    },
  });
});

/** @type {Members<Element>} */
const HTMLLinkElement = {
  get sheet() {
    return sheetOf(this);
  },
};

/** @type {Members<Element>} */
const HTMLStyleElement = {
  get sheet() {
    return sheetOf(this);
  },
  get disabled() {
    return sheetOf(this)?.disabled ?? false;
  },
  set disabled(value) {
    const sheet = sheetOf(this);
    if (sheet) sheet.disabled = value;
  },
};

/** @type {Members<Document>} */
const DocumentOrShadowRoot = {
  get styleSheets() {
    return Object.assign(
      new StyleSheetList(),
      Array.from(this.querySelectorAll("style, link"), sheetOf).filter(Boolean),
    );
  },
  get adoptedStyleSheets() {
    return adoptedBy(this);
  },
  set adoptedStyleSheets(sheets) {
    adoptedBy(this).splice(0, Infinity, ...sheets);
  },
};

expose(CSSStyleSheet, StyleSheet, StyleSheetList);
module.exports = {
  CSSStyleSheet,
  DocumentOrShadowRoot,
  HTMLLinkElement,
  HTMLStyleElement,
  SVGStyleElement: HTMLStyleElement,
  StyleSheet,
  StyleSheetList,
};
