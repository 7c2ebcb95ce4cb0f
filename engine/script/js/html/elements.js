// Elements that need pixels or devices. They act as in a browser that has none, so that the page carries on.

const { fire } = require("../dom/event_target.js");
const host = require("../host");

/**
 * A constructor such as `Image`.
 * @param {string} tag
 * @param {string} name
 * @param {string[]} properties What its arguments set.
 */
function factory(tag, name, properties) {
  /** @param {Input[]} list */
  function create(...list) {
    const element = globalThis.document.createElement(tag);
    properties.forEach((property, index) => list[index] !== undefined && Reflect.set(element, property, list[index]));
    return element;
  }
  create.prototype = host.global(name).prototype;
  return create;
}

/** @type {Members<HTMLImageElement>} */
const HTMLImageElement = {
  get complete() {
    return true;
  },
  get currentSrc() {
    return this.src;
  },
  get naturalWidth() {
    return this.width || 1;
  },
  get naturalHeight() {
    return this.height || 1;
  },
  async decode() {},
};

const HTMLCanvasElement = { getContext: () => null, toDataURL: () => "data:," };

const HTMLMediaElement = {
  get paused() {
    return true;
  },
  get readyState() {
    return 0;
  },
  canPlayType: () => "",
  load() {},
  pause() {},
  async play() {},
};

/** @type {Members<HTMLDialogElement>} */
const HTMLDialogElement = {
  show() {
    this.open = true;
  },
  showModal() {
    this.open = true;
  },

  close(returnValue = "") {
    if (!this.open) return;
    Object.assign(this, { open: false, returnValue });
    host.queueTask(() => fire(this, "close"));
  },
};

module.exports = {
  Audio: factory("audio", "HTMLAudioElement", ["src"]),
  HTMLCanvasElement,
  HTMLDialogElement,
  HTMLImageElement,
  HTMLMediaElement,
  Image: factory("img", "HTMLImageElement", ["width", "height"]),
  Option: factory("option", "HTMLOptionElement", ["text", "value", "defaultSelected", "selected"]),
};
