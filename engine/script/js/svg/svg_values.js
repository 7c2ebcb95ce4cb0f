// SVG's attributes as objects. Each reads its attribute afresh, and writes it back. https://svgwg.org/svg2-draft/types.html

const host = require("../host");
const { attributes, constants, expose, perObject, withNamedProperties } = require("../webidl.js");

/** @typedef {{ read: () => string, write: (text: string) => void }} Store Where a value's text is kept. */

const XLINK = "http://www.w3.org/1999/xlink";

/** In the order of their constants, from 1, with their sizes in pixels. */
const UNITS = { "": 1, "%": NaN, em: 16, ex: 8, px: 1, cm: 96 / 2.54, mm: 96 / 25.4, in: 96, pt: 96 / 72, pc: 16 };
const TRANSFORMS = ["", "matrix", "translate", "scale", "rotate", "skewX", "skewY"];

/** @param {string} text */
const numbersIn = (text) => (text.match(/[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/gi) ?? []).map(Number);

/** @returns {Store} */
const loose = (text = "") => ({ read: () => text, write: (written) => void (text = written) });

/**
 * @param {Element} element
 * @param {string} name
 * @returns {Store}
 */
function attributeStore(element, name) {
  const isLinked = () => name === "href" && !element.hasAttribute(name) && element.hasAttributeNS(XLINK, name);
  return {
    read: () => element.getAttributeNS(isLinked() ? XLINK : null, name) ?? "",
    write: (text) => element.setAttributeNS(isLinked() ? XLINK : null, name, text),
  };
}

/** @type {(value: object) => { store: Store }} */
const slotOf = perObject(() => ({ store: loose() }));
const storeOf = (/** @type {object} */ value) => slotOf(value).store;

class SVGLength {
  #whole;

  /** @param {() => number} whole What 100% is. */
  constructor(store = loose("0"), whole = () => 100) {
    slotOf(this).store = store;
    this.#whole = whole;
  }

  get #unit() {
    return /[a-z]{2}$|%$/.exec(this.valueAsString.trim())?.[0] ?? "";
  }
  get #scale() {
    return this.#unit === "%" ? this.#whole() / 100 : (Reflect.get(UNITS, this.#unit) ?? 1);
  }
  get unitType() {
    return Object.keys(UNITS).indexOf(this.#unit) + 1;
  }
  get valueAsString() {
    return storeOf(this).read() || "0";
  }
  set valueAsString(text) {
    storeOf(this).write(`${text}`);
  }
  get valueInSpecifiedUnits() {
    return parseFloat(this.valueAsString) || 0;
  }
  set valueInSpecifiedUnits(number) {
    this.valueAsString = +number + this.#unit;
  }
  get value() {
    return this.valueInSpecifiedUnits * this.#scale;
  }
  set value(pixels) {
    this.valueAsString = `${+pixels}`;
  }

  /**
   * @param {number} unitType
   * @param {number} number
   */
  newValueSpecifiedUnits(unitType, number) {
    const unit = Object.keys(UNITS)[unitType - 1];
    if (unit === undefined) throw new DOMException("There is no such unit.", "NotSupportedError");
    this.valueAsString = +number + unit;
  }

  /** @param {number} unitType */
  convertToSpecifiedUnits(unitType) {
    const pixels = this.value;
    this.newValueSpecifiedUnits(unitType, 0);
    this.valueInSpecifiedUnits = pixels / this.#scale;
  }
}

class SVGTransform {
  constructor(store = loose("matrix(1 0 0 1 0 0)")) {
    slotOf(this).store = store;
  }

