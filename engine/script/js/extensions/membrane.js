// Shows a window to a world, which this file runs in.
//
// A platform object is seen as a twin with the members that its interface first had, so neither side sees what the other
// has added or replaced. Data is copied. No object of the world ever gets to the window's side.

const host = require("../host");
const { copy } = require("./copying.js");

/** @type {typeof import("./stage.js")} */
let stage;

/**
 * The only way in which an object of the window's is touched. The engine makes what it hands to a proxy's trap, and
 * the functions of an awaited promise, in the realm of the caller, and so the caller must be a function of the window's.
 * @type {typeof stage.reflect}
 */
let reflect;

/** @type {WeakMap<object, Input>[]} From the window's objects to what the world has for them, and back. */
const [inner, outer] = [new WeakMap(), new WeakMap()];

/** What these have by name or index is their content, and no addition of the page's. */
const HAS_CONTENT = /List$|Collection$|Map$|Array$|^CSSStyle(Declaration|Properties)$|^Storage$/;
/** Only the nodes that these have by name or index are. */
const HAS_NODES = /^HTML(Document|FormElement|SelectElement)$/;

/** @type {(value: unknown) => value is object} */
const isObject = (value) => typeof value === "function" || (typeof value === "object" && value !== null);

/** @type {<T extends object>(theirs: object, own: T) => T} */
function pair(theirs, own) {
  inner.set(theirs, own);
  outer.set(own, theirs);
  return own;
}

/**
 * What the world gets for a value of the window's.
 * @param {Input} value
 * @returns {Input}
 */
function inward(value, seen = new Map()) {
  if (!isObject(value)) return value;
  const known = inner.get(value) ?? seen.get(value);
  if (known) return known;
  if (typeof value === "function")
    return pair(value, isInterface(reflect.get(value, "prototype")) ? twinClass(value) : forward(value));
  if (host.classOf(value) === "Promise") {
    const { promise, resolve, reject } = Promise.withResolvers();
    const tell = (/** @type {boolean} */ isKept, /** @type {unknown} */ result) =>
      (isKept ? resolve : reject)(inward(result));
    reflect.apply(stage.watch, undefined, [value, tell]);
    return pair(value, promise);
  }
  const { get, getPrototypeOf } = reflect;
  for (let above = getPrototypeOf(value); above; above = getPrototypeOf(above)) {
    if (above === stage.prototypes.Iterator) {
      return pair(value, Iterator.from({ next: () => cross(get(value, "next"), value, []) }));
    }
    if (isInterface(above)) return twin(value, twinPrototype(above));
  }
  const isMethod = (/** @type {string | symbol} */ key) => typeof get(value, key) === "function";
  if (isMethod(Symbol.asyncIterator) && isMethod("next")) {
    const step = (/** @type {string} */ name) => () => cross(get(value, name), value, []);
    const own = { next: step("next"), return: step("return"), [Symbol.asyncIterator]: () => own };
    return pair(value, own);
  }
  return copy(value, seen, inward, reflect);
}

/**
 * What the window gets for a value of the world's.
 * @param {Input} value
 * @returns {Input}
 */
function outward(value, seen = new Map()) {
  if (!isObject(value)) return value;
  const known = outer.get(value) ?? seen.get(value);
  if (known) return known;
  const { handleEvent, acceptNode } = /** @type {Input} */ (value);
  const callback = typeof value === "function" ? value : (handleEvent ?? acceptNode);
  if (typeof callback === "function") {
    const call = (/** @type {unknown} */ self, /** @type {unknown[]} */ list) =>
      outward(host.invoke(callback, callback === value ? inward(self) : value, ...inward(list)));
    return outer.get(pair(stage.standIn(call), value));
  }
  // A promise is only ever returned to a caller that ignores it.
  if (value instanceof Promise) return undefined;
  const made = copy(value, seen, outward, Reflect, stage.prototypes);
  const hasOwnText = host.classOf(value) === "Object" && value.toString && value.toString !== Object.prototype.toString;
  return hasOwnText ? Object.defineProperty(made, "toString", { value: outward(() => `${value}`) }) : made;
}

/**
 * Calls a function of the window's with arguments of the world's. `self` is the window's.
 * @param {Function} method
 * @param {unknown} self
 * @param {unknown[]} list
 */
function cross(method, self, list) {
  const given = list.map((value) => outward(value));
  const result = reflect.apply(method, self, given);
  // Such as `getRandomValues` write into what they are given.
  if (list[0] && ArrayBuffer.isView(list[0]) && result === given[0]) return Object.assign(list[0], inward(result));
  return inward(result);
}

/** @param {Function} method */
function forward(method) {
  /**
   * @this {Input}
   * @param {unknown[]} list
   */
  return function (...list) {
    return cross(method, outer.get(this ?? globalThis), list);
  };
}

/**
 * For the getter of an array that the platform observes. A change to a copy of that would do nothing.
 * @param {Function} getter
 */
