// What each kind of event adds to its parent. Their names are also listed in `src/web/dom/mod.rs`.

const host = require("../host");
const { cancel, stateOf } = require("./event.js");

/**
 * @typedef {Record<string, (value: Input) => unknown>} Fields Each converts a member of the constructor's dictionary.
 * @typedef {object} Kind
 * @property {string} [parent]
 * @property {Fields} fields
 * @property {Fields} [hidden] Fields that only members read.
 * @property {Members<Event>} [members]
 * @property {string} [numbered] Constants, from 0.
 * @property {string} [legacy] The fields that its `init…Event` method takes.
 * @property {boolean} [isSealed] A page cannot construct it.
 */

const any = (/** @type {unknown} */ value = null) => value;
const flag = (/** @type {unknown} */ value) => !!value;
const text = (value = "") => `${value}`;
const textOrNull = (/** @type {unknown} */ value = null) => (value === null ? null : `${value}`);
const url = (value = "") => `${value}`.toWellFormed();
const long = (value = 0) => value | 0;
const unsigned = (value = 0) => value >>> 0;
const list = (/** @type {Iterable<unknown>} */ value = []) => Object.freeze([...value]);
const doubleOrNull = (/** @type {Input} */ value = null) => (value === null ? null : double(value));

function double(value = 0) {
  const number = +value;
  if (!Number.isFinite(number)) throw new TypeError("The number is not finite.");
  return number;
}

/** @param {unknown} value */
function object(value = null) {
  if (typeof value !== "object") throw new TypeError("The value is not an object.");
  return value;
}

/** @param {unknown} value */
function required(value) {
  if (value == null) throw new TypeError("A required member is missing.");
  return object(value);
}

/** @param {unknown} value */
function element(value = null) {
  if (value !== null && !(host.isNode(value) && value.nodeType === 1)) throw new TypeError("The value is no Element.");
  return value;
}

/** @type {Record<string, string>} */
const MODIFIER_FIELDS = { Alt: "altKey", Control: "ctrlKey", Meta: "metaKey", Shift: "shiftKey" };
const MODIFIERS = { altKey: flag, ctrlKey: flag, metaKey: flag, shiftKey: flag };
const LOCKS = { modifierAltGraph: flag, modifierCapsLock: flag, modifierNumLock: flag, modifierScrollLock: flag };

/**
 * @this {Event}
 * @param {string} key
 */
function getModifierState(key) {
  return !!stateOf(this)[MODIFIER_FIELDS[key] ?? `modifier${key}`];
}

/**
 * Where the pointer is within the event's target.
 * @param {Event} event
 * @param {"x" | "y"} axis
 */
function offset(event, axis) {
  const { clientX, clientY, target } = stateOf(event);
  return (axis === "x" ? clientX : clientY) - (target?.getBoundingClientRect?.()[axis] ?? 0);
}

/** @type {Members<Event>} */
const MOUSE = {
  getModifierState,
  get x() {
    return stateOf(this).clientX;
  },
  get y() {
    return stateOf(this).clientY;
  },
  get pageX() {
    return stateOf(this).clientX + (stateOf(this).view?.scrollX ?? 0);
  },
  get pageY() {
    return stateOf(this).clientY + (stateOf(this).view?.scrollY ?? 0);
  },
  get offsetX() {
    return offset(this, "x");
  },
  get offsetY() {
    return offset(this, "y");
  },
  get layerX() {
    return stateOf(this).clientX;
  },
  get layerY() {
    return stateOf(this).clientY;
  },
  get which() {
    return stateOf(this).button + 1;
  },
};

