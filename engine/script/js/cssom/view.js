// The screen, which never changes, and what pages ask of it. https://drafts.csswg.org/cssom-view/

const host = require("../host");
const { EventTarget, defineHandlers } = require("../dom/event_target.js");
const { attributes, expose } = require("../webidl.js");

class MediaQueryList extends EventTarget {
  #media;

  /** @param {string} media */
  constructor(media) {
    super();
    this.#media = media;
  }

  get media() {
    return this.#media;
  }
  get matches() {
    return host.mediaMatches(this.#media);
  }

  /** @param {Input} callback */
  addListener(callback) {
    this.addEventListener("change", callback);
  }
  /** @param {Input} callback */
  removeListener(callback) {
    this.removeEventListener("change", callback);
  }
}

const matchMedia = (/** @type {Input} */ query) => new MediaQueryList(`${query}`);

class Screen {}

/** @type {Record<string, unknown>} */
const SCREEN = {
  width: 1280,
  height: 720,
  availWidth: 1280,
  availHeight: 720,
  colorDepth: 24,
  pixelDepth: 24,
  orientation: Object.assign(new EventTarget(), { type: "landscape-primary", angle: 0 }),
};

const CSS = {
  /** @param {Input[]} list */
  supports: (...list) => host.supports(list.length > 1 ? `(${list[0]}: ${list[1]})` : `(${list[0]})`),

  /**
   * https://drafts.csswg.org/cssom/#serialize-an-identifier
   * @param {Input} text
   */
  escape: (text) =>
    `${text}`.replace(/(?<=^-?)\d|^-$|[^\w\u0080-\uffff-]/g, (character) => {
      const code = character.charCodeAt(0);
      if (code === 0) return "\ufffd";
      return code < 0x20 || code === 0x7f || /\d/.test(character) ? `\\${code.toString(16)} ` : `\\${character}`;
    }),
};

/** No font is ever loaded, so every one is as ready as it will be. */
class FontFaceSet extends EventTarget {
  get status() {
    return "loaded";
  }
  get size() {
    return 0;
  }
  get ready() {
    return Promise.resolve(this);
  }

  add() {
    return this;
  }
  check() {
    return true;
  }
  forEach() {}
  /** @returns {Promise<never[]>} */
  async load() {
    return [];
  }
  *[Symbol.iterator]() {}
}

const fonts = new FontFaceSet();

/** @type {Members<Document>} */
const Document = {
  get fonts() {
    return fonts;
  },
  elementFromPoint() {
    return this.body;
  },
  elementsFromPoint() {
    return [this.body, this.documentElement].filter(Boolean);
  },
};

attributes(Screen.prototype, Object.keys(SCREEN), (_, name) => SCREEN[name]);
defineHandlers(MediaQueryList, "change");
expose(FontFaceSet, MediaQueryList, Screen);
module.exports = { CSS, Document, MediaQueryList, Screen, matchMedia, screen: new Screen() };