function forwardObserved(getter) {
  const isTheirs = (/** @type {string | symbol} */ key) => typeof key === "string" && /^(\d+|length)$/.test(key);
  /** @param {object} list */
  const twinList = (list) =>
    new Proxy([], {
      ...contentTraps(list, isTheirs),
      defineProperty: (own, key, member) =>
        isTheirs(key) ? reflect.set(list, key, outward(member.value)) : Reflect.defineProperty(own, key, member),
    });
  /** @this {Input} */
  return function () {
    const list = reflect.apply(getter, outer.get(this), []);
    return inner.get(list) ?? pair(list, twinList(list));
  };
}

/**
 * The language's own classes have no tag, or are copied by their kind.
 * @param {unknown} prototype
 */
function isInterface(prototype) {
  if (!isObject(prototype) || host.classOf(prototype) === "Proxy") return false;
  if (inner.has(prototype)) return Object.hasOwn(inner.get(prototype), Symbol.toStringTag);
  const tag = Object.getOwnPropertyDescriptor(prototype, Symbol.toStringTag)?.value;
  return (
    typeof tag === "string" && !Object.hasOwn(stage.prototypes, tag) && !/Iterator$|Generator$|^DOMException$/.test(tag)
  );
}

/**
 * @param {object} prototype
 * @returns {Input}
 */
function twinPrototype(prototype) {
  if (inner.has(prototype)) return inner.get(prototype);
  let above = reflect.getPrototypeOf(prototype);
  while (above && !isInterface(above)) above = reflect.getPrototypeOf(above);
  const own = pair(prototype, Object.create(above ? twinPrototype(above) : Object.prototype));
  return adopt(own, prototype);
}

/** @param {Function} Class */
function twinClass(Class) {
  /** @param {unknown[]} list */
  function Twin(...list) {
    if (!new.target) throw new TypeError("The constructor needs `new`.");
    return twin(reflect.construct(Class, outward(list)), new.target.prototype);
  }
  Twin.prototype = twinPrototype(reflect.get(Class, "prototype"));
  return adopt(Twin, Class);
}

/**
 * Gives `own` a forwarding member for each that `holder` first had.
 * @template {object} T
 * @param {T} own
 * @param {object} holder
 */
function adopt(own, holder) {
  /** @type {Input} */
  const members = reflect.apply(stage.membersOf, undefined, [holder]);
  for (const key of Reflect.ownKeys(members)) {
    if (key !== "prototype") define(own, key, members[key]);
  }
  return own;
}

/**
 * @param {object} own
 * @param {string | symbol} key
 * @param {PropertyDescriptor} descriptor
 */
function define(own, key, descriptor) {
  const enumerable = descriptor.enumerable;
  if (Object.hasOwn(descriptor, "value")) {
    if (isObject(descriptor.value)) defineLazily(own, key, () => inward(descriptor.value), enumerable);
    else Object.defineProperty(own, key, { value: descriptor.value, enumerable, writable: true, configurable: true });
    return;
  }
  const { get, set } = descriptor;
  const isHandler = typeof key === "string" && key.startsWith("on") && set;
  const getter = key === "adoptedStyleSheets" ? forwardObserved : forward;
  const accessors = isHandler ? handler(key.slice(2)) : { get: get && getter(get), set: set && forward(set) };
  Object.defineProperty(own, key, { ...accessors, enumerable, configurable: true });
}

/**
 * @param {object} holder
 * @param {string | symbol} key
 * @param {() => unknown} make
 * @param {boolean} [enumerable]
 */
function defineLazily(holder, key, make, enumerable) {
  /** @type {(target: object, value: unknown) => unknown} */
  const keep = (target, value) => {
    Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
    return value;
  };
  Object.defineProperty(holder, key, {
    enumerable,
    configurable: true,
    get: () => keep(holder, make()),
    set(value) {
      keep(this, value);
    },
  });
}

/**
 * A world has its own `onclick` and the like, beside the page's.
 * @param {string} type
 */
function handler(type) {
  const handlers = new WeakMap();
  return {
    /** @this {Input} */
    get() {
      return handlers.get(this ?? globalThis) ?? null;
    },
    /**
     * @this {Input}
     * @param {unknown} callback
     */
    set(callback) {
      const target = this ?? globalThis;
      if (!handlers.has(target)) {
        target.addEventListener(type, (/** @type {Event} */ event) => {
          if (handlers.get(target)?.call(target, event) === false) event.preventDefault();
        });
      }
      handlers.set(target, typeof callback === "function" ? callback : null);
    },
  };
}

/** @type {(holder: object, key: string | symbol) => boolean} */
const hasNamed = (holder, key) => typeof key === "string" && !!reflect.apply(stage.hasNamed, undefined, [holder, key]);

/**
 * @param {object} target
 * @param {Input} prototype
 */
