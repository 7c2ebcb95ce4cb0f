// The interfaces of events, each made from its row of `event_kinds.js` when it is first used.

const { attributes, constants, expose, needs, toDictionary } = require("../webidl.js");
const { Event, initialize, stateOf } = require("./event.js");
const { KINDS, MODIFIER_FIELDS } = require("./event_kinds.js");
const { dispatch } = require("./event_target.js");

/** @typedef {new (type: string, init?: Input) => InstanceType<typeof Event>} EventClass */

/** What `createEvent` makes, besides plain events. */
const CREATABLE = `BeforeUnloadEvent CompositionEvent CustomEvent DeviceMotionEvent DeviceOrientationEvent DragEvent
  FocusEvent HashChangeEvent KeyboardEvent MessageEvent MouseEvent StorageEvent TextEvent UIEvent`;

/** @type {Map<string, EventClass>} */
const classes = new Map([["Event", Event]]);

/** Stands for the dictionary when the engine makes an event that a page may not construct. */
const BY_ENGINE = {};

/**
 * @param {string} name
 * @returns {EventClass}
 */
function classOf(name) {
  const known = classes.get(name);
  if (known) return known;
  const { parent = "Event", fields, hidden, members = {}, numbered, legacy, isSealed } = KINDS[name];
  const converters = Object.entries({ ...fields, ...hidden });
  class Kind extends classOf(parent) {
    /**
     * @param {string} type
     * @param {Input} [init]
     */
    constructor(type, init = undefined) {
      if (isSealed && init !== BY_ENGINE) throw new TypeError("Illegal constructor");
      needs(1, arguments);
      super(type, init);
      const [state, given] = [stateOf(this), toDictionary(init)];
      for (const [field, convert] of converters) state[field] = convert(given[field]);
    }
  }
  Object.defineProperty(Kind, "name", { value: name });
  attributes(Kind.prototype, Object.keys(fields), (event, field) => stateOf(event)[field]);
  Object.defineProperties(Kind.prototype, Object.getOwnPropertyDescriptors(members));
  if (numbered) constants(Kind, numbered.split(" "));
  if (legacy) addLegacyInit(Kind, legacy.split(" "));
  expose(Kind);
  classes.set(name, Kind);
  return Kind;
}

/**
 * Adds a method such as `initCustomEvent`, which takes these fields after `initEvent`'s three.
 * @param {EventClass} Kind
 * @param {string[]} names
 */
function addLegacyInit(Kind, names) {
  /** @type {Record<string, (value: Input) => unknown>} */
  let converters = {};
  for (let kind = KINDS[Kind.name]; kind; kind = KINDS[kind.parent ?? ""])
    converters = { ...kind.fields, ...converters };
  const method = `init${Kind.name}`;
  Object.assign(Kind.prototype, {
    /**
     * @param {Input} type
     * @param {Input[]} rest
     */
    [method](type, ...rest) {
      needs(1, arguments);
      const [state, values] = [stateOf(this), names.map((name, index) => converters[name](rest[index + 2]))];
      if (initialize(state, `${type}`, rest[0], rest[1])) names.forEach((name, index) => (state[name] = values[index]));
    },
  });
}

/**
 * An event of any kind, with its defaults.
 * @param {string} kind
 * @param {string} type
 */
function makeEvent(kind, type) {
  return new (classOf(kind))(type, BY_ENGINE);
}

const Document = {
  /** @param {Input} name */
  createEvent(name) {
    needs(1, arguments);
    const lower = `${name}`.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    const wanted = lower.replace(/^(?:html|svg)events$/, "event").replace(/^((?:ui|mouse)?event)s$/, "$1");
    const kind = ["Event", ...CREATABLE.split(/\s+/)].find((own) => own.toLowerCase() === wanted);
    if (!kind) throw new DOMException(`"${name}" is not a kind of event.`, "NotSupportedError");
    const event = makeEvent(kind, "");
    stateOf(event).isInitialized = false;
    return event;
  },
};

/**
 * Fires an event of one of these kinds from the engine. False if it was cancelled.
 * @param {object} target
 * @param {string} kind
 * @param {string} type
 * @param {object} init
 */
function fireKind(target, kind, type, init) {
  return dispatch(target, new (classOf(kind))(type, init));
}

module.exports = { Document, MODIFIER_FIELDS, fireKind, makeEvent };
attributes(module.exports, Object.keys(KINDS), (_, name) => classOf(name));
