// The kinds of event, each made from its fields and their defaults.

const { attributes, expose } = require("../webidl.js");
const { Event, dispatch, stateOf } = require("./event_target.js");

/** @typedef {new (type: string, init?: Input) => InstanceType<typeof Event>} EventClass */

/**
 * @param {string} name
 * @param {EventClass} Parent
 * @param {Record<string, unknown>} fields
 * @returns {EventClass}
 */
function eventClass(name, Parent, fields) {
  class Kind extends Parent {
    /**
     * @param {string} type
     * @param {Input} [init]
     */
    constructor(type, init = undefined) {
      super(type, init);
      for (const field in fields) stateOf(this)[field] = init?.[field] ?? fields[field];
    }
  }
  Object.defineProperty(Kind, "name", { value: name });
  attributes(Kind.prototype, Object.keys(fields), (event, field) => stateOf(event)[field]);
  expose(Kind);
  return Kind;
}

/**
 * Adds a method such as `initCustomEvent`, which takes these fields after `initEvent`'s three.
 * @param {EventClass} Kind
 * @param {string} fields
 */
function withLegacyInit(Kind, fields) {
  Kind.prototype[`init${Kind.name}`] = function (/** @type {Input[]} */ ...list) {
    Event.prototype.initEvent.call(this, list[0], list[1], list[2]);
    fields.split(" ").forEach((field, index) => (stateOf(this)[field] = list[index + 3] ?? stateOf(this)[field]));
  };
  return Kind;
}

const MODIFIERS = { ctrlKey: false, shiftKey: false, altKey: false, metaKey: false };
const POINT = {
  screenX: 0,
  screenY: 0,
  clientX: 0,
  clientY: 0,
  pageX: 0,
  pageY: 0,
  offsetX: 0,
  offsetY: 0,
  x: 0,
  y: 0,
};

const UIEvent = withLegacyInit(eventClass("UIEvent", Event, { view: null, detail: 0, which: 0 }), "view detail");
const MouseEvent = withLegacyInit(
  eventClass("MouseEvent", UIEvent, { ...POINT, ...MODIFIERS, button: 0, buttons: 0, relatedTarget: null }),
  "view detail screenX screenY clientX clientY ctrlKey altKey shiftKey metaKey button relatedTarget",
);

/** @type {Record<string, EventClass>} */
const kinds = {
  UIEvent,
  MouseEvent,
  AnimationEvent: eventClass("AnimationEvent", Event, { animationName: "", elapsedTime: 0, pseudoElement: "" }),
  CompositionEvent: eventClass("CompositionEvent", UIEvent, { data: "" }),
  CustomEvent: withLegacyInit(eventClass("CustomEvent", Event, { detail: null }), "detail"),
  DragEvent: eventClass("DragEvent", MouseEvent, { dataTransfer: null }),
  ErrorEvent: eventClass("ErrorEvent", Event, { message: "", filename: "", lineno: 0, colno: 0, error: undefined }),
  FocusEvent: eventClass("FocusEvent", UIEvent, { relatedTarget: null }),
  HashChangeEvent: eventClass("HashChangeEvent", Event, { oldURL: "", newURL: "" }),
  InputEvent: eventClass("InputEvent", UIEvent, { data: null, inputType: "", isComposing: false }),
  KeyboardEvent: eventClass("KeyboardEvent", UIEvent, {
    ...MODIFIERS,
    key: "",
    code: "",
    keyCode: 0,
    charCode: 0,
    location: 0,
    repeat: false,
    isComposing: false,
  }),
  MessageEvent: eventClass("MessageEvent", Event, {
    data: null,
    origin: "",
    lastEventId: "",
    source: null,
    ports: Object.freeze([]),
  }),
  PageTransitionEvent: eventClass("PageTransitionEvent", Event, { persisted: false }),
  PointerEvent: eventClass("PointerEvent", MouseEvent, {
    pointerId: 0,
    pointerType: "",
    isPrimary: false,
    width: 1,
    height: 1,
    pressure: 0,
  }),
  PopStateEvent: eventClass("PopStateEvent", Event, { state: null }),
  ProgressEvent: eventClass("ProgressEvent", Event, { lengthComputable: false, loaded: 0, total: 0 }),
  PromiseRejectionEvent: eventClass("PromiseRejectionEvent", Event, { promise: undefined, reason: undefined }),
  StorageEvent: eventClass("StorageEvent", Event, {
    key: null,
    oldValue: null,
    newValue: null,
    url: "",
    storageArea: null,
  }),
  SubmitEvent: eventClass("SubmitEvent", Event, { submitter: null }),
  TransitionEvent: eventClass("TransitionEvent", Event, { propertyName: "", elapsedTime: 0, pseudoElement: "" }),
  WheelEvent: eventClass("WheelEvent", MouseEvent, { deltaX: 0, deltaY: 0, deltaZ: 0, deltaMode: 0 }),
};

/** @type {Record<string, string>} */
const MODIFIER_FIELDS = { Alt: "altKey", Control: "ctrlKey", Meta: "metaKey", Shift: "shiftKey" };

for (const { prototype } of [MouseEvent, kinds.KeyboardEvent]) {
  prototype.getModifierState = function (/** @type {string} */ key) {
    return !!stateOf(this)[MODIFIER_FIELDS[key]];
  };
}

const Document = {
  /** @param {Input} name */
  createEvent(name) {
    const wanted = `${name}`.toLowerCase().replace(/^(html|svg)|s$/g, "");
    const Kind = [Event, ...Object.values(kinds)].find((own) => own.name.toLowerCase() === wanted);
    if (!Kind) throw new DOMException(`"${name}" is not a kind of event.`, "NotSupportedError");
    return new Kind("");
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
  return dispatch(target, new kinds[kind](type, init));
}

/**
 * True if the page handled the error.
 * @param {unknown} error
 * @param {string} message
 */
function fireError(error, message) {
  return !fireKind(globalThis, "ErrorEvent", "error", { error, message, cancelable: true });
}

/**
 * True if the page handled the rejection.
 * @param {unknown} promise
 * @param {unknown} reason
 */
function fireRejection(promise, reason) {
  return !fireKind(globalThis, "PromiseRejectionEvent", "unhandledrejection", { promise, reason, cancelable: true });
}

module.exports = { Document, MODIFIER_FIELDS, fireError, fireKind, fireRejection };
Object.assign(module.exports, kinds);
