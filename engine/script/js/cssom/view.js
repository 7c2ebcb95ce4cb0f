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
  availLeft: 0,
  availTop: 0,
  colorDepth: 24,
  pixelDepth: 24,
  orientation: Object.assign(new EventTarget(), { type: "landscape-primary", angle: 0 }),
};

const registeredProperties = new Set();

const CSS = {
  /**
   * Only the name is kept. https://drafts.css-houdini.org/css-properties-values-api/#the-registerproperty-function
   * @param {Input} definition
   */
  registerProperty({ name, inherits }) {
    if (name === undefined || inherits === undefined) throw new TypeError("A property needs 'name' and 'inherits'.");
    if (!`${name}`.startsWith("--")) throw new DOMException("The name must start with '--'.", "SyntaxError");
    if (registeredProperties.has(`${name}`))
      throw new DOMException("The name is registered already.", "InvalidModificationError");
    registeredProperties.add(`${name}`);
  },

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

class VisualViewport extends EventTarget {}

/** @type {Record<string, number>} */
const VIEWPORT = { width: 1280, height: 720, offsetLeft: 0, offsetTop: 0, pageLeft: 0, pageTop: 0, scale: 1 };

/** @type {Members<Input>} */
const DocumentOrShadowRoot = {
  elementFromPoint() {
    return (this.ownerDocument ?? this).body;
  },
  elementsFromPoint() {
    const { body, documentElement } = this.ownerDocument ?? this;
    return [body, documentElement].filter(Boolean);
  },
};

attributes(Screen.prototype, Object.keys(SCREEN), (_, name) => SCREEN[name]);
attributes(VisualViewport.prototype, Object.keys(VIEWPORT), (_, name) => VIEWPORT[name]);
defineHandlers(VisualViewport, "resize scroll");
defineHandlers(MediaQueryList, "change");
expose(MediaQueryList, Screen, VisualViewport);
module.exports = {
  CSS,
  DocumentOrShadowRoot,
  MediaQueryList,
  Screen,
  VisualViewport,
  matchMedia,
  screen: new Screen(),
  visualViewport: new VisualViewport(),
};
