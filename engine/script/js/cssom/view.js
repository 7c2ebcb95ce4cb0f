// The screen and the window, and what pages ask of them. https://drafts.csswg.org/cssom-view/

const host = require("../host");
const { EventTarget, defineHandlers, fire } = require("../dom/event_target.js");
const { attributes, expose } = require("../webidl.js");

/** Past this many, a query is not told when its answer changes. */
const MOST_WATCHED = 1000;

/** @type {Map<MediaQueryList, boolean>} What each query last answered. */
const watched = new Map();

class MediaQueryList extends EventTarget {
  #media;

  /** @param {string} media */
  constructor(media) {
    super();
    this.#media = media;
    if (watched.size < MOST_WATCHED) watched.set(this, host.mediaMatches(media));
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
const VIEWPORT = { offsetLeft: 0, offsetTop: 0, pageLeft: 0, pageTop: 0, scale: 1 };

function announceResize() {
  for (const [query, matched] of [...watched]) {
    const { matches, media } = query;
    watched.set(query, matches);
    if (matches !== matched)
      require("../dom/events.js").fireKind(query, "MediaQueryListEvent", "change", { matches, media });
  }
  for (const target of [globalThis, module.exports.visualViewport]) fire(target, "resize", false);
}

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
attributes(VisualViewport.prototype, ["width", "height"], (_, name) => (name === "width" ? innerWidth : innerHeight));
defineHandlers(VisualViewport, "resize scroll");
defineHandlers(MediaQueryList, "change");
expose(MediaQueryList, Screen, VisualViewport);
module.exports = {
  CSS,
  DocumentOrShadowRoot,
  MediaQueryList,
  Screen,
  VisualViewport,
  announceResize,
  matchMedia,
  screen: new Screen(),
  visualViewport: new VisualViewport(),
};
