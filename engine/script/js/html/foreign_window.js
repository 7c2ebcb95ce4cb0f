// The window of a frame that is not loaded, or of another tab. https://html.spec.whatwg.org/#cross-origin-objects

const host = require("../host");

/** Generic code looks for these on any object, so they are undefined where others throw. */
const HARMLESS = new Set(["then", Symbol.toStringTag, Symbol.hasInstance, Symbol.isConcatSpreadable]);

/** @returns {never} */
function refuse() {
  throw new DOMException("Blocked from accessing a cross-origin frame.", "SecurityError");
}

/**
 * An object that shows `members`, takes assignments to `settable`, and refuses all else.
 * @param {object} members
 * @param {string} settable
 * @param {(value: Input) => void} set
 */
function opaque(members, settable, set) {
  const shows = (/** @type {string | symbol} */ key) => Object.hasOwn(members, key) || HARMLESS.has(key) || refuse();
  return new Proxy(Object.setPrototypeOf(members, null), {
    get: (_, key) => shows(key) && Reflect.get(members, key),
    has: (_, key) => shows(key),
    set(_, key, value) {
      if (key !== settable) refuse();
      set(value);
      return true;
    },
    defineProperty: refuse,
    deleteProperty: refuse,
  });
}

/**
 * @param {(address: Input) => void} navigate
 * @param {object} [place] Its `parent` and `top`, unless it is its own.
 */
function opaqueWindow(navigate, place) {
  const location = opaque({ replace: navigate }, "href", navigate);
  const members = { location, closed: false, length: 0, opener: null };
  const window = opaque(members, "location", navigate);
  const itself = { window, self: window, frames: window, parent: window, top: window };
  Object.assign(members, itself, place, { blur() {}, close() {}, focus() {}, postMessage() {} });
  return window;
}

/**
 * @param {Element} element
 * @param {(this: Element, address: string) => void} navigateFrame
 */
function foreignWindow(element, navigateFrame) {
  const place = { parent: globalThis, top: globalThis.top };
  return opaqueWindow((address) => Reflect.apply(navigateFrame, element, [address]), place);
}

/** A pop-up has a worker of its own. One that opens blank does so when it is given an address. */
function popUpWindow() {
  return opaqueWindow((address) => host.navigate(host.resolve(address) ?? "about:blank", "_blank"));
}

module.exports = { foreignWindow, popUpWindow };