function twin(target, prototype) {
  const [own, name] = [Object.create(prototype), prototype[Symbol.toStringTag]];
  if (name === "Window") return pair(target, addWindowMembers(own, target));
  if (HAS_CONTENT.test(name))
    return pair(
      target,
      withContent(own, target, () => true),
    );
  if (HAS_NODES.test(name))
    return pair(
      target,
      withContent(own, target, (key) => hasNamed(target, key)),
    );
  // Such as `location` and an event have members of their own. What a node has is the page's.
  return pair(target, host.isNode(target) ? own : withContent(own, target, () => true, true));
}

/**
 * @param {object} own
 * @param {object} target
 * @param {(key: string) => boolean} isContent
 * @param {boolean} [keepsAdditions] Whether a new property stays on the twin.
 */
function withContent(own, target, isContent, keepsAdditions) {
  const isTheirs = (/** @type {string | symbol} */ key) => typeof key === "string" && !(key in own) && isContent(key);
  return new Proxy(own, contentTraps(target, isTheirs, keepsAdditions));
}

/**
 * @param {object} target
 * @param {(key: string | symbol) => boolean} isTheirs Whether a key is the target's, and not the twin's.
 * @param {boolean} [keepsAdditions]
 * @returns {ProxyHandler<object>}
 */
function contentTraps(target, isTheirs, keepsAdditions) {
  const { deleteProperty, get, has, ownKeys, set } = reflect;
  return {
    get: (own, key, self) => (isTheirs(key) ? inward(get(target, key)) : Reflect.get(own, key, self)),
    set: (own, key, value, self) =>
      isTheirs(key) && (!keepsAdditions || has(target, key))
        ? set(target, key, outward(value))
        : key in own
          ? Reflect.set(own, key, value, self)
          : Reflect.set(own, key, value),
    has: (own, key) => key in own || (isTheirs(key) && has(target, key)),
    deleteProperty: (own, key) => (isTheirs(key) ? deleteProperty(target, key) : Reflect.deleteProperty(own, key)),
    // Both sides have an array's `length`. It is listed once, and keeps the twin's attributes.
    ownKeys: (own) => [...new Set([...inward(ownKeys(target)).filter(isTheirs), ...Reflect.ownKeys(own)])],
    getOwnPropertyDescriptor(own, key) {
      const member = Reflect.getOwnPropertyDescriptor(own, key);
      if (!isTheirs(key) || !has(target, key)) return member;
      return { writable: true, enumerable: true, configurable: true, ...member, value: inward(get(target, key)) };
    },
  };
}

/**
 * A window's members are its own properties. Of another frame's, the world sees those that its own window first had.
 * @template {object} T
 * @param {T} own
 * @param {object} window
 */
function addWindowMembers(own, window) {
  const read = (/** @type {string} */ name) => inward(reflect.get(window, name));
  for (const name of Object.keys(stage.windowMembers)) {
    const member = stage.windowMembers[name];
    if (name in own && name !== "performance") continue;
    if (window !== stage.window) Object.defineProperty(own, name, { get: () => read(name), configurable: true });
    else if (host.isGlobal(name))
      defineLazily(own, name, () => cross(stage.global, undefined, [name]), member.enumerable);
    else if (Object.hasOwn(member, "value") && typeof member.value === "number")
      defineLive(own, name, () => read(name));
    else define(own, name, member);
  }
  return own;
}

/**
 * For such as `innerWidth`, which the engine assigns to.
 * @param {object} own
 * @param {string} name
 * @param {() => unknown} get
 */
function defineLive(own, name, get) {
  defineLazily(own, name, get, true);
  Object.defineProperty(own, name, { get });
}

/**
 * Shows the window's frames and the elements that have an id, from behind its prototype, as HTML has it.
 * @param {object} prototype
 */
function addNamedProperties(prototype) {
  const own = Object.create(Object.getPrototypeOf(prototype));
  const isNamed = (/** @type {string | symbol} */ key) => !(key in own) && hasNamed(stage.window, key);
  const named = new Proxy(own, {
    has: (_, key) => key in own || isNamed(key),
    get: (_, key, self) =>
      self === globalThis && isNamed(key)
        ? inward(reflect.get(stage.named, key, stage.window))
        : Reflect.get(own, key, self),
  });
  Object.setPrototypeOf(prototype, named);
}

/**
 * Makes this realm's global object the twin of the window.
 * @param {typeof stage} given
 */
function showWindow(given) {
  /** @param {Input} operation */
  const guarded =
    (operation) =>
    (/** @type {unknown[]} */ ...list) => {
      try {
        return operation(...list);
      } catch (thrown) {
        throw inward(thrown);
      }
    };
  stage = given;
  reflect = /** @type {Input} */ (
    Object.fromEntries(Object.entries(stage.reflect).map(([name, operation]) => [name, guarded(operation)]))
  );
  pair(stage.window, globalThis);
  Object.setPrototypeOf(globalThis, twinPrototype(stage.global("Window").prototype));
  Reflect.deleteProperty(globalThis, Symbol.toStringTag);
  addWindowMembers(globalThis, stage.window);
  addNamedProperties(Object.getPrototypeOf(globalThis));
}

module.exports = { inward, showWindow };