/** @type {Record<string, Kind>} */
const KINDS = {
  AnimationEvent: { fields: { animationName: text, elapsedTime: double, pseudoElement: text } },
  AnimationPlaybackEvent: { fields: { currentTime: doubleOrNull, timelineTime: doubleOrNull } },
  BeforeUnloadEvent: {
    isSealed: true,
    fields: {},
    members: {
      get returnValue() {
        return stateOf(this).returnValue ?? "";
      },
      set returnValue(value) {
        if ((stateOf(this).returnValue = text(value))) cancel(stateOf(this));
      },
    },
  },
  ClipboardEvent: { fields: { clipboardData: object } },
  CloseEvent: { fields: { code: (value) => unsigned(value) & 0xffff, reason: text, wasClean: flag } },
  CommandEvent: { fields: { command: text, source: element } },
  CompositionEvent: { parent: "UIEvent", fields: { data: text }, legacy: "view data" },
  CustomEvent: { fields: { detail: any }, legacy: "detail" },
  DeviceMotionEvent: {
    fields: { acceleration: object, accelerationIncludingGravity: object, interval: double, rotationRate: object },
  },
  DeviceOrientationEvent: { fields: { absolute: flag, alpha: doubleOrNull, beta: doubleOrNull, gamma: doubleOrNull } },
  DragEvent: { parent: "MouseEvent", fields: { dataTransfer: object } },
  ErrorEvent: { fields: { colno: unsigned, error: (value) => value, filename: url, lineno: unsigned, message: text } },
  FocusEvent: { parent: "UIEvent", fields: { relatedTarget: object } },
  FormDataEvent: { fields: { formData: required } },
  GamepadEvent: { fields: { gamepad: object } },
  HashChangeEvent: { fields: { newURL: url, oldURL: url } },
  InputEvent: {
    parent: "UIEvent",
    fields: { data: textOrNull, dataTransfer: object, inputType: text, isComposing: flag },
    hidden: { targetRanges: list },
    members: {
      getTargetRanges() {
        return [...stateOf(this).targetRanges];
      },
    },
  },
  KeyboardEvent: {
    parent: "UIEvent",
    fields: {
      ...MODIFIERS,
      charCode: unsigned,
      code: text,
      isComposing: flag,
      key: text,
      keyCode: unsigned,
      location: unsigned,
      repeat: flag,
    },
    hidden: LOCKS,
    members: {
      getModifierState,
      get which() {
        return stateOf(this).which || stateOf(this).keyCode;
      },
    },
    numbered: "DOM_KEY_LOCATION_STANDARD DOM_KEY_LOCATION_LEFT DOM_KEY_LOCATION_RIGHT DOM_KEY_LOCATION_NUMPAD",
    legacy: "view key location ctrlKey altKey shiftKey metaKey",
  },
  MediaQueryListEvent: { fields: { matches: flag, media: text } },
  MessageEvent: {
    fields: { data: any, lastEventId: text, origin: url, ports: list, source: object },
    legacy: "data origin lastEventId source ports",
  },
  MouseEvent: {
    parent: "UIEvent",
    fields: {
      ...MODIFIERS,
      button: long,
      buttons: unsigned,
      clientX: double,
      clientY: double,
      movementX: double,
      movementY: double,
      relatedTarget: object,
      screenX: double,
      screenY: double,
    },
    hidden: LOCKS,
    members: MOUSE,
    legacy: "view detail screenX screenY clientX clientY ctrlKey altKey shiftKey metaKey button relatedTarget",
  },
  PageTransitionEvent: { fields: { persisted: flag } },
  PointerEvent: {
    parent: "MouseEvent",
    fields: {
      height: (value = 1) => double(value),
      isPrimary: flag,
      pointerId: long,
      pointerType: text,
      pressure: double,
      tangentialPressure: double,
      tiltX: long,
      tiltY: long,
      twist: long,
      width: (value = 1) => double(value),
    },
    members: { getCoalescedEvents: () => [], getPredictedEvents: () => [] },
  },
  PopStateEvent: { fields: { hasUAVisualTransition: flag, state: any } },
  ProgressEvent: { fields: { lengthComputable: flag, loaded: double, total: double } },
  PromiseRejectionEvent: { fields: { promise: required, reason: (value) => value } },
  SecurityPolicyViolationEvent: {
    fields: {
      blockedURI: url,
      columnNumber: unsigned,
      disposition: (value = "enforce") => text(value),
      documentURI: url,
      effectiveDirective: text,
      lineNumber: unsigned,
      originalPolicy: text,
      referrer: url,
      sample: text,
      sourceFile: url,
      statusCode: unsigned,
      violatedDirective: text,
    },
  },
  StorageEvent: {
    fields: { key: textOrNull, newValue: textOrNull, oldValue: textOrNull, storageArea: object, url },
    legacy: "key oldValue newValue url storageArea",
  },
  SubmitEvent: { fields: { submitter: element } },
  TextEvent: { parent: "UIEvent", isSealed: true, fields: { data: text }, legacy: "view data" },
  ToggleEvent: { fields: { newState: text, oldState: text, source: element } },
  TouchEvent: { parent: "UIEvent", fields: { ...MODIFIERS, changedTouches: list, targetTouches: list, touches: list } },
  TransitionEvent: { fields: { elapsedTime: double, propertyName: text, pseudoElement: text } },
  UIEvent: { fields: { detail: long, view: object, which: unsigned }, legacy: "view detail" },
  WheelEvent: {
    parent: "MouseEvent",
    fields: { deltaMode: unsigned, deltaX: double, deltaY: double, deltaZ: double },
    numbered: "DOM_DELTA_PIXEL DOM_DELTA_LINE DOM_DELTA_PAGE",
  },
};

module.exports = { KINDS, MODIFIER_FIELDS };
