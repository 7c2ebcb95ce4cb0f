// A form's controls and a select's options. https://html.spec.whatwg.org/#collections

const host = require("../host");
const { expose, needs, perObject, refuseConstruction } = require("../webidl.js");

/** Browsers make no longer list of blank options. */
const MOST_OPTIONS = 100_000;

/** @type {WeakMap<object, { owner: Input, items: () => ArrayLike<Input> }>} */
const lists = new WeakMap();

/** @param {object} list */
function stateOf(list) {
  const state = lists.get(list);
  if (!state) throw new TypeError("Illegal invocation");
  return state;
}

/**
 * A live list with indexes, and names if its class has `namedItem`.
 * @param {Function} Class
 * @param {Element} owner
 * @param {() => ArrayLike<Input>} items
 * @param {(index: number, value: Input) => void} [setItem]
 */
function liveList({ prototype }, owner, items, setItem) {
  const target = Object.create(prototype);
  const isIndex = (/** @type {string | symbol} */ key) => typeof key === "string" && `${+key >>> 0}` === key;
  /** @type {(key: Input) => Input} */
  const find = (key) => {
    if (isIndex(key)) return items()[key];
    return typeof key === "string" && !(key in target)
      ? (prototype.namedItem?.call(list, key) ?? undefined)
      : undefined;
  };
  const list = new Proxy(target, {
    get: (_, key, receiver) => find(key) ?? Reflect.get(target, key, receiver),
    has: (_, key) => key in target || find(key) !== undefined,
    ownKeys: () => [...new Set([...Array.from(items(), (_, index) => `${index}`), ...Reflect.ownKeys(target)])],
    set(_, key, value, receiver) {
      if (!isIndex(key)) return Reflect.set(target, key, value, receiver);
      setItem?.(Number(key), value);
      return !!setItem;
    },
    getOwnPropertyDescriptor(_, key) {
      const value = find(key);
      if (value === undefined) return Reflect.getOwnPropertyDescriptor(target, key);
      return { value, writable: !!setItem, enumerable: isIndex(key), configurable: true };
    },
  });
  lists.set(list, { owner, items });
  return list;
}

/** @type {(owner: Element, name: string) => Element[]} */
const named = (owner, name) =>
  Array.from(host.members(owner)).filter(
    (own) => name !== "" && (host.attribute(own, "id") === name || host.attribute(own, "name") === name),
  );

class HTMLFormControlsCollection extends host.global("HTMLCollection") {
  constructor() {
    refuseConstruction();
    super();
  }

  get length() {
    return stateOf(this).items().length;
  }
  /** @param {number} index */
  item(index) {
    return stateOf(this).items()[index >>> 0] ?? null;
  }
  /** @param {Input} name */
  namedItem(name) {
    needs(1, arguments);
    const found = named(stateOf(this).owner, `${name}`);
    return found.length > 1 ? radioList(stateOf(this).owner, `${name}`) : (found[0] ?? null);
  }
}

class RadioNodeList extends host.global("NodeList") {
  constructor() {
    refuseConstruction();
    super();
  }

  get length() {
    return stateOf(this).items().length;
  }
  /** @param {number} index */
  item(index) {
    return stateOf(this).items()[index >>> 0] ?? null;
  }
  get value() {
    return radiosIn(this).find((radio) => radio.checked)?.value ?? "";
  }
  set value(value) {
    const chosen = radiosIn(this).find((radio) => radio.value === `${value}`);
    if (chosen) host.setChecked(chosen, true);
  }
}

/** @type {(list: object) => HTMLInputElement[]} */
const radiosIn = (list) => Array.from(stateOf(list).items()).filter((own) => host.controlType(own) === "radio");

const radioListsOf = perObject(() => new Map());

/**
 * The controls of a form that share a name.
 * @param {Element} form
 * @param {string} name
 */
function radioList(form, name) {
  const known = radioListsOf(form);
  if (!known.has(name))
    known.set(
      name,
      liveList(RadioNodeList, form, () => named(form, name)),
    );
  return known.get(name);
}

/**
 * @param {HTMLSelectElement} select
 * @param {Input} length
 */
