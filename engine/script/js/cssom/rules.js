// Rules, each kept as its text until a script looks inside. https://drafts.csswg.org/cssom/#css-rules

const host = require("../host");
const { attributes, expose, needs, refuseConstruction } = require("../webidl.js");

/**
 * @typedef {object} Owner What holds a list of rules.
 * @property {Input} sheet
 * @property {Input} rule
 * @property {(index: number) => void} changed Hears of a change at this place in the list.
 *
 * @typedef {object} Parts
 * @property {string} prelude All that comes before the block.
 * @property {string} declarations
 * @property {CSSRuleList | null} rules Null for a rule that has no block.
 *
 * @typedef {{ text: string, owner: Owner | null, parts?: Parts, style?: object, media?: object }} State
 */

/** @type {WeakMap<object, State>} */
const states = new WeakMap();

/** @param {object} rule */
function stateOf(rule) {
  const state = states.get(rule);
  if (!state) throw new TypeError("Illegal invocation");
  return state;
}

/** @extends {Array<Input>} */
class CSSRuleList extends Array {
  static [Symbol.species] = Array;

  /** @param {number} index */
  item(index) {
    return this[index >>> 0] ?? null;
  }
}

/** All before the first brace that is not quoted or escaped. */
const PRELUDE = /^(?:[^{"'\\]+|\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')*/s;

/** @param {object} rule */
function partsOf(rule) {
  const state = stateOf(rule);
  if (state.parts) return state.parts;
  const head = PRELUDE.exec(state.text)?.[0] ?? "";
  const prelude = head.trim().replace(/\s+/g, " ").replace(/;$/, "");
  if (state.text[head.length] !== "{") return (state.parts = { prelude, declarations: "", rules: null });
  const [declarations, nested] = host.splitBody(state.text.slice(head.length + 1).replace(/}$/, ""));
  return (state.parts = { prelude, declarations, rules: listOf(nested, ownerWithin(rule)) });
}

/** @type {(rule: object) => Owner} */
const ownerWithin = (rule) => ({ sheet: stateOf(rule).owner?.sheet, rule, changed: () => rewrite(rule) });

/** @param {object} rule */
function serialize(rule) {
  const { prelude, declarations, rules } = partsOf(rule);
  if (!rules) return `${prelude};`;
  const lines = [host.blockText(declarations), ...rules.map((own) => own.cssText)].filter(Boolean);
  const isFlat = rules.length === 0 && !(rule instanceof CSSConditionRule);
  return isFlat
    ? [prelude, "{", ...lines, "}"].join(" ")
    : `${prelude} {${lines.map((line) => `\n  ${line}`).join("")}\n}`;
}

/**
 * Brings a rule's text in line with its parts.
 * @param {object} rule
 */
function rewrite(rule) {
  const state = stateOf(rule);
  state.text = serialize(rule);
  state.owner?.changed(0);
}

/** @type {(rule: object) => string} What follows the name of an at-rule. */
const argumentOf = (rule) => partsOf(rule).prelude.replace(/^@[\w-]+ ?/, "");

/** @param {object} rule */
function styleOf(rule) {
  const parts = partsOf(rule);
  const write = (/** @type {string | null} */ text) => {
    parts.declarations = text ?? parts.declarations;
    if (text !== null) rewrite(rule);
  };
  return (stateOf(rule).style ??= require("./declarations.js").declarationBlock({
    rule,
    read: () => parts.declarations,
    write,
    set: (name, value, isImportant) => write(host.blockSet(parts.declarations, name, value, isImportant)),
  }));
}

class MediaList {
  #read;
  #write;

  /**
   * @param {() => string} read
   * @param {(text: string) => void} write
   */
  constructor(read, write) {
    this.#read = read;
    this.#write = write;
  }

  get mediaText() {
    return this.#read();
  }
  set mediaText(text) {
    this.#write(`${text ?? ""}`);
  }
  get length() {
    return [...this].length;
  }
  /** @param {number} index */
  item(index) {
    return [...this][index] ?? null;
  }
  /** @param {string} query */
  appendMedium(query) {
    this.#write([...new Set([...this, query])].join(", "));
  }
  /** @param {string} query */
  deleteMedium(query) {
    this.#write([...this].filter((own) => own !== query).join(", "));
  }
  toString() {
    return this.#read();
  }
  [Symbol.iterator]() {
    return this.#read()
      .split(",")
      .map((query) => query.trim())
      .filter(Boolean)
      .values();
  }
}

class CSSRule {
  constructor() {
    refuseConstruction();
  }

  get cssText() {
    return serialize(this);
  }
  set cssText(_) {}
  get type() {
    return Object.values(KINDS).find(([Class]) => Class.prototype === Object.getPrototypeOf(this))?.[1] ?? 0;
  }
  get parentRule() {
    return stateOf(this).owner?.rule ?? null;
  }
  get parentStyleSheet() {
    return stateOf(this).owner?.sheet ?? null;
  }
}

class CSSGroupingRule extends CSSRule {
  get cssRules() {
    return (partsOf(this).rules ??= new CSSRuleList());
  }
  /** @param {Input} text */
  insertRule(text, index = 0) {
    needs(1, arguments);
    return insertRule(this.cssRules, `${text}`, index, ownerWithin(this));
  }
  /** @param {number} index */
  deleteRule(index) {
    deleteRule(this.cssRules, index);
  }
}

class CSSStyleRule extends CSSGroupingRule {
  get selectorText() {
    return partsOf(this).prelude;
  }
  set selectorText(text) {
    if (!isSelector(`${text}`)) return;
    partsOf(this).prelude = `${text}`.trim();
    rewrite(this);
  }
}

class CSSConditionRule extends CSSGroupingRule {
  get conditionText() {
    return argumentOf(this);
  }
}

class CSSMediaRule extends CSSConditionRule {
  get media() {
    const write = (/** @type {string} */ text) => {
      partsOf(this).prelude = `@media ${text}`;
      rewrite(this);
    };
    return (stateOf(this).media ??= new MediaList(() => argumentOf(this), write));
  }
}

class CSSKeyframeRule extends CSSRule {
  get keyText() {
    return partsOf(this)
      .prelude.replace(/\bfrom\b/i, "0%")
      .replace(/\bto\b/i, "100%");
  }
}

class CSSKeyframesRule extends CSSRule {
  get cssRules() {
    return (partsOf(this).rules ??= new CSSRuleList());
  }
  /** @param {Input} text */
  appendRule(text) {
    insertRule(this.cssRules, `${text}`, this.cssRules.length, ownerWithin(this));
  }
  /** @param {string} key */
  findRule(key) {
    return this.cssRules.findLast((own) => own.keyText === key || partsOf(own).prelude === key) ?? null;
  }
  /** @param {string} key */
  deleteRule(key) {
    if (this.findRule(key)) deleteRule(this.cssRules, this.cssRules.indexOf(this.findRule(key)));
  }
}

class CSSImportRule extends CSSRule {
  get href() {
    return /^(?:url\(\s*)?(["']?)(.*?)\1(?:\s|\)|$)/i.exec(argumentOf(this))?.[2] ?? "";
  }
  get styleSheet() {
    return null;
  }
}

class CSSContainerRule extends CSSConditionRule {}
class CSSFontFaceRule extends CSSRule {}
class CSSLayerBlockRule extends CSSGroupingRule {}
class CSSLayerStatementRule extends CSSRule {}
class CSSNamespaceRule extends CSSRule {}
class CSSPageRule extends CSSGroupingRule {}
class CSSSupportsRule extends CSSConditionRule {}

/** @type {Record<string, [Class: Function, type: number]>} By the name of the at-rule, or of the constant. */
const KINDS = {
  style: [CSSStyleRule, 1],
  import: [CSSImportRule, 3],
  media: [CSSMediaRule, 4],
  "font-face": [CSSFontFaceRule, 5],
  page: [CSSPageRule, 6],
  keyframes: [CSSKeyframesRule, 7],
  keyframe: [CSSKeyframeRule, 8],
  namespace: [CSSNamespaceRule, 10],
  supports: [CSSSupportsRule, 12],
  container: [CSSContainerRule, 0],
  layer: [CSSLayerBlockRule, 0],
};

for (const [name, [, value]] of Object.entries(KINDS).filter(([, [, type]]) => type > 0)) {
  const constant = `${name.toUpperCase().replace("-", "_")}_RULE`;
  for (const holder of [CSSRule, CSSRule.prototype])
    Object.defineProperty(holder, constant, { value, enumerable: true });
}
for (const { prototype } of [CSSFontFaceRule, CSSKeyframeRule, CSSPageRule, CSSStyleRule]) {
  attributes(prototype, ["style"], styleOf, (rule, _, text) => (rule.style.cssText = text));
}
for (const { prototype } of [CSSKeyframesRule, CSSLayerBlockRule]) attributes(prototype, ["name"], argumentOf);
attributes(CSSLayerStatementRule.prototype, ["nameList"], (rule) => argumentOf(rule).split(/ ?, ?/));

const isSelector = (/** @type {string} */ text) =>
  !/[{};]/.test(text.replace(/"[^"]*"|'[^']*'|\\./g, "")) && text.trim() !== "";

/**
 * @param {string} text
 * @param {Owner} owner
 */
function makeRule(text, owner) {
  const name = text[0] === "@" ? /^@(?:-webkit-)?([\w-]*)/.exec(text)?.[1].toLowerCase() : "style";
  let Class = name && Object.hasOwn(KINDS, name) ? KINDS[name][0] : CSSRule;
  if (owner.rule instanceof CSSKeyframesRule) Class = CSSKeyframeRule;
  else if (name === "layer" && !text.includes("{")) Class = CSSLayerStatementRule;
  const rule = Object.create(Class.prototype);
  states.set(rule, { text, owner });
  return rule;
}

/**
 * @param {string[]} texts
 * @param {Owner} owner
 */
function listOf(texts, owner) {
  const list = new CSSRuleList();
  for (const text of texts) if (!/^@charset\b/i.test(text)) list.push(makeRule(text, owner));
  return list;
}

const outOfRange = () => new DOMException("The index is out of range.", "IndexSizeError");

/**
 * @param {CSSRuleList} list
 * @param {string} text
 * @param {number} index
 * @param {Owner} owner
 */
function insertRule(list, text, index, owner) {
  const [place, texts] = [index >>> 0, host.splitRules(text)];
  if (place > list.length) throw outOfRange();
  if (texts.length !== 1) throw new DOMException(`Failed to parse the rule "${text}".`, "SyntaxError");
  // A block that is left open would swallow the rules after it.
  const closed = /[;}]$/.test(texts[0]) ? texts[0] : texts[0] + (texts[0].includes("{") ? "}" : ";");
  if (place === list.length) list.push(makeRule(closed, owner));
  else list.splice(place, 0, makeRule(closed, owner));
  owner.changed(place);
  return place;
}

/**
 * @param {CSSRuleList} list
 * @param {number} index
 */
function deleteRule(list, index) {
  if (index >>> 0 >= list.length) throw outOfRange();
  const state = stateOf(list.splice(index >>> 0, 1)[0]);
  state.owner?.changed(index >>> 0);
  state.owner = null;
}

const classes = {
  CSSConditionRule,
  CSSContainerRule,
  CSSFontFaceRule,
  CSSGroupingRule,
  CSSImportRule,
  CSSKeyframeRule,
  CSSKeyframesRule,
  CSSLayerBlockRule,
  CSSLayerStatementRule,
  CSSMediaRule,
  CSSNamespaceRule,
  CSSPageRule,
  CSSRule,
  CSSRuleList,
  CSSStyleRule,
  CSSSupportsRule,
  MediaList,
};
expose(...Object.values(classes));
module.exports = {
  ...classes,
  deleteRule,
  insertRule,
  listOf,
  textOf: (/** @type {object} */ rule) => stateOf(rule).text,
};
