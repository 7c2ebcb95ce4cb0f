// No font is ever fetched, so every one is as loaded as it will be. https://drafts.csswg.org/css-font-loading/

const { EventTarget, defineHandlers } = require("../dom/event_target.js");
const { expose, perObject } = require("../webidl.js");

const DESCRIPTORS = {
  display: "auto",
  featureSettings: "normal",
  stretch: "normal",
  style: "normal",
  unicodeRange: "U+0-10FFFF",
  weight: "normal",
};

class FontFace {
  status = "unloaded";

  /**
   * @param {string} family
   * @param {unknown} _source
   * @param {object} [descriptors]
   */
  constructor(family, _source, descriptors = undefined) {
    Object.assign(this, DESCRIPTORS, descriptors, { family: `${family}` });
  }

  get loaded() {
    return this.load();
  }
  async load() {
    this.status = "loaded";
    return this;
  }
}

class FontFaceSet extends EventTarget {
  /** @type {Set<FontFace>} */
  #faces = new Set();
  /** @type {Promise<FontFaceSet>} */
  #ready = Promise.resolve(this);

  get status() {
    return "loaded";
  }
  get ready() {
    return this.#ready;
  }
  get size() {
    return this.#faces.size;
  }

  /** @param {FontFace} face */
  add(face) {
    this.#faces.add(face);
    return this;
  }
  /** @param {FontFace} face */
  has(face) {
    return this.#faces.has(face);
  }
  /** @param {FontFace} face */
  delete(face) {
    return this.#faces.delete(face);
  }
  clear() {
    this.#faces.clear();
  }
  check() {
    return true;
  }
  async load(font = "") {
    return Promise.all(
      [...this.#faces].filter((face) => font.includes(Reflect.get(face, "family"))).map((face) => face.load()),
    );
  }
  /** @param {Function} callback */
  forEach(callback, receiver = undefined) {
    this.#faces.forEach((face) => callback.call(receiver, face, face, this));
  }
  entries() {
    return this.#faces.entries();
  }
  keys() {
    return this.#faces.keys();
  }
  values() {
    return this.#faces.values();
  }
  [Symbol.iterator]() {
    return this.#faces.values();
  }
}

const fontsOf = perObject(() => new FontFaceSet());

const Document = {
  get fonts() {
    return fontsOf(this);
  },
};

defineHandlers(FontFaceSet, "loading loadingdone loadingerror");
expose(FontFace, FontFaceSet);
module.exports = { Document, FontFace, FontFaceSet };