function resize(select, length) {
  const [wanted, options] = [length >>> 0, Array.from(host.members(select))];
  if (wanted > MOST_OPTIONS) return;
  options.slice(wanted).forEach((option) => option.remove());
  const blanks = select.ownerDocument.createDocumentFragment();
  for (let count = options.length; count < wanted; count++) blanks.append(select.ownerDocument.createElement("option"));
  select.append(blanks);
}

/**
 * @param {HTMLSelectElement} select
 * @param {Input} option
 * @param {Input} before
 */
function add(select, option, before) {
  if (!host.isNode(option) || !(host.isTag(option, "option") || host.isTag(option, "optgroup"))) {
    throw new TypeError("The argument is neither an option nor a group.");
  }
  if (option.contains(select)) throw new DOMException("The option contains the select.", "HierarchyRequestError");
  const next = before == null || host.isNode(before) ? before : host.members(select)[before | 0];
  if (next && (next === select || !select.contains(next))) throw new DOMException("No such option.", "NotFoundError");
  if (next !== option) (next?.parentNode ?? select).insertBefore(option, next ?? null);
}

/**
 * What assigning to an index does.
 * @param {HTMLSelectElement} select
 * @param {number} index
 * @param {Input} option
 */
function setOption(select, index, option) {
  const old = host.members(select)[index];
  if (option == null) return old?.remove();
  if (!host.isNode(option) || !host.isTag(option, "option")) throw new TypeError("The value is not an option.");
  if (old) return old.replaceWith(option);
  if (index >= MOST_OPTIONS) return;
  if (index > host.members(select).length) resize(select, index);
  select.append(option);
}

class HTMLOptionsCollection extends host.global("HTMLCollection") {
  constructor() {
    refuseConstruction();
    super();
  }

  get length() {
    return stateOf(this).items().length;
  }
  set length(length) {
    resize(stateOf(this).owner, length);
  }
  get selectedIndex() {
    return stateOf(this).owner.selectedIndex;
  }
  set selectedIndex(index) {
    stateOf(this).owner.selectedIndex = index;
  }

  /** @param {number} index */
  item(index) {
    return stateOf(this).items()[index >>> 0] ?? null;
  }
  /** @param {Input} name */
  namedItem(name) {
    return named(stateOf(this).owner, `${name}`)[0] ?? null;
  }
  /** @param {Element} option */
  add(option, before = null) {
    add(stateOf(this).owner, option, before);
  }
  /** @param {number} index */
  remove(index) {
    needs(1, arguments);
    stateOf(this).items()[index | 0]?.remove();
  }
}

const elementsOf = perObject((form) => liveList(HTMLFormControlsCollection, form, () => host.members(form)));
const optionsOf = perObject((select) => {
  const options = host.members(select);
  return liveList(HTMLOptionsCollection, select, () => options, setOption.bind(null, select));
});

/** @type {Members<HTMLFormElement>} */
const HTMLFormElement = {
  get elements() {
    return elementsOf(this);
  },
  get length() {
    return host.members(this).length;
  },
};

/** @type {Members<HTMLSelectElement>} */
const HTMLSelectElement = {
  get options() {
    return optionsOf(this);
  },
  get length() {
    return host.members(this).length;
  },
  set length(length) {
    resize(this, length);
  },

  /** @param {number} index */
  item(index) {
    return host.members(this)[index >>> 0] ?? null;
  },
  /** @param {Input} name */
  namedItem(name) {
    return named(this, `${name}`)[0] ?? null;
  },
  /** @param {Element} option */
  add(option, before = null) {
    add(this, option, before);
  },
  /** @param {number[]} index */
  remove(...index) {
    if (index.length === 0) this.parentNode?.removeChild(this);
    else host.members(this)[index[0] | 0]?.remove();
  },
};

expose(HTMLFormControlsCollection, HTMLOptionsCollection, RadioNodeList);
module.exports = {
  HTMLFormControlsCollection,
  HTMLFormElement,
  HTMLOptionsCollection,
  HTMLSelectElement,
  RadioNodeList,
  radioList,
  setOption,
};
