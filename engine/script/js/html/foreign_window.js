// The window of a frame that is not loaded. https://html.spec.whatwg.org/#cross-origin-objects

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
 * @param {Element} element
 * @param {(this: Element, address: string) => void} navigateFrame
 */
function foreignWindow(element, navigateFrame) {
  const navigate = (/** @type {Input} */ address) => Reflect.apply(navigateFrame, element, [address]);
  const location = opaque({ replace: navigate }, "href", navigate);
  const members = { location, closed: false, length: 0, opener: null, parent: globalThis, top: globalThis.top };
  const window = opaque(members, "location", navigate);
  Object.assign(members, { window, self: window, frames: window, blur() {}, close() {}, focus() {}, postMessage() {} });
  return window;
}

module.exports = { foreignWindow };