  get #numbers() {
    return numbersIn(storeOf(this).read());
  }
  get type() {
    return Math.max(0, TRANSFORMS.indexOf(storeOf(this).read().split("(")[0].trim()));
  }
  get angle() {
    return this.type >= TRANSFORMS.indexOf("rotate") ? (this.#numbers[0] ?? 0) : 0;
  }

  /** @returns {DOMMatrix} */
  get matrix() {
    const [numbers, Matrix] = [this.#numbers, host.global("DOMMatrix")];
    const [first = 0, second, third = 0] = numbers;
    const [angle, x] = [(first * Math.PI) / 180, second ?? 0];
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const byType = [
      undefined,
      numbers.length === 6 ? numbers : undefined,
      [1, 0, 0, 1, first, x],
      [first, 0, 0, second ?? first, 0, 0],
      [cos, sin, -sin, cos, x - x * cos + third * sin, third - x * sin - third * cos],
      [1, 0, Math.tan(angle), 1, 0, 0],
      [1, Math.tan(angle), 0, 1, 0, 0],
    ];
    return new Matrix(byType[this.type]);
  }

  /** @param {DOMMatrixInit} matrix */
  setMatrix({ a = 1, b = 0, c = 0, d = 1, e = 0, f = 0 } = {}) {
    storeOf(this).write(`matrix(${[a, b, c, d, e, f].join(" ")})`);
  }
}

for (const name of TRANSFORMS.slice(2)) {
  /** @this {SVGTransform} */
  const set = function (/** @type {number[]} */ ...numbers) {
    storeOf(this).write(`${name}(${numbers.map(Number).join(" ")})`);
  };
  Reflect.set(SVGTransform.prototype, `set${name[0].toUpperCase()}${name.slice(1)}`, set);
}

/**
 * @typedef {object} ItemKind
 * @property {(text: string) => string[]} split
 * @property {(store: Store) => object} make
 * @property {(item: Input) => string} [spell] For items that have no store.
 */

/** @type {WeakMap<object, ItemKind>} */
const itemKinds = new WeakMap();
const kindOf = (/** @type {object} */ list) => /** @type {ItemKind} */ (itemKinds.get(list));
const textsOf = (/** @type {object} */ list) => kindOf(list).split(storeOf(list).read());

/**
 * @param {object} list
 * @param {number} index
 * @param {number} removed
 * @param {string[]} added
 */
function splice(list, index, removed, ...added) {
  const texts = textsOf(list).toSpliced(index, removed, ...added);
  storeOf(list).write(texts.join(" "));
}

/**
 * @param {object} list
 * @param {number} index
 * @returns {Store}
 */
function itemStore(list, index) {
  if (index >= textsOf(list).length) throw new DOMException("The list has no such item.", "IndexSizeError");
  return { read: () => textsOf(list)[index] ?? "", write: (text) => splice(list, index, 1, text) };
}

/**
 * Puts an item in a list, which from then on keeps its text.
 * @param {object} list
 * @param {number} index
 * @param {number} removed
 * @param {object} item
 */
function put(list, index, removed, item) {
  index = Math.min(index >>> 0, textsOf(list).length);
  splice(list, index, removed, kindOf(list).spell?.(item) ?? storeOf(item).read());
  slotOf(item).store = itemStore(list, index);
  return item;
}

class List {
  get length() {
    return textsOf(this).length;
  }
  get numberOfItems() {
    return this.length;
  }
  clear() {
    storeOf(this).write("");
  }
  /** @param {object} item */
  initialize(item) {
    return put(this, 0, this.length, item);
  }
  /**
   * @param {number} index
   * @returns {Input}
   */
  getItem(index) {
    return kindOf(this).make(itemStore(this, index >>> 0));
  }
  /** @param {object} item */
  appendItem(item) {
    return put(this, this.length, 0, item);
  }
  /**
   * @param {object} item
   * @param {number} index
   */
  insertItemBefore(item, index) {
    return put(this, index, 0, item);
  }
  /**
   * @param {object} item
   * @param {number} index
   */
  replaceItem(item, index) {
    itemStore(this, index >>> 0);
    return put(this, index, 1, item);
  }
  /** @param {number} index */
  removeItem(index) {
    const item = kindOf(this).make(loose(itemStore(this, index >>> 0).read()));
    splice(this, index >>> 0, 1);
    return item;
  }
  [Symbol.iterator]() {
    return Array.from({ length: this.length }, (_, index) => this.getItem(index)).values();
  }
}

class SVGLengthList extends List {}
class SVGPointList extends List {}

class SVGTransformList extends List {
  /** @param {DOMMatrixInit} matrix */
  createSVGTransformFromMatrix(matrix) {
    const transform = new SVGTransform();
    transform.setMatrix(matrix);
    return transform;
  }
  consolidate() {
    return this.length === 0 ? null : this.initialize(this.createSVGTransformFromMatrix(productOf(this)));
  }
}

/**
 * @param {Iterable<SVGTransform>} transforms
 * @returns {DOMMatrix}
 */
function productOf(transforms) {
  return [...transforms].reduce((product, { matrix }) => product.multiply(matrix), new (host.global("DOMMatrix"))());
}

/**
 * @param {typeof List} Class
 * @param {Store} store
 * @param {ItemKind} kind
 */
function listOf(Class, store, kind) {
  /** @type {List} */
  const list = withNamedProperties(new Class(), {
    keys: () => Object.keys(textsOf(list)),
    get: (/** @type {string} */ key) => (/^\d+$/.test(key) && +key < list.length ? list.getItem(+key) : null),
  });
  slotOf(list).store = store;
  itemKinds.set(list, kind);
  return list;
}

/**
 * A point or a rectangle whose fields are the numbers in a store.
 * @param {string} name
 * @param {string[]} fields
 * @param {Store} store
 */
function numbered(name, fields, store) {
  const value = new (host.global(name))();
  const read = () => fields.map((_, index) => numbersIn(store.read())[index] ?? 0);
  attributes(
    value,
    fields,
    (/** @type {object} */ _, /** @type {string} */ field) => read()[fields.indexOf(field)],
    (/** @type {object} */ _, /** @type {string} */ field, /** @type {number} */ number) =>
      store.write(read().with(fields.indexOf(field), +number).join(" ")),
  );
  return value;
}

/** @param {Element} element */
function pointsOf(element) {
  return listOf(SVGPointList, attributeStore(element, "points"), {
    split: (text) =>
      numbersIn(text).flatMap((x, index, all) =>
        index % 2 || index + 1 === all.length ? [] : `${x},${all[index + 1]}`,
      ),
    make: (store) => numbered("DOMPoint", ["x", "y"], store),
    spell: ({ x, y }) => `${+x},${+y}`,
  });
}

/**
 * What 100% is, for one of an element's lengths.
 * @param {SVGElement} element
 * @param {string} name
 */
function wholeOf(element, name) {
  const root = element.ownerSVGElement;
  const side = /y|height/i.test(name) ? "height" : "width";
  return root?.viewBox.baseVal[side] || (root ?? element.parentElement ?? element).getBoundingClientRect()[side];
}

/** @type {Record<string, (store: Store, whole: () => number) => unknown>} The types whose value is an object. */
const OBJECTS = {
  Length: (store, whole) => new SVGLength(store, whole),
  LengthList: (store, whole) =>
    listOf(SVGLengthList, store, {
      split: (text) => text.match(/[^\s,]+/g) ?? [],
      make: (own) => new SVGLength(own, whole),
    }),
  Rect: (store) => numbered("DOMRect", ["x", "y", "width", "height"], store),
  TransformList: (store) =>
    listOf(SVGTransformList, store, {
      split: (text) => text.match(/\w+\s*\([^()]*\)/g) ?? [],
      make: (own) => new SVGTransform(own),
    }),
};

class Animated {
  /** @type {Store} */
  #store;
  /** @type {() => unknown} */
  #read;

  /**
   * @param {Store} store
   * @param {() => unknown} read
   */
  constructor(store, read) {
    [this.#store, this.#read] = [store, read];
  }

  get baseVal() {
    return this.#read();
  }
  set baseVal(value) {
    if (typeof this.#read() !== "object") this.#store.write(`${value}`);
  }
  get animVal() {
    return this.#read();
  }
}

/** @type {Record<string, typeof Animated>} */
const ANIMATED = {};
for (const kind of ["Number", "String", ...Object.keys(OBJECTS)]) {
  const name = `SVGAnimated${kind}`;
  ANIMATED[name] = Object.defineProperty(class extends Animated {}, "name", { value: name });
}

/**
 * @param {SVGElement} element
 * @param {string} name
 * @param {string} kind
 */
function animated(element, name, kind) {
  const own = attributeStore(element, name);
  const fillsParent = element.localName === "svg" && /^(width|height)$/.test(name);
  const store = fillsParent ? { ...own, read: () => own.read() || "100%" } : own;
  const object = OBJECTS[kind]?.(store, () => wholeOf(element, name));
  const read = () => object ?? (kind === "String" ? store.read() : parseFloat(store.read()) || 0);
  return new ANIMATED[`SVGAnimated${kind}`](store, read);
}

const names = (/** @type {string} */ prefix, /** @type {string} */ list) =>
  list.split(" ").map((name) => prefix + name);
constants(SVGLength, names("SVG_LENGTHTYPE_", "UNKNOWN NUMBER PERCENTAGE EMS EXS PX CM MM IN PT PC"));
constants(SVGTransform, names("SVG_TRANSFORM_", "UNKNOWN MATRIX TRANSLATE SCALE ROTATE SKEWX SKEWY"));
expose(SVGLength, SVGLengthList, SVGPointList, SVGTransform, SVGTransformList, ...Object.values(ANIMATED));
module.exports = {
  ...ANIMATED,
  SVGLength,
  SVGLengthList,
  SVGPointList,
  SVGTransform,
  SVGTransformList,
  animated,
  numbersIn,
  pointsOf,
  productOf,
};
attributes(
  module.exports,
  ["SVGMatrix", "SVGPoint", "SVGRect"],
  (/** @type {object} */ _, /** @type {string} */ name) => host.global(name.replace("SVG", "DOM")),
);
