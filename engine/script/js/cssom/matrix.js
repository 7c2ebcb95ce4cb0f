// Points and matrices. https://drafts.fxtf.org/geometry/

const host = require("../host");
const { attributes, expose } = require("../webidl.js");

/** A matrix is kept as its sixteen cells, column by column. */
const CELLS = Array.from({ length: 16 }, (_, index) => `m${(index >> 2) + 1}${(index & 3) + 1}`);
const PLANE = { a: 0, b: 1, c: 4, d: 5, e: 12, f: 13 };
const IDENTITY = CELLS.map((_, index) => +(index % 5 === 0));

/** @type {WeakMap<object, number[]>} */
const numbers = host.shared("matrices", () => new WeakMap());

/** @param {object} holder */
function numbersOf(holder) {
  const own = numbers.get(holder);
  if (!own) throw new TypeError("Illegal invocation");
  return own;
}

/** @type {(cells: Record<number, number>) => number[]} The identity, but for these cells. */
const identityWith = (cells) => Object.assign([...IDENTITY], cells);

/** @type {(list: number[]) => number[]} */
const fromPlane = ([a, b, c, d, e, f]) => identityWith({ 0: a, 1: b, 4: c, 5: d, 12: e, 13: f });

/** @type {(left: number[], right: number[]) => number[]} `right` may be a point. */
const product = (left, right) =>
  right.map((_, at) =>
    [0, 1, 2, 3].reduce((sum, step) => sum + left[step * 4 + (at & 3)] * right[(at & ~3) + step], 0),
  );

/**
 * By Gauss and Jordan. All is NaN if there is none.
 * @param {number[]} cells
 */
function inverse(cells) {
  const rows = [0, 4, 8, 12].map((at) => [...cells.slice(at, at + 4), ...IDENTITY.slice(at, at + 4)]);
  for (let step = 0; step < 4; step++) {
    const [pivot] = rows.slice(step).sort((first, second) => Math.abs(second[step]) - Math.abs(first[step]));
    if (!pivot[step]) return cells.map(() => NaN);
    rows[rows.indexOf(pivot)] = rows[step];
    rows[step] = pivot.map((cell) => cell / pivot[step]);
    rows.forEach(
      (row, at) => at !== step && (rows[at] = row.map((cell, place) => cell - row[step] * rows[step][place])),
    );
  }
  return rows.flatMap((row) => row.slice(4));
}

/** @type {(first: number, second: number, degrees: number) => number[]} A turn from one axis towards another. */
function turn(first, second, degrees) {
  const [sine, cosine] = [Math.sin, Math.cos].map((of) => of((degrees * Math.PI) / 180));
  return identityWith({
    [first * 5]: cosine,
    [second * 5]: cosine,
    [first * 4 + second]: sine,
    [second * 4 + first]: -sine,
  });
}

const shift = (x = 0, y = 0, z = 0) => identityWith({ 12: x, 13: y, 14: z });
const slope = (degrees = 0) => Math.tan((degrees * Math.PI) / 180);

/** @type {(init?: Input) => number[]} */
const fromDictionary = (init) =>
  CELLS.map(
    (name, at) => +(init?.[name] ?? init?.[Object.keys(PLANE)[Object.values(PLANE).indexOf(at)]] ?? IDENTITY[at]),
  );

/** @type {Record<string, (...list: Input[]) => number[]>} What each method multiplies a matrix by. */
const FACTORS = {
  multiply: fromDictionary,
  translate: shift,
  scale: (x = 1, y = x, z = 1, ...origin) =>
    [identityWith({ 0: x, 5: y, 10: z }), shift(...origin.map((own) => -own))].reduce(product, shift(...origin)),
  rotate: (x = 0, y, z) =>
    y === undefined && z === undefined
      ? turn(0, 1, x)
      : [turn(0, 1, z ?? 0), turn(2, 0, y ?? 0), turn(1, 2, x)].reduce(product),
  rotateFromVector: (x = 0, y = 0) => turn(0, 1, (Math.atan2(y, x) * 180) / Math.PI),
  skewX: (degrees) => identityWith({ 4: slope(degrees) }),
  skewY: (degrees) => identityWith({ 1: slope(degrees) }),
};

/** @param {Input} init */
function parse(init) {
  if (typeof init === "string") {
    const plane = host.transformMatrix(init.trim() || "none");
    if (!plane) throw new DOMException(`"${init}" is not a transform.`, "SyntaxError");
    return fromPlane(plane);
  }
  const list = Array.from(init ?? IDENTITY, Number);
  if (list.length !== 6 && list.length !== 16) throw new TypeError("A matrix has 6 or 16 numbers.");
  return list.length === 6 ? fromPlane(list) : list;
}

