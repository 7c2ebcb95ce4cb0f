// The constructors `Audio`, `Image` and `Option`, images, which are never fetched, and a document's small facts.

const host = require("../host");

/**
 * @param {string} tag
 * @param {string} name Its interface.
 * @param {(element: Input, ...list: Input[]) => void} setUp
 */
function factory(tag, name, setUp) {
  /** @param {Input[]} list */
  function create(...list) {
    if (!new.target) throw new TypeError("The constructor needs 'new'.");
    const element = globalThis.document.createElementNS("http://www.w3.org/1999/xhtml", tag);
    setUp(element, ...list);
    return element;
  }
  Object.defineProperty(create, "name", { value: name.slice("HTML".length, -"Element".length) });
  return Object.defineProperty(create, "prototype", { value: host.global(name).prototype, writable: false });
}

const Audio = factory("audio", "HTMLAudioElement", (audio, src) => {
  audio.preload = "auto";
  if (src !== undefined) audio.src = src;
});

const Image = factory("img", "HTMLImageElement", (image, width, height) => {
  if (width !== undefined) image.width = width;
  if (height !== undefined) image.height = height;
});

const Option = factory("option", "HTMLOptionElement", (option, text = "", value, isDefault, isSelected) => {
  if (`${text}` !== "") option.append(`${text}`);
  if (value !== undefined) option.value = value;
  if (isDefault) option.defaultSelected = true;
  if (isDefault || isSelected) host.followAttribute(option, !!isSelected);
});

/** @type {Members<HTMLImageElement>} */
const HTMLImageElement = {
  get complete() {
    return true;
  },
  get currentSrc() {
    return this.src;
  },
  get naturalWidth() {
    return this.src ? this.width || 1 : 0;
  },
  get naturalHeight() {
    return this.src ? this.height || 1 : 0;
  },
  async decode() {},
};

/** @type {Members<Document>} */
const Document = {
  get dir() {
    return this.documentElement?.dir ?? "";
  },
  set dir(direction) {
    this.documentElement?.setAttribute("dir", direction);
  },
  /** The standard's answer for a document whose date is not known. */
  get lastModified() {
    return new Date().toISOString().replace(/(\d+)-(\d+)-(\d+)T([\d:]+).*/, "$2/$3/$1 $4");
  },
};

module.exports = { Audio, Document, HTMLImageElement, Image, Option };
