// Attributes as objects: Attr, NamedNodeMap and dataset. The tree itself keeps only names and values.

const host = require("../host");
const { expose, perObject, refuseConstruction, withNamedProperties } = require("../webidl.js");

/** @type {(attribute: Attr, owner: Element | null) => Attr} */
let setOwner;

class Attr {
  #namespace;
  #name;
  /** What it is worth while it has no owner. */
  #value = "";
  /** @type {Element | null} */
  #owner = null;

  static {
    setOwner = (attribute, owner) => {
      attribute.#owner = owner ?? attribute.#owner;
      attribute.#value = attribute.value;
      attribute.#owner = owner;
      return attribute;
    };
  }

  /**
   * @param {string | null} namespace
   * @param {string} name
   */
  constructor(namespace, name) {
    this.#namespace = namespace;
    this.#name = name;
  }

  get nodeType() {
    return 2;
  }
  get specified() {
    return true;
  }
  get name() {
    return this.#name;
  }
  get nodeName() {
    return this.#name;
  }
  get namespaceURI() {
    return this.#namespace;
  }
  get localName() {
    return this.#namespace ? this.#name.slice(this.#name.indexOf(":") + 1) : this.#name;
  }
  get prefix() {
    return this.localName === this.#name ? null : this.#name.split(":")[0];
  }
  get ownerElement() {
    return this.#owner?.hasAttributeNS(this.#namespace, this.localName) ? this.#owner : null;
  }
  get ownerDocument() {
    return this.#owner?.ownerDocument ?? globalThis.document;
  }
  get parentNode() {
    return null;
  }

  /** @returns {string} */
  get value() {
    return (this.#value = this.#owner?.getAttributeNS(this.#namespace, this.localName) ?? this.#value);
  }
  set value(value) {
    this.#value = `${value}`;
    if (this.ownerElement) store(this.ownerElement, this.#namespace, this.#name, this.#value);
  }
  get nodeValue() {
    return this.value;
  }
  set nodeValue(value) {
    this.value = value;
  }
  get textContent() {
    return this.value;
  }
  set textContent(value) {
    this.value = value;
  }

  cloneNode() {
    return Object.assign(new Attr(this.#namespace, this.#name), { value: this.value });
  }
}

Object.setPrototypeOf(Attr.prototype, host.global("Node").prototype);

/**
 * @param {Element} element
 * @param {string | null} namespace
 * @param {string} name
 * @param {string} value
 */
function store(element, namespace, name, value) {
  if (namespace) element.setAttributeNS(namespace, name, value);
  else element.setAttribute(name, value);
}

const knownAttributes = perObject(() => /** @type {Map<string, Attr>} */ (new Map()));

/** @param {Element} element */
function attributesOf(element) {
  const known = knownAttributes(element);
  return host.attributeNames(element).map(([namespace, name]) => {
    const key = `${namespace} ${name}`;
    const attribute = known.get(key) ?? new Attr(namespace, name);
    known.set(key, attribute);
    return setOwner(attribute, element);
  });
}

/** @type {WeakMap<object, Input>} */
const mapOwners = new WeakMap();

class NamedNodeMap {
  constructor() {
    refuseConstruction();
  }

  get length() {
    return host.attributeNames(mapOwners.get(this)).length;
  }
  /** @param {number} index */
  item(index) {
    return attributesOf(mapOwners.get(this))[index] ?? null;
  }
  /** @param {string} name */
  getNamedItem(name) {
    return mapOwners.get(this).getAttributeNode(name);
  }
  /** @param {Attr} attribute */
  setNamedItem(attribute) {
    return mapOwners.get(this).setAttributeNode(attribute);
  }
  /** @param {string} name */
  removeNamedItem(name) {
    return mapOwners.get(this).removeAttributeNode(this.getNamedItem(name));
  }
  [Symbol.iterator]() {
    return attributesOf(mapOwners.get(this)).values();
  }
}

const mapOf = perObject((/** @type {Element} */ element) => {
  const map = withNamedProperties(Object.create(NamedNodeMap.prototype), {
    keys: () => Object.keys(host.attributeNames(element)),
    get: (key) => (/^\d+$/.test(key) ? attributesOf(element)[+key] : element.getAttributeNode(key)),
  });
  mapOwners.set(map, element);
  return map;
});

/** @type {Members<Element>} */
const ElementMembers = {
  get attributes() {
    return mapOf(this);
  },

  /** @param {Input} name */
  getAttributeNode(name) {
    if (!this.hasAttribute(name)) return null;
    const all = attributesOf(this);
    return all.find((own) => own.name === name) ?? all.find((own) => own.name === `${name}`.toLowerCase());
  },

  /**
   * @param {Input} namespace
   * @param {Input} name
   */
  getAttributeNodeNS(namespace, name) {
    return attributesOf(this).find((own) => own.namespaceURI === (namespace || null) && own.localName === name) ?? null;
  },

  setAttributeNode,
  setAttributeNodeNS: setAttributeNode,

  /** @param {Attr} attribute */
  removeAttributeNode(attribute) {
    if (attribute?.ownerElement !== this) throw new DOMException("The element has no such attribute.", "NotFoundError");
    this.removeAttributeNS(setOwner(attribute, null).namespaceURI, attribute.localName);
    return attribute;
  },
};

/**
 * @this {Element}
 * @param {Attr} attribute
 */
function setAttributeNode(attribute) {
  if (!(attribute instanceof Attr)) throw new TypeError("The argument is not an Attr.");
  const { namespaceURI, name, value } = attribute;
  const old = attributesOf(this).find((own) => own.namespaceURI === namespaceURI && own.name === name);
  if (old) setOwner(old, null);
  knownAttributes(this).set(`${namespaceURI} ${name}`, attribute);
  store(this, namespaceURI, name, value);
  setOwner(attribute, this);
  return old ?? null;
}

const Document = {
  /** @param {Input} name */
  createAttribute: (name) => new Attr(null, `${name}`.toLowerCase()),
};

expose(Attr, NamedNodeMap);
module.exports = { Attr, Document, Element: ElementMembers, NamedNodeMap };