class DOMPointReadOnly {
  constructor(x = 0, y = 0, z = 0, w = 1) {
    numbers.set(this, [+x, +y, +z, +w]);
  }

  /** @param {Input} [other] */
  static fromPoint(other) {
    return new this(other?.x, other?.y, other?.z, other?.w);
  }
  /** @param {Input} [matrix] */
  matrixTransform(matrix) {
    return new DOMPoint(...product(fromDictionary(matrix), numbersOf(this)));
  }
  toJSON() {
    const [x, y, z, w] = numbersOf(this);
    return { x, y, z, w };
  }
}

class DOMPoint extends DOMPointReadOnly {}

class DOMMatrixReadOnly {
  /** @param {Input} [init] */
  constructor(init = undefined) {
    numbers.set(this, parse(init));
  }

  /** @param {Input} [other] */
  static fromMatrix(other) {
    return new this(fromDictionary(other));
  }
  /** @param {Float32Array} list */
  static fromFloat32Array(list) {
    return new this(list);
  }
  /** @param {Float64Array} list */
  static fromFloat64Array(list) {
    return new this(list);
  }

  get is2D() {
    return numbersOf(this).every((cell, at) => cell === IDENTITY[at] || Object.values(PLANE).includes(at));
  }
  get isIdentity() {
    return numbersOf(this).every((cell, at) => cell === IDENTITY[at]);
  }

  inverse() {
    return new DOMMatrix(inverse(numbersOf(this)));
  }
  flipX() {
    return new DOMMatrix(product(numbersOf(this), FACTORS.scale(-1, 1)));
  }
  flipY() {
    return new DOMMatrix(product(numbersOf(this), FACTORS.scale(1, -1)));
  }
  /** @param {Input} [point] */
  transformPoint(point) {
    return DOMPoint.fromPoint(point).matrixTransform(this);
  }
  toFloat32Array() {
    return new Float32Array(numbersOf(this));
  }
  toFloat64Array() {
    return new Float64Array(numbersOf(this));
  }
  toJSON() {
    const names = [...Object.keys(PLANE), ...CELLS, "is2D", "isIdentity"];
    return Object.fromEntries(names.map((name) => [name, Reflect.get(this, name)]));
  }
  toString() {
    const cells = numbersOf(this);
    return this.is2D
      ? `matrix(${Object.values(PLANE)
          .map((at) => cells[at])
          .join(", ")})`
      : `matrix3d(${cells.join(", ")})`;
  }
}

class DOMMatrix extends DOMMatrixReadOnly {
  invertSelf() {
    return assign(this, inverse(numbersOf(this)));
  }
  /** @param {Input} [other] */
  preMultiplySelf(other) {
    return assign(this, product(fromDictionary(other), numbersOf(this)));
  }
  /** @param {string} text */
  setMatrixValue(text) {
    return assign(this, parse(`${text}`));
  }
}

/** @type {<T extends object>(matrix: T, cells: number[]) => T} */
function assign(matrix, cells) {
  numbers.set(matrix, cells);
  return matrix;
}

for (const [name, factor] of Object.entries(FACTORS)) {
  Reflect.set(
    DOMMatrixReadOnly.prototype,
    name,
    /** @this {object} */ function (/** @type {Input[]} */ ...list) {
      return new DOMMatrix(product(numbersOf(this), factor(...list)));
    },
  );
  Reflect.set(
    DOMMatrix.prototype,
    `${name}Self`,
    /** @this {object} */ function (/** @type {Input[]} */ ...list) {
      return assign(this, product(numbersOf(this), factor(...list)));
    },
  );
}

/**
 * @param {Function} Fixed
 * @param {Function} Mutable
 * @param {Record<string, number>} places
 */
function defineNumbers(Fixed, Mutable, places) {
  const get = (/** @type {object} */ own, /** @type {string} */ name) => numbersOf(own)[places[name]];
  attributes(Fixed.prototype, Object.keys(places), get);
  attributes(
    Mutable.prototype,
    Object.keys(places),
    get,
    (own, name, value) => (numbersOf(own)[places[name]] = +value),
  );
}

defineNumbers(DOMPointReadOnly, DOMPoint, { x: 0, y: 1, z: 2, w: 3 });
defineNumbers(DOMMatrixReadOnly, DOMMatrix, { ...PLANE, ...Object.fromEntries(CELLS.map((name, at) => [name, at])) });
expose(DOMMatrix, DOMMatrixReadOnly, DOMPoint, DOMPointReadOnly);
module.exports = { DOMMatrix, DOMMatrixReadOnly, DOMPoint, DOMPointReadOnly, WebKitCSSMatrix: DOMMatrix };
