// The ARIA attributes that name other elements. https://html.spec.whatwg.org/#attr-associated-elements

const host = require("../host");
const { attributes, perObject } = require("../webidl.js");

/** `src/web/dom/aria.rs` lists the same. */
const NAMES = `ariaActiveDescendantElement ariaControlsElements ariaDescribedByElements ariaDetailsElements
  ariaErrorMessageElements ariaFlowToElements ariaLabelledByElements ariaOwnsElements`;

/** @type {(element: Element) => Map<string, Element[]>} What a script has set, which counts while the attribute is empty. */
const givenTo = perObject(() => new Map());

/** @type {(element: Element) => Map<string, readonly Element[]>} The same elements give the same array. */
const lastRead = perObject(() => new Map());

const attributeOf = (/** @type {string} */ name) =>
  `aria-${name
    .slice(4)
    .replace(/Elements?$/, "")
    .toLowerCase()}`;

/**
 * Whether `other` is in the element's tree, or one around it.
 * @param {Input} element
 * @param {Element} other
 */
function canSee(element, other) {
  let root = element.getRootNode();
  while (!root.contains(other) && host.isInShadowTree(root)) root = root.host.getRootNode();
  return root !== other && root.contains(other);
}

/**
 * @param {Element} element
 * @param {string} name
 */
function read(element, name) {
  const [ids, isOne] = [host.attribute(element, attributeOf(name)), name.endsWith("Element")];
  if (ids === null) return null;
  const root = /** @type {ParentNode} */ (element.getRootNode());
  const withId = (/** @type {string} */ id) => root.querySelector(`#${host.global("CSS").escape(id)}`) ?? [];
  const found = ids
    ? (isOne ? [ids] : (ids.match(/\S+/g) ?? [])).flatMap(withId)
    : (givenTo(element).get(name) ?? []).filter((other) => canSee(element, other));
  if (isOne) return found[0] ?? null;
  const last = lastRead(element).get(name);
  if (last?.length === found.length && found.every((own, index) => own === last[index])) return last;
  lastRead(element).set(name, Object.freeze(found));
  return found;
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {Input} value
 */
function write(element, name, value) {
  const given = value == null ? [] : name.endsWith("Element") ? [value] : [...value];
  if (!given.every((/** @type {Input} */ own) => host.isNode(own) && own.nodeType === 1))
    throw new TypeError("The value is not an Element.");
  givenTo(element).set(name, given);
  if (value == null) element.removeAttribute(attributeOf(name));
  else element.setAttribute(attributeOf(name), "");
}

const ElementMembers = {};
attributes(ElementMembers, NAMES.split(/\s+/), read, write);
module.exports = { Element: ElementMembers };
